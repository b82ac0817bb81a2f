"""Taking a message apart in bounded time.

The standard parser goes line by line, and takes many seconds over 10 MB of short lines. This finds the parts by
searching bytes, and hands the standard library only headers, capped in size.
"""

import binascii
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import collapse_rfc2231_value

MAX_HEADER_BYTES = 256_000
MAX_FIELD_CHARS = 16_000
MAX_PARTS = 100
MAX_DEPTH = 8
MOST_BOUNDARY_HITS = 1_000

_HEADER_END = re.compile(rb"\n\r?\n")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]{0,20}\r?(?:\n|\Z)")
_FIELD = re.compile(r"^([!-9;-~]{1,100}) ?:(.*(?:\n[ \t].*)*+)", re.MULTILINE)
# Mail clients label these loosely, and mean the wider set.
_WIDER = {
    "ascii": "utf-8",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_NOT_CHARSETS = {"punycode", "idna", "unicode-escape", "raw-unicode-escape", "undefined"}


class TooComplex(Exception):
    """Past a limit, so not all that the person wrote could be read."""


@dataclass(frozen=True, slots=True)
class Part:
    headers: dict[str, list[str]]
    body: bytes
    oversized: bool = False

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    def every(self, *names: str) -> str:
        return " ".join(value for name in names for value in self.headers.get(name, [])[:20])

    @property
    def type(self) -> str:
        return self.header("content-type").partition(";")[0].strip().lower() or "text/plain"

    def parameter(self, name: str, header: str = "content-type") -> str:
        holder = Message()
        holder.set_raw("content-type", self.header(header)[:600])
        try:
            return collapse_rfc2231_value(holder.get_param(name, ""))
        except (ValueError, TypeError):  # a mangled RFC 2231 continuation
            return ""

    def content(self) -> bytes:
        encoding = self.header("content-transfer-encoding").lower()
        if encoding == "quoted-printable":
            return binascii.a2b_qp(self.body)
        if encoding == "base64":
            try:
                return binascii.a2b_base64(self.body + b"==")
            except binascii.Error:
                raise TooComplex("broken base64") from None
        return self.body

    def text(self) -> str:
        return decode(self.content(), self.parameter("charset")).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, charset: str | None) -> str:
    try:
        name = codecs.lookup(charset or "utf-8").name
        return data.decode("utf-8" if name in _NOT_CHARSETS else _WIDER.get(name, name), "replace")
    except (LookupError, ValueError):
        return data.decode("utf-8", "replace")


def words(value: str) -> str:
    """A header with its encoded words decoded."""
    try:
        pieces = decode_header(value[:2_000])
    except (HeaderParseError, ValueError):
        return value[:2_000]
    return "".join(piece if isinstance(piece, str) else decode(piece, charset) for piece, charset in pieces)


def parse(raw: bytes, most: int = MAX_HEADER_BYTES) -> Part:
    if raw.startswith((b"\n", b"\r\n")):
        return Part({}, raw.partition(b"\n")[2])
    end = _HEADER_END.search(raw, 0, most)
    head = raw[: end.start() if end else most].decode("utf-8", "replace")
    headers: dict[str, list[str]] = {}
    for name, value in _FIELD.findall(head):
        headers.setdefault(name.lower(), []).append(value[:MAX_FIELD_CHARS].replace("\r", "").replace("\n", "").strip())
    return Part(headers, raw[end.end() :] if end else b"", oversized=end is None and len(raw) > most)


def children(part: Part) -> Iterator[Part]:
    boundary = part.parameter("boundary").encode("utf-8", "replace")
    if not boundary:
        return
    body, mark = part.body, b"--" + boundary
    start, at = None, 0
    for _ in range(MOST_BOUNDARY_HITS):
        found = body.find(mark, at)
        if found < 0:
            if start is not None:
                yield parse(body[start:], MAX_FIELD_CHARS)
            return
        at = found + len(mark)
        if (found == 0 or body[found - 1 : found] == b"\n") and (rest := _AFTER_BOUNDARY.match(body, at)):
            if start is not None:
                yield parse(body[start : max(start, found - 1)].removesuffix(b"\r"), MAX_FIELD_CHARS)
            if rest[1]:
                return
            start = rest.end()
    yield Part({}, b"", oversized=True)


def leaves(message: Part) -> tuple[list[Part], bool]:
    """The parts that hold content, in order, and whether those are all. An attached message stays closed."""
    found: list[Part] = []
    budget = MAX_PARTS

    def walk(part: Part, depth: int) -> bool:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_DEPTH or part.oversized:
            return False
        if not part.type.startswith("multipart/"):
            found.append(part)
            return True
        return all(walk(child, depth + 1) for child in children(part))

    return found, walk(message, 0)
