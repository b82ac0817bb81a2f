"""Finding the lines of a reply that are ours, by comparing it with what we sent.

Our text must come in our order, and each piece of it counts once, so a line that the person copied from it is still
theirs. A reply may quote a whole thread, so it is compared one mail at a time.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from channels.email import links
from channels.email.compose import CLOSING
from channels.email.inbound.addresses import URL, Addresses
from channels.email.inbound.lines import Line, letters, opens_our_mail, squeeze

SHORTEST_FRAGMENT = 12  # characters of a marked quote that begins or ends inside one of our lines
SHORTEST_QUOTE = 15  # less than this, such as one option, is quoted to say something
_BEAM = 6
_FORMS_TRIED = 6
_MOST_MAILS = 150  # in one reply
_MOST_UNCLOSED = 5  # mails in a row whose last line was cut off


@dataclass(frozen=True, slots=True)
class Side:
    """The lines of a reply or of our mail, with their addresses treated in one way."""

    treated: Sequence[str]
    squeezed: Sequence[str]


@dataclass(frozen=True, slots=True)
class Form:
    """One form of one of our mails, and the reply as it is compared with that."""

    written: Sequence[str]
    ours: Side
    reply: Side
    text: str  # all of ours, squeezed
    edges: Sequence[int]  # where in `text` each line begins, and the last one ends

    def is_edge(self, at: int) -> bool:
        return self.edges[bisect_left(self.edges, at)] == at

    def numbers_in(self, span: range) -> range:
        """Give the numbers of our lines from the one in which a span of `text` begins to the one in which it ends."""
        return range(bisect_right(self.edges, span.start) - 1, bisect_left(self.edges, span.stop))


class Run(NamedTuple):
    """Some lines of the reply, and the part of a form's text that they are."""

    lines: range
    span: range


_NO_RUN = Run(range(0), range(0))


@dataclass(frozen=True, slots=True)
class Match:
    """Where one of our mails stands in the reply."""

    form: Form
    runs: Sequence[Run]

    @property
    def lines(self) -> set[int]:
        return {number for run in self.runs for number in run.lines}

    @property
    def score(self) -> int:
        return sum(len(run.span) for run in self.runs)


@dataclass(frozen=True, slots=True)
class _Path:
    """One way to match the lines so far."""

    score: int = 0
    run: Run = _NO_RUN
    before: "_Path | None" = None

    @property
    def cursor(self) -> int:
        return self.run.span.stop


def find(lines: Sequence[Line], start: int, addresses: Addresses, token: str) -> list[list[Match]]:
    """Find each of our mails in a reply, as the forms that fit it equally well.

    A line with no quote mark can be ours only from `start` on.
    """
    forms = _forms(addresses)
    openings = [number for number, line in enumerate(lines) if opens_our_mail(line.text)]
    found: list[list[Match]] = []
    for stretch in _stretches(lines, openings, token):
        in_stretch = [number for number in openings if number in stretch]
        found += _find_in(stretch, lines, in_stretch, max(start, stretch.start), forms)
        if len(found) >= _MOST_MAILS:
            break
    return found


def whole_lines(copies: Collection[str]) -> set[str]:
    return {squeeze(line) for copy in copies for line in copy.split("\n")}


def _stretches(lines: Sequence[Line], openings: Collection[int], token: str) -> list[range]:
    """Split a reply where one of our mails opens after another has closed. No agent can write the token."""
    closing = letters(f"{CLOSING} {links.reference(token)}")
    opening_lines = set(openings)
    starts = [0]
    has_closed = False
    recent = ""
    for number, line in enumerate(lines):
        if has_closed and number in opening_lines:
            starts.append(number)
            has_closed = False
            recent = ""
        recent = recent[-len(closing) :] + letters(line.text)
        has_closed = has_closed or closing in recent
    return [range(*ends) for ends in pairwise([*starts[:_MOST_MAILS], len(lines)])]


def _find_in(
    stretch: range, lines: Sequence[Line], openings: Sequence[int], start: int, forms: Sequence[Form]
) -> Iterator[list[Match]]:
    taken: set[int] = set()
    for _ in range(_MOST_UNCLOSED):
        opening = next((number for number in openings if number not in taken), None)
        if taken and opening is None:
            return
        # Where the quote has marks, a line without them is the person's, even if it repeats one of ours.
        in_marks = lines[opening].marked if opening is not None else any(line.marked for line in lines[start:])
        first_unmarked = len(lines) if in_marks else max(start, (opening or 0) if taken else 0)
        free = [number for number in stretch if number not in taken]
        matches = [_align(form, lines, first_unmarked, free) for form in _likely(forms, free)]
        best = max(matches, key=lambda match: match.score, default=None)
        if best is None or best.score < SHORTEST_QUOTE:
            return
        taken |= best.lines
        yield [match for match in matches if match.score == best.score and match.lines == best.lines]


def _forms(addresses: Addresses) -> list[Form]:
    """Squeeze both sides in each of the ways in which a client or a gateway may have treated addresses."""
    squeezed: dict[str, str] = {}  # most lines come in every form
    replies: dict[tuple[str, ...], Side] = {}
    forms: dict[tuple[tuple[str, ...], int], Form] = {}

    def side(treated: Sequence[str]) -> Side:
        squeezed.update({line: squeeze(line) for line in treated if line not in squeezed})
        return Side(treated, [squeezed[line] for line in treated])

    for in_reply, in_ours in addresses.treatments():
        treated = tuple(URL.sub(in_reply, "\n".join(addresses.reply)).split("\n"))
        reply = replies.setdefault(treated, side(treated))
        for written in addresses.our_mails:
            treated = tuple(URL.sub(in_ours, "\n".join(written)).split("\n"))
            if (treated, id(reply)) not in forms:
                ours = side(treated)
                edges = list(accumulate(map(len, ours.squeezed), initial=0))
                forms[treated, id(reply)] = Form(written, ours, reply, "".join(ours.squeezed), edges)
    return list(forms.values())


def _likely(forms: Sequence[Form], numbers: Sequence[int]) -> list[Form]:
    """Give the forms that hold the most of these lines, and of those the shortest."""
    distinct: dict[int, set[str]] = {}

    def rank(form: Form) -> tuple[int, int]:
        if id(form.reply) not in distinct:
            distinct[id(form.reply)] = {form.reply.squeezed[number] for number in numbers}
        overlap = sum(len(line) for line in distinct[id(form.reply)] if line in form.text)
        return -overlap, len(form.text)

    return sorted(forms, key=rank)[:_FORMS_TRIED]


def _align(form: Form, lines: Sequence[Line], first_unmarked: int, numbers: Sequence[int]) -> Match:
    """Find the match that covers the most of our text, keeping the best few ways to reach each line."""
    reply = form.reply.squeezed
    reaching: dict[int, list[_Path]] = {}
    paths = [_Path()]
    for number in numbers:
        line = reply[number]
        for end in [end for end in reaching if end <= number]:
            paths = _best([*paths, *reaching.pop(end)])
        # A client that wraps a long address may leave the quote mark behind, on a line of its own.
        left_its_mark = number > 0 and lines[number - 1].marked and not reply[number - 1] and len(line) >= 30
        if not line or not (lines[number].marked or number >= first_unmarked or left_its_mark):
            continue
        for path in paths if line in form.text else ():
            for run in _runs(form, lines, number, path.cursor):
                reaching.setdefault(run.lines.stop, []).append(_Path(path.score + len(run.span), run, path))
    last = max([*paths, *(path for later in reaching.values() for path in later)], key=lambda path: path.score)
    return Match(form, _runs_of(last))


def _runs(form: Form, lines: Sequence[Line], number: int, cursor: int) -> Iterable[Run]:
    """Give the nearest run of lines from `number` that is whole lines of ours, and any marked fragment before it."""
    reply = form.reply.squeezed
    first, at = reply[number], cursor - 1
    for _ in range(50):
        at = form.text.find(first, at + 1)
        if at < 0:
            return
        end, stop = number, at
        while end < len(lines) and form.text.startswith(reply[end], stop):
            end, stop = end + 1, stop + len(reply[end])
            if form.is_edge(stop):
                break
        whole = Run(range(number, end), range(at, stop))
        if form.is_edge(at) and form.is_edge(stop):
            yield whole
            return
        if lines[number].marked and len(first) >= SHORTEST_FRAGMENT:
            yield Run(range(number, number + 1), range(at, at + len(first)))
            if form.is_edge(stop) and all(line.marked for line in lines[number:end]):
                yield whole
            return


def _best(paths: list[_Path]) -> list[_Path]:
    """Keep the paths that no other beats both in what it has matched and in what it has left to match."""
    kept: list[_Path] = []
    for path in sorted(paths, key=lambda path: (-path.score, path.cursor)):
        if not kept or path.cursor < kept[-1].cursor:
            kept.append(path)
    return kept if len(kept) <= _BEAM else [*kept[: _BEAM // 2], *kept[-_BEAM // 2 :]]


def _runs_of(path: _Path) -> list[Run]:
    runs = []
    while path.before:
        runs.append(path.run)
        path = path.before
    return runs[::-1]
