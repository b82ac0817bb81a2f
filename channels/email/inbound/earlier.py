"""The writer's own earlier replies, which a reply to their own mail quotes.

Such a line is passed over only if its words have reached us already. The earlier mail may never have come, and people
type inside their own words too.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, takewhile

from channels.email.inbound.addresses import without_targets
from channels.email.inbound.lines import Line

_REDRAWN = re.compile(r"[\s*]+")


def replies(lines: Sequence[Line], their_frame: Collection[int], not_theirs: Collection[int]) -> list[list[int]]:
    """Give the lines of each earlier reply: from its frame to the next, or to where the quote marks end."""
    found = []
    for last in sorted(their_frame):
        below = takewhile(lambda number: number not in not_theirs, range(last + 1, len(lines)))
        filled = [number for number in below if lines[number].text.strip()]
        if filled and lines[filled[0]].marked:
            filled = [number for number in filled if lines[number].marked]
        if filled:
            found.append(filled)
    return found


def known_lines(
    lines: Sequence[Line], earlier: Sequence[list[int]], own: Iterable[int], heard: Iterable[str]
) -> set[int]:
    """Give the lines of earlier replies that are one of the `heard` texts, or that repeat one of the `own` lines."""
    if not earlier:
        return set()
    keys = _keys(line.text for line in lines)
    repeated = {keys[number] for number in own}
    texts = {"".join(_keys(text.split("\n"))) for text in heard} - {""}
    known: set[int] = set()
    for reply in earlier:
        known.update(number for number in reply if keys[number] in repeated)
        known.update(_spelling(reply, keys, texts))
    return known


def _spelling(reply: Sequence[int], keys: Sequence[str], texts: Iterable[str]) -> Iterator[int]:
    """Give the runs of whole lines that are the whole of a text."""
    joined = "".join(keys[number] for number in reply)
    starts = accumulate((len(keys[number]) for number in reply), initial=0)
    line_at = {start: index for index, start in enumerate(starts)}
    for text in texts:
        at = joined.find(text)
        if at in line_at and at + len(text) in line_at:
            yield from reply[line_at[at] : line_at[at + len(text)]]


def _keys(lines: Iterable[str]) -> list[str]:
    return [_REDRAWN.sub("", line.lstrip("> ")) for line in without_targets(lines)]
