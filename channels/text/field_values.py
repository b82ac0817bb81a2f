"""Reading what was entered in one field of a form. A value is taken only where it has one meaning."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal

from channels.text import literals
from channels.text.field_text import all_options, as_typed, hint
from channels.text.plain import fold, one_line, shorten, storable
from channels.values import MAX_ANSWER_CHARS, Field, Value

MAX_TEXT_CHARS = 3_000  # of a `text` field, so that Slack can always hold one
_LARGEST_EXACT_DOUBLE = 2**53
_YES = ("yes", "y", "true", "on", "1")
_NO = ("no", "n", "false", "off", "0")
_CARRIAGE_RETURN = re.compile(r"\r\n?")
_LINE_BREAK = re.compile(r"[\r\n]")
# A label may itself hold a comma or a semicolon, so a list is split in each of these ways. The last is the finest.
_LIST_SEPARATORS = (re.compile(r"\n"), re.compile(r"[;\n]"), re.compile(r"[,;\n]"))


def value_of(field: Field, raw: object) -> Value | None:
    """Read one entry: text as a person typed it, or a value from JSON. Raises `ValueError` with the reason."""
    if isinstance(raw, str) and _is_untouched(field, raw):
        return field.default
    if _is_empty(field, raw):
        return None
    match field.type:
        case "number" | "integer":
            return _number(field, raw)
        case "boolean":
            return _boolean(raw)
        case "date":
            return _date(field, raw)
        case "choice":
            return _option(field, raw)
        case "choices":
            return _options(field, raw)
    return _text(field, raw)


def keeps_blanks(field: Field) -> bool:
    """Say whether every space and line break in a field's value counts."""
    is_plain_text = field.type in ("text", "longtext") and not field.is_json
    return field.verbatim and is_plain_text


def as_entered(raw: object) -> str:
    """Write an entry as text, whether or not it is valid."""
    if isinstance(raw, list | tuple):
        return ", ".join(map(str, raw))
    return str(raw)


def quoted(raw: object) -> str:
    """Quote the start of an entry, for an error message."""
    text = one_line(storable(as_entered(raw)))
    return f"“{shorten(text, 80)}”"


def _is_empty(field: Field, raw: object) -> bool:
    if not isinstance(raw, str):
        return raw is None
    if keeps_blanks(field):
        return not raw
    return not raw.strip()


def _is_untouched(field: Field, typed: str) -> bool:
    """Say whether this is the default as we wrote it, which has one meaning even if it is a number such as 1.125."""
    if field.default is None:
        return False
    written = _with_plain_newlines(as_typed(field, field.default))
    typed = _with_plain_newlines(typed)
    if keeps_blanks(field):
        return typed == written
    if field.type == "longtext" and not field.is_json:  # a typed reply loses the outer blanks, and no others
        return typed in (written, written.strip())
    return typed.strip() == written.strip()


def _with_plain_newlines(text: str) -> str:
    """Undo what a browser does to line ends."""
    return _CARRIAGE_RETURN.sub("\n", text)


def _is_text_or_number(raw: object) -> bool:
    return isinstance(raw, str | int | float) and not isinstance(raw, bool)


def _is_out_of_range(field: Field, amount: int | float) -> bool:
    too_low = isinstance(field.min, int | float) and amount < field.min
    too_high = isinstance(field.max, int | float) and amount > field.max
    return too_low or too_high


def _text(field: Field, raw: object) -> str:
    if not _is_text_or_number(raw):
        raise ValueError(f"{quoted(raw)} is not text")
    text = storable(str(raw))
    limit = MAX_ANSWER_CHARS
    if field.type == "text" and not field.verbatim:
        text = text.strip()
        limit = MAX_TEXT_CHARS
        if _LINE_BREAK.search(text):
            raise ValueError("it takes one line")
    if len(text) > limit:
        raise ValueError(f"it has {len(text):,} characters, and the limit is {limit:,}")
    if field.is_json:
        _check_json(text, proposed=json.loads(str(field.default)))
    if _is_out_of_range(field, len(text)):
        raise ValueError(f"it has {len(text):,} characters, but it takes {hint(field)}")
    return text


def _check_json(text: str, proposed: object) -> None:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)  # Python reads NaN and Infinity, which are not JSON
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    # A tool that is given text for a list may take each letter for an item.
    if proposed is not None and type(value) is not type(proposed):
        shape = "a list, in [ ]" if isinstance(proposed, list) else "an object, in { }"
        raise ValueError(f"it must stay {shape}")


def _number(field: Field, raw: object) -> int | float:
    exact = _decimal(raw)
    # Past this, a program that reads JSON numbers as doubles would get another value.
    if abs(exact) > _LARGEST_EXACT_DOUBLE or Decimal(repr(float(exact))) != exact:
        raise ValueError(f"{quoted(raw)} has too many figures")
    is_whole = exact == int(exact)
    if field.type == "integer" and not is_whole:
        raise ValueError(f"{quoted(raw)} is not a whole number")
    number = int(exact) if is_whole else float(exact)
    if _is_out_of_range(field, number):
        raise ValueError(f"{as_typed(field, number)} is out of range, since it takes {hint(field)}")
    return number


def _decimal(raw: object) -> Decimal:
    if isinstance(raw, str):
        return _only_meaning(literals.numbers(raw), raw, "a number")
    if _is_text_or_number(raw):
        number = Decimal(repr(raw))
        if number.is_finite():
            return number
    raise ValueError(f"{quoted(raw)} is not a number")


def _boolean(raw: object) -> bool:
    word = fold(str(raw)).removesuffix(".")
    if word not in (*_YES, *_NO):
        raise ValueError(f"{quoted(raw)} is not yes or no")
    return word in _YES


def _date(field: Field, raw: object) -> str:
    meanings = literals.dates(raw) if isinstance(raw, str) else []
    day = _only_meaning(meanings, raw, "a date that exists, with its year in full, like 2027-03-31")
    too_early = isinstance(field.min, str) and day < field.min
    too_late = isinstance(field.max, str) and day > field.max
    if too_early or too_late:
        raise ValueError(f"{day} is out of range, since it takes {hint(field)}")
    return day


def _only_meaning(meanings: Sequence[literals.T], raw: object, expected: str) -> literals.T:
    if not meanings:
        raise ValueError(f"{quoted(raw)} is not {expected}")
    if len(meanings) > 1:
        alternatives = " or ".join(map(literals.plainly, meanings))
        raise ValueError(f"{quoted(raw)} could mean {alternatives}. Write one of those")
    return meanings[0]


def _find_option(field: Field, typed: str) -> str | None:
    """Give the value of the option that text names. An exact value comes before a label, or another case."""
    if any(option.value == typed for option in field.options):
        return typed
    folded = fold(typed)
    for option in field.options:
        if folded in (fold(option.label), fold(option.value)):
            return option.value
    return None


def _option(field: Field, raw: object) -> str:
    value = _find_option(field, str(raw))
    if value is None:
        raise ValueError(f"{quoted(raw)} is not one of: {shorten(all_options(field), 300)}")
    return value


def _options(field: Field, raw: object) -> tuple[str, ...]:
    items = raw if isinstance(raw, list | tuple) else _list_items(field, str(raw))
    chosen = {_option(field, item) for item in items}
    if chosen and _is_out_of_range(field, len(chosen)):
        raise ValueError(f"{len(chosen)} chosen, but it takes {hint(field)}")
    return tuple(option.value for option in field.options if option.value in chosen)


def _list_items(field: Field, typed: str) -> list[str]:
    """Split a typed list in the one way that makes each item an option. With no such way, split it most finely."""
    items: list[str] = []
    valid = {}  # the items, by the options that they name
    for separator in _LIST_SEPARATORS:
        items = [item.strip() for item in separator.split(typed) if item.strip()]
        named = frozenset(_find_option(field, item) for item in items)
        if None not in named:
            valid[named] = items
    if len(valid) > 1:
        raise ValueError(f"{quoted(typed)} could be one option or several. Give them as a list, or in the form")
    return next(iter(valid.values()), items)
