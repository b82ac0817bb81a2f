"""Replies inside an opaque S/MIME signature, or with a winmail.dat."""

import struct
from datetime import UTC, datetime
from functools import cache

from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

MESSAGE, ATTACHMENT = 1, 2
CLASS, BODY, PROPERTIES, CODEPAGE = 0x78008, 0x2800C, 0x69003, 0x69007
FILE_START, FILE_TITLE, FILE_DATA, FILE_PROPERTIES = 0x69002, 0x18010, 0x6800F, 0x69005
HTML, RTF, LONG_NAME, CONTENT_ID, INTERNET_CODEPAGE = 0x1013, 0x1009, 0x3707, 0x3712, 0x3FDE


@cache
def _identity():
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=Ana Berg")
    start, end = datetime(2026, 1, 1, tzinfo=UTC), datetime(2036, 1, 1, tzinfo=UTC)
    return x509.CertificateBuilder(name, name, key.public_key(), 1, start, end).sign(key, hashes.SHA256()), key


def signed(content):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(*_identity(), hashes.SHA256())
    return builder.sign(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])


def signed_as_a_stream(content, chunk):
    """With indefinite lengths, as Outlook writes it. It has no signer."""
    pieces = (content[at : at + chunk] for at in range(0, len(content), chunk))
    chunks = b"".join(b"\x04\x82" + struct.pack(">H", len(piece)) + piece for piece in pieces)
    head = "3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480"
    return bytes.fromhex(head) + chunks + bytes.fromhex("0000 0000 0000 3100 0000 0000 0000")


def encrypted(content):
    builder = pkcs7.PKCS7EnvelopeBuilder().set_data(content).add_recipient(_identity()[0])
    return builder.encrypt(serialization.Encoding.DER, [])


def wrapped(reply, wrap, subtype="pkcs7-mime", **parameters):
    """Put a reply's body into what `wrap` makes of it."""
    fields = "".join(f"{name}: {value}\r\n" for name, value in reply.items() if name.startswith("Content-"))
    body = reply.as_bytes().partition(b"\r\n\r\n")[2]
    reply.clear_content()
    reply.set_content(
        wrap(fields.encode() + b"\r\n" + body), "application", subtype, filename="smime.p7m", params=parameters
    )
    return reply


def attribute(level, name, data):
    return struct.pack("<BII", level, name, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)


def properties(values):
    packed = struct.pack("<I", len(values))
    for name, value in values.items():
        if isinstance(value, int):
            packed += struct.pack("<HHI", 0x0003, name, value)
            continue
        kind, data = (0x001F, f"{value}\0".encode("utf-16-le")) if isinstance(value, str) else (0x0102, value)
        packed += struct.pack("<HHII", kind, name, 1, len(data)) + data + bytes(-len(data) % 4)
    return packed


def file(name, content, content_id=None):
    about = {LONG_NAME: name} | ({CONTENT_ID: content_id} if content_id else {})
    return (
        attribute(ATTACHMENT, FILE_START, bytes(14))
        + attribute(ATTACHMENT, FILE_TITLE, b"FILE~1\0")
        + attribute(ATTACHMENT, FILE_DATA, content)
        + attribute(ATTACHMENT, FILE_PROPERTIES, properties(about))
    )


def plain_body(text):
    return attribute(MESSAGE, BODY, f"{text}\0".encode("cp1252"))


def html_body(markup, codec="utf-8", codepage=65001):
    return attribute(MESSAGE, PROPERTIES, properties({INTERNET_CODEPAGE: codepage, HTML: markup.encode(codec)}))


def rtf_body(source):
    document = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss\fcharset0 Arial;}}\f0 " + source + "}"
    return attribute(MESSAGE, PROPERTIES, properties({RTF: compress(document.encode("cp1252"))}))


def winmail(*attributes):
    codepage = attribute(MESSAGE, CODEPAGE, struct.pack("<II", 1252, 0))
    return struct.pack("<IH", 0x223E9F78, 1) + codepage + b"".join(attributes)


def with_winmail(reply, data):
    reply.add_attachment(data, "application", "ms-tnef", filename="winmail.dat")
    return reply
