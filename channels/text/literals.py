"""All that a typed number or date could mean. People write them by their own country's rules, which we do not know."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T", Decimal, str)

_LONGEST_NUMBER = 399
_LONGEST_DATE = 40
_SPACES = " \u00a0\u202f'’"
_WRITTEN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y")
_NAMED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_ORDINAL_OR_COMMA = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|,")


def numbers(text: str) -> list[Decimal]:
    """Read a number with a point, and then with a comma, as its decimal mark. `1,500` has two meanings."""
    text = text.strip().replace("−", "-")
    if len(text) > _LONGEST_NUMBER:
        return []
    with_point = _number(text, decimal_mark=".", group_marks="," + _SPACES)
    with_comma = _number(text, decimal_mark=",", group_marks="." + _SPACES)
    return sorted({number for number in (with_point, with_comma) if number is not None})


def _number(text: str, decimal_mark: str, group_marks: str) -> Decimal | None:
    grouped = rf"[1-9][0-9]{{0,2}}([{group_marks}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    whole = f"(?:{grouped}|[0-9]+)"
    fraction = f"[{decimal_mark}][0-9]+"
    if not re.fullmatch(f"[-+]?(?:{whole}(?:{fraction})?|{fraction})", text):
        return None
    ungrouped = re.sub(f"[{group_marks}]", "", text)
    return Decimal(ungrouped.replace(decimal_mark, "."))


def dates(text: str) -> list[str]:
    """Read a date with its year in full, as ISO 8601. `03/04/2027` has two meanings."""
    text = _ORDINAL_OR_COMMA.sub("", text.strip()[:_LONGEST_DATE])
    found: set[date] = set()
    for pattern in (*_WRITTEN_DATES, *_NAMED_DATES):
        with suppress(ValueError):
            found.add(datetime.strptime(f"{text} +0000", f"{pattern} %z").date())
    return [day.isoformat() for day in sorted(found)]


def plainly(meaning: Decimal | str) -> str:
    """Write one meaning so that it has no other."""
    if isinstance(meaning, str):
        return meaning
    text = format(meaning.normalize(), "f")
    if len(numbers(text)) > 1:  # 1.125 may be a thousand and more, but 1.1250 may not
        text += "0"
    return text
