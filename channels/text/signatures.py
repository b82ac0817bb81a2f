"""Telling a greeting and a signature from what a person meant to say.

Cutting a condition turns "2, but not before Friday" into a plain yes. So a tail is cut only when every line of it is
recognised, and whatever is in doubt stays.
"""

import re
from collections.abc import Collection
from itertools import pairwise

DELIMITER = "-- "
LONGEST_SIGNATURE = 60  # lines, legal footer included
_LONGEST_LINE = 120

_GREETING = re.compile(
    r"(?:hi|hello|hey|hiya|dear|good (?:morning|afternoon|evening)|morning|hallo|guten (?:tag|morgen)|moin|bonjour|"
    r"salut|hola|olá|oi|ciao|buongiorno|hej|hei|hoi|cześć|привет|здравствуйте|你好|こんにちは)"
    r"(?: (?:there|all|team|folks|everyone|agent|bot|askbridge|claude|codex|(?-i:[A-Z][a-z]+)))?"
    r"(?: ?[,!.:]*(?:\n|\Z)|[,!] )",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?:many |with )?thanks(?: a lot| again| (?:and|&) regards)?|thank you(?: very much)?|thx|cheers|"
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?(?:regards|wishes)|rgds|br|kr|best|all the best|warmly|"
    r"(?:yours )?(?:sincerely|truly|faithfully)|(?:sincerely )?yours|take care|"
    r"(?:mit )?(?:(?:freundlichen?|besten?|viele|liebe|schöne) )?gr(?:ü|ue|u)(?:ß|ss)(?:en?)?|mfg|vg|lg|danke|"
    r"(?:bien )?cordialement|cdlt|bien à (?:vous|toi)|merci|amicalement|(?:un )?saludos?(?: cordiales)?|gracias|"
    r"atentamente|atenciosamente|(?:com os melhores )?cumprimentos|obrigad[oa]|abraços?|(?:cordiali |distinti )?saluti|"
    r"grazie|(?:met vriendelijke )?groet(?:en)?|(?:med )?(?:venlig |vennlig )?hilsen|"
    r"(?:med )?(?:vänliga )?hälsningar|mvh|tak|takk|tack|(?:ystävällisin )?terveisin|kiitos|pozdrawiam|"
    r"с уважением|спасибо|谢谢|よろしくお願いします)(?:[ ,.!]+(?P<name>.*))?",
    re.IGNORECASE,
)
_DEVICE = (
    r"iphone|ipad|android|blackberry|galaxy|samsung|pixel|huawei|xperia|phone|smartphone|mobile|tablet|device|"
    r"outlook|gmail|mail|windows|ios|typeapp|bluemail|superhuman|spark|sparrow|thunderbird|email|mobil|móvil|celular"
)
_SENT_FROM = re.compile(
    r"(?:sent (?:from|via|with|using)|get outlook|download outlook|envoyé (?:de|depuis|à partir)|"
    r"(?:obtenir|télécharger|télécharge[zr]|obtener|obter|baixar|ottieni|scarica|hent|skaffa|få) outlook|outlook für|"
    r"von meinem|gesendet (?:von|mit)|enviado (?:desde|do|de|a partir)|inviato da|verzonden (?:vanaf|met|vanuit)|"
    r"verstuurd vanaf|sendt fra|skickat från|lähetetty|wysłane z|отправлено (?:с|из))\b[\w .()'’®™-]{0,60}",
    re.IGNORECASE,
)
_SENT_FROM_CJK = re.compile(r"(?:发自|從|从)我的 ?\w+(?: ?[傳发][送])?|\w+から送信|나의 \w+에서 보냄")
_APOLOGY = re.compile(
    r"[,.;]? ?(?:so )?(?:please )?(?:excuse|forgive|pardon) (?:my |any |the )?(?:brevity|typos).*", re.I
)
_LINK = re.compile(r"<?(?:https?://|www\.|mailto:|tel:)[^\s>]+>?|\[(?:cid|image):[^\]]*\]")
_CONTACT = re.compile(r"[\w.+-]*@[\w.-]+|\+?\(?\d[\d ()./-]{6,}\d|\b[\w-]+\.(?:com|org|net|io|dev|co|eu|de|fr|uk)\b\S*")
_DATE = re.compile(
    r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{4}\b|\b\d\d?(?::\d\d|\s?[ap]m)\b|[$€£]\s?\d|\d\s?[%€]", re.I
)
_RULE = re.compile(r"[-_—–=*~]{2,} ?|[—–]")
_SLACK_ID = re.compile(r"[UW][A-Z0-9]{3,}")
_TIMING = re.compile(r"\b(?:but|until|wait|tomorrow|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", re.I)
_POSTSCRIPT = re.compile(r"\W*(?:p\.? ?p?\.? ?s\b|n\.?b\b|btw\b|edit\b|update\b|note:)", re.IGNORECASE)
# Words that can change an answer, and that no job title or address holds.
_CONDITION = re.compile(
    r"\b(?:but|only|not|don'?t|do not|never|unless|until|till|after|before|if|when|once|provided|except|wait|hold|stop|"
    r"cancel|abort|skip|ignore|instead|actually|however|first|later|pending|subject to|assuming|without|please|ask|"
    r"check|call|use|yes|no(?!\.)|ok|okay|approved?|den(?:y|ied)|reject(?:ed)?|confirm(?:ed)?|max|limit|"
    r"today|tonight|tomorrow|next|(?:mon|tues|wednes|thurs|fri|satur|sun)day|asap|"
    r"aber|nur|nicht|erst|wenn|warten|nein|morgen|mais|seulement|pas|après|demain|sauf|pero|solo|sólo|después|mañana|"
    r"mas|só|não|depois|maar|alleen|niet|men|ikke|inte|но|только|не)\b|\?",
    re.IGNORECASE,
)
_SMALL_WORDS = frozenset(
    "of at and the for in on de da do dos du la le van von der den und et y e he him his she her they them "  # noqa: SIM905
    "tel phone mobile cell fax email web ext t m p w f".split()
)
_ROLE = re.compile(
    r"\b(?:ceo|cto|cfo|coo|vp|head|lead|director|manager|engineer(?:ing)?|developer|founder|officer|president|analyst|"
    r"architect|consultant|designer|partner|owner|sre|inc|ltd|llc|gmbh|corp|plc|street|road|avenue|suite|floor)\b",
    re.IGNORECASE,
)
_LEGAL = (
    re.compile(r"confiden[tc]|privileged|vertraulich|vertrouwelijk|riservat|fortrolig|konfidenti", re.I),
    re.compile(r"intended|addressee|recipient|destinat[aá]|empfänger|adressat|geadresseerde", re.I),
    re.compile(r"in error|by mistake|notify the sender|irrtümlich|par erreur|por error|por engano", re.I),
    re.compile(r"\b(?:this|diese|ce|este|esta|questo|dit) (?:e-?mail|mess?ag|mens|communication|transmission)", re.I),
    re.compile(r"disclaimer|prohibited|unauthori[sz]ed|liability|viruses", re.I),
    re.compile(r"registered (?:in|office|number|address)|handelsregister|amtsgericht|sitz der", re.I),
    re.compile(r"company (?:no|number|registration)|\bvat\b|england and wales|geschäftsführ|\bhrb\b", re.I),
)
_BOILERPLATE = re.compile(
    r"\W*(?:(?:please )?consider the environment before printing[\w -]{0,20}|confidentiality notice|disclaimer)\W*",
    re.I,
)


def trim_line(line: str) -> str:
    """The space after the standard delimiter stays: it tells a client's signature from two typed dashes."""
    return line if line == DELIMITER else line.rstrip()


def without_greeting(text: str) -> str:
    match = _GREETING.match(text)
    return text[match.end() :].strip() if match and not _CONDITION.search(match[0]) else text


def without_signature(text: str, names: Collection[str] = (), *, keep_sign_off: bool = False) -> str:
    """`keep_sign_off` is for words that are passed on: a typed "Thanks, Ana" does no harm there."""
    lines = [trim_line(line) for line in text.strip().split("\n")]
    names = [name for name in names if not _SLACK_ID.fullmatch(name)]
    known = {word for name in names for word in _words(name.partition("@")[0].casefold()) if len(word) > 1}
    del lines[_footer_start(lines) :]
    for start in range(max(0, len(lines) - LONGEST_SIGNATURE), len(lines)):
        tail = [
            line if line == DELIMITER else line.strip(" \t*_") or line.strip() for line in lines[start:] if line.strip()
        ]
        apart = start > 0 and not lines[start - 1]
        if lines[start] and _is_signature(tail, known, apart=apart, alone=start == 0):
            if keep_sign_off and len(tail) <= 2 and _SIGN_OFF.fullmatch(tail[0]) and not _is_sent_from(tail[-1]):
                break
            return "\n".join(lines[:start]).strip()
    return "\n".join(lines).strip()


def _footer_start(lines: list[str]) -> int:
    """Where the legal paragraphs at the end begin."""
    end, top = len(lines), max(0, len(lines) - LONGEST_SIGNATURE)
    while end > top:
        start = end
        while start > top and lines[start - 1] and not _RULE.fullmatch(lines[start - 1]):
            start -= 1
        # A footer may follow the person's words with no blank line, so it begins at its first legal phrase.
        first = next((n for n in range(start, end) if _legal_marks(lines[n]) or _BOILERPLATE.fullmatch(lines[n])), end)
        paragraph = " ".join(lines[first:end])
        legal = _is_legal(paragraph) or _BOILERPLATE.fullmatch(paragraph)
        if not legal or any(_POSTSCRIPT.match(line) for line in lines[first:end]):
            break
        if _CONDITION.match(paragraph) and not re.match(r"if you|please", paragraph, re.IGNORECASE):
            break
        end = first
        while end and (not lines[end - 1] or _RULE.fullmatch(lines[end - 1])):
            end -= 1
    return end


def _is_legal(paragraph: str) -> bool:
    """A short paragraph could be the person's own, so it needs more to show for it."""
    if len(paragraph) < 250 and _TIMING.search(paragraph):
        return False
    company_details = all(mark.search(paragraph, 0, 3000) for mark in _LEGAL[-2:])
    return company_details or _legal_marks(paragraph) >= (3 if len(paragraph) < 100 else 2)


def _legal_marks(text: str) -> int:
    return sum(bool(mark.search(text, 0, 3000)) for mark in _LEGAL)


def _is_signature(tail: list[str], known: set[str], *, apart: bool, alone: bool) -> bool:
    first, rest = tail[0], tail[1:]
    if first == DELIMITER:
        # The standard delimiter: what follows is a signature whatever its shape, unless it reads as a condition.
        return not any(_POSTSCRIPT.match(line) or _CONDITION.match(line) for line in rest) and (
            not rest or _fits(rest[0], known) or not _CONDITION.search(rest[0])
        )
    if _is_sent_from(first):
        return not rest or _is_signature(rest, known, apart=True, alone=False)
    if _RULE.fullmatch(first):
        footer = (
            rest and _has_contact(rest[-1]) and not any(_CONDITION.search(_LINK.sub("", line[:400])) for line in rest)
        )
        return (
            bool(footer and len(rest) <= 3 and first[0] == "_")
            or not rest
            or _is_signature(rest, known, apart=True, alone=False)
        )
    if len(first) > _LONGEST_LINE:
        return False
    if sign_off := _SIGN_OFF.fullmatch(first):
        opens = not sign_off["name"] or _is_name(sign_off["name"], known) or _is_any_name(sign_off["name"], known)
    elif _is_name(first, known):
        # A lone name may well be the answer ("Who should review?" "Ana").
        opens = not alone or any(_has_contact(line) or _ROLE.search(line) or _is_sent_from(line) for line in rest)
    else:
        two_names = 2 <= len(first.split()) <= 4 and _is_titled(first) and not re.search(r"\d", first)
        opens = (apart or alone) and two_names and len(rest) >= 2 and any(_has_contact(line) for line in rest)
    if not (opens and all(_fits(line, known) for line in rest)):
        return False
    # Capitals alone are a weak sign. With no job title or contact in the block, each line must be accounted for.
    if any(_has_contact(line) or _ROLE.search(line) for line in tail):
        return True
    return all(_follows(before, line, known) for before, line in pairwise(tail))


def _follows(before: str, line: str, known: set[str]) -> bool:
    if _is_name(line, known) or _is_sent_from(line) or _RULE.fullmatch(line) or _SIGN_OFF.fullmatch(line):
        return True
    if re.search(r"\d", line):
        return False
    if _SIGN_OFF.fullmatch(before):  # a nickname, or a name that we do not know
        return len(line.split()) == 1 or not known or any(name[0] == line[0].casefold() for name in known)
    return len(before.split()) > 1  # a company, under a full name


def _fits(line: str, known: set[str]) -> bool:
    """Whether a line could stand inside a signature."""
    if _RULE.fullmatch(line) or _is_sent_from(line) or _is_name(line, known):
        return True
    bare = _LINK.sub(" ", line[:2000])
    if len(bare) > _LONGEST_LINE or _POSTSCRIPT.match(bare) or _DATE.search(bare):
        return False
    if (sign_off := _SIGN_OFF.fullmatch(bare)) and not sign_off["name"]:
        return True
    bare = _CONTACT.sub(" ", bare)
    if re.fullmatch(r"\W*\d\d?\W*", bare) and not _has_contact(line):
        return False  # an option's number
    short_title = len(bare.split()) <= 6 and _ROLE.search(bare) and bare[0].isupper() and not bare.endswith((".", "!"))
    return _is_titled(bare) or bool(short_title and not _CONDITION.search(bare))


def _is_titled(text: str) -> bool:
    """Written like a name, a job title or an address. A script without capitals gives no such sign."""
    titled = all(word[0].isupper() or word.casefold() in _SMALL_WORDS for word in _words(text))
    return titled and not _CONDITION.search(text)


def _is_name(line: str, known: set[str]) -> bool:
    """The writer's own name, perhaps with a surname or a title that we did not know."""
    words = _words(line.casefold()) if len(line) <= _LONGEST_LINE else []
    if not words or words[0] not in known or "?" in line:
        return False
    others = re.sub(r"[^\W\d_]+", lambda word: "" if word[0].casefold() in known else word[0], line)
    return _is_titled(_CONTACT.sub(" ", others)) and not _DATE.search(others)


def _is_any_name(text: str, known: set[str]) -> bool:
    return not known and len(text.split()) <= 2 and _is_titled(text) and not re.search(r"\d", text)


def _is_sent_from(line: str) -> bool:
    line = _APOLOGY.sub("", _LINK.sub("", line[:400])).strip(" .")
    if _SENT_FROM.fullmatch(line) and re.search(_DEVICE, line, re.IGNORECASE):
        return len(line.split()) <= 12 and not _CONDITION.search(line)
    return bool(_SENT_FROM_CJK.fullmatch(line))


def _has_contact(line: str) -> bool:
    return bool(_LINK.search(line[:400]) or _CONTACT.search(line[:400]))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"\d+(?:st|nd|rd|th)\b|['’]s\b", "", text))
