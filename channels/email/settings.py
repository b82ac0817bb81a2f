"""How mail goes out and comes in."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from pathlib import Path
from typing import Literal

MAX_MESSAGE_BYTES = 30 * 1_024 * 1_024

Security = Literal["starttls", "tls", "none"]


@dataclass(frozen=True, slots=True)
class OAuthSettings:
    token_url: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    refresh_token: str | None = field(default=None, repr=False)  # without it, the client credentials grant
    scope: str | None = None


@dataclass(frozen=True, slots=True)
class Server:
    host: str
    port: int
    security: Security
    user: str | None = None
    password: str | None = field(default=None, repr=False)  # a user with no password signs in by XOAUTH2


@dataclass(frozen=True, slots=True)
class EmailSettings:
    """How mail goes out and comes in, with every default filled in."""

    sender: str  # may have a display name
    base_url: str
    data_dir: Path
    public: bool = False  # whether people's browsers can reach `base_url`
    smtp: Server | None = None  # without it, mail is delivered to the data folder
    imap: Server | None = None
    folder: str = "INBOX"
    inbound_secret: str | None = field(default=None, repr=False)
    plus_tags: bool = True
    mails_per_minute: float = 12  # to one address, after a burst
    account_mails_per_minute: int | None = None  # to all addresses together
    require_dkim: bool = False
    dns_server: tuple[str, int] | None = None
    oauth: OAuthSettings | None = None

    @property
    def address(self) -> str:
        return parseaddr(self.sender)[1]

    @property
    def receives(self) -> bool:
        return bool(self.imap or self.inbound_secret)

    @property
    def mailto_buttons(self) -> bool:
        return self.receives and not self.public and self.smtp is not None


def is_microsoft(host: str) -> bool:
    return host.lower().endswith((".office365.com", ".outlook.com"))


def provider_pace(host: str) -> int | None:
    """Give how many mails a minute a provider takes from one account, if it has such a limit."""
    return 30 if is_microsoft(host) else None
