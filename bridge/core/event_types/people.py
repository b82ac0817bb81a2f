"""The events of people's absences."""

from dataclasses import dataclass

from bridge.core.event_types.base import EventType


@dataclass(frozen=True, kw_only=True)
class PersonAway(EventType):
    type = "person_away"

    by: str
    via: str
    until: str


@dataclass(frozen=True, kw_only=True)
class PersonBack(EventType):
    """`via` is left out if their time has run out."""

    type = "person_back"

    by: str
    via: str | None = None
