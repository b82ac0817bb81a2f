"""Where questions were sent, and what is still to be sent."""

from typing import Any

from sqlalchemy import (
    CheckConstraint,
    Index,
    UniqueConstraint,
)
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, named, partial, serial
from storage.types import (
    DeliveryState,
    UnsentCause,
)


class Delivery(SQLModel, table=True):
    """One question in one place. The deliveries of a digest share a `card_id`."""

    __tablename__ = "deliveries"
    __table_args__ = (
        CheckConstraint("state IN ('queued', 'sent', 'failed')", name="known_state"),
        UniqueConstraint("question_id", "channel", "address", name="one_per_place"),
        Index("deliveries_by_card", "card_id"),
        partial("deliveries_by_message", "message_id", where="message_id IS NOT NULL"),
        NEVER_REUSED,
    )

    number: int = serial()
    id: str = Field(unique=True)
    question_id: str = Field(foreign_key="questions.id", ondelete="CASCADE")
    card_id: str
    channel: str
    address: str
    people: list[str] = document()
    digest: bool
    state: DeliveryState = named()
    error: str | None = long_text()
    cause: UnsentCause | None = named()  # of `error`
    message_id: str | None
    due_at: float = moment()
    twins: list[str] | None = document()  # the message ids of copies, posted by a replica that had stalled
    unsure_since: float | None = moment()  # from when on there may be copies that nobody recorded
    handed_by: str | None  # who handed the question to its recipient
    without_files: bool | None  # it came back once, perhaps because of them
    out_of_reach: bool | None  # its recipient has lost the route, and the card says so


class TwinMessage(SQLModel, table=True):
    """Leads from a message in a delivery's `twins` back to the delivery."""

    __tablename__ = "twin_messages"

    message_id: str = Field(primary_key=True)
    delivery_id: str = Field(foreign_key="deliveries.id", ondelete="CASCADE", index=True)


class ReplyToken(SQLModel, table=True):
    __tablename__ = "reply_tokens"

    token_hash: str = Field(primary_key=True)
    delivery_id: str = Field(foreign_key="deliveries.id", ondelete="CASCADE", index=True)
    read_back: str | None  # the id of the waiting reply, if the token is only in the mail that reads it back


class SentCopy(SQLModel, table=True):
    """The text of one mail that was sent about a delivery, in each form that a client may quote. It holds no token."""

    __tablename__ = "sent_copies"
    __table_args__ = (NEVER_REUSED,)

    number: int = serial()
    delivery_id: str = Field(foreign_key="deliveries.id", ondelete="CASCADE", index=True)
    texts: list[str] = document()
    is_card: bool | None  # otherwise it is a note in the card's thread


class Job(SQLModel, table=True):
    """Something to send. A claim sets `owner` and moves `due_at` to the end of the lease."""

    __tablename__ = "outbox"
    __table_args__ = (
        Index("outbox_by_lane", "lane", "priority", "turn", "id"),
        Index("outbox_by_agent", "lane", "priority", "agent", "turn"),
        NEVER_REUSED,
    )

    id: int = serial()
    key: str = Field(unique=True)
    kind: str
    lane: str
    priority: int
    payload: dict[str, Any] = document()  # `bridge.core.outbox` has each kind's shape
    created_at: float = moment()
    due_at: float = moment()
    attempts: int
    owner: str | None
    first_tried_at: float | None = moment()
    unsure: bool  # an earlier attempt may have gone through
    again: bool  # queued anew while it was being sent
    agent: str | None  # whose card it is
    turn: int  # agents take turns in a lane: each card has the turn after its agent's last
    losses: int  # how many times in a row its process has died or stalled with it
