"""The event log, and the small facts that replicas share."""

from typing import Any

from sqlalchemy import (
    Index,
)
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, moment, owning_question, partial, serial


class Event(SQLModel, table=True):
    """One line of the log of all that has happened."""

    __tablename__ = "events"
    __table_args__ = (
        Index("events_by_agent", "agent", "id"),
        Index("events_by_question", "question_id", "id"),
        partial("events_of_rules", "type", "id", where="type = 'rule_applied'"),
        NEVER_REUSED,
    )

    id: int = serial()
    type: str
    at: float = moment()
    agent: str | None
    question_id: str | None
    details: dict[str, Any] = document()  # `bridge.core.event_types` has each type's fields


class Mark(SQLModel, table=True):
    """Something that must happen only once has happened: a message was read, an explanation was sent."""

    __tablename__ = "marks"

    key: str = Field(primary_key=True)
    question_id: str | None = owning_question()
    at: float = moment()


class State(SQLModel, table=True):
    """Small values that replicas share, such as the position in the mailbox."""

    __tablename__ = "state"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = document()
