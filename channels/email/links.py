"""Where a recipient's token goes: links, the reply address, the Message-ID and a line of the body.

Providers replace Message-IDs, drop References or lack plus tags, so it is carried in all of them.
"""

import re
from urllib.parse import quote

from channels.email.settings import EmailSettings

LOCAL_PART_OCTETS = 64
TOKEN_LENGTH = 26
LONGEST_MAILTO = 1_500  # mail clients fail from about 1,600 characters
STAMP = "X-Askbridge-Mail"  # our own mail is known by this header, since one mailbox may be both ends

OWN_WORDS = ".own"  # after the reference, in the subject of a mail that the link "Other…" begins
NO_TOKEN = "0" * TOKEN_LENGTH  # stands for the token in a stored copy

_READ_BACK = re.compile(r"\brb-([a-z2-7]{8})(?![a-z0-9])", re.IGNORECASE)
_TOKEN = re.compile(rf"(?:\+|\bab-)([a-z2-7]{{{TOKEN_LENGTH}}})(?![a-z0-9])", re.IGNORECASE)


def tokens_in(text: str) -> set[str]:
    return {token.lower() for token in _TOKEN.findall(text)}


def read_back_in(text: str) -> str | None:
    """Find the id of the first read-back that text names."""
    found = _READ_BACK.search(text)
    return found[1].lower() if found else None


def reference(token: str, read_back: str | None = None) -> str:
    return f"ab-{token}.rb-{read_back}" if read_back else f"ab-{token}"


def can_tag(settings: EmailSettings) -> bool:
    local = settings.address.rpartition("@")[0]
    return settings.plus_tags and len(local.encode()) + 1 + TOKEN_LENGTH <= LOCAL_PART_OCTETS


def reply_address(settings: EmailSettings, token: str) -> str:
    local, _, domain = settings.address.rpartition("@")
    return f"{local}+{token}@{domain}" if can_tag(settings) else settings.address


def message_id(settings: EmailSettings, token: str | None, unique: str, read_back: str | None = None) -> str:
    name = f"{reference(token, read_back)}.{unique[:8]}" if token else f"askbridge.{unique}"
    return f"<{name}@{settings.address.rpartition('@')[2]}>"


def page(settings: EmailSettings, token: str, query: str = "") -> str:
    return f"{settings.base_url}/a/{token}{query}"


def mailto(settings: EmailSettings, token: str, ref: str, body: str, read_back: str | None = None) -> str:
    return _mailto(settings, token, f"Re: [{ref}] {reference(token, read_back)}", body)


def mailto_own_words(settings: EmailSettings, token: str, ref: str) -> str:
    """Give a link that begins a mail whose words are the answer, and no comment."""
    return _mailto(settings, token, f"Re: [{ref}] {reference(token)}{OWN_WORDS}", "")


def is_own_words(subject: str, token: str) -> bool:
    return f"{reference(token)}{OWN_WORDS}" in subject.lower()


def _mailto(settings: EmailSettings, token: str, subject: str, body: str) -> str:
    return f"mailto:{quote(reply_address(settings, token), safe='@')}?subject={quote(subject)}&body={quote(body)}"
