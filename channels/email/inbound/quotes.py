"""Separating what a person wrote from what their client quoted.

It goes by shape, not by language, and by what we know that we sent. A line is cut only where it is part of a quote or
stands right above one as its introduction.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from channels.email.compose import CLOSING, OPENING
from channels.email.inbound.mime import TooComplex
from channels.text.signatures import trim_line

MAX_CHARS = 400_000
MAX_LINES = 4_000

_QUOTED = re.compile(r"[ \t]{0,8}>(?!:$)")  # ">:" ends a wrapped attribution
_UNSEEN = re.compile(r"[\ufeff\u200b\u200e\u200f]")
_QUOTED_RUN = re.compile(r"^(>.{0,200}+).*+\n(?:>.*+\n)++", re.MULTILINE)
_RULE = re.compile(r"\s*[-_=—–]{4,}\s*")
_DIVIDER = re.compile(r"[-_=—]{3,} ?(?=\w)(.{3,160}?) ?[-_=—]{3,}")
_ABOUT_MAIL = re.compile(
    r"origin|forward|besked|messag|mensa|nachricht|meddel|bericht|viesti|wiadomo|melding|e-?mail|сообщ|письм|邮件|郵件|メッセージ|메일",
    re.I,
)
_FIELD = re.compile(r"\*?([^\W\d_](?:[^\W\d]|[ .-]){0,24}?)\*? ?[:：]")
_FROM = re.compile(
    r"from|von|de|da|van|fra|från|od|от|lähettäjä|kimden|feladó|από|发件人|寄件者|差出人|보낸 사람", re.I
)
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\b\d\d?[./-]\d\d?[./-]\d\d\b")
_TIME = re.compile(r"\d[:.h]\d\d\b")
_WROTE = re.compile(
    r"wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|kirjoitti|napisał|pisze|napsal|írta|yazdı|"
    r"писал|пишет|έγραψε|写道|寫道|書きました|작성|đã viết",
    re.I,
)
_OPENS_WITH_DATE = re.compile(
    r"\W*(?:(?:on|le|am|el|il|in data|em|no dia|op|den|på|w dniu|dne|vào)\b|在|\d|\w{2,4}\.?,? \d|\w+, \d)", re.I
)
_ENDS_WITH_AUTHOR = re.compile(rf"(?:@[\w.-]+ ?>? ?[:：]|(?:{_WROTE.pattern})(?: ?|.{{0,100}}[:：]))$", re.I)
_OUR_SUBJECT = re.compile(r"\[Q-\d+\]")
_OUR_LAST_LINE = re.compile(rf"(?:{CLOSING}\s+|^\W*|reference\s+)ab-[a-z2-7]{{26}}", re.I)


@dataclass(frozen=True, slots=True)
class Written:
    pieces: list[str]  # above the quote, between its lines and under it
    # What may not be theirs: under a quote with no `>` marks, a footer that a server added to our mail looks the same.
    unsure_tail: str = ""


def squeeze(text: str) -> str:
    """Text with nothing left that quoting or wrapping changes."""
    return re.sub(r"[\W_]+", "", text).casefold()


def unflow(text: str, delete_space: bool) -> str:
    """Join the lines of format=flowed (RFC 3676)."""
    lines: list[str] = []
    joining = None
    for line in _lines(text):
        content = line.lstrip(">")
        depth, content = len(line) - len(content), content.removeprefix(" ")
        flows = content.endswith(" ") and content != "-- "
        content = content[:-1] if flows and delete_space else content
        if joining == depth and content != "-- ":
            lines[-1] += content
        else:
            lines.append("> " * bool(depth) + content)
        joining = depth if flows else None
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    if len(text) > MAX_CHARS or text.count("\n") > MAX_LINES:
        text = _QUOTED_RUN.sub(r"\1\n", text.strip() + "\n") if _few_runs(text) else text
    if len(text) > MAX_CHARS or text.count("\n") > MAX_LINES:
        raise TooComplex("too much text")
    return text.split("\n")


def _few_runs(text: str) -> bool:
    return text.count("\n") - text.count("\n>") < MAX_LINES


def written(text: str, ours: str = "") -> Written:
    """`ours` is the text of the mail that this answers, if it is known."""
    lines = [trim_line(_UNSEEN.sub("", line).replace("\xa0", " ")) for line in _lines(text)]
    sent = squeeze(ours)
    quotes_us = any(OPENING in line for line in lines)
    pieces: list[list[str]] = [[]]
    unsure: list[str] = []
    index = 0
    while index < len(lines):
        if _is_loose_end(lines, index):
            unsure += [lines[index]] if sent else []
            index += 1
        elif _QUOTED.match(lines[index]):
            end = _end_of_marked_quote(lines, index, sent)
            intro = _introduction(pieces[-1])
            run = lines[index:end]
            if quotes_us and not intro and not pieces[1:] and _is_their_own(run, sent):
                pieces[-1] += run
            else:
                del pieces[-1][len(pieces[-1]) - intro :]
                pieces.append([])
            index = end
        elif _starts_unmarked_quote(lines, index):
            del pieces[-1][len(pieces[-1]) - _introduction(pieces[-1]) :]
            # Without marks, only our own last line shows where the quote ends.
            ends = [n for n in range(index, len(lines)) if _OUR_LAST_LINE.search(lines[n][:300])]
            marked = [n for n in range(index, len(lines)) if _QUOTED.match(lines[n])]
            tail = lines[max(ends + marked) + 1 :] if ends else []
            return Written(_joined(pieces), "\n".join(unsure + tail).strip())
        else:
            pieces[-1].append(lines[index])
            index += 1
    return Written(_joined(pieces), "\n".join(unsure))


def _is_loose_end(lines: list[str], index: int) -> bool:
    """An unmarked line wedged between a long quoted line and the next: the quote's own end, or an inline answer."""
    if not 0 < index < len(lines) - 1 or not lines[index].strip() or _QUOTED.match(lines[index]):
        return False
    return len(lines[index - 1]) > 65 and bool(_QUOTED.match(lines[index - 1]) and _QUOTED.match(lines[index + 1]))


def _joined(pieces: list[list[str]]) -> list[str]:
    return [text for piece in pieces if (text := "\n".join(piece).strip())]


def _end_of_marked_quote(lines: list[str], index: int, sent: str) -> int:
    """A client that wraps a quoted line may leave its end with no mark. That end continues what we sent."""
    while index < len(lines):
        if not _QUOTED.match(lines[index]):
            before, line = lines[index - 1], squeeze(lines[index][:200])
            wrapped = len(before) > 50 or len(line) > 20
            if not (line and wrapped and squeeze(before[-30:]) + line in sent):
                break
        index += 1
    return index


def _is_their_own(run: list[str], sent: str) -> bool:
    """A person may begin a line with `>`, or indent it, which HTML editors do with a blockquote."""
    text = "\n".join(run)
    return len(run) <= 5 and OPENING not in text and not _WROTE.search(text) and squeeze(text) not in sent


def _starts_unmarked_quote(lines: list[str], index: int) -> bool:
    line = lines[index].strip()
    if OPENING in line[:40]:
        return True
    if not line or len(line) > 400:
        return False
    if divider := _DIVIDER.fullmatch(line):
        return bool(_ABOUT_MAIL.search(divider[1]) or _WROTE.search(divider[1]))
    if _is_header_block(lines, index):
        return True
    for count in (1, 2, 3):  # an attribution, perhaps wrapped, above a quote with no marks
        if _is_attribution(lines[index : index + count]):
            following = next((each for each in lines[index + count : index + count + 5] if each.strip()), ">")
            return not _QUOTED.match(following)
    return False


def _is_header_block(lines: list[str], index: int) -> bool:
    """A person's "Region: eu⏎Size: large⏎When: now" is none: a quoted header begins with a sender or a date."""
    if not _FIELD.match(lines[index].strip()):
        return False
    block = [each.strip()[:400] for each in lines[index : index + 8]]
    if not _ADDRESS.search(block[0]):  # with an address, a client may also have put blank lines between the fields
        block = list(takewhile(bool, block))
    fields = [(field[1], line) for line in block if (field := _FIELD.match(line))]
    dated = [bool(_YEAR.search(line) and _TIME.search(line)) for _, line in fields]
    about_ours = any(dated) or any(_OUR_SUBJECT.search(line) for _, line in fields)
    senders = [
        bool(_FROM.fullmatch(name)) + bool(_ADDRESS.search(line) or "askbridge" in line) + about_ours >= 2
        for name, line in fields
    ]
    # A date comes first only right under a rule or a blank line; otherwise it could be the person's "Until: …".
    under_rule = index > 0 and bool(_RULE.fullmatch(lines[_above_blanks(lines, index) - 1][:200]))
    return len(fields) >= 3 and (senders[0] or (dated[0] and under_rule and any(senders)))


def _is_attribution(lines: list[str]) -> bool:
    """ "On DATE, SOMEONE wrote:", in any language: it opens with a date and ends with an author."""
    if not (_OPENS_WITH_DATE.match(lines[0]) and _YEAR.search(lines[0], 0, 60) and all(map(str.strip, lines))):
        return False
    text = " ".join(line[:300] for line in lines).strip()
    # A second date begins the attribution itself, under a line of the person's that has one too.
    alone = not any(_OPENS_WITH_DATE.match(line) and _YEAR.search(line, 0, 60) for line in lines[1:])
    return alone and bool(_ENDS_WITH_AUTHOR.search(text[-200:]) and (_TIME.search(text) or _ADDRESS.search(text)))


def _introduction(lines: list[str]) -> int:
    """How many of these last lines, right above a quote, only introduce it."""
    end = _above_blanks(lines, len(lines))
    last = lines[end - 1].strip() if end else ""
    start = next((n for n in range(end - 1, max(-1, end - 6), -1) if _is_attribution(lines[n:end])), end)
    if start == end and len(last) < 400 and last.endswith((":", "：")):
        dated = _YEAR.search(last) and _TIME.search(last) and _OPENS_WITH_DATE.match(last)
        if dated or last.rstrip(":： ").endswith(">") or _WROTE.search(last) or "askbridge" in last:
            start = end - 1
    above = _above_blanks(lines, start)
    if above and _RULE.fullmatch(lines[above - 1][:200]):
        start = above - 1
    return len(lines) - start if start < end else 0


def _above_blanks(lines: list[str], end: int) -> int:
    while end and not lines[end - 1].strip():
        end -= 1
    return end
