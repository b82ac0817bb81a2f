"""Finding what of the agent's text was deleted from a quote.

People trim a quote at either end, and clients drop links, buttons and tables. Neither is an edit.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from channels.email.inbound.addresses import REWRITTEN, URL
from channels.email.inbound.edits.agent_text import Kind
from channels.email.inbound.lines import KEPT, Line, closes_our_mail, letters, opens_our_mail, squeeze
from channels.email.inbound.ours import Form, Match, Run

_MARGIN = re.compile(r"^[\s|]*(?:- (?=[-*•] |\d+[.)] ))?")  # our bar, and a bullet that the drawing has doubled


@dataclass(frozen=True, slots=True)
class _Missing:
    """All or part of one line of our mail."""

    number: int
    text: str


def removed(match: Match, kinds: Sequence[Kind | None], lines: Sequence[Line]) -> list[str]:
    """Give the text that is missing at each place. `kinds` is for each line of our mail."""
    form = match.form
    seen = [run for run in match.runs if not any(lines[number].hidden for number in run.lines)]
    quoted = {number for run in seen for number in _lines_in(form, run.span)}
    if not any(kinds[number] for number in quoted):
        return []
    excused = _dropped_whole(kinds, quoted, form)
    is_snippet = not any(opens_our_mail(form.written[n]) or closes_our_mail(form.written[n]) for n in quoted)

    found = []
    for above, below in pairwise(seen):
        span = range(above.span.stop, below.span.start)
        if not span or (is_snippet and not _is_a_hole_in_a_passage(span, seen, form, kinds)):
            continue
        between = lines[above.lines.stop : below.lines.start]
        in_its_place = set(_words(" ".join(line.text for line in between if not line.hidden)))
        texts = [
            missing.text
            for missing in _missing(form, span)
            if kinds[missing.number] and missing.number not in excused and _is_gone(missing.text, in_its_place)
        ]
        if texts:
            found.append(" ⏎ ".join(texts))
    return found


def _lines_in(form: Form, span: range) -> list[int]:
    """Give the numbers of our lines that have some of this span."""
    return [number for number in form.numbers_in(span) if form.ours.squeezed[number]]


def _dropped_whole(kinds: Sequence[Kind | None], quoted: set[int], form: Form) -> set[int]:
    """Give the lines of each table, and of the buttons, of which nothing at all is left."""
    dropped: set[int] = set()
    filled = [number for number, line in enumerate(form.ours.squeezed) if line]
    for kind, group in groupby(filled, kinds.__getitem__):
        cells = set(group)
        if kind == "cell" and not cells & quoted:
            dropped |= cells
    if not any(kinds[number] == "button" for number in quoted):
        dropped |= {number for number in filled if kinds[number] in ("button", "description")}
    return dropped


def _is_a_hole_in_a_passage(span: range, seen: Sequence[Run], form: Form, kinds: Sequence[Kind | None]) -> bool:
    """Say whether a snippet lacks a little from its middle. If it lacks more, it is two snippets."""
    with_neighbours = _lines_in(form, range(span.start - 1, span.stop + 1))
    is_one_passage = all(kinds[number] in ("text", "cell") for number in with_neighbours)
    return is_one_passage and len(span) < sum(len(run.span) for run in seen)


def _missing(form: Form, span: range) -> Iterator[_Missing]:
    for number in _lines_in(form, span):
        start, end = form.edges[number : number + 2]
        if span.start <= start and end <= span.stop:
            text = form.written[number]
        else:
            text = _part(form.ours.treated[number], range(span.start - start, span.stop - start))
        yield _Missing(number, _MARGIN.sub("", text).strip())


def _part(line: str, span: range) -> str:
    """Cut from a line the words that have some of this span of its squeezed text."""
    inside = []
    at = 0
    for word in KEPT.finditer(line):
        end = at + len(word[0].casefold())
        if at < span.stop and end > span.start:
            inside.append(word)
        at = end
    return line[inside[0].start() : inside[-1].end()]


def _is_gone(text: str, in_its_place: set[str]) -> bool:
    """Say whether text is more than a link, and was not just changed: the changed line reaches the agent itself."""
    text = URL.sub("", text).replace(REWRITTEN, "")
    words = _words(text)
    still_there = sum(word in in_its_place for word in words)
    return bool(squeeze(text)) and still_there * 2 <= len(words)


def _words(text: str) -> list[str]:
    return [letters(word) for word in re.findall(r"[^\W_]+", text)]
