"""Finding what a mail client puts above a quote: an attribution line, or a block of headers.

A frame names our address or our subject, and has room for nothing but names and a date. A line with a word more is the
person's, so the lists here decide only whether a reply needs a read-back.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

from channels.email.inbound import subjects
from channels.email.inbound.lines import Line
from channels.text.plain import fold
from channels.text.signatures import CONDITION, name_words

LONGEST_LINE = 400
MOST_LINES_TRIED = 600
_UNSEEN = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069*]")
_ADDRESS = re.compile(r"(?:mailto:)?([\w.+=-]+)@([\w-]+(?:\.[\w-]+)*)")
_WROTE = re.compile(
    r"\b(?:wrote|writes|quoting|schrieb|a écrit|escribió|va escriure|escreveu|ha scritto|schreef|skrev|"
    r"het volgende geschreven|följande|følgende|kirjoitti|napisał(?:\(a\)|a)?|pisze|napsal(?:\(a\)|a)?|"
    r"napísal(?:\(a\)|a)?|írta|yazdı|a scris|menulis|(?:на)?писал(?:\(а\)|а)?|пишет|пише|έγραψε|đã viết)(?!\w)|"
    r"写道|寫道|(?:さん)?[はが]?書きました|のメール|のメッセージ|님이 작성|작성|เขียนว่า|כתב(?:/ה)?|كتب"
)
_JOINING = frozenset(
    fold(
        "on at by from le à s am um uhr el a las la il giorno alle ore in data em no dia de do às op om heeft den d kl "
        "på klo w dniu o użytkownik wiadomość napisana przez godz r dne v odesílatel ezt időpont în pada pukul vào lúc "
        "tarihinde şunu pm p m h gmt utc г р в о от пользователь στις ο η π μ πμ μμ בתאריך יום ב מאת בשעה في تمت "
        "كتابة ما يلي بواسطة ص م ในวันที่ เวลา"
    ).split()
)
_CALENDAR = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|"
    r"may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?"
)
# The parts of a date that cannot be taken for a number of the person's.
_NUMERIC = re.compile(
    r"\d\d?[:.h]\d\d(?:[:.]\d\d)?(?![./-]?\d)(?: ?[ap]\.?m\b)?(?: (?:[a-z]{1,2}[sde]t|cet|msk)\b)?|"
    r"\d{1,4}[./-] ?\d\d?[./-] ?\d{2,4}|(?<!\w)[+-]\d{4}|(?<=gmt|utc)[+-]\d+(?::\d\d)?|"
    r"\d+ ?[年月日년월일时時分]|\bthg? \d\d?|\d{4}|"
    r"(?:周|週|星期).|\([月火水木金土日월화수목금토일]\)|.(?:曜日|요일)|午[前後]|[上下]午|오[전후]|[于於在に]"
)
_YEAR = re.compile(r"(?<!\d)(?:19|20|25)\d\d(?!\d)|\b\d\d?[./-]\d\d?[./-]\d\d\b")
_WORD = re.compile(r"[^\s\d.,:;()<>\[\]\"'/|+–—،׳-]+|\d+(?:st|nd|rd|th)?")
_UNSPACED = re.compile(
    r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af\u2600-\u27bf\U0001f000-\U0001faff]"
)  # a sentence, or an emoji
_FIELD = re.compile(
    r"([^\s\d:.,;!?。、]{1,16}|(?:보낸|받는) \w\w|enviad[oa] e[lm]|oddi wrth|antwort an|répondre à|reply to) ?: ?(.*)"
)
_RULE = re.compile(r"[-_=—–]{4,}")
_DIVIDER = re.compile(
    r"[-_=—]{2,} ?(?:(?:original|reply|replied|ursprüngliche|original-|oorspronkelijk|oprindelig|opprinnelig|"
    r"ursprungligt|alkuperäinen|исходное) ?(?:message|nachricht|bericht|meddelelse|besked|melding|meddelande|viesti|"
    r"сообщение)?|(?:message|mensaje|mensagem|messaggio) (?:d'origine|originale?)|"
    r"原始[邮郵]件|元のメッセージ|원본 메일)"
    r" ?[-_=—]{2,}"
)
_QUOTED = "\x04"  # in place of a line that is known to be ours
_US, _THEM = " \x01 ", " \x02 "


@dataclass(frozen=True, slots=True)
class Parties:
    """What a frame may name."""

    our_address: str
    our_name: str
    subject: str
    their_addresses: Collection[str]
    their_name: str


def find(lines: Sequence[Line], parties: Parties, entries: set[int], ours: Collection[int] = ()) -> set[int]:
    """Give the numbers of the frame's lines.

    `entries` are the lines that could fill in a form's field, and `ours` those already known to be quoted from us.
    """
    texts = [_QUOTED if n in ours else _folded(line) for n, line in enumerate(lines)]
    # "to: ana@example.com" may be a value or a header. Only a header stands in one block with our subject.
    for number in entries and entries - _in_a_block_with_the_subject(texts):
        texts[number] = ""
    found: set[int] = set()
    above_quote = {n for n in range(len(lines)) if _is_above_quote(lines, n, ours)}
    for number in islice((n for n in _likely(texts) if n not in found), MOST_LINES_TRIED):
        found |= _header_block(texts, number, parties) or _attribution(texts, number, parties, above_quote)
    return found | dividers(lines, {*found, *ours}).difference(ours)


def find_their_own(lines: Sequence[Line], parties: Parties) -> set[int]:
    """Give the lines of each frame that names the writer as the sender, and so stands above an earlier reply."""
    texts = [_folded(line) for line in lines]
    found: set[int] = set()
    for address in parties.their_addresses:
        name = parties.their_name or address
        turned = Parties(address, name, parties.subject, {parties.our_address.lower()}, parties.our_name)
        naming_them = {n for n, text in enumerate(texts) if address in text or fold(name) in text}
        nearby = (n for n in _likely(texts) if naming_them.intersection(range(n - 2, n + 1)))
        for number in islice(nearby, MOST_LINES_TRIED):
            found |= _their_header_block(texts, number, turned) or _their_attribution(texts, number, turned)
    return found


def dividers(lines: Sequence[Line], introduced: Collection[int]) -> set[int]:
    """Give the rules and the lines such as "Original message" that stand right above one of these lines."""
    found: set[int] = set()
    for number in reversed(range(len(lines))):
        below = next((n for n in range(number + 1, min(number + 4, len(lines))) if lines[n].text.strip()), -1)
        if below in introduced or below in found:
            text = _folded(lines[number])
            if _DIVIDER.fullmatch(text) or _RULE.fullmatch(text):
                found.add(number)
    return found


def _folded(line: Line) -> str:
    return fold(_UNSEEN.sub("", line.text[: LONGEST_LINE + 1]))


def _likely(texts: Sequence[str]) -> Iterator[int]:
    return (n for n, text in enumerate(texts) if len(text) <= LONGEST_LINE and (":" in text or _WROTE.search(text)))


def _their_attribution(texts: Sequence[str], last: int, turned: Parties) -> set[int]:
    found = _attribution(texts, last, turned, ())
    names_us_too = _THEM in _named(" ".join(texts[number] for number in sorted(found)), turned)
    return set() if names_us_too else found


def _their_header_block(texts: Sequence[str], sender: int, turned: Parties) -> set[int]:
    """Find an unbroken block of fields that opens with the writer and has our subject."""
    above = _FIELD.fullmatch(texts[sender - 1]) if sender else None
    if above and _role(above[2], turned):  # then they are its recipient
        return set()
    roles: list[str] = []
    for number in range(sender, min(sender + 6, len(texts))):
        field = _FIELD.fullmatch(texts[number])
        role = _role(field[2], turned) if field and not CONDITION.search(field[1]) else None
        if role is None or role in roles or (role != "us" and not roles):
            break
        roles.append(role)
        if role == "subject" and len(roles) > 2:
            return {*range(sender, number + 1), *_wrapped_subject(texts, number, turned)}
    return set()


def _in_a_block_with_the_subject(texts: Sequence[str]) -> set[int]:
    runs = groupby(range(len(texts)), lambda n: bool(_FIELD.fullmatch(texts[n])))
    blocks = [list(numbers) for are_fields, numbers in runs if are_fields]
    return {number for block in blocks if any("[q-" in texts[n] for n in block) for number in block}


def _is_above_quote(lines: Sequence[Line], number: int, ours: Collection[int]) -> bool:
    below = next((n for n in range(number + 1, min(number + 6, len(lines))) if lines[n].text.strip()), None)
    return below is not None and (below in ours or (lines[below].marked and not lines[number].marked and bool(ours)))


def _attribution(texts: Sequence[str], last: int, parties: Parties, above_quote: Collection[int]) -> set[int]:
    """Find "On DATE, askbridge wrote:", in any language, ending at this line. It may be wrapped."""
    if not (texts[last].endswith((":", "--")) or _WROTE.search(texts[last][-12:])):
        return set()
    partial: set[int] = set()
    for first in range(last, max(-1, last - 3), -1):
        if first < last and len(texts[first]) < 25:  # too short to have been wrapped
            break
        text = _named(" ".join(texts[first : last + 1]), parties)
        names_us, has_verb = _US in text, bool(_WROTE.search(text))
        if not (names_us or has_verb):
            continue
        text = _WROTE.sub(" ", text)
        if not has_verb:  # then the verb is in a language that is not listed, and stands beside our name
            text = _without_free_words(text, r"(?<=\x01)[\s\x01>)\]\"]*(?:[^\s\d\x01]+ ?){1,2}:$")
        if not names_us:
            text = _without_free_words(text, r"(?:[^\s\d]+ ){1,2}\s*:?$")
        if not _is_only_a_date(text):
            continue
        if names_us and _YEAR.search(text):
            return set(range(first, last + 1))
        if last in above_quote and not partial:
            partial = set(range(first, last + 1))
    return partial


def _header_block(texts: Sequence[str], sender: int, parties: Parties) -> set[int]:
    """Find the fields around one that names us as the sender. There is at most one of each kind."""
    field = _FIELD.fullmatch(texts[sender])
    if not field or CONDITION.search(field[1]) or _role(field[2], parties) != "us":
        return set()
    roles: dict[str, list[int]] = {"us": [sender]}
    below = takewhile(lambda n: texts[n] != _QUOTED, range(sender + 1, min(sender + 10, len(texts))))
    for number in (*below, *range(sender)[-1:]):
        field = _FIELD.fullmatch(texts[number])
        if not field or CONDITION.search(field[1]):
            continue
        role = _role(field[2], parties)
        # A date with no year counts only right under the sender, and one above the sender only if there is no other.
        misplaced = (role == "date" and not _YEAR.search(field[2]) and number != sender + 1) or number < sender
        if role and not (misplaced and (role != "date" or role in roles or not _YEAR.search(field[2]))):
            roles.setdefault(role, []).append(number)
    found = {numbers[0] for role, numbers in roles.items() if role != "date" or len(numbers) == 1}
    found |= set(roles["us"][:2])  # Reply-To
    for number in roles.get("subject", [])[:1]:
        found |= _wrapped_subject(texts, number, parties)
    return found if len(roles) > 1 else set()


def _wrapped_subject(texts: Sequence[str], number: int, parties: Parties) -> set[int]:
    joined, end = texts[number], number + 1
    while (
        end < len(texts)
        and texts[end]
        and (joined + texts[end]).partition("[q-")[2].replace(" ", "") in "".join(fold(parties.subject).split())
    ):
        joined, end = joined + texts[end], end + 1
    return (
        set(range(number, end)) if joined.replace(" ", "").endswith("".join(fold(parties.subject).split())) else set()
    )


def _role(value: str, parties: Parties) -> str | None:
    """Say what a field's value is, if it is nothing else."""
    subject = subjects.compare(value, fold(parties.subject))
    if subject.has_ours and subject.is_ours:
        return "subject"
    named = _named(value, parties)
    if _US in named or _THEM in named:
        rest = _WORD.findall(named.replace(_US, " ").replace(_THEM, " "))
        return None if rest else "us" if _US in named else "them"
    if name_words(value) and set(name_words(value)) <= set(name_words(parties.their_name)):
        return "them"
    return "date" if value and _is_only_a_date(value) else None


def _named(text: str, parties: Parties) -> str:
    """Put a mark in place of each party's address and name."""
    our_local, _, our_domain = parties.our_address.lower().rpartition("@")

    def mark(address: re.Match[str]) -> str:
        if (address[1].partition("+")[0], address[2]) == (our_local.partition("+")[0], our_domain):
            return _US
        spellings = (f"{address[1]}@{address[2]}", f"{address[1].partition('+')[0]}@{address[2]}")
        return _THEM if any(each in parties.their_addresses for each in spellings) else address[0]

    # A list or a gateway may have rewritten the address beside our name.
    text = re.sub(rf"(?<={re.escape(fold(parties.our_name))}) ?< ?{_ADDRESS.pattern} ?>", _US, text)
    text = _ADDRESS.sub(mark, text)
    for name, own_mark in ((fold(parties.our_name), _US), (fold(parties.their_name), _THEM)):
        if name and name in text and (own_mark == _US or _THEM in text):
            text = text.replace(name, own_mark)
        elif own_mark in text:  # their address book has another name for it
            text = _without_free_words(text, rf"(?:[^\s\d:\x01\x02]+ ){{1,3}}(?=[<(\[]+ ?{own_mark})")
    return text


def _without_free_words(text: str, pattern: str) -> str:
    found = re.search(pattern, text)
    if found is None or any(CONDITION.search(word) for word in _WORD.findall(found[0]) if not _is_known(word)):
        return text
    return f"{text[: found.start()]} {text[found.end() :]}"


def _is_known(word: str) -> bool:
    return word in _JOINING or bool(_CALENDAR.fullmatch(word))


def _is_only_a_date(text: str) -> bool:
    """Say whether text holds no more than a date does: one day of the month, and the names of a day and a month."""
    words = _WORD.findall(_NUMERIC.sub(" \x03 ", text))
    calendar = [word for word in words if _CALENDAR.fullmatch(word)]
    words = [word for word in words if not _is_known(word)]
    numbers = [n for n, word in enumerate(words) if word == "\x03" or word[0].isdigit()]
    days = [n for n in numbers if words[n] != "\x03"]
    unknown = {n: word for n, word in enumerate(words) if n not in numbers and word != _US.strip()}
    if any(len(word) > 14 or _UNSPACED.search(word) or CONDITION.search(word) for word in unknown.values()):
        return False
    is_numeric = bool(re.search(r"\d[./-] ?\d\d?[./-] ?\d|\d ?[月월]", text))
    if not numbers:  # a header's date may be only the name of a day
        return not unknown or (_US not in text and len(unknown) + len(calendar) <= 2)
    if is_numeric and any(len(word) > 4 and f"{word}," not in text for word in unknown.values()):
        return False  # it is no weekday, short or long
    all_known = _UNSPACED.search(text) or (calendar and re.search(r"(?:^|\W)on |\d ?[ap]m\b", text))
    room = 0 if all_known else (1 if is_numeric else 2) - len(calendar)
    beside_a_number = all(n - 1 in numbers or n + 1 in numbers for n in unknown)
    return len(days) <= (not is_numeric) and len(calendar) <= 2 and len(unknown) <= max(0, room) and beside_a_number
