"""Finding the lines of a reply that are ours, by comparing it with what we sent.

Clients rewrap our text, redraw our HTML as text and rewrite its links, so lines are compared squeezed: only their
letters, figures and emoji. Our text must come in our order, and each piece of it counts once, so a line that the person
copied from it is still theirs.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from channels.email import links
from channels.email.compose import OPENING

SHORTEST_FRAGMENT = 12  # characters of a marked quote that begins or ends inside one of our lines
SHORTEST_QUOTE = 15  # less than this, such as one option, is quoted to say something
_BEAM = 6
_FORMS_TRIED = 4
_MOST_MAILS = 3  # in one reply

# What stays is what an edit could change the meaning by: also a number's sign, point and unit.
_KEPT = re.compile(r"[^\W_]+|[~§$€£¥%!\u2600-\u27bf\U0001f000-\U0001faff]|(?<=\d)[.,](?=\d)|(?<![\w+-])[-+](?=\d)")
_HOST = re.compile(r"https?://[\w.-]+")
_URL = re.compile(r"(?:https?://|mailto:)[!-;=?-~]+")
# How clients show a link's target beside its text. It may be wrapped.
_TARGET = re.compile(
    r"<\n?(?:https?://|mailto:)[!-;=?-~]*(?:\n[!-;=?-~]+){0,12}\n?>|[(\[] ?(?:https?://|mailto:)[!-'*-Z^-~]+ ?[)\]]"
)


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a reply. `text` is without its quote marks."""

    text: str
    marked: bool


@dataclass(frozen=True, slots=True)
class _Form:
    """One form of one of our mails: its squeezed text, and where its lines end."""

    text: str
    edges: Sequence[int]
    reply: Sequence[str]  # the reply's lines, squeezed in the same way

    def is_edge(self, at: int) -> bool:
        return self.edges[bisect_left(self.edges, at)] == at


@dataclass(frozen=True, slots=True)
class _Path:
    """One way to match the lines so far."""

    score: int = 0
    cursor: int = 0
    lines: range = range(0)
    before: "_Path | None" = None


def squeeze(text: str) -> str:
    """Leave nothing in text that quoting or wrapping changes."""
    return "".join(_KEPT.findall(text)).casefold()


def opens_our_mail(line: Line) -> bool:
    return squeeze(line.text[:60]).removeprefix("askbridge").startswith(squeeze(OPENING))


def without_targets(lines: Iterable[str]) -> list[str]:
    return _TARGET.sub(lambda target: "\n" * target[0].count("\n"), "\n".join(lines)).split("\n")


def find(lines: Sequence[Line], start: int, copies: Sequence[str], token: str) -> set[int]:
    """Give the numbers of the lines that are ours. A line with no quote mark can be so only from `start` on."""
    forms = _forms(lines, copies, token)
    found: set[int] = set()
    for _ in range(_MOST_MAILS):
        opening = next((n for n, line in enumerate(lines) if n not in found and opens_our_mail(line)), None)
        if found and opening is None:
            break
        # Where the quote has marks, a line without them is the person's, even if it repeats one of ours.
        in_marks = lines[opening].marked if opening is not None else any(line.marked for line in lines[start:])
        first_unmarked = len(lines) if in_marks else max(start, (opening or 0) if found else 0)
        likely = sorted(forms, key=lambda form: -_overlap(form, found))[:_FORMS_TRIED]
        paths = [_align(form, lines, first_unmarked, found) for form in likely]
        best = max(paths, key=lambda path: path.score, default=_Path())
        if best.score < SHORTEST_QUOTE:
            break
        found |= _lines_of(best)
    return found


def whole_lines(copies: Collection[str]) -> set[str]:
    return {squeeze(line) for copy in copies for line in copy.split("\n")}


def _forms(lines: Sequence[Line], copies: Sequence[str], token: str) -> list[_Form]:
    """Squeeze both sides in each of the ways in which a client or a gateway may have treated addresses."""
    reply = without_targets(line.text.strip() for line in lines)
    our_hosts = {host for copy in copies for host in _HOST.findall(copy)}

    def as_written(url: re.Match[str]) -> str:
        return url[0]

    def unless_a_button(url: re.Match[str]) -> str:
        return "" if token in url[0].lower() else url[0]

    def if_rewritten(url: re.Match[str]) -> str:
        """A gateway's address is on another host. One on a host of ours that differs was changed by the person."""
        return url[0] if (host := _HOST.match(url[0])) and host[0] in our_hosts else "§"

    treatments = ((as_written, as_written), (unless_a_button, unless_a_button), (if_rewritten, lambda _: "§"))
    forms: dict[tuple[str, int], _Form] = {}
    for nth, (in_reply, treat) in enumerate(treatments):
        squeezed = [squeeze(_URL.sub(in_reply, line)) for line in reply]
        for copy in copies:
            edges, text = [0], ""
            for line in without_targets(copy.replace(links.NO_TOKEN, token).split("\n")):
                text += squeeze(_URL.sub(treat, line))
                edges.append(len(text))
            forms[text, nth] = _Form(text, edges, squeezed)
    return list(forms.values())


def _overlap(form: _Form, taken: Collection[int]) -> int:
    return sum(len(line) for line in {line for n, line in enumerate(form.reply) if n not in taken} if line in form.text)


def _align(form: _Form, lines: Sequence[Line], first_unmarked: int, taken: Collection[int]) -> _Path:
    """Find the match that covers the most of our text, keeping the best few ways to reach each line."""
    reaching: dict[int, list[_Path]] = {}
    paths = [_Path()]
    for number, line in enumerate(form.reply):
        if number in reaching:
            paths = _best([*paths, *reaching.pop(number)])
        # A client that wraps a long address may leave the quote mark behind, on a line of its own.
        left_its_mark = number > 0 and lines[number - 1].marked and not form.reply[number - 1] and len(line) >= 30
        if not line or number in taken or not (lines[number].marked or number >= first_unmarked or left_its_mark):
            continue
        for path in paths if line in form.text else ():
            for end, start, stop in _runs(form, lines, number, path.cursor):
                reaching.setdefault(end, []).append(_Path(path.score + stop - start, stop, range(number, end), path))
    return max([*paths, *(path for later in reaching.values() for path in later)], key=lambda path: path.score)


def _runs(form: _Form, lines: Sequence[Line], number: int, cursor: int) -> Iterable[tuple[int, int, int]]:
    """Give the nearest run of lines from `number` that is whole lines of ours, and any marked fragment before it."""
    first, at = form.reply[number], cursor - 1
    for _ in range(50):
        at = form.text.find(first, at + 1)
        if at < 0:
            return
        end, stop = number, at
        while end < len(lines) and form.text.startswith(form.reply[end], stop):
            end, stop = end + 1, stop + len(form.reply[end])
            if form.is_edge(stop):
                break
        if form.is_edge(at) and form.is_edge(stop):
            yield end, at, stop
            return
        if lines[number].marked and len(first) >= SHORTEST_FRAGMENT:
            yield number + 1, at, at + len(first)
            if form.is_edge(stop) and all(line.marked for line in lines[number:end]):
                yield end, at, stop
            return


def _best(paths: list[_Path]) -> list[_Path]:
    """Keep the paths that no other beats both in what it has matched and in what it has left to match."""
    kept: list[_Path] = []
    for path in sorted(paths, key=lambda path: (-path.score, path.cursor)):
        if not kept or path.cursor < kept[-1].cursor:
            kept.append(path)
    return kept if len(kept) <= _BEAM else [*kept[: _BEAM // 2], *kept[-_BEAM // 2 :]]


def _lines_of(last: _Path) -> set[int]:
    numbers: set[int] = set()
    path: _Path | None = last
    while path:
        numbers.update(path.lines)
        path = path.before
    return numbers
