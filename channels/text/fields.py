"""The one validator of a form's fields, for every surface. A value is taken only where it has one meaning."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from channels.text import literals
from channels.text.picks import fold
from channels.text.plain import exact_block, one_line, shorten, storable, visible
from channels.values import MAX_ANSWER_CHARS, Entry, Field, Value

MAX_TEXT_CHARS = 3_000  # of a `text` field, so that Slack can always hold one
_YES, _NO = ("yes", "y", "true", "on", "1"), ("no", "n", "false", "off", "0")


@dataclass(frozen=True, slots=True)
class Checked:
    """A form's values by name, less those in `errors`. `edited` has the names whose values are not their defaults."""

    values: dict[str, Value | None]
    edited: list[str]
    errors: dict[str, str]
    lines: dict[str, str]  # each field in words. One that was not valid is given as it was typed


def check(fields: Sequence[Field], entries: Sequence[Entry]) -> Checked:
    """Check what was entered. A field with no entry keeps its default, and an empty entry clears it."""
    checked, names = Checked({}, [], {}, {}), [field.name for field in fields]
    for name in (name for name, _ in entries if name not in names):
        checked.errors[name] = f"There is no field {_quoted(name)}. The fields are: {', '.join(names)}."
    for field in fields:
        given = [raw for name, raw in entries if name == field.name]
        try:
            if any(raw != given[0] for raw in given[1:]):
                raise ValueError("it is given twice, with different values")
            value = value_of(field, given[0]) if given else field.default
            if field.required and value in (None, ()):
                raise ValueError("it is required")
        except ValueError as error:
            checked.errors[field.name] = f"{title(field)}: {error}."
            if typed := ", ".join(map(_as_text, filter(None, given))):
                checked.lines[field.name] = f"{field.label}: {storable(typed)}"
            continue
        value = () if value is None and field.type == "choices" else value
        is_edited = value != field.default and not (value == () and field.default is None)
        checked.values[field.name], checked.lines[field.name] = value, _line(field, value, is_edited)
        checked.edited.extend([field.name] * is_edited)
    return checked


def in_words(checked: Checked, *, only_changes: bool = False) -> str:
    """Say a form in words. The changes come first, since a short line may show only the beginning."""
    changed = [name for name in checked.lines if name in checked.edited or name in checked.errors]
    others = [] if only_changes else [name for name in checked.lines if name not in changed]
    return "\n".join(checked.lines[name] for name in [*changed, *others])


def value_of(field: Field, raw: object) -> Value | None:
    """Read one entry: text as a person typed it, or a value from JSON. Raises `ValueError` with the reason."""
    if isinstance(raw, str) and _is_untouched(field, raw):
        return field.default
    if raw is None or (isinstance(raw, str) and not (raw if _keeps_blanks(field) else raw.strip())):
        return None
    match field.type:
        case "number" | "integer":
            return _within(field, _number(field, raw))
        case "boolean":
            return _boolean(raw)
        case "date":
            return _date(field, raw)
        case "choice":
            return _option(field, raw)
        case "choices":
            return _options(field, raw)
    return _text(field, raw)


def as_typed(field: Field, value: Value | None) -> str:
    """Write a value as a person would type it, so that `value_of` reads it back."""
    labels = {option.value: option.label for option in field.options}
    if isinstance(value, tuple):
        return ("; " if any("," in label for label in labels.values()) else ", ").join(labels[each] for each in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return format(Decimal(str(value)), "f")
    return "" if value is None else visible(labels.get(value, value))


def title(field: Field) -> str:
    """Name a field so that both the person and the agent know it."""
    return one_line(field.label if field.label == field.name else f"{field.label} ({field.name})")


def hint(field: Field) -> str:
    """Say what a field takes, where its input does not show that."""
    low, high = (None if bound is None else as_typed(field, bound) for bound in (field.min, field.max))
    span = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}" if high else ""
    unit = {"text": " characters", "longtext": " characters", "choices": " of them"}.get(field.type, "")
    kind = {"integer": "a whole number", "number": "a number"}.get(field.type, "")
    return ", ".join(filter(None, [kind, span and span + unit]))


def hint_for_typing(field: Field) -> str:
    """Say what a field takes, for someone who has no input to go by."""
    labels = as_typed(field, tuple(option.value for option in field.options))
    kinds = {"boolean": "yes or no", "date": "a date like 2027-03-31", "choice": f"one of: {labels}"}
    kind = (kinds | {"choices": f"any of: {labels}"}).get(field.type, "")
    return ", ".join(filter(None, ["" if field.required else "optional", kind, hint(field)]))


def choices_of(field: Field) -> list[tuple[str, str]]:
    """Give the value and the label of each thing that can be picked for a field."""
    if field.type == "boolean":
        return [("yes", "Yes"), ("no", "No")]
    return [(option.value, option.label) for option in field.options]


def have_defaults(fields: Sequence[Field]) -> bool:
    return all(field.default is not None for field in fields)


def _line(field: Field, value: Value | None, is_edited: bool) -> str:
    now, before = as_typed(field, value) or "(empty)", as_typed(field, field.default)
    if is_edited and _keeps_blanks(field):  # so that a change of blanks alone can be seen
        now, before = exact_block(str(value or "(empty)")), exact_block(str(field.default or ""))
    if not is_edited or field.default is None:
        return f"{field.label}: {now}"
    if len(before) > 100 or "\n" in before + now:
        return f"{field.label} (edited): {now}"
    return f"{field.label}: {now} (changed from {before or 'none'})"


def _keeps_blanks(field: Field) -> bool:
    return field.verbatim and field.type in ("text", "longtext") and not field.is_json


def _is_untouched(field: Field, typed: str) -> bool:
    """Say whether this is the default as we wrote it, which has one meaning even if it is a number such as 1.125."""
    if field.default is None:
        return False
    written, typed = _evened(as_typed(field, field.default)), _evened(typed)
    if _keeps_blanks(field):
        return typed == written
    if field.type == "longtext" and not field.is_json:  # a typed reply loses the outer blanks, and no others
        return typed in (written, written.strip())
    return typed.strip() == written.strip()


def _evened(text: str) -> str:
    """Undo what a browser does to line ends."""
    return re.sub(r"\r\n?", "\n", text)


def _as_text(raw: object) -> str:
    return ", ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)


def _quoted(raw: object) -> str:
    return f"“{shorten(one_line(storable(_as_text(raw))), 80)}”"


def _text(field: Field, raw: object) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | float):
        raise ValueError(f"{_quoted(raw)} is not text")
    is_one_line = field.type == "text" and not field.verbatim
    text = storable(str(raw).strip() if is_one_line else str(raw))
    if is_one_line and re.search("[\r\n]", text):
        raise ValueError("it takes one line")
    most = MAX_TEXT_CHARS if is_one_line else MAX_ANSWER_CHARS
    if len(text) > most:
        raise ValueError(f"it has {len(text):,} characters, and the limit is {most:,}")
    if field.is_json:
        _check_json(text, proposed=json.loads(str(field.default)))
    _within(field, len(text), f"it has {len(text):,} characters, but")
    return text


def _check_json(text: str, proposed: object) -> None:
    try:
        json.dumps(value := json.loads(text), allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    # A tool that is given text for a list may take each letter for an item.
    if proposed is not None and type(value) is not type(proposed):
        shape = "a list, in [ ]" if isinstance(proposed, list) else "an object, in { }"
        raise ValueError(f"it must stay {shape}")


def _number(field: Field, raw: object) -> int | float:
    if isinstance(raw, bool) or not isinstance(raw, str | int | float):
        raise ValueError(f"{_quoted(raw)} is not a number")
    number = _only(literals.numbers(raw) if isinstance(raw, str) else [Decimal(repr(raw))], raw, "a number")
    if not number.is_finite():
        raise ValueError(f"{_quoted(raw)} is not a number")
    # Past this, a program that reads JSON numbers as doubles would get another value.
    if abs(number) > 2**53 or Decimal(repr(float(number))) != number:
        raise ValueError(f"{_quoted(raw)} has too many figures")
    if field.type == "integer" and number != int(number):
        raise ValueError(f"{_quoted(raw)} is not a whole number")
    return int(number) if number == int(number) else float(number)


def _within(field: Field, amount: int | float, problem: str = "") -> int | float:
    low, high = field.min, field.max
    if (isinstance(low, int | float) and amount < low) or (isinstance(high, int | float) and amount > high):
        raise ValueError(f"{problem or as_typed(field, amount) + ' is out of range, since'} it takes {hint(field)}")
    return amount


def _boolean(raw: object) -> bool:
    word = fold(str(raw)).removesuffix(".")
    if word not in (*_YES, *_NO):
        raise ValueError(f"{_quoted(raw)} is not yes or no")
    return word in _YES


def _date(field: Field, raw: object) -> str:
    day = _only(
        literals.dates(raw) if isinstance(raw, str) else [],
        raw,
        "a date that exists, with its year in full, like 2027-03-31",
    )
    if (isinstance(field.min, str) and day < field.min) or (isinstance(field.max, str) and day > field.max):
        raise ValueError(f"{day} is out of range, since it takes {hint(field)}")
    return day


def _only(meanings: Sequence[literals.T], raw: object, what: str) -> literals.T:
    if len(meanings) > 1:
        raise ValueError(
            f"{_quoted(raw)} could mean {' or '.join(map(literals.plainly, meanings))}. Write one of those"
        )
    if not meanings:
        raise ValueError(f"{_quoted(raw)} is not {what}")
    return meanings[0]


def _named(field: Field, raw: object) -> str | None:
    exact = [option.value for option in field.options if option.value == str(raw)]
    loose = [o.value for o in field.options if fold(str(raw)) in (fold(o.label), fold(o.value))]
    return next(iter(exact or loose), None)


def _option(field: Field, raw: object) -> str:
    if (value := _named(field, raw)) is None:
        labels = shorten(as_typed(field, tuple(option.value for option in field.options)), 300)
        raise ValueError(f"{_quoted(raw)} is not one of: {labels}")
    return value


def _options(field: Field, raw: object) -> tuple[str, ...]:
    if isinstance(raw, list | tuple):
        chosen = {_option(field, part) for part in raw}
    else:
        splits = [[part for part in re.split(mark, str(raw)) if part.strip()] for mark in ("\n", "[;\n]", "[,;\n]")]
        readings = {frozenset(_named(field, part.strip()) for part in parts) for parts in splits}
        if len(valid := [reading for reading in readings if None not in reading]) > 1:
            raise ValueError(f"{_quoted(raw)} could be one option or several. Give them as a list, or in the form")
        chosen = set(filter(None, valid[0])) if valid else {_option(field, part.strip()) for part in splits[-1]}
    if chosen:
        _within(field, len(chosen), f"{len(chosen)} chosen, but")
    return tuple(option.value for option in field.options if option.value in chosen)
