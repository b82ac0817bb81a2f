"""The raw message inside what a mail provider posts."""

import binascii
import json
from contextlib import suppress
from itertools import islice

from channels.email.inbound import mime

_RAW_TYPES = ("message/rfc822", "text/plain", "application/octet-stream")
_HINT = (
    "Post a raw message as message/rfc822, or turn on the provider's raw option: Mailgun's `body-mime` (end the "
    "route's URL with ?format=mime), SendGrid's `email`, or Postmark's `RawEmail`."
)
_MOST_FIELDS = 200


def unwrap(content_type: str, body: bytes) -> tuple[bytes, str]:
    """The message and its envelope recipient. Raises `ValueError`, saying what is needed."""
    posted = mime.Part({"content-type": [content_type]}, body)
    if posted.type in _RAW_TYPES and body.strip():
        return body, ""
    fields = _fields(posted)
    raw = fields.get("body-mime") or fields.get("email") or fields.get("RawEmail")
    if not raw:
        raise ValueError(_HINT)
    recipient = fields.get("recipient") or fields.get("OriginalRecipient") or fields.get("envelope") or b""
    return raw, recipient[:2_000].decode(errors="replace")


def _fields(posted: mime.Part) -> dict[str, bytes]:
    """As bytes: a form parser would decode them as UTF-8, which spoils mail in any other charset."""
    if posted.type == "multipart/form-data":
        parts = islice(mime.children(posted), _MOST_FIELDS)
        return {part.parameter("name", "content-disposition"): part.body for part in parts}
    if posted.type == "application/x-www-form-urlencoded":
        pairs = (pair.partition(b"=") for pair in posted.body.split(b"&", _MOST_FIELDS))
        return {name[:50].decode("latin-1"): _unquote(value) for name, _, value in pairs}
    if posted.type == "application/json":
        with suppress(ValueError, AttributeError, RecursionError):
            given = json.loads(posted.body)
            return {k: given[k].encode(errors="replace") for k in ("RawEmail", "OriginalRecipient") if given.get(k)}
    return {}


def _unquote(value: bytes) -> bytes:
    """Percent-encoding is quoted-printable with another mark, and that decoder is written in C."""
    return binascii.a2b_qp(value.replace(b"=", b"=3D").replace(b"+", b" ").replace(b"%", b"="))
