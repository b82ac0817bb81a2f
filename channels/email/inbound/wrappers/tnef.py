"""What is inside Outlook's winmail.dat (TNEF).

The library's own `TNEF` class copies the rest of the file for each attribute, and passes over what it cannot parse.
So its parts are used here, one attribute at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from tnefparse import TNEF, TNEFObject, properties
from tnefparse.codepage import Codepage
from tnefparse.mapi import decode_mapi
from tnefparse.util import uint32

from channels.email.inbound.mime import MAX_PARTS
from channels.email.inbound.wrappers import rtf
from channels.email.inbound.wrappers.metered import Metered

MOST_ATTRIBUTES = 1_000
MOST_PROPERTIES = 1_000  # in one attribute
_HEADER_BYTES = 6
_MACHINE_CLASSES = ("report.", "ipm.note.rules.", "ipm.microsoft mail.read", "ipm.microsoft mail.non-delivery")
# Windows numbers these, and Python does not.
_CODECS = {20932: "euc-jp", 21866: "koi8-u", 50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030"}
_ISO_8859 = range(28591, 28606)
_BINARY = (properties.MAPI_RTF_COMPRESSED, properties.MAPI_ATTACH_DATA_OBJ)
_WANTED = (
    properties.MAPI_MESSAGE_CLASS,
    properties.MAPI_INTERNET_CODEPAGE,
    properties.MAPI_BODY,
    properties.MAPI_UNCOMPRESSED_BODY,
    properties.MAPI_BODY_HTML,
    properties.MAPI_ATTACH_FILENAME,
    properties.MAPI_ATTACH_LONG_FILENAME,
    properties.MAPI_ATTACH_CONTENT_ID,
)

_Properties = dict[int, Any]


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes
    is_inline: bool


@dataclass(frozen=True, slots=True)
class Contents:
    html: str  # the body, however it was stored
    files: list[File]
    is_automatic: bool  # it is a receipt, or a rule sent it


def read(data: bytes) -> Contents | None:
    """Give all that it holds, or None if any of it cannot be read."""
    try:
        return _read(data)
    except Exception:  # the libraries raise all kinds, down to `Exception` itself
        return None


def _read(data: bytes) -> Contents:
    codec = "cp1252"
    message: _Properties = {}
    files: list[_Properties] = []
    for attribute in _attributes(data):
        value = bytes(attribute.data)
        match attribute.name:
            case TNEF.ATTOEMCODEPAGE:
                codec = _codec(uint32(value))
            case TNEF.ATTMESSAGECLASS:
                message[properties.MAPI_MESSAGE_CLASS] = value
            case TNEF.ATTBODY:
                message[properties.MAPI_BODY] = value
            case TNEF.ATTMAPIPROPS:
                message |= _properties(value, codec)
            case TNEF.ATTATTACHRENDDATA:
                files.append({})
            case TNEF.ATTATTACHTITLE:
                files[-1][properties.MAPI_ATTACH_FILENAME] = value
            case TNEF.ATTATTACHDATA:
                files[-1][properties.MAPI_ATTACH_DATA_OBJ] = value
            case TNEF.ATTATTACHMENT:
                files[-1] |= _properties(value, codec)
    if len(files) > MAX_PARTS:
        raise ValueError("too many files")
    message_class = _text(message.get(properties.MAPI_MESSAGE_CLASS), codec).lower()
    is_automatic = message_class.startswith(_MACHINE_CLASSES)
    return Contents(_body(message, codec), [_file(file, codec) for file in files], is_automatic)


def _attributes(data: bytes) -> Iterator[TNEFObject]:
    if uint32(data) != TNEF.TNEF_SIGNATURE:
        raise ValueError("not TNEF")
    rest = memoryview(data)[_HEADER_BYTES:]
    for _ in range(MOST_ATTRIBUTES):
        if len(rest) < TNEF.MIN_OBJ_SIZE - 1:
            return
        attribute = TNEFObject(rest)
        if len(attribute.data) != uint32(rest, 5):
            raise ValueError("cut off")
        yield attribute
        rest = rest[attribute.length :]
    raise ValueError("too many attributes")


def _properties(data: bytes, codec: str) -> _Properties:
    count = uint32(data)
    if count > MOST_PROPERTIES:
        raise ValueError("too many properties")
    end, found = decode_mapi(Metered.of(data, 10 * MOST_PROPERTIES), codec, starting_offset=0)
    if len(found) < count or abs(len(data) - end) > 3:  # values are padded to four bytes
        raise ValueError("a property that could not be parsed")
    values = {}
    for each in found:
        if each.name in _BINARY:  # `data` would strip the zeros at its end
            values[each.name] = b"".join(each.raw_data)
        elif each.name in _WANTED:
            values[each.name] = each.data
    return values


def _body(message: _Properties, codec: str) -> str:
    if html := message.get(properties.MAPI_BODY_HTML):
        if codepage := message.get(properties.MAPI_INTERNET_CODEPAGE):
            codec = _codec(codepage)
        return _text(html, codec)
    if compressed := message.get(properties.MAPI_RTF_COMPRESSED):
        return rtf.to_html(compressed)
    plain = message.get(properties.MAPI_BODY) or message.get(properties.MAPI_UNCOMPRESSED_BODY)
    if not plain:
        return ""
    return f"<pre>{escape(_text(plain, codec), quote=False)}</pre>"


def _file(file: _Properties, codec: str) -> File:
    name = file.get(properties.MAPI_ATTACH_LONG_FILENAME) or file.get(properties.MAPI_ATTACH_FILENAME)
    content = file.get(properties.MAPI_ATTACH_DATA_OBJ, b"")
    return File(_text(name, codec), content, is_inline=bool(file.get(properties.MAPI_ATTACH_CONTENT_ID)))


def _text(value: str | bytes | None, codec: str) -> str:
    if isinstance(value, bytes):
        value = value.decode(codec, "replace")
    return (value or "").rstrip("\0")


def _codec(codepage: int) -> str:
    if codepage in _ISO_8859:
        return f"iso-8859-{codepage - 28590}"
    return _CODECS.get(codepage) or str(Codepage(codepage).codepage())
