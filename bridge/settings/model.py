"""The server's settings, checked. Each channel has its own. docs/reference/settings.md describes them all."""

import difflib
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError

from bridge.core.agents import new_key
from bridge.core.daily import DailyTime
from bridge.settings import environment, times
from bridge.settings.environment import ConfigError
from bridge.settings.types import DatabaseUrl, Duration, DurationOrOff, WebhookSecret
from channels import CHANNELS, setup_class
from channels.protocol import ChannelSetup, ServerFacts
from channels.settings import Host, Lower, SettingsModel, Url
from storage.engine.database import WRITERS

M = TypeVar("M", bound=SettingsModel)


class Settings(SettingsModel):
    """Every setting. `load_settings` makes it."""

    data_dir: Path
    database_url: DatabaseUrl | None = None
    database_connections: int = Field(WRITERS, ge=1, le=200)
    host: Host = environment.DEFAULT_HOST
    port: int = Field(environment.DEFAULT_PORT, ge=0, le=65_535)
    public_url: Url | None = None
    api_key: str | None = Field(None, pattern=r"^[!-~]+$")
    secret_key: str | None = None
    max_open: int = Field(200, ge=1)
    attention_limit: int = Field(10, ge=1)
    lease_seconds: Duration = 900
    permission_seconds: Duration = Field(540, le=3_600)
    grant_seconds: DurationOrOff = Field(3_600, le=86_400)
    retention_days: float | None = Field(None, ge=2)
    backup_at: Annotated[DailyTime, BeforeValidator(times.daily_time)] | None = None
    backup_keep: int = Field(7, ge=1)
    file_quota_mb: float = Field(200, ge=0)
    team_file: Path | None = None
    client_forms: bool = False
    mcp_oauth: bool = False
    log_format: Annotated[Literal["auto", "json", "text"], Lower] = "auto"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"
    webhook_url: Url | None = None
    webhook_secret: WebhookSecret | None = None

    channels: Mapping[str, SerializeAsAny[SettingsModel]] = Field(alias="channels")

    @property
    def local_url(self) -> str:
        return environment.local_url(self.host, self.port)

    @property
    def base_url(self) -> str:
        return (self.public_url or self.local_url).rstrip("/")

    @property
    def mcp_url(self) -> str:
        return f"{self.base_url}/mcp"

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / environment.DATABASE_FILE}"

    @property
    def backup_dir(self) -> Path:
        return self.data_dir / "backups"

    def own_paths(self) -> tuple[str, ...]:
        """Name the server's own files, which no rule lets an agent touch. Call it in the server's folder."""
        own = [self.data_dir, Path(".env"), self.team_file]
        found = [path.expanduser() for path in own if path]
        return tuple(dict.fromkeys(str(form) for path in found for form in (path.absolute(), path.resolve())))

    def default_key(self) -> str:
        return self.api_key or environment.stored_secret(self.data_dir / environment.API_KEY_FILE, new_key)

    def signing_secret(self) -> str:
        path = self.data_dir / environment.SECRET_KEY_FILE
        return self.secret_key or environment.stored_secret(path, lambda: secrets.token_urlsafe(32))

    def channels_set_up(self) -> set[str]:
        """The channels that the operator has asked for. With none, a stand-in on this machine is on."""
        return {name for name, own in self.channels.items() if setup_class(name).is_set_up(own)}

    def setups(self) -> dict[str, ChannelSetup[Any, Any]]:
        """Every channel of the registry, on or off."""

        def facts(name: str) -> ServerFacts:
            return ServerFacts(
                base_url=self.base_url,
                is_public=self.public_url is not None,
                data_dir=self.data_dir,
                has_team_file=self.team_file is not None,
                has_other_channels=bool(self.channels_set_up() - {name}),
            )

        return {name: setup_class(name)(own, facts(name)) for name, own in self.channels.items()}

    def setups_on(self) -> dict[str, ChannelSetup[Any, Any]]:
        return {name: setup for name, setup in self.setups().items() if setup.is_on}

    def problems(self) -> Iterator[str]:
        for setup in self.setups().values():
            yield from setup.problems()
        yield from self.needs("webhook_url", "webhook_secret")
        yield from self.needs("webhook_secret", "webhook_url")
        yield from self.needs("backup_keep", "backup_at")
        url = urlsplit(self.base_url)
        if self.mcp_oauth and url.scheme != "https" and url.hostname not in environment.LOOPBACK:
            yield "ASKBRIDGE_MCP_OAUTH needs an https ASKBRIDGE_PUBLIC_URL, unless the server is reached on loopback."
        if self.public_url and urlsplit(self.public_url)._replace(scheme="", netloc="").geturl() not in ("", "/"):
            yield "ASKBRIDGE_PUBLIC_URL cannot have a path. Give askbridge a host name of its own."


def setting_names() -> list[str]:
    models: list[type[SettingsModel]] = [Settings, *(setup_class(name).settings_model for name in CHANNELS)]
    return [model.variable(field) for model in models for field in model.model_fields if field != "channels"]


def load_settings(values: Mapping[str, str] | None = None) -> Settings:
    """Check the settings, from the environment and `.env` unless they are given. `ConfigError` lists every fault."""
    values = environment.load() if values is None else values
    misspelt, wrong = list(_near_misses(values)), list[str]()

    def checked(model: type[M], given: Mapping[str, Any]) -> M:
        try:
            return model.model_validate(given)
        except ValidationError as error:
            wrong.extend(
                {problem["loc"][0]: _explain(problem["loc"][0], problem["msg"]) for problem in error.errors()}.values()
            )
            return cast("M", model.model_construct())  # it is not used: the faults are raised below

    own = {name: checked(setup_class(name).settings_model, values) for name in CHANNELS}
    settings = checked(Settings, {**values, "ASKBRIDGE_DATA_DIR": environment.data_dir(values), "channels": own})
    if problems := [*misspelt, *(wrong or settings.problems())]:
        raise ConfigError("\n".join(problems))
    return settings


def _explain(name: object, message: str) -> str:
    return f"{name}: {message.removeprefix('Value error, ')}"


def _near_misses(values: Mapping[str, str]) -> Iterator[str]:
    """Name what is almost a setting. Other names pass, since an orchestrator sets variables with our prefix too."""
    known = {*setting_names(), "ASKBRIDGE_URL"}
    short = {name.removeprefix("ASKBRIDGE_"): name for name in known}
    for name in sorted(values.keys() - known):
        close = difflib.get_close_matches(name.removeprefix("ASKBRIDGE_"), short, 1, cutoff=0.85)
        if close and short[close[0]] not in values and name.startswith("ASKBRIDGE_"):
            yield f"{name} is not a setting. Did you mean {short[close[0]]}?"
