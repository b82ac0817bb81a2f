"""The event log, and the small facts that replicas share."""

from typing import Any

from sqlalchemy import (
    BigInteger,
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
    # Its place in the chain. They are null in a database whose events no server has sealed yet.
    prev: str | None
    hash: str | None
    mac: str | None  # of `hash`, by the server's secret. So the server goes on only from a chain that is its own
    sealed: str | None  # one of `storage.types.Sealed`, unless someone has changed it


class RemovedEvent(SQLModel, table=True):
    """What retention leaves of an event, so that the chain stays whole."""

    __tablename__ = "removed_events"

    id: int = Field(primary_key=True, sa_type=BigInteger, sa_column_kwargs={"autoincrement": False})
    prev: str
    digest: str
    hash: str
    key: str
    signature: str


class NewEvent(SQLModel, table=True):
    """An event that is not in the chain yet.

    On PostgreSQL writes commit in any order, so every event waits here. On SQLite only one from a command does, if the
    command cannot go on from the chain's end.
    """

    __tablename__ = "new_events"

    number: int = serial()
    type: str
    at: float = moment()
    agent: str | None
    question_id: str | None
    details: dict[str, Any] = document()
    needs_webhook: bool
    mac: str | None  # of its content, by its writer's secret


class Mark(SQLModel, table=True):
    """Something has happened that later steps must know: a message was read, an explanation was sent."""

    __tablename__ = "marks"

    key: str = Field(primary_key=True)
    question_id: str | None = owning_question()
    at: float = moment()


class State(SQLModel, table=True):
    """Small values that replicas share, such as the position in the mailbox."""

    __tablename__ = "state"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = document()
