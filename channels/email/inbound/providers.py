"""The raw message inside what a mail provider posts."""

import binascii
import json
from contextlib import suppress

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

_RAW_TYPES = (b"message/rfc822", b"text/plain", b"application/octet-stream", b"")
_HINT = (
    "Post a raw message as message/rfc822, or turn on the provider's raw option: Mailgun's `body-mime` (post to "
    "/inbound/email/mime), SendGrid's `email`, or Postmark's `RawEmail`."
)
_MOST_FIELDS = 200


def unwrap(content_type: str, body: bytes) -> tuple[bytes, str]:
    """Give the message and its envelope recipient, or raise `ValueError`, saying what is needed."""
    kind, parameters = parse_options_header(content_type[:600])
    if kind.lower() in _RAW_TYPES and body.strip():
        return body, ""
    fields = _fields(kind.lower(), parameters.get(b"boundary"), body)
    raw = fields.get(b"body-mime") or fields.get(b"email") or fields.get(b"RawEmail")
    if not raw:
        raise ValueError(_HINT)
    recipient = fields.get(b"recipient") or fields.get(b"OriginalRecipient") or fields.get(b"envelope") or b""
    return raw, recipient[:2_000].decode(errors="replace")


def _fields(kind: bytes, boundary: bytes | None, body: bytes) -> dict[bytes, bytes]:
    """Read a form as bytes. The web framework would decode it as UTF-8, which spoils mail in any other charset."""
    if kind == b"multipart/form-data" and boundary and body.count(boundary) <= _MOST_FIELDS:
        return _multipart(boundary, body)
    if kind == b"application/x-www-form-urlencoded":
        pairs = (pair.partition(b"=") for pair in body.split(b"&", _MOST_FIELDS))
        return {name: _unquote(value) for name, _, value in pairs}
    if kind == b"application/json":
        with suppress(ValueError, AttributeError, RecursionError):
            given = json.loads(body)
            names = ("RawEmail", "OriginalRecipient")
            return {name.encode(): given[name].encode(errors="replace") for name in names if given.get(name)}
    return {}


def _multipart(boundary: bytes, body: bytes) -> dict[bytes, bytes]:
    fields: dict[bytes, bytes] = {}

    def on_field(field: Field) -> None:
        fields[field.field_name or b""] = field.value or b""

    def on_file(file: File) -> None:
        file.file_object.seek(0)
        fields[file.field_name or b""] = file.file_object.read()

    with suppress(FormParserError):
        parser = FormParser(
            "multipart/form-data", on_field, on_file, boundary=boundary, config={"MAX_MEMORY_FILE_SIZE": len(body)}
        )
        parser.write(body)
        parser.finalize()
    return fields


def _unquote(value: bytes) -> bytes:
    """Percent-encoding is quoted-printable with another mark, and that decoder is written in C."""
    return binascii.a2b_qp(value.replace(b"=", b"=3D").replace(b"+", b" ").replace(b"%", b"="))
