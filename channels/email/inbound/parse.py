"""From the bytes of a message to what the pipeline needs. Pure, and bounded in time whatever it is given."""

import binascii
import re
from dataclasses import dataclass
from datetime import UTC
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Literal

from channels.email import links
from channels.email.inbound import machines, mime
from channels.email.inbound.mime import Encrypted, TooComplex, Undecodable
from channels.email.inbound.wrappers import opening
from channels.text.plain import attachment_line, storable

MAX_TOKENS = 30
MAX_CHARS = 400_000
MAX_CHARS_WITH_MARKS = 2_000_000  # in a deep thread, most of each line is quote marks
MAX_LINES = 5_000  # a reply may quote a thread of a hundred mails
LARGEST_SIGNATURE_PICTURE = 100_000  # bytes
_GLANCED_AT = 100_000
_BASE64 = re.compile(rb"(?m)^(?:[A-Za-z0-9+/=]++[ \t\r]*+(?:\n|\Z))++")
_QUOTE_MARKS = re.compile(r"(?m)^(?:> ?)++")
_SEARCHED = 300_000
_ADDRESSED = ("to", "cc", "delivered-to", "x-original-to", "envelope-to")
_PGP_MESSAGE = "-----BEGIN PGP MESSAGE-----"
_SEAL = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-signature")


@dataclass(frozen=True, slots=True)
class Body:
    """A mail's content, quotes and all."""

    plain: str = ""
    html: str = ""
    files: tuple[str, ...] = ()  # a line for each
    fault: Literal["unreadable", "undecodable", "encrypted"] | None = None


@dataclass(frozen=True, slots=True)
class Inbound:
    kind: str  # person, ours, bounce, reaction or automatic
    kind_if_asked: str = ""  # the same if its sender is whom we wrote to, who may be called postmaster
    address: str = ""  # empty unless From is exactly one address
    display_name: str = ""
    subject: str = ""
    message_id: str | None = None
    written_at: float | None = None  # by its Date
    tokens: tuple[str, ...] = ()  # those in the headers first
    read_back: str | None = None  # the id of the read-back that it answers
    body: Body = Body()
    bounce_reason: str = ""


def is_plainly_unrelated(raw: bytes, envelope_to: str) -> bool:
    """Say, without parsing, that a small mail can hold neither a token nor a ref. Most of a mailbox is so."""
    if len(raw) > _GLANCED_AT:
        return False
    try:
        blocks = [binascii.a2b_base64(block) for block in _BASE64.findall(raw)] if b"base64" in raw.lower() else []
    except binascii.Error:
        return False
    data = b"\n".join([raw.replace(b"=\r\n", b"").replace(b"=\n", b""), *blocks])
    text = data.replace(b"\0", b"").decode("latin-1").lower()
    return not (any(sign in text for sign in ("=?", "[q-", "ab-")) or links.tokens_in(f"{envelope_to} {text}"))


def parse(raw: bytes, envelope_to: str = "", *, whole: bool = True) -> Inbound:
    """Read a message. Unless `whole`, only its header was fetched."""
    message = mime.headers_of(raw)
    if links.STAMP in message:
        return Inbound("ours")
    parts, body = _content(raw) if whole else ([], Body(fault="unreadable"))
    kind = machines.machine_kind(message, parts, by_name=True) or "person"
    subject = storable(mime.words(message.get("subject", "")))
    places = [f"{envelope_to} {mime.every(message, *_ADDRESSED, 'in-reply-to', 'references')} {subject}"]
    # A bounce returns our mail as an attachment, and a body that could not be read may still show its token.
    places.append(raw[:_SEARCHED].decode("latin-1") if kind == "bounce" or body.fault else "")
    places += [each for text in (body.plain, body.html) for each in (text[:_SEARCHED], text[_SEARCHED:][-_SEARCHED:])]
    tokens = dict.fromkeys(token for place in places for token in sorted(links.tokens_in(place)))
    name, address = _sender(message)
    own_id = re.fullmatch(r"<[!-;=?-~]{1,250}>", message.get("message-id", ""))
    return Inbound(
        kind=kind,
        kind_if_asked=kind if kind == "person" else machines.machine_kind(message, parts, by_name=False) or "person",
        address=address,
        display_name=name,
        subject=subject,
        message_id=own_id[0] if own_id else None,
        written_at=_date(message),
        tokens=tuple(tokens)[:MAX_TOKENS],
        read_back=links.read_back_in(" ".join([message.get("in-reply-to", ""), subject, *places[2:]])),
        body=body,
        bounce_reason=machines.bounce_reason(parts) if kind == "bounce" else "",
    )


def _date(message: Message) -> float | None:
    try:
        date = parsedate_to_datetime(message.get("date", ""))
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def _sender(message: Message) -> tuple[str, str]:
    fields = message.get_all("from", [])
    # Decoded only after it is split, so that a display name cannot pose as the address.
    found = getaddresses(fields) if len(fields) == 1 and len(fields[0]) < 1_000 and fields[0].count("(") < 20 else []
    found = [entry for entry in found if "@" in entry[1]]
    return (storable(mime.words(found[0][0])), found[0][1].lower()) if len(found) == 1 else ("", "")


def _content(raw: bytes) -> tuple[list[Message], Body]:
    parts: list[Message] = []
    try:
        parts = opening.parts_of(raw)
        # Every part of a kind is read, since a client splits the text around a picture.
        plain = "\n".join(_plain(part) for part in parts if _is_text(part, "plain"))
        html = "".join(mime.text(part) for part in parts if _is_text(part, "html"))
        if plain.lstrip().startswith(_PGP_MESSAGE):
            raise Encrypted
        return parts, Body(within_limits(plain), html, tuple(filter(None, map(_file_line, parts))))
    except TooComplex:
        return parts, Body(fault="unreadable")
    except Undecodable:
        return parts, Body(fault="undecodable")
    except Encrypted:
        return parts, Body(fault="encrypted")


def within_limits(text: str) -> str:
    if len(text) > MAX_CHARS_WITH_MARKS or text.count("\n") > MAX_LINES:
        raise TooComplex("too much text")
    if len(text) > MAX_CHARS and len(_QUOTE_MARKS.sub("", text)) > MAX_CHARS:
        raise TooComplex("too much text")
    return text


def _is_text(part: Message, subtype: str) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() == f"text/{subtype}" and not is_file


def _file_line(part: Message) -> str | None:
    """Name an attached file, unless it is a signature's picture, a digital signature, or our own attachment."""
    name, kind = mime.words(part.get_filename("")), part.get_content_type()
    is_body = _is_text(part, "plain") or _is_text(part, "html") or kind in ("text/watch-html", "text/x-amp-html")
    if is_body or _SEAL.fullmatch(kind) or re.fullmatch(r"Q-\d+-(?:context|fields)\.txt", name):
        return None
    size = len(mime.content(part))
    inline = (
        "content-id" in part if part.get_content_disposition() is None else part.get_content_disposition() == "inline"
    )
    if kind.startswith("image/") and inline and size <= LARGEST_SIGNATURE_PICTURE:
        return None
    return attachment_line(storable(name) or kind, f"{size:,} bytes" if size else "")


def _plain(part: Message) -> str:
    text = within_limits(mime.text(part))
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    return _unflow(text, delete_space=str(part.get_param("delsp", "")).lower() == "yes")


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines of format=flowed (RFC 3676)."""
    lines: list[str] = []
    joining = None
    for line in text.split("\n"):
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
