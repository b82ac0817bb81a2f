"""What is kept of people's replies, and of agents' messages to them."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, owning_question, partial, serial
from storage.types import StoredAttachment


class Comment(SQLModel, table=True):
    """A person's words that reached the agent, and closed nothing."""

    __tablename__ = "comments"
    __table_args__ = (partial("unread_comments", "question_id", where="returned_at IS NULL"), NEVER_REUSED)

    number: int = serial()
    question_id: str = owning_question()
    text: str = long_text()
    by: str
    via: str
    at: float = moment()  # when it was written
    id: str | None  # random, so that after a restore none names other words. Every row has one
    returned_at: float | None = moment()  # when a call about its question first returned it
    mailed: bool | None  # it came in a mail, which a machine may have written
    sounds_automatic: bool | None
    unproven: bool | None  # an answer that came in this way would have needed proof of who gave it
    has_expired: bool | None  # it is an instruction that was changed, or not read in time. No agent gets it


class AgentMessage(SQLModel, table=True):
    """What an agent wrote in a question's threads."""

    __tablename__ = "agent_messages"
    __table_args__ = (Index("messages_by_agent", "agent", "at"), NEVER_REUSED)

    number: int = serial()
    id: str = Field(unique=True)
    question_id: str = owning_question()
    agent: str
    text: str = long_text()
    attachments: list[StoredAttachment] = document()
    comments_before: int  # its place among the comments
    at: float = moment()
    error: str | None = long_text()  # why it did not reach one of the threads


class Draft(SQLModel, table=True):
    """Typed words that were no answer. Their author can still send them as one."""

    __tablename__ = "drafts"

    message_key: str = Field(primary_key=True)
    question_id: str = owning_question()
    author: str  # their address on the channel
    text: str = long_text()
    id: str | None  # short enough for a mail's reference
    at: float | None = moment()
    is_comment: bool | None  # the agent has them. Otherwise they are talk in a chat
    suggested: int | None  # the position of the option that they seemed to mean


class FormReceipt(SQLModel, table=True):
    """What became of a form on a page. A reload or a second tap shows this again."""

    __tablename__ = "form_receipts"

    key: str = Field(primary_key=True)  # names the drawn form and who sent it
    question_id: str = owning_question()
    content_hash: str | None  # of what the form held
    kind: str
    message: str = long_text()
    words: str = long_text()  # those that came too late
    version: int | None  # the question's latest of which `message` is true


class TypedEntries(SQLModel, table=True):
    """The values of a person's typed replies to a form that were not taken. A correction is added to them."""

    __tablename__ = "typed_entries"

    question_id: str = owning_question(primary_key=True)
    person: str = Field(primary_key=True)
    unproven: bool = Field(primary_key=True)  # they may be forged, so they join no reply that is proven
    entries: dict[str, str] = document()


class PageEntries(SQLModel, table=True):
    """What the fields on a page held when a person put the question off or handed it on."""

    __tablename__ = "page_entries"

    question_id: str = owning_question(primary_key=True)
    person_id: str = Field(primary_key=True)
    entries: dict[str, list[str]] = document()


class Signature(SQLModel, table=True):
    """The lines that a person has confirmed as their signature, oldest first."""

    __tablename__ = "signatures"

    person: str = Field(primary_key=True)
    lines: list[str] = document()
    updated_at: float = moment()
