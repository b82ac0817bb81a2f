"""A name for an MCP server that is known only by its URL or its command, either of which may hold a secret."""

import re

from bridge.core.signing import hash_secret
from channels.text.plain import shorten

LONGEST = 300
_HIDDEN = "…"
_SECRET_NAME = r"[\w-]{0,40}(?:key|token|secret|pass|pwd|auth|header|cred)[\w-]{0,40}|-[pHku]"
_VALUE = r""""[^"]*"|'[^']*'|\S+(?: [^-\s]\S*)*"""  # with its quotes gone, it may run to the next flag
_SECRETS = (
    re.compile(r"(?<=://)[^/\s]*(?=@)"),  # a URL's user and password
    re.compile(r"(?<=[?#])\S+"),  # its query
    re.compile(rf"(?i)(?<!\S)((?=-)(?:{_SECRET_NAME})\s+|(?:{_SECRET_NAME})=)(?:{_VALUE})"),
    re.compile(r"(?<![\w+=-])(?=[\w+=-]*\d)[\w+=-]{20,}"),  # what looks like a token
)


def shown(address: str) -> str:
    """Leave out what may be a secret. A checksum then keeps two servers apart that differ only there."""
    name = address[: LONGEST * 10]
    for secret in _SECRETS:
        name = secret.sub(rf"\1{_HIDDEN}" if secret.groups else _HIDDEN, name)
    name = shorten(name, LONGEST)
    return name if name == address else f"{name} #{hash_secret(address)[:8]}"
