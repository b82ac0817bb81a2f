"""The message inside an opaque S/MIME signature. The signature is not checked, so it proves nothing."""

from asn1crypto import cms, core

from channels.email.inbound.mime import Encrypted, TooComplex
from channels.email.inbound.wrappers.metered import Metered

MOST_READS = 1_500_000  # enough for the largest mail, in chunks of 1,000 bytes
_ENCRYPTED = ("enveloped_data", "authenticated_enveloped_data", "signed_and_enveloped_data", "encrypted_data")


class _Chunks(core.SequenceOf):  # type: ignore[misc]
    """The pieces of content that was signed as a stream. The library would join them in quadratic time."""

    _child_spec = core.OctetString


def signed_content(data: bytes) -> bytes:
    """Give what was signed, or raise `Encrypted` or `TooComplex`."""
    try:
        info = cms.ContentInfo.load(Metered.of(data, MOST_READS))
        kind = info["content_type"].native
        if kind == "signed_data":
            return _joined(info["content"]["encap_content_info"]["content"])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise TooComplex("broken S/MIME") from error
    if kind in _ENCRYPTED:
        raise Encrypted
    raise TooComplex("an unknown kind of S/MIME")


def _joined(content: core.Asn1Value) -> bytes:
    if isinstance(content, core.Void):
        raise ValueError("a signature with no content")
    if not content.method:
        return bytes(content.contents)
    chunks = _Chunks(contents=content.contents)
    if any(chunk.method for chunk in chunks):
        raise ValueError("chunks inside chunks")
    return b"".join(chunk.contents for chunk in chunks)
