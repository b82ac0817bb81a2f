"""The events of the record itself, and of the team file."""

from dataclasses import dataclass
from typing import Any, Literal

from bridge.core.event_types.base import EventType


@dataclass(frozen=True, kw_only=True)
class RecordStarted(EventType):
    type = "record_started"

    key: str
    earlier_events: int  # they were sealed just before this one


@dataclass(frozen=True, kw_only=True)
class Checkpoint(EventType):
    """A signature on the chain so far."""

    type = "checkpoint"

    last_id: int
    last_hash: str
    key: str
    signature: str


@dataclass(frozen=True, kw_only=True)
class SigningKeyReplaced(EventType):
    type = "signing_key_replaced"

    key: str
    former_key: str


@dataclass(frozen=True, kw_only=True)
class EventsRemoved(EventType):
    """Retention is at work."""

    type = "events_removed"

    older_than: str


@dataclass(frozen=True, kw_only=True)
class RecordBroken(EventType):
    """A server has found that an event is not of its making, or that one which it had seen is gone."""

    type = "record_broken"

    event_id: int
    fault: Literal["forged", "missing"]


@dataclass(frozen=True, kw_only=True)
class TeamChanged(EventType):
    """Each entry that has changed is given whole, by its name. One that was removed is null."""

    type = "team_changed"

    people: dict[str, Any]
    routes: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class RulesChanged(EventType):
    type = "rules_changed"

    rules: dict[str, Any]
