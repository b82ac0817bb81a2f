"""Email's entry in the registry, and its settings as the operator gives them."""

import re
from collections.abc import Collection, Iterator
from email.utils import parseaddr
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from channels.email import links
from channels.email.guide import GUIDE
from channels.email.settings import EmailSettings, OAuthSettings, Security, Server, provider_pace
from channels.protocol import Audience, ChannelHost, ChannelSetup, Site, Summary, Traits
from channels.settings import Host, Lower, Port, SettingsModel, Url, matching
from channels.values import CheckResult

if TYPE_CHECKING:
    from starlette.routing import Route

    from channels.email.channel import EmailChannel

LOCAL_SENDER, LOCAL_RECIPIENT = "askbridge@localhost", "you@localhost"
_PORTS = {"smtp": {"starttls": 587, "tls": 465, "none": 25}, "imap": {"starttls": 143, "tls": 993, "none": 143}}


def _addresses(value: Any) -> Any:
    """Split a list of addresses. Commas part the entries; an entry may have a display name."""
    entries = [entry.strip() for entry in re.split("[,;]", value)] if isinstance(value, str) else value
    return [part for entry in entries for part in ([parseaddr(entry)[1]] if "<" in entry else entry.split())]


def _sender(value: str) -> str:
    if not re.fullmatch(r"[^\s@<>]+@[^\s@<>]+", parseaddr(value)[1]) or "\n" in value:
        raise ValueError("must be an address, like askbridge@example.com or Askbridge <askbridge@example.com>")
    return value


Address = Annotated[str, matching(r"[^\s@<>(),;:\"]+@[^\s@<>(),;:\"]+", "an email address")]


class EmailVariables(SettingsModel):
    smtp_host: Host | None = None
    smtp_port: Port | None = None
    smtp_user: str | None = None
    smtp_password: str | None = None
    smtp_security: Annotated[Security, Lower] = "starttls"
    email_from: Annotated[str, AfterValidator(_sender)] | None = None
    email_to: Annotated[list[Address], BeforeValidator(_addresses)] = Field([])
    email_plus_tags: bool = True
    mails_per_minute: float = Field(12, gt=0)
    smtp_mails_per_minute: int | None = Field(None, gt=0)
    email_verify: Annotated[Literal["token", "dkim"], Lower] = "token"
    dns_server: str | None = Field(None, pattern=r"^\d+(\.\d+){3}(:\d{1,5})?$")
    imap_host: Host | None = None
    imap_port: Port | None = None
    imap_user: str | None = None
    imap_password: str | None = None
    imap_security: Annotated[Security, Lower] = "tls"
    imap_folder: str = "INBOX"
    inbound_secret: str | None = None
    oauth_token_url: Url | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: str | None = None
    oauth_refresh_token: str | None = None
    oauth_scope: str | None = None


class EmailSetup(ChannelSetup[EmailVariables, "EmailChannel"]):
    """Email: SMTP or local mail out, and IMAP or a webhook in."""

    settings_model = EmailVariables
    guide = GUIDE
    traits = Traits(
        title="email",
        place="by email",
        can_redraw=False,  # its links show the present
        needs_reply_token=True,
        can_find_sent_card=False,
        can_mention=False,
        is_personal=lambda address: True,
        normalise=str.lower,
        sends_sign_in_links=True,
        address_type=Address,
        aliases_key="aliases",
    )

    @staticmethod
    def is_set_up(settings: EmailVariables) -> bool:
        return bool(settings.smtp_host)

    @property
    def is_on(self) -> bool:
        """Whether SMTP is set up, or no channel is. In that case mail is delivered locally."""
        return self.is_set_up(self.settings) or not self.server.has_other_channels

    def problems(self) -> Iterator[str]:
        needs = self.settings.needs
        yield from needs("smtp_user smtp_password smtp_port imap_host", "smtp_host")
        yield from needs("smtp_host", "email_from")
        if not self.server.has_team_file:
            yield from needs("smtp_host", "email_to", "or ASKBRIDGE_TEAM_FILE too, to say who is asked")
        if self.server.has_other_channels:
            yield from needs("email_to inbound_secret", "smtp_host")
        yield from needs("imap_user imap_password imap_port", "imap_host")
        yield from needs("imap_host", "imap_user")
        yield from needs("smtp_password", "smtp_user")
        yield from needs("smtp_user", "smtp_password oauth_token_url")
        yield from needs("imap_user", "imap_password oauth_token_url")
        yield from needs("oauth_client_id oauth_client_secret oauth_refresh_token oauth_scope", "oauth_token_url")
        yield from needs("oauth_token_url", "oauth_client_id")
        yield from needs("oauth_token_url", "oauth_refresh_token oauth_client_secret")

    def audience(self) -> Audience:
        addresses = tuple(self.settings.email_to or ([] if self.settings.smtp_host else [LOCAL_RECIPIENT]))
        return Audience(people=addresses, reached_at=addresses)

    def summary(self) -> Summary:
        email = self.resolved()
        warnings = []
        if email.smtp and not email.public and not email.receives:
            warnings.append(
                f"Email buttons point at {email.base_url}, which works only on this machine. "
                "Set ASKBRIDGE_PUBLIC_URL, or ASKBRIDGE_IMAP_HOST for answers by reply."
            )
        if email.receives and email.plus_tags and not links.can_tag(email):
            warnings.append(
                "The part of ASKBRIDGE_EMAIL_FROM before the @ leaves no room for a plus tag. "
                "Replies are matched by their thread and quoted text instead."
            )
        sending = f"SMTP, {email.smtp.host}" if email.smtp else f"local mail, in {email.data_dir / 'mail'}"
        ways = [way for way, on in (("IMAP", email.imap), ("webhook", email.inbound_secret)) if on]
        return Summary({"Email": sending, "Replies": " and ".join(ways) or "by button only"}, warnings)

    def open(self, host: ChannelHost) -> "EmailChannel":
        from channels.email.channel import EmailChannel

        return EmailChannel(self.resolved(), host)

    async def check(self, groups: Collection[str], people: Collection[str], *, round_trip: bool) -> list[CheckResult]:
        from channels.email.doctor import examine

        return await examine(self.resolved(), round_trip=round_trip)

    def routes(self, channel: "EmailChannel | None", site: Site) -> "list[Route]":
        from channels.email.routes import routes

        return routes(channel, self.settings.inbound_secret, site)

    def resolved(self) -> EmailSettings:
        """The settings with their defaults filled in, as the rest of the channel takes them."""
        given = self.settings
        oauth = None
        if given.oauth_token_url and given.oauth_client_id:
            grant = (given.oauth_client_secret, given.oauth_refresh_token, given.oauth_scope)
            oauth = OAuthSettings(given.oauth_token_url, given.oauth_client_id, *grant)
        dns_host, _, dns_port = (given.dns_server or "").partition(":")
        return EmailSettings(
            sender=given.email_from or LOCAL_SENDER,
            base_url=self.server.base_url,
            data_dir=self.server.data_dir,
            public=self.server.is_public,
            smtp=self._server("smtp"),
            imap=self._server("imap"),
            folder=given.imap_folder,
            inbound_secret=given.inbound_secret,
            mails_per_minute=given.mails_per_minute,
            account_mails_per_minute=given.smtp_mails_per_minute or provider_pace(given.smtp_host or ""),
            plus_tags=given.email_plus_tags,
            require_dkim=given.email_verify == "dkim",
            dns_server=(dns_host, int(dns_port or 53)) if dns_host else None,
            oauth=oauth,
        )

    def _server(self, protocol: str) -> Server | None:
        host, port, security, user, password = (
            getattr(self.settings, f"{protocol}_{part}") for part in ("host", "port", "security", "user", "password")
        )
        return Server(host, port or _PORTS[protocol][security], security, user, password) if host else None
