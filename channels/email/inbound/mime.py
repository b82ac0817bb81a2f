"""Taking a message apart with the standard parser, behind limits that keep it quick.

That parser reads each line once for each multipart around it, and some of its header code is quadratic.
"""

import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32, Policy
from itertools import islice

import webencodings

MAX_HEADER_BYTES = 256_000
MAX_FIELD_CHARS = 16_000
MAX_CONTENT_FIELD_CHARS = 1_000
MAX_LINES = 450_000  # 30 MB of base64
MAX_LINES_TIMES_MULTIPARTS = 2_000_000
MAX_PARTS = 100
MAX_FIELDS = 1_000  # in the header of one part

_HEADER_END = re.compile(rb"\n\r?\n")
_MULTIPART = re.compile(rb"(?i)multipart/")


class TooComplex(Exception):
    """Past a limit, so not all that the person wrote could be read."""


class Undecodable(Exception):
    """The text is in a charset or a transfer encoding that cannot be read."""


class Encrypted(Exception):
    """The text is encrypted, and we hold no key."""


class _Policy(Compat32):
    """Keeps each header as one line of text, cut to a length that is quick to parse."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, _, value = "".join(sourcelines).partition(":")
        most = MAX_CONTENT_FIELD_CHARS if name.lower().startswith("content-") else MAX_FIELD_CHARS
        value = value[:most].encode("ascii", "surrogateescape").decode(errors="replace")
        return name, re.sub(r"[\r\n]", "", value).strip()


class _Part(Message):
    """Refuses a header so long that each look at it would be slow."""

    def set_raw(self, name: str, value: str) -> None:
        if len(self) >= MAX_FIELDS:
            raise TooComplex("too many header fields")
        super().set_raw(name, value)


def headers_of(raw: bytes) -> Message:
    """Parse only the header, which is cheap however large the message is."""
    end = _HEADER_END.search(raw, 0, MAX_HEADER_BYTES)
    return BytesParser(policy=_Policy()).parsebytes(raw[: end.end() if end else MAX_HEADER_BYTES], headersonly=True)


def parse(raw: bytes) -> Message:
    """Parse a whole message, or raise `TooComplex`."""
    lines = raw.count(b"\n") + raw.count(b"\r") - raw.count(b"\r\n")
    if lines > MAX_LINES or (len(raw) > MAX_HEADER_BYTES and not _HEADER_END.search(raw, 0, MAX_HEADER_BYTES)):
        raise TooComplex("too many lines")
    if lines * len(list(islice(_MULTIPART.finditer(raw), MAX_PARTS))) > MAX_LINES_TIMES_MULTIPARTS:
        raise TooComplex("too deeply nested")
    parts = iter(range(MAX_PARTS))

    def new_part(policy: Policy) -> Message:
        if next(parts, None) is None:
            raise TooComplex("too many parts")
        return _Part(policy)

    return BytesParser(policy=_Policy(message_factory=new_part)).parsebytes(raw)


def leaves(part: Message) -> Iterator[Message]:
    """Give the parts that hold content, in order. An attached message stays closed."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in children(part):
            yield from leaves(child)
    else:
        yield part


def children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def every(part: Message, *names: str) -> str:
    return " ".join(value for name in names for value in part.get_all(name, [])[:20])


def content(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def text(part: Message) -> str:
    """Decode a text part, or raise `Undecodable`."""
    data = content(part)
    if any("Base64Length" in type(defect).__name__ for defect in part.defects):
        raise Undecodable("base64")
    return re.sub(r"\r\n?", "\n", decode(data, part.get_content_charset()))


def decode(data: bytes, charset: str | None) -> str:
    """Decode by the web's table of labels. Mail that names no charset, or ASCII, may still hold UTF-8."""
    try:
        return webencodings.decode(data, "utf-8" if charset in (None, "us-ascii") else charset)[0]
    except LookupError:
        raise Undecodable(charset) from None


def words(value: str) -> str:
    """Decode a header's encoded words. What cannot be decoded is left as it is."""
    value = value[:2_000]
    try:
        pieces = decode_header(value)
        # Beside encoded words, the parser hands back the plain text in this codec.
        return "".join(
            piece
            if isinstance(piece, str)
            else decode(piece, charset)
            if charset
            else piece.decode("raw-unicode-escape")
            for piece, charset in pieces
        )
    except (HeaderParseError, Undecodable, ValueError):
        return value
