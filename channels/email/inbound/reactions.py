"""Telling an emoji reaction from a reply.

Outlook's has no telling header. Above the quote it has one line, in the language of its sender:
a picture or its name in brackets, the sender's name, and a few words that end in a colon.
"""

import re
from collections.abc import Sequence
from email.message import Message
from html import unescape

from channels.email.inbound import mime
from channels.text.signatures import name_words

_SEARCHED = 100_000  # bytes. Outlook's styles come first
_LONGEST = 300  # characters of the line
_MOST_LINES = 20  # above the quote
_GMAIL_PART = "text/vnd.google.email-reaction+json"
_GMAIL_LINE = re.compile(r"reacted via\s+Gmail")
_PICTURE_ADDRESS = re.compile(r"assets(?:/|%2f)reaction(?:/|%2f)", re.IGNORECASE)
_PICTURE_NAMES = ("like", "heart", "celebrate", "laugh", "surprised", "sad", "0")  # "0" takes a reaction back
_LINE = re.compile(r"(?:\[(?P<name>[^\[\]]{1,80})\]|(?P<emoji>[\u2600-\u27bf\U0001f000-\U0001faff]))?(?P<rest>.+)[:：]")
_REACTED = re.compile(r"\b(?:ge)?r[eé]a(?:cted|g[eiuo]|ccion)|\bzareag|реаг", re.IGNORECASE)
_QUOTE_IN_TEXT = re.compile(r"(?m)^(?:>|[-_]{5}|[^\s:]{1,16} ?[:：] ?(?:askbridge|.{0,200}@))|Sent by askbridge")
_QUOTE_IN_HTML = re.compile(r"(?i)<hr\b|<blockquote\b|Sent by askbridge")
_UNSEEN_ELEMENT = re.compile(r"(?is)<(style|title)\b.*?(?:</\1>|\Z)")
_IMAGE = re.compile(r"(?i)<img\b[^<>]*>")
_ALT = re.compile(r"""(?i)\balt=["']?([^"'<>]*)""")
_LINE_BREAK = re.compile(r"(?i)<(?:br|/p|/div|/table)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")


def is_reaction(message: Message, parts: Sequence[Message]) -> bool:
    sender = set(name_words(re.sub(r"[<>@]", " ", mime.words(message.get("from", "")))))
    return any(_shows_a_reaction(part, sender) for part in parts)


def _shows_a_reaction(part: Message, sender: set[str]) -> bool:
    kind = part.get_content_type()
    if kind == _GMAIL_PART or part.get_content_disposition() == "reaction":  # RFC 9078
        return True
    if kind not in ("text/plain", "text/html") or part.get_filename():
        return False
    try:
        text = mime.decode(mime.content(part)[:_SEARCHED], part.get_content_charset())
    except mime.Undecodable:
        return False
    if kind == "text/html":
        text = _drawn(_QUOTE_IN_HTML.split(text, maxsplit=1)[0])
    # What is quoted could say anything, and may be an earlier reaction.
    own = _QUOTE_IN_TEXT.split(text, maxsplit=1)[0]
    if _PICTURE_ADDRESS.search(own) or _GMAIL_LINE.search(own):
        return True
    lines = [" ".join(line.split()) for line in own.split("\n") if line.strip()]
    if len(lines) > _MOST_LINES:
        return False
    unwrapped = " ".join(lines)
    if len(lines) <= 3 and _is_the_line(unwrapped, sender, is_alone=True):
        return True
    return any(_is_the_line(line, sender, is_alone=False) for line in lines)  # a gateway may have added others


def _drawn(markup: str) -> str:
    """Draw HTML roughly, with each picture as Outlook names it in plain text."""

    def name(image: re.Match[str]) -> str:
        if address := _PICTURE_ADDRESS.search(image[0]):
            return address[0]
        alt = _ALT.search(image[0])
        return f"[{alt[1]}] " if alt and alt[1] else ""

    markup = " ".join(_UNSEEN_ELEMENT.sub("", markup).split())
    return unescape(_TAG.sub(" ", _LINE_BREAK.sub("\n", _IMAGE.sub(name, markup))))


def _is_the_line(line: str, sender: set[str], *, is_alone: bool) -> bool:
    """Say whether a line has two signs of a reaction, since a person may type any one of them."""
    shape = _LINE.fullmatch(line) if len(line) <= _LONGEST else None
    if shape is None:
        return False
    words = name_words(shape["rest"])
    has_picture = bool(shape["name"] or shape["emoji"])
    has_known_picture = (shape["name"] or "").lower() in _PICTURE_NAMES
    has_verb = bool(_REACTED.search(shape["rest"]))
    opens_with_sender = bool(sender.intersection(words[:1]))
    if has_known_picture:
        return is_alone or has_verb or opens_with_sender
    if has_picture:
        return has_verb or (is_alone and opens_with_sender)
    return has_verb and opens_with_sender
