"""All that a typed number or date could mean. People write them by their own country's rules, which we do not know."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T", Decimal, str)

_SPACES = " \u00a0\u202f'’"
_WRITTEN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y")
_NAMED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def numbers(text: str) -> list[Decimal]:
    """Read a number with a point, and then with a comma, as its decimal mark. `1,500` has two meanings."""
    text, found = text.strip().replace("−", "-"), []
    for mark, other in (".,", ",."):
        grouped = rf"[1-9][0-9]{{0,2}}([{other}{_SPACES}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
        if len(text) < 400 and re.fullmatch(rf"[-+]?(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]+)?|[{mark}][0-9]+)", text):
            found.append(Decimal(re.sub(f"[{other}{_SPACES}]", "", text).replace(",", ".")))
    return sorted(set(found))


def dates(text: str) -> list[str]:
    """Read a date with its year in full, as ISO 8601. `03/04/2027` has two meanings."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", "", text.strip()[:40])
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
    return text + "0" if len(numbers(text)) > 1 else text
