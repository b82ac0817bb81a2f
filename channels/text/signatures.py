"""The lines that may stand beside a pick without a read-back.

No list of words or shapes tells a signature from a condition: "Manager approval required" reads like a job title. So
these lists are short and closed, and match only whole lines. A line that they miss costs one read-back.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import accumulate

from channels.text.picks import fold

LONGEST_LINE = 120
LONGEST_CONTACT_PARAGRAPH = 7  # lines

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
_FURNITURE = re.compile(r"[-_—–=*]{2,}|[—–]|\[cid:[\w.@-]+\]")
_LINK_TARGET = re.compile(r" ?<(?:https?|mailto|tel):[!-;=?-~]+>")
_CONTACT = re.compile(
    r"[\w.+-]+@[\w-]+\.[\w.]+|(?:https?://|www\.)[!-~]+|[a-z0-9-]+\.(?:com|org|net|io|dev|eu|de|fr|co\.uk)\b|"
    r"(?!\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d\d)(?<![\d.-])\+?\(?\d(?:[ ().-]{0,2}\d){6,}"
)
_CONTACT_LABEL = re.compile(r"\b(?:tel|tél|phone|mobile?|mobil|cell|fax|e-?mail|web|office|direct|[tmpdefow])\b")
# These only ever make askbridge more careful.
CONDITION = re.compile(
    r"\b(?:but|only|not|no|don't|never|unless|until|till|after|before|if|when|once|provided|except|wait|hold|stop|"
    r"cancel|abort|skip|ignore|instead|actually|however|first|later|pending|subject to|assuming|without|please|ask|"
    r"must|needs?|needed|requires?|required|approv\w+|sign-off|correction|sorry|make sure|keep|p\.?s|n\.?b|"
    r"today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|aber|nur|nicht|erst|wenn|warten|nein|mais|"
    r"seulement|pas|après|sauf|pero|solo|sólo|después|mas|só|não|depois|maar|alleen|niet|ikke|inte|но|только|не)\b|\?"
)

# The list knows no conditions in other scripts, in emoji or in figures.
_BEYOND_THE_LIST = re.compile(r"[^\x00-\u024f\u2010-\u2027]|[%$€£]|\d[.:]\d")
_SEPARATOR = re.compile(r" ?[|·•] ?| [-–—] ")


def line_key(line: str) -> str:
    """The form in which lines are compared and remembered. Clients and gateways change links' targets."""
    return fold(_LINK_TARGET.sub("", line.lstrip("> "))) or fold(line)


def among(keys: Sequence[str], known: Sequence[str]) -> set[int]:
    """Find the lines that are whole lines of a known text, however either was wrapped."""
    lines, pieces = [key.replace(" ", "") for key in keys], [line.replace(" ", "") for line in known]
    text, edges = "".join(pieces), list(accumulate(map(len, pieces), initial=0))
    starts: dict[str, list[int]] = {}
    for at, piece in zip(edges, pieces, strict=False):
        starts.setdefault(piece[:1], []).append(at)
    found: set[int] = set()
    for first, line in enumerate(lines):
        for at in starts.get(line[0], ()) if line else ():
            end = first
            while end < len(lines) and lines[end] and text.startswith(lines[end], at):
                end, at = end + 1, at + len(lines[end])
                if edges[bisect_left(edges, at)] == at:
                    found.update(range(first, end))
                    break
    return found


def is_device_footer(key: str) -> bool:
    return bool(_DEVICE_FOOTER.fullmatch(key.removesuffix(".")) or _FURNITURE.fullmatch(key))


def name_words(text: str) -> list[str]:
    return re.findall(r"[^\s\d.,_+()\"*-]+", fold(text))


class Names:
    """What a writer is called: the name on their mail, their name in the team, and their addresses."""

    def __init__(self, names: Collection[str]) -> None:
        each = [name_words(name.partition("@")[0]) for name in names]
        self._full = [set(words) for words in each if len(words) > 1 or (words and not words[0].islower())]
        self._words = {word for words in each for word in words if not CONDITION.fullmatch(word)}
        self._initials = {"".join(word[0] for word in words) for words in each if len(words) > 1}

    def is_name(self, key: str) -> bool:
        """Say whether a line is only the writer's name: `Ana`, `-Ana`, `Ana B.` or `AB`."""
        words = name_words(key.lstrip("-–—/ "))
        if not words or re.search(r"\d", key):
            return False
        if "".join(words) in self._initials:
            return not CONDITION.fullmatch("".join(words))
        letters = {word[0] for word in self._words}
        return words[0] in self._words and all(word in self._words or word in letters for word in words)

    def may_open_a_signature(self, key: str) -> bool:
        """Say whether a line is the writer's full name with a title or two, as in `Dr. Ana Berg, PhD`."""
        words = set(name_words(_SEPARATOR.split(key)[0]))
        return any(full <= words and len(words - full) <= 2 for full in self._full)

    def is_sign_off(self, key: str) -> bool:
        """Say whether a line is a sign-off, the writer's name, or the one and then the other."""
        key = key.strip("*_")
        match = _SIGN_OFF.match(key)
        return self.is_name(key[match.end() :] if match else key) or bool(match and match.end() == len(key))

    def contact_paragraph(self, keys: Sequence[str], start: int, labels: Collection[str]) -> range:
        """Find the lines from the writer's full name at `start` to their contact details. A blank line is ""."""
        pieces = _SEPARATOR.split(keys[start])
        if set(name_words(pieces[0])) not in self._full:
            return range(0)
        end = start
        for index, key in enumerate(keys[start : start + LONGEST_CONTACT_PARAGRAPH], start):
            words = _CONTACT.sub(" ", key[:LONGEST_LINE])
            labelled = any(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", words) for label in labels)
            unreadable = _BEYOND_THE_LIST.search(words if index > start else "".join(pieces[1:]))
            if not key or len(key) > LONGEST_LINE or labelled or unreadable or CONDITION.search(words):
                break
            if words != key and not re.search(r"\w", _CONTACT_LABEL.sub("", words)):
                end = index + 1
        return range(start, end)
