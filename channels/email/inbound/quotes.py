"""Separating a reply into ours, the frame and theirs. Theirs is all the rest, wherever it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from channels.email.inbound import frame, html, ours, subjects
from channels.email.inbound.frame import Parties
from channels.email.inbound.ours import Line, squeeze
from channels.email.inbound.parse import Inbound, within_limits
from channels.text import form_lines
from channels.values import Prompt

_MARKS = re.compile(r"[ \t]{0,8}>(?! ?[:)] ?(?:\w+ ?:)?$)[> \t]*")  # ">:" ends a wrapped attribution
_UNSEEN = re.compile(r"[\ufeff\u200b]")
_PICTURE = re.compile(r"\[cid:[\w.@-]+\]")


@dataclass(frozen=True, slots=True)
class Sent:
    """What we sent to the writer."""

    copies: Sequence[str]  # each of our mails, in each form that a client may quote
    token: str
    parties: Parties
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class Theirs:
    text: str
    quotes_us: bool = False
    # All of it stands where a gateway puts its banner or footer on our mail.
    at_the_quotes_edge: bool = False


def theirs(mail: Inbound, sent: Sent) -> Theirs:
    """Give all that the person wrote: in the body, in the subject and as files. May raise `TooComplex`."""
    body = in_text(mail.body.plain, sent)
    if mail.body.html:
        drawn = within_limits(html.to_text(mail.body.html))
        body = _of_both(body, in_text(drawn, sent), drawn)
    subject = subjects.compare(mail.subject, sent.parties.subject)
    text = "\n\n".join(filter(None, [body.text, "\n".join(subject.added), "\n".join(mail.body.files)]))
    return replace(body, text=text, quotes_us=body.quotes_us and subject.is_ours)


def in_text(text: str, sent: Sent) -> Theirs:
    written = [_UNSEEN.sub("", line).replace("\xa0", " ").rstrip() for line in text.split("\n")]
    lines = [
        Line(line[marks.end() :], True) if (marks := _MARKS.match(line)) else Line(line, False) for line in written
    ]
    openings = [n for n, line in enumerate(lines) if ours.opens_our_mail(line)]
    entries = {n for n, line in enumerate(lines) if not line.marked and form_lines.parse_entry(line.text, sent.prompt)}
    start = min([*frame.find(lines, sent.parties, entries), *openings], default=len(lines))
    quoted = ours.find(lines, start, sent.copies, sent.token)
    framing = frame.find(lines, sent.parties, entries, quoted)
    first, last = min(quoted | framing, default=len(lines)), max(quoted, default=-1)
    bare = ours.without_targets(line.text.strip() for line in lines)

    our_lines = ours.whole_lines(sent.copies)
    kept: dict[int, str] = {}
    for number, line in enumerate(lines):
        inside = first <= number <= last
        if number in quoted or number in framing or not line.text.strip():
            continue
        if (inside or line.marked) and not squeeze(bare[number]) and not re.search(r"\?", bare[number]):
            continue  # how the client drew a table, a rule or a link of ours
        if number > first and re.fullmatch(rf"(?i)(?:ab-)?{sent.token}(?:\.rb-\w*)?", line.text.strip()):
            continue  # the end of our last line, which the client has wrapped
        # If a line of ours was not matched, it must still never pass for the person's choice.
        unsure = number >= first and (inside or not lines[last].marked) and squeeze(line.text) in our_lines
        kept[number] = f"> {line.text.strip()}" if line.marked or unsure else written[number]
    joined = "".join(("\n" if number - 1 in kept else "\n\n") + line for number, line in kept.items())
    at_edge = bool(quoted) and all(
        first < n < min(quoted) or (n > last and (lines[n].marked or not lines[last].marked)) for n in kept
    )
    return Theirs(joined.strip(), bool(quoted), at_edge)


def _of_both(plain: Theirs, drawn: Theirs, all_drawn: str) -> Theirs:
    """Join the two forms of a mail. The HTML is what the person saw, and nothing in the plain text is lost either."""
    quotes_us = plain.quotes_us or drawn.quotes_us
    in_plain, in_drawn = _squeezed(plain.text), "".join(_squeezed(drawn.text))
    if "".join(in_plain) == in_drawn:
        return replace(plain, quotes_us=quotes_us)
    edges, all_drawn = set(accumulate(map(len, _squeezed(drawn.text)), initial=0)), squeeze(all_drawn)
    more, cursor = [], 0
    for line, short in zip(plain.text.split("\n"), in_plain, strict=True):
        at, is_long = in_drawn.find(short, cursor), len(short) >= ours.SHORTEST_FRAGMENT
        # A short line could stand inside another by chance, as a `1` does in a telephone number.
        if not short or (at >= 0 and (is_long or ((at in edges or at == cursor) and at + len(short) in edges))):
            cursor = at + len(short)
        elif not (is_long and line.startswith(">") and short in all_drawn):
            more.append(line)
    text = "\n\n".join(filter(None, [drawn.text, "\n".join(more)]))
    return Theirs(text, quotes_us, drawn.at_the_quotes_edge and not more)


def _squeezed(text: str) -> list[str]:
    """Squeeze each line. One that is only a question mark keeps it."""
    lines = ours.without_targets(_PICTURE.sub("", text).split("\n"))
    return [squeeze(line) or "?" * ("?" in line) for line in lines]
