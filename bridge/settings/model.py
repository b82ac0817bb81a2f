"""The settings, checked. docs/settings.md describes each."""

import base64
import difflib
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parseaddr
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from bridge.core.agents import new_key
from bridge.core.team import DefaultRoute
from bridge.settings import environment
from bridge.settings.environment import ConfigError
from bridge.settings.types import Address, Duration, SlackConversation, SlackUser
from channels.email.settings import EmailSettings, OAuthSettings, Security, Server
from channels.slack.settings import SLACK_API, SlackSettings
from storage.engine.urls import parse_url

LOCAL_SENDER, LOCAL_RECIPIENT = "askbridge@localhost", "you@localhost"
_SLACK_OWN = ("slack_bot_token", "slack_app_token", "slack_signing_secret", "slack_api_url")
_CLIENT_ONLY = {"ASKBRIDGE_URL"}
_PORTS = {"smtp": {"starttls": 587, "tls": 465, "none": 25}, "imap": {"starttls": 143, "tls": 993, "none": 143}}


def env_name(field: str) -> str:
    return field.upper() if field in _SLACK_OWN else f"ASKBRIDGE_{field.upper()}"


def _listed(value: Any) -> Any:
    return list(dict.fromkeys(filter(None, re.split(r"[\s,;]+", value)))) if isinstance(value, str) else value


def _addresses(value: Any) -> Any:
    """Commas part the entries; an entry may have a display name."""
    entries = [entry.strip() for entry in re.split("[,;]", value)] if isinstance(value, str) else value
    return [part for entry in entries for part in ([parseaddr(entry)[1]] if "<" in entry else entry.split())]


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", value):
        raise ValueError("must be an address that starts with http:// or https://")
    return value


def _sender(value: str) -> str:
    if not re.fullmatch(r"[^\s@<>]+@[^\s@<>]+", parseaddr(value)[1]) or "\n" in value:
        raise ValueError("must be an address, like askbridge@example.com or Askbridge <askbridge@example.com>")
    return value


def _database_url(value: str) -> str:
    if not re.match(r"sqlite(\+\w+)?:///(?!:memory:).|postgres(ql)?(\+\w+)?://", value):
        raise ValueError("must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/DATABASE")
    with suppress(ValueError):  # its own message could quote a piece of the password
        if "@" not in (parse_url(value).host or ""):
            return value
    raise ValueError("has a malformed host or port. In a password, write @ as %40")


def _starting_with(prefix: str, where: str) -> AfterValidator:
    def check(value: str) -> str:
        if not value.startswith(prefix):
            raise ValueError(f"must start with {prefix} ({where})")
        return value

    return AfterValidator(check)


def _webhook_secret(value: str) -> str:
    try:
        if value.startswith("whsec_") and base64.b64decode(value.removeprefix("whsec_") + "=="):
            return value
    except ValueError:
        pass
    raise ValueError('must be whsec_ and base64. Make one: echo "whsec_$(openssl rand -base64 24)"')


Url = Annotated[str, AfterValidator(_url)]
Port = Annotated[int, Field(ge=1, le=65_535)]
Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Host = Annotated[str, Field(pattern=r"^[^\s/@]+$")]


class Settings(BaseModel):
    model_config = ConfigDict(alias_generator=env_name, frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    data_dir: Path
    database_url: Annotated[str, AfterValidator(_database_url)] | None = None
    host: Host = environment.DEFAULT_HOST
    port: int = Field(environment.DEFAULT_PORT, ge=0, le=65_535)
    public_url: Url | None = None
    api_key: str | None = Field(None, pattern=r"^[!-~]+$")
    secret_key: str | None = None
    max_open: int = Field(200, ge=1)
    attention_limit: int = Field(10, ge=1)
    lease_seconds: Duration = 900
    permission_seconds: Duration = Field(540, le=3_600)
    retention_days: float | None = Field(None, ge=2)
    team_file: Path | None = None
    client_forms: bool = False
    log_format: Annotated[Literal["auto", "json", "text"], Lower] = "auto"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"

    slack_bot_token: Annotated[str, _starting_with("xoxb-", "the Bot User OAuth Token")] | None = None
    slack_app_token: Annotated[str, _starting_with("xapp-", "an app-level token")] | None = None
    slack_signing_secret: str | None = None
    slack_api_url: Url = SLACK_API
    slack_channel: SlackConversation | None = None
    slack_approvers: Annotated[list[Literal["workspace"] | SlackUser], BeforeValidator(_listed)] = []
    slack_posts_per_second: float = Field(1, gt=0)

    smtp_host: Host | None = None
    smtp_port: Port | None = None
    smtp_user: str | None = None
    smtp_password: str | None = None
    smtp_security: Annotated[Security, Lower] = "starttls"
    email_from: Annotated[str, AfterValidator(_sender)] | None = None
    email_to: Annotated[list[Address], BeforeValidator(_addresses)] = []
    email_plus_tags: bool = True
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

    webhook_url: Url | None = None
    webhook_secret: Annotated[str, AfterValidator(_webhook_secret)] | None = None

    def __repr__(self) -> str:
        return "Settings(…)"  # it is full of secrets

    __str__ = __repr__

    @model_validator(mode="after")
    def _whole(self) -> Self:
        given = self.model_fields_set
        in_channel = self.slack_channel and self.slack_channel[0] not in "UW"
        problems = []

        def need(if_any: list[str] | str, one_of: str, why: str = "") -> None:
            present = [name for name in ([if_any] if isinstance(if_any, str) else if_any) if name in given]
            if present and not any(getattr(self, name) for name in one_of.split()):
                wanted = " or ".join(env_name(name) for name in one_of.split())
                problems.append(f"{env_name(present[0])} is set, so set {wanted} too{why}.")

        need(["slack_app_token", "slack_signing_secret", "slack_channel", "slack_approvers"], "slack_bot_token")
        need(
            "slack_bot_token",
            "slack_app_token slack_signing_secret",
            ": the first for Socket Mode, the second for HTTP",
        )
        need("slack_bot_token", "slack_channel team_file", ", to say where questions go")
        need("slack_approvers", "slack_channel")
        if in_channel:
            need(
                "slack_channel", "slack_approvers", ": member ids, comma-separated, or `workspace` for its full members"
            )
        need(["smtp_user", "smtp_password", "smtp_port", "imap_host"], "smtp_host")
        need("smtp_host", "email_from")
        need("smtp_host", "email_to team_file", ", to say who is asked")
        if self.slack_bot_token:
            need(["email_to", "inbound_secret"], "smtp_host")
        need(["imap_user", "imap_password", "imap_port"], "imap_host")
        need("imap_host", "imap_user")
        need("smtp_password", "smtp_user")
        need("smtp_user", "smtp_password oauth_token_url")
        need("imap_user", "imap_password oauth_token_url")
        need(["oauth_client_id", "oauth_client_secret", "oauth_refresh_token", "oauth_scope"], "oauth_token_url")
        need("oauth_token_url", "oauth_client_id")
        need("oauth_token_url", "oauth_refresh_token oauth_client_secret")
        need("webhook_url", "webhook_secret")
        need("webhook_secret", "webhook_url")
        if self.public_url and urlsplit(self.public_url)._replace(scheme="", netloc="").geturl() not in ("", "/"):
            problems.append("ASKBRIDGE_PUBLIC_URL cannot have a path. Give askbridge a host name of its own.")
        if problems:
            raise ValueError("\n".join(problems))
        return self

    @property
    def local_url(self) -> str:
        return environment.local_url(self.host, self.port)

    @property
    def base_url(self) -> str:
        return (self.public_url or self.local_url).rstrip("/")

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / environment.DATABASE_FILE}"

    @property
    def local_mail(self) -> bool:
        return not (self.slack_bot_token or self.smtp_host)

    def default_key(self) -> str:
        return self.api_key or environment.stored_secret(self.data_dir / environment.API_KEY_FILE, new_key)

    def signing_secret(self) -> str:
        path = self.data_dir / environment.SECRET_KEY_FILE
        return self.secret_key or environment.stored_secret(path, lambda: secrets.token_urlsafe(32))

    def default_route(self) -> DefaultRoute:
        return DefaultRoute(
            slack_channel=self.slack_channel,
            approvers=tuple(entry for entry in self.slack_approvers if entry != "workspace"),
            workspace="workspace" in self.slack_approvers,
            email_to=tuple(self.email_to or ([LOCAL_RECIPIENT] if self.local_mail else [])),
        )

    def slack(self) -> SlackSettings | None:
        if not self.slack_bot_token:
            return None
        api_url = self.slack_api_url.rstrip("/") + "/"
        return SlackSettings(
            self.slack_bot_token, self.slack_app_token, self.slack_signing_secret, api_url, self.slack_posts_per_second
        )

    def email(self) -> EmailSettings | None:
        if not (self.smtp_host or self.local_mail):
            return None
        oauth = None
        if self.oauth_token_url and self.oauth_client_id:
            grant = (self.oauth_client_secret, self.oauth_refresh_token, self.oauth_scope)
            oauth = OAuthSettings(self.oauth_token_url, self.oauth_client_id, *grant)
        dns_host, _, dns_port = (self.dns_server or "").partition(":")
        return EmailSettings(
            sender=self.email_from or LOCAL_SENDER,
            base_url=self.base_url,
            data_dir=self.data_dir,
            public=self.public_url is not None,
            smtp=self._server("smtp"),
            imap=self._server("imap"),
            folder=self.imap_folder,
            inbound_secret=self.inbound_secret,
            plus_tags=self.email_plus_tags,
            require_dkim=self.email_verify == "dkim",
            dns_server=(dns_host, int(dns_port or 53)) if dns_host else None,
            oauth=oauth,
        )

    def _server(self, protocol: str) -> Server | None:
        host, port, security, user, password = (
            getattr(self, f"{protocol}_{part}") for part in ("host", "port", "security", "user", "password")
        )
        return Server(host, port or _PORTS[protocol][security], security, user, password) if host else None


def load_settings(values: Mapping[str, str] | None = None) -> Settings:
    values = environment.load() if values is None else values
    known = {env_name(name) for name in Settings.model_fields} | _CLIENT_ONLY
    problems = []
    # Only near misses: an orchestrator sets variables with our prefix too.
    for name in sorted(values.keys() - known):
        short = {other.removeprefix("ASKBRIDGE_"): other for other in known}
        close = difflib.get_close_matches(name.removeprefix("ASKBRIDGE_"), short, 1, cutoff=0.85)
        if close and short[close[0]] not in values and name.startswith("ASKBRIDGE_"):
            problems.append(f"{name} is not a setting. Did you mean {short[close[0]]}?")
    try:
        settings = Settings.model_validate({**values, "ASKBRIDGE_DATA_DIR": environment.data_dir(values)})
    except ValidationError as error:
        explained = {
            problem["loc"][:1]: ": ".join([*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")])
            for problem in error.errors()
        }
        raise ConfigError("\n".join([*problems, *explained.values()])) from None
    if problems:
        raise ConfigError("\n".join(problems))
    return settings
