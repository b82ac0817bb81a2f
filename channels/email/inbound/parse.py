"""From the bytes of a message to what the pipeline needs. Pure, and bounded in time whatever it is given."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from email.utils import getaddresses

from channels.email import links
from channels.email.inbound import html, machines, mime, quotes
from channels.email.inbound.mime import Part, TooComplex
from channels.text.signatures import without_signature

MAX_TOKENS = 30
MAX_PIECES = 40
_SEARCHED = 300_000
_ADDRESSED = ("to", "cc", "delivered-to", "x-original-to", "envelope-to")


@dataclass(frozen=True, slots=True)
class Inbound:
    kind: str  # person, ours, bounce, reaction or automatic
    address: str = ""  # empty unless From is exactly one address
    display_name: str = ""
    subject: str = ""
    message_id: str | None = None
    tokens: tuple[str, ...] = ()  # those in the headers first
    text: str | None = None  # the whole body, quotes included; None if it could not be read
    bounce_reason: str = ""


def parse(raw: bytes, envelope_to: str = "") -> Inbound:
    message = mime.parse(raw)
    if links.STAMP.lower() in message.headers:
        return Inbound("ours")
    parts, whole = mime.leaves(message)
    kind = machines.machine_kind(message, parts) or "person"
    try:
        text = _body(parts) if whole else None
    except TooComplex:
        text = None
    subject = mime.words(message.header("subject"))
    places = [f"{envelope_to} {message.every(*_ADDRESSED, 'in-reply-to', 'references')} {subject}"]
    # A bounce returns our mail as an attachment, and a body that could not be read may still show its token.
    places.append(raw[:_SEARCHED].decode("latin-1") if kind == "bounce" or text is None else "")
    places += [text[:_SEARCHED], text[_SEARCHED:][-_SEARCHED:]] if text else []
    tokens = dict.fromkeys(token for place in places for token in sorted(links.tokens_in(place)))
    name, address = _sender(message)
    own_id = re.fullmatch(r"<[!-;=?-~]{1,250}>", message.header("message-id"))
    reason = machines.bounce_reason(parts) if kind == "bounce" else ""
    return Inbound(kind, address, name, subject, own_id and own_id[0], tuple(tokens)[:MAX_TOKENS], text, reason)


def _sender(message: Part) -> tuple[str, str]:
    fields = message.headers.get("from", [])
    # Decoded only after it is split, so that a display name cannot pose as the address.
    found = getaddresses(fields) if len(fields) == 1 and len(fields[0]) < 1_000 and fields[0].count("(") < 20 else []
    found = [entry for entry in found if "@" in entry[1]]
    return (mime.words(found[0][0]), found[0][1].lower()) if len(found) == 1 else ("", "")


def _body(parts: list[Part]) -> str:
    """Every plain part, since a client splits the text around a picture; failing those, every HTML part."""
    inline = [part for part in parts if not part.header("content-disposition").lower().startswith("attachment")]
    plain = "\n".join(_plain(part) for part in inline if part.type == "text/plain")
    if plain.strip():
        return plain
    markup = "".join(part.text() for part in inline if part.type == "text/html")
    return html.to_text(markup) if markup else ""


def _plain(part: Part) -> str:
    if part.parameter("format").lower() == "flowed":
        return quotes.unflow(part.text(), part.parameter("delsp").lower() == "yes")
    return part.text()


def own_words(text: str, names: Collection[str] = (), ours: str = "") -> tuple[str, bool]:
    """What the person wrote, less signatures, and whether it is certain that they wrote it."""
    found = quotes.written(text, ours)
    if len(found.pieces) > MAX_PIECES:
        raise TooComplex("too many pieces")
    tail = without_signature(found.unsure_tail, names)
    pieces = [piece for piece in found.pieces if without_signature(piece, names)]
    pieces = [without_signature(piece, names, keep_sign_off=len(pieces) == 1 and not tail) for piece in pieces]
    return "\n\n".join([*pieces, tail] if tail else pieces), bool(pieces) or not tail
