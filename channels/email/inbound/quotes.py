"""Separating a reply into ours, the frame and theirs. Theirs is all the rest, wherever it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from channels.email import copies
from channels.email.inbound import banners, both_forms, earlier, frame, html, ours, subjects, unmatched
from channels.email.inbound.addresses import Addresses
from channels.email.inbound.edits import finding
from channels.email.inbound.edits.agent_text import AgentText
from channels.email.inbound.frame import Parties
from channels.email.inbound.lines import Line, is_struck, opens_our_mail, squeeze
from channels.email.inbound.parse import Inbound, within_limits
from channels.text import form_lines
from channels.text.plain import shorten
from channels.values import Prompt

LONGEST_REMOVAL = 500  # characters that are shown of it
_MARKS = re.compile(r"[ \t]{0,8}>(?! ?[:)] ?(?:\w+ ?:)?$)[> \t]*")  # ">:" ends a wrapped attribution
_UNSEEN = re.compile(r"[\ufeff\u200b]")


@dataclass(frozen=True)
class Sent:
    """What we sent to the writer."""

    copies: Sequence[str]  # each of our mails, in each form that a client may quote
    token: str
    parties: Parties
    prompt: Prompt
    heard: Sequence[str] = ()  # what has reached us in earlier replies

    @cached_property
    def agent_text(self) -> AgentText:
        return AgentText(self.prompt)

    @cached_property
    def lines(self) -> set[str]:
        """Give each line of ours, squeezed."""
        return ours.whole_lines(self.copies)

    @cached_property
    def written_by_us(self) -> set[str]:
        """Give those of `lines` that are not the person's own, which a read-back shows to them."""
        echoed = ours.whole_lines(copies.echoed_lines(self.copies))
        elsewhere = ours.whole_lines([copy for copy in self.copies if not copies.is_read_back(copy)])
        return (self.lines - echoed | elsewhere) - {""}


@dataclass(frozen=True, slots=True)
class Theirs:
    text: str
    quotes_us: bool = False
    # All of it stands where a gateway puts its banner or footer on our mail.
    at_the_quotes_edge: bool = False
    never_learned: frozenset[str] = frozenset()  # the lines of `text` that may be ours, or that tell of an edit
    removed: tuple[str, ...] = ()  # from the quote. `theirs` gives each a line of `text`


def theirs(mail: Inbound, sent: Sent) -> Theirs:
    """Give all that the person wrote: in the body, in the subject and as files. May raise `TooComplex`."""
    body = in_text(mail.body.plain, sent)
    if mail.body.html:
        drawn = within_limits(html.to_text(mail.body.html))
        body = _of_both(body, in_text(drawn, sent), drawn)
    subject = subjects.compare(mail.subject, sent.parties.subject)
    removals = [f"[Removed from the quote: {shorten(text, LONGEST_REMOVAL)}]" for text in body.removed]
    paragraphs = [body.text, *map("\n".join, (removals, subject.added, mail.body.files))]
    text = "\n\n".join(filter(None, paragraphs))

    never_learned = {*body.never_learned, *removals}
    never_learned.update(line for line in text.split("\n") if is_struck(line) or squeeze(line) in sent.written_by_us)
    if not subject.has_ours or any(map(unmatched.names_a_question, subject.added)):  # it may be another mail's
        never_learned.update(piece for piece in subject.added if not subjects.is_a_tag(piece))
    return Theirs(
        text=html.spell_out_hidden(text),
        quotes_us=body.quotes_us and subject.is_ours,
        at_the_quotes_edge=body.at_the_quotes_edge and not removals,
        never_learned=frozenset(map(html.spell_out_hidden, never_learned)),
        removed=body.removed,
    )


def in_text(text: str, sent: Sent) -> Theirs:
    """Give what is theirs in one form of a mail's body."""
    written = [_UNSEEN.sub("", line).replace("\xa0", " ").rstrip() for line in text.split("\n")]
    lines = [_line(each) for each in written]
    for number in banners.find(lines, sent.copies):
        lines[number] = Line("", lines[number].marked)
    addresses = Addresses(sent.copies, sent.token, [line.text.strip() for line in lines])
    parts = _sort(lines, addresses, sent)
    kept = _kept(lines, written, addresses.reply, parts, sent)

    joined = "".join(("\n" if number - 1 in kept else "\n\n") + line for number, line in kept.items()).strip()
    last = max(parts.quoted, default=-1)
    at_edge = bool(parts.quoted) and all(
        parts.first < n < min(parts.quoted) or (n > last and (lines[n].marked or not lines[last].marked)) for n in kept
    )
    doubtful = unmatched.may_be_ours(lines, parts.framing, parts.quoted) | parts.changed
    stripped = {kept[number].strip() for number in doubtful.intersection(kept)}
    never_learned = frozenset(line for line in joined.split("\n") if line.strip() in stripped)
    return Theirs(joined, bool(parts.quoted), at_edge, never_learned, tuple(parts.removed))


@dataclass(frozen=True, slots=True)
class _Parts:
    """The lines of a reply by what they are. Each is known by its number."""

    quoted: set[int]  # from us
    changed: set[int]  # quoted, with another sign
    removed: list[str]
    framing: set[int]
    earlier: set[int]  # in the writer's own earlier replies
    heard: set[int]  # of those, what says nothing new
    first: int  # of the quote or its frame


def _line(written: str) -> Line:
    text = html.unmarked(written)
    marks = _MARKS.match(text)
    return Line(text[marks.end() :] if marks else text, marked=bool(marks), hidden=text != written)


def _sort(lines: Sequence[Line], addresses: Addresses, sent: Sent) -> _Parts:
    openings = [n for n, line in enumerate(lines) if opens_our_mail(line.text)]
    entries = {n for n, line in enumerate(lines) if not line.marked and form_lines.parse_entry(line.text, sent.prompt)}
    their_frame = frame.find_their_own(lines, sent.parties)
    # Their earlier words may repeat ours, so our unmarked text cannot begin at their frame.
    start = min([*frame.find(_without(lines, their_frame), sent.parties, entries), *openings], default=len(lines))
    mails = ours.find(lines, start, addresses, sent.token)
    quoted = {number for matches in mails for number in matches[0].lines}
    edits = finding.find(mails, sent.agent_text, lines) if mails else finding.Edits(set(), [])

    their_frame -= quoted
    framing = frame.find(_without(lines, their_frame), sent.parties, entries, quoted) | their_frame
    framing |= frame.dividers(lines, their_frame)
    first = min(quoted | framing, default=len(lines))
    replies = earlier.replies(lines, their_frame, {*quoted, *framing, *openings})
    heard = earlier.known_lines(lines, replies, range(first), sent.heard)
    in_replies = {number for reply in replies for number in reply}
    return _Parts(quoted - edits.changed, edits.changed, edits.removed, framing, in_replies, heard, first)


def _without(lines: Sequence[Line], numbers: set[int]) -> list[Line]:
    return [replace(line, text="") if number in numbers else line for number, line in enumerate(lines)]


def _kept(
    lines: Sequence[Line], written: Sequence[str], bare: Sequence[str], parts: _Parts, sent: Sent
) -> dict[int, str]:
    """Give the lines that are theirs, by number. One that is quoted keeps a mark, so that it is no pick."""
    accounted = parts.quoted | parts.framing | parts.heard
    last = max(parts.quoted | parts.changed, default=-1)
    kept = {}
    for number, line in enumerate(lines):
        inside = parts.first <= number <= last
        if number in accounted or not line.text.strip():
            continue
        if (inside or line.marked) and not squeeze(bare[number]) and "?" not in bare[number]:
            continue  # how the client drew a table, a rule or a link of ours
        if number > parts.first and re.fullmatch(rf"(?i)(?:ab-)?{sent.token}(?:\.rb-\w*)?", line.text.strip()):
            continue  # the end of our last line, which the client has wrapped
        # If a line of ours was not matched, it must still never pass for the person's choice.
        may_be_quoted = number >= parts.first and (inside or not lines[last].marked)
        may_be_ours = number in parts.changed or (may_be_quoted and squeeze(line.text) in sent.lines)
        if line.marked or may_be_ours or number in parts.earlier:
            kept[number] = f"> {_without_marks(written[number])}"
        else:
            kept[number] = written[number]
    return kept


def _without_marks(written: str) -> str:
    marks = _MARKS.match(written)
    return written[marks.end() if marks else 0 :].strip()


def _of_both(plain: Theirs, drawn: Theirs, all_drawn: str) -> Theirs:
    """Join the two forms of a mail. The HTML is what the person saw, and nothing in the plain text is lost either."""
    if both_forms.agree(plain.text, drawn.text):
        text = plain.text
        at_edge = plain.at_the_quotes_edge
    else:
        more = both_forms.only_in_plain(plain.text, drawn.text, all_drawn)
        text = "\n\n".join(filter(None, [drawn.text, "\n".join(more)]))
        at_edge = drawn.at_the_quotes_edge and not more
    in_doubt = set(map(squeeze, plain.never_learned | drawn.never_learned))
    never_learned = frozenset(line for line in text.split("\n") if line and squeeze(line) in in_doubt)
    return Theirs(text, plain.quotes_us or drawn.quotes_us, at_edge, never_learned, drawn.removed or plain.removed)
