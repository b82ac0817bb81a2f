"""What is kept of people's replies."""

from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, owning_question, serial


class Comment(SQLModel, table=True):
    """A person's words that reached the agent, and left the question open."""

    __tablename__ = "comments"
    __table_args__ = (NEVER_REUSED,)

    number: int = serial()
    question_id: str = owning_question()
    text: str = long_text()
    by: str
    via: str
    at: float = moment()


class ChatDraft(SQLModel, table=True):
    """Words from a chat where people also talk. They are no answer until their author sends them."""

    __tablename__ = "chat_drafts"

    message_key: str = Field(primary_key=True)
    question_id: str = owning_question()
    author: str  # their address on the channel
    text: str = long_text()


class FormReceipt(SQLModel, table=True):
    """What became of a form on a page. A reload or a second tap shows this again."""

    __tablename__ = "form_receipts"

    key: str = Field(primary_key=True)  # names the drawn form and who sent it
    question_id: str = owning_question()
    content_hash: str | None  # of what the form held
    kind: str
    message: str = long_text()
    words: str = long_text()  # those that came too late
    version: int | None  # the question's, just after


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
