"""`connect`'s flags for sessions: which of them go together, and what they change in a connection."""

import os
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from bridge.connect.base import Client, Connection
from bridge.settings.environment import ConfigError
from bridge.settings.types import DurationOrOff

LONGEST_LINGER = 86_400


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionFlags:
    """None stands for a flag that was not given, and keeps what an earlier run chose."""

    wake: bool | None
    follow: bool | None
    linger: str | None
    delay: float | None

    def apply(self, client: Client, connection: Connection) -> Connection:
        linger = self._linger_seconds()
        wanted = [
            flag for flag, value in (("--follow", self.follow), ("--linger", linger), ("--wake", self.wake)) if value
        ]
        if wanted:
            self._check(client, connection, wanted[0])
            connection = replace(connection, wake=True)
        if self.wake is False or not _can_have_hooks(client):
            return replace(connection, wake=False, follow=False, linger=0)
        if self.follow is not None:
            connection = replace(connection, follow=self.follow)
        if linger is not None:
            connection = replace(connection, linger=linger)
        if self.delay is not None:
            connection = replace(connection, follow_delay=self.delay)
        return connection

    def _check(self, client: Client, connection: Connection, flag: str) -> None:
        if not client.has_sessions:
            raise ConfigError(
                f"{flag} needs session hooks, which {client.title} does not have. "
                "It works for claude-code, codex and gemini. Nothing was changed."
            )
        if not _can_have_hooks(client):
            raise ConfigError(f"{flag} needs session hooks, which do not run on Windows. Nothing was changed.")
        if self.wake is False:
            raise ConfigError(f"{flag} needs the session hooks, which --no-wake removes. Leave out one of the two.")
        if connection.file is None:
            raise ConfigError(f"{flag} needs the session hooks, which are not part of a printed set-up. Add --write.")

    def _linger_seconds(self) -> float | None:
        if self.linger is None:
            return None
        problem = ConfigError(
            f"--linger takes a duration of up to a day, like 30m, or 0 for none. It got {self.linger!r}."
        )
        try:
            seconds: float = TypeAdapter(DurationOrOff).validate_python(self.linger)
        except ValidationError:
            raise problem from None
        if seconds > LONGEST_LINGER:
            raise problem
        return seconds


def _can_have_hooks(client: Client) -> bool:
    return client.has_sessions and os.name == "posix"


def in_words(client: Client, connection: Connection) -> list[str]:
    """Say what the session hooks of a written set-up do."""
    if not connection.has_session_hooks:
        return []
    lines = ["A late answer wakes its session."]
    if not client.can_be_woken:
        lines = ["It cannot be woken, so it gets a late answer at its next turn."]
    if connection.follow:
        lines.append(f"A session's last message goes to its owner after {connection.follow_delay:g} seconds.")
    if connection.linger:
        lines.append(f"An unattended run waits up to {connection.linger:g} seconds for an answer.")
    return lines
