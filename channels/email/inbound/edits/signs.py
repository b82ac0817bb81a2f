"""Finding the quoted lines whose words are ours, and whose signs are not.

Signs are compared in each gap between two letters. Clients add decoration, such as stars and brackets, but take
nothing away. So any sign that is missing is an edit, and of those that are added only some are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from channels.email.inbound.edits.agent_text import Kind
from channels.email.inbound.lines import KEPT
from channels.email.inbound.ours import Match, Run, Side

_NEVER_DECORATION = frozenset("<>=+-/&^@?≠±×÷≈")
_NEVER_DROPPED = _NEVER_DECORATION | frozenset("*|\\#.,:;()[]{}")
_MARGIN = re.compile(r"[\s|>#]*(?:[-*•] +)*")  # quote marks and bullets, which clients redraw
_SPELLED_OUT = str.maketrans({"−": "-", "≤": "<=", "≥": ">=", "→": "->", "←": "<-"})
_TYPESET = str.maketrans({"–": "--", "—": "--", "‑": "-", "…": "...", "·": "-.", "•": "-*"})


class _Gap(NamedTuple):
    """The signs at one place in a line."""

    at: int  # in the squeezed text of our mail
    signs: str
    beside: range  # the characters of its own line that it touches
    before_a_figure: bool


@dataclass(slots=True)
class _AllSigns:
    """The signs of one side by their place, whichever line they stand on."""

    at: defaultdict[int, str] = field(default_factory=lambda: defaultdict(str))
    line_ends: set[int] = field(default_factory=set)

    def add(self, line: str, start: int, length: int) -> None:
        self.line_ends |= {start, start + length}
        for gap in _gaps(line, start):
            self.at[gap.at] += gap.signs

    def join(self, one: int, other: int) -> None:
        """Make one place of two, since what stood between them, such as a link, is not in the quote."""
        if one != other:
            self.at[one] = self.at[other] = self.at[one] + self.at[other]

    def lacking(self, gap: _Gap) -> set[str]:
        """Give the signs of the other side's gap that this side does not have there."""
        here = self.at[gap.at].translate(_SPELLED_OUT).translate(_TYPESET)
        return set(Counter(gap.signs.translate(_SPELLED_OUT)) - Counter(here))


def changed_runs(match: Match, kinds: Sequence[Kind | None]) -> set[Run]:
    """Give the runs in which a sign of the agent's was changed. `kinds` is for each line of our mail."""
    form = match.form
    run_at = {at: run for run in match.runs for at in run.span}
    ours = _AllSigns()
    agents: set[int] = set()
    for line, squeezed, start, kind in zip(form.ours.treated, form.ours.squeezed, form.edges, kinds, strict=False):
        ours.add(line, start, len(squeezed))
        if kind:
            agents.update(range(start, start + len(squeezed)))
    theirs = _signs_of_the_reply(match)
    for above, below in pairwise(match.runs):
        ours.join(above.span.stop, below.span.start)
        theirs.join(above.span.stop, below.span.start)

    changed: set[Run] = set()
    for line, start, kind in zip(form.ours.treated, form.edges, kinds, strict=False):
        for gap in _own_gaps(line, start) if kind else ():
            if all(at in run_at for at in gap.beside) and _is_dropped(gap, theirs):
                changed.update(run_at[at] for at in gap.beside)
    for run in match.runs:
        for number, start in _starts(run, form.reply):
            gaps = _own_gaps(form.reply.treated[number], start)
            if any(agents.intersection(gap.beside) and _is_added(gap, ours) for gap in gaps):
                changed.add(run)
    return changed


def _is_dropped(gap: _Gap, theirs: _AllSigns) -> bool:
    lacking = theirs.lacking(gap) & _NEVER_DROPPED
    if gap.at in theirs.line_ends:  # wrapped to the start of a line, it was taken for a quote mark
        lacking.discard(">")
    return bool(lacking) and not _was_lost_in_a_charset(gap.signs, theirs.at[gap.at])


def _is_added(gap: _Gap, ours: _AllSigns) -> bool:
    lacking = ours.lacking(gap)
    is_a_new_point = gap.before_a_figure and gap.signs[-1] in lacking.intersection(".,")
    lacking &= _NEVER_DECORATION
    if gap.at in ours.line_ends:  # lines were joined with their quote marks or bullets
        lacking -= {">", "-"}
    return bool(lacking or is_a_new_point) and not _was_lost_in_a_charset(ours.at[gap.at], gap.signs)


def _was_lost_in_a_charset(ours: str, theirs: str) -> bool:
    return not ours.isascii() and "?" in theirs


def _signs_of_the_reply(match: Match) -> _AllSigns:
    reply = match.form.reply
    signs = _AllSigns()
    for run in match.runs:
        for number, start in _starts(run, reply):
            signs.add(reply.treated[number], start, len(reply.squeezed[number]))
        # Wrapping may have left a sign on a line of its own.
        for number, at in ((run.lines.start - 1, run.span.start), (run.lines.stop, run.span.stop)):
            if 0 <= number < len(reply.treated) and not reply.squeezed[number]:
                signs.add(reply.treated[number], at, 0)
    return signs


def _starts(run: Run, reply: Side) -> Iterator[tuple[int, int]]:
    """Give each line of a run, with where it begins in our text."""
    at = run.span.start
    for number in run.lines:
        yield number, at
        at += len(reply.squeezed[number])


def _own_gaps(line: str, start: int) -> Iterator[_Gap]:
    """Give the gaps of a line that has words, less its margin."""
    margin = _MARGIN.match(line)
    return (gap for gap in _gaps(line[margin.end() :] if margin else line, start) if gap.beside)


def _gaps(line: str, start: int) -> Iterator[_Gap]:
    words = [word.casefold() for word in KEPT.findall(line)]
    end = start + sum(map(len, words))
    at = start
    for signs, word in zip(KEPT.split(line), [*words, ""], strict=True):
        if signs.strip(" "):
            yield _Gap(at, signs, range(max(at - 1, start), min(at + 1, end)), word[:1].isdigit())
        at += len(word)
