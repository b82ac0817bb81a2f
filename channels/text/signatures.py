"""The lines that may stand beside a pick without a read-back.

No list of words or shapes tells a signature from a condition: "Manager approval required" reads like a job title. So
these lists are short and closed, and match only whole lines. A line that they miss costs one read-back.
"""

import re
from collections.abc import Collection, Sequence

from channels.text.plain import fold

LONGEST_LINE = 120
_MOST_TITLES = 2  # words beside a full name

GREETING = re.compile(
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hallo|guten (?:tag|morgen)|bonjour|salut|hola|olá|"
    r"ciao|hej|hei|hoi|你好|您好|こんにちは)(?: (?:there|all|team|everyone|agent|bot|askbridge|claude|codex))?[ ,.!:]*",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?:many )?thanks(?: a lot| again| (?:and|&) regards)?|thank you(?: very much)?|thx|cheers|all the best|"
    r"(?:with )?(?:(?:best|kind|warm) )?regards|best(?: wishes)?|rgds|br|(?:yours )?sincerely|danke|mfg|vg|lg|"
    r"(?:mit )?(?:(?:freundlichen?|besten?|viele|liebe) )?gr(?:ü|ue|u)ss(?:en?)?|(?:bien )?cordialement|merci|"
    r"(?:un )?saludos?|gracias|atentamente|atenciosamente|obrigad[oa]|(?:cordiali )?saluti|grazie|mvh|"
    r"(?:met vriendelijke )?groet(?:en)?|с уважением|спасибо|谢谢|감사합니다|よろしくお願い(?:いた)?します)"
    r"(?:[ ,.!。]+|\Z)"
)
_DEVICE = (
    r"(?:iphone|ipad|android(?: phone| device)?|(?:samsung )?galaxy(?: smartphone)?|pixel|(?:smart|mobile )?phone)"
)
_APP = r"(?:outlook (?:for|für|pour|para|per|voor) (?:ios|android|mac)|mail for windows(?: 10)?|gmail mobile)"
_DEVICE_FOOTER = re.compile(
    rf"(?:sent from my|envoyé de mon|enviado (?:desde mi|do meu)|inviato da|(?:verstuurd|verzonden) vanaf mijn|"
    rf"sendt fra min|skickat från min|wysłane z|отправлено с|发自我的) ?{_DEVICE}|von meinem {_DEVICE} gesendet|"
    rf"{_DEVICE}から送信|나의 {_DEVICE}에서 보냄|sent with proton mail secure email|"
    rf"(?:get|sent from|gesendet von|obtenir|obtener|obter|ottieni) {_APP}"
)
# A rule, the standard delimiter, or where a picture stood.
_DECORATION = re.compile(r"[-_—–=*]{2,}|[—–]|\[cid:[\w.@-]+\]")
_LINK_TARGET = re.compile(r" ?<(?:https?|mailto|tel):[!-;=?-~]+>")
# Words that may put a condition on an answer. They only ever make askbridge more careful.
CONDITION = re.compile(
    r"\b(?:but|only|not|no|don't|never|unless|until|till|after|before|if|when|once|provided|except|wait|hold|stop|"
    r"cancel|abort|skip|ignore|instead|actually|however|first|later|pending|subject to|assuming|without|please|ask|"
    r"must|needs?|needed|requires?|required|approv\w+|sign-off|correction|sorry|make sure|keep|p\.?s|n\.?b|"
    r"today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|aber|nur|nicht|erst|wenn|warten|nein|mais|"
    r"seulement|pas|après|sauf|pero|solo|sólo|después|mas|só|não|depois|maar|alleen|niet|ikke|inte|но|только|не)\b|\?"
)

_SEPARATOR = re.compile(r" ?[|·•] ?| [-–—] ")
_NAME_WORD = re.compile(r"[^\s\d.,_+()\"*-]+")
_DIGIT = re.compile(r"\d")
# What changes from one of a gateway's stamps to the next.
_VARYING = re.compile(
    r"(?<![\w.+/=@:-])(?=[\w.+/=@:-]*\d)[\w.+/=@:-]+|\b(?:[ap]m|mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|"
    r"fri|satur|sun)day|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|"
    r"september|october|november|december)\b"
)
_ANY_ID, _ANY_NUMBER = "‹id›", "‹n›"
_SHORTEST_ID = 8
_LONGEST_STAMP = 1_000


def line_key(line: str) -> str:
    """Normalize a line for comparing and remembering. Links' targets go, since clients and gateways change them."""
    without_targets = _LINK_TARGET.sub("", line.lstrip("> "))
    return fold(without_targets) or fold(line)


def as_stamp(key: str) -> str | None:
    """Give a line with its ids, numbers and dates blanked out. None if it has none, or is little else than a number."""
    if len(key) > _LONGEST_STAMP:
        return None
    stamp = _VARYING.sub(_blank_for, key)
    if stamp == key or not re.search(r"\w", stamp.replace(_ANY_NUMBER, "")):
        return None
    return stamp


def without_ids(key: str) -> str:
    """Give a line with only its ids blanked out. Nobody's signature has one, so they will differ in the next mail."""
    if len(key) > _LONGEST_STAMP:
        return key
    return _VARYING.sub(lambda varying: _ANY_ID if _is_id(varying[0]) else varying[0], key)


def _is_id(word: str) -> bool:
    has_letters = sum(map(str.isalpha, word)) >= 2
    return len(word) >= _SHORTEST_ID and has_letters and not word.isalpha() and "@" not in word and "/" not in word


def _blank_for(varying: re.Match[str]) -> str:
    is_long = len(varying[0]) >= _SHORTEST_ID and not varying[0].isalpha()
    return _ANY_ID if is_long else _ANY_NUMBER


def changed_stamps(keys: Collection[str], earlier: Collection[str]) -> set[str]:
    """Find the lines that have come before with only an id, a number or a date changed. Gives each as a stamp."""
    before = {as_stamp(key) for key in earlier if key not in keys}
    return {stamp for key in keys if key not in earlier and (stamp := as_stamp(key)) and stamp in before}


def find_known_lines(keys: Sequence[str], known: Sequence[str]) -> set[int]:
    """Find the lines that are whole lines of a known text, however either was wrapped, or that are a known stamp."""
    lines = [key.replace(" ", "") for key in keys]
    text = _UnwrappedText(known)
    stamps = {line for line in known if "‹" in line}
    found = {n for n, key in enumerate(keys) if stamps and not stamps.isdisjoint([as_stamp(key), without_ids(key)])}
    for first, line in enumerate(lines):
        for offset in text.line_starts.get(line[:1], ()):
            found.update(text.match(lines, first, offset))
    return found


class _UnwrappedText:
    """Lines joined with no spaces or breaks, and the offsets at which they began and ended."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._text = "".join(lines).replace(" ", "")
        self._line_ends: set[int] = set()
        self.line_starts: dict[str, list[int]] = {}  # by the line's first character
        offset = 0
        for line in lines:
            if packed := line.replace(" ", ""):
                self.line_starts.setdefault(packed[0], []).append(offset)
                offset += len(packed)
                self._line_ends.add(offset)

    def match(self, lines: Sequence[str], first: int, offset: int) -> range:
        """Find the fewest `lines`, from `first` on, that spell the text from `offset` to the end of a line of it."""
        for last in range(first, len(lines)):
            line = lines[last]
            if not line or not self._text.startswith(line, offset):
                break
            offset += len(line)
            if offset in self._line_ends:
                return range(first, last + 1)
        return range(0)


def is_device_footer(key: str) -> bool:
    """Say whether a mail client wrote this line: "Sent from my iPhone", a rule, or a picture's place."""
    return bool(_DEVICE_FOOTER.fullmatch(key.removesuffix(".")) or _DECORATION.fullmatch(key))


def name_words(text: str) -> list[str]:
    """Split a name, or the start of an address, into folded words."""
    return _NAME_WORD.findall(fold(text))


class Names:
    """What a writer is called: the name on their mail, their name in the team, and their addresses."""

    def __init__(self, names: Collection[str]) -> None:
        self._full_names: list[set[str]] = []
        self._words: set[str] = set()
        self._initials: set[str] = set()
        for name in names:
            words = name_words(name.partition("@")[0])
            self._words.update(word for word in words if not CONDITION.fullmatch(word))
            if _is_full_name(words):
                self._full_names.append(set(words))
            if len(words) > 1:
                self._initials.add("".join(word[0] for word in words))

    def is_name(self, key: str) -> bool:
        """Say whether a line is only the writer's name: `Ana`, `-Ana`, `Ana B.` or `AB`."""
        words = name_words(key.lstrip("-–—/ "))
        if not words or _DIGIT.search(key):
            return False
        joined = "".join(words)
        if joined in self._initials:
            return not CONDITION.fullmatch(joined)
        if words[0] not in self._words:
            return False
        first_letters = {word[0] for word in self._words}
        return all(word in self._words or word in first_letters for word in words)

    def may_open_a_signature(self, key: str) -> bool:
        """Say whether a line is the writer's full name with a title or two, as in `Dr. Ana Berg, PhD`."""
        first_part = _SEPARATOR.split(key)[0]
        words = set(name_words(first_part))
        return any(name <= words and len(words - name) <= _MOST_TITLES for name in self._full_names)

    def is_sign_off(self, key: str) -> bool:
        """Say whether a line is a sign-off, the writer's name, or the one and then the other."""
        key = key.strip("*_")
        sign_off = _SIGN_OFF.match(key)
        if not sign_off:
            return self.is_name(key)
        rest = key[sign_off.end() :]
        return not rest or self.is_name(rest)


def _is_full_name(words: Sequence[str]) -> bool:
    """Say whether a name has several words, or one in a script that has no case, where names are not spaced."""
    if len(words) == 1:
        return not words[0].islower()
    return len(words) > 1
