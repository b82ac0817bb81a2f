"""The events of keys. None holds a key or its hash."""

from dataclasses import dataclass
from typing import Literal

from bridge.core.event_types.base import EventType

KeyState = Literal["working", "revoked", "disconnected"]
ChangedVia = Literal["admin_key", "command", "web", "oauth", "settings", "team_file", "restore"]


@dataclass(frozen=True, kw_only=True)
class KeyEvent(EventType):
    """A key's settings as they are after a change, and who made it."""

    name: str
    admin: bool
    state: KeyState
    routes: list[str]
    by: str
    via: ChangedVia
    max_hold: int | None = None
    owner: str | None = None
    tools: str | None = None
    connected_by: str | None = None
    client: str | None = None


@dataclass(frozen=True, kw_only=True)
class KeyAdded(KeyEvent):
    type = "key_added"


@dataclass(frozen=True, kw_only=True)
class KeyChanged(KeyEvent):
    type = "key_changed"


@dataclass(frozen=True, kw_only=True)
class KeyRevoked(KeyEvent):
    type = "key_revoked"
