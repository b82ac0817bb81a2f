"""The lines of a reply that may be ours, though they match no copy. They must never be learned as a signature.

A copy may have been dropped, or be of another question's mail. So these are found by their place, and only what stands
outside a quoted mail is surely not ours: the person's own lines, and a gateway's banner or footer.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from channels.email.inbound.lines import Line, closes_our_mail, opens_our_mail

_REFERENCE = re.compile(r"\[Q-\d+\]|\bab-[a-z2-7]{26}\b", re.IGNORECASE)


def may_be_ours(lines: Sequence[Line], framing: Collection[int], quoted: Collection[int]) -> set[int]:
    found = {number for number, line in enumerate(lines) if names_a_question(line.text)}
    for is_frame, group in groupby(range(len(lines)), lambda number: number in framing):
        section = [number for number in group if lines[number].text.strip()]
        if section and not is_frame:
            is_framed = min(framing, default=len(lines)) < section[0]
            found.update(_in_section(lines, section, quoted, is_framed=is_framed))
    return found


def names_a_question(text: str) -> bool:
    return bool(_REFERENCE.search(text))


def _in_section(
    lines: Sequence[Line], section: list[int], quoted: Collection[int], *, is_framed: bool
) -> Iterator[int]:
    """Give the lines of each mail between two frames. One that lacks an end reaches as far as the quote does."""
    quote = _quote_in(lines, section, quoted, is_framed=is_framed)
    has_a_mail = False
    opened: int | None = None
    closed: int | None = None
    for index, number in enumerate(section):
        if opened is None and opens_our_mail(lines[number].text):
            opened = number
            has_a_mail = True
        elif _closes(lines, section, index):
            start = next(each for each in (opened, closed, quote.start if quote else section[0]) if each is not None)
            yield from range(min(start, number), number + 1)
            opened = None
            closed = number
            has_a_mail = True
    if opened is not None:
        yield from range(opened, quote.stop if lines[opened].marked else section[-1] + 1)
    elif not has_a_mail:
        yield from quote


def _quote_in(lines: Sequence[Line], section: list[int], quoted: Collection[int], *, is_framed: bool) -> range:
    """Give the part of a section that is quoted: as far as it has marks, or else all that is below a frame."""
    inside = [number for number in section if lines[number].marked or number in quoted]
    if is_framed and not any(lines[number].marked for number in inside):
        inside = section
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _closes(lines: Sequence[Line], section: list[int], index: int) -> bool:
    """Say whether our last line ends on this one. It may be wrapped."""
    text = lines[section[index]].text
    above = lines[section[index - 1]].text if index else ""
    return closes_our_mail(text) or (closes_our_mail(f"{above} {text}") and not closes_our_mail(above))
