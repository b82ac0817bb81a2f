"""Questions, their timers and their files."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Double,
    Index,
    LargeBinary,
)
from sqlmodel import AutoString, Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, named, owning_question, partial, serial
from storage.types import (
    Kind,
    Pickup,
    Rules,
    Status,
    StoredAttachment,
    StoredField,
    StoredOption,
    StoredOutcome,
    StoredVote,
    TimerKind,
    UnconfirmedReply,
    Urgency,
)


class Question(SQLModel, table=True):
    """A question, a review, an approval or a notice. A trigger refuses any change to its outcome once it has one."""

    __tablename__ = "questions"
    __table_args__ = (
        CheckConstraint("status IN ('pending', 'answered', 'declined', 'expired', 'cancelled')", name="known_status"),
        CheckConstraint("(status = 'pending') = (closed_at IS NULL)", name="closed_has_time"),
        CheckConstraint("(status = 'pending') = (outcome IS NULL)", name="closed_has_outcome"),
        partial("one_open_copy", "fingerprint", where="closed_at IS NULL AND idempotency_key IS NULL", unique=True),
        partial("one_per_key", "agent", "idempotency_key", where="idempotency_key IS NOT NULL", unique=True),
        Index("questions_by_content", "fingerprint", "number"),
        Index("questions_by_agent", "agent", "number"),
        partial("open_by_agent", "agent", "closed_at", "number", where="closed_at IS NULL"),
        partial("open_by_route", "route", "closed_at", "number", where="closed_at IS NULL"),
        partial("closed_by_agent", "agent", "closed_at", where="closed_at IS NOT NULL"),
        partial("closed_by_route", "route", "closed_at", where="closed_at IS NOT NULL"),
        partial("uncollected", "agent", "closed_at", where="closed_at IS NOT NULL AND collected_at IS NULL"),
        partial("live_grants", "granted_until", where="granted_until IS NOT NULL"),
        partial("questions_by_task", "task_id", where="task_id IS NOT NULL"),
        partial("questions_by_session", "session_id", "closed_at", where="session_id IS NOT NULL"),
        NEVER_REUSED,
    )

    number: int = serial()
    id: str = Field(unique=True)
    agent: str
    kind: Kind = named()
    fingerprint: str
    idempotency_key: str | None
    created_at: float = moment()

    question: str = long_text()
    context: str | None = long_text()
    options: list[StoredOption] = document()
    multiple: bool
    allow_text: bool
    recommended: str | None
    irreversible: bool
    urgency: Urgency = named()
    session: str | None
    project: str | None
    expires_at: float | None = moment()
    default_option: str | None
    default_withdrawn_by: str | None  # who tried to answer, so that the default no longer applies

    route: str
    rules: Rules = document()
    quorum: int
    people: list[str] = document()  # who may answer; escalation adds to it
    paused: dict[str, float | None] = document()  # who is not reminded, and until when

    task_id: str | None
    task_title: str | None
    run_id: str | None
    run_generation: int | None

    version: int  # goes up whenever the cards need redrawing
    votes: list[StoredVote] = document()
    comment_count: int | None  # so that a question with none costs no query for them
    message_count: int | None  # the same, of the agent's messages
    status: Status = named()
    outcome: StoredOutcome | None = document()
    closed_at: float | None = moment()
    first_returned_at: float | None = moment()
    collected_at: float | None = moment()
    held_until: float | None = moment()
    wait_ended_at: float | None = moment()  # when a held call last ran out of time
    unconfirmed_replies: list[UnconfirmedReply] | None = document()  # they were read back to their writers
    fields: list[StoredField] | None = document()
    attachments: list[StoredAttachment] | None = document()
    execution_note: str | None = long_text()  # what has become of an approval since it closed
    granted_until: float | None = moment()  # while its "Allow for this session" is in force
    granted_by: str | None  # the present name of who gave the grant
    grant_uses: int | None  # how many other calls its grant has allowed
    unclaimed: bool | None  # no call has taken its Allow yet, so that can be taken back
    taken_back: bool | None
    session_id: str | None  # the session that asked it
    pickup: Pickup | None = named()  # how its news stands, once that has not been read at once
    only_for: list[str] | None = document()  # the ids of the only people who may see it


class OpenCount(SQLModel, table=True):
    """How many questions are open, by `agent:NAME` and `route:NAME`. Triggers keep it, since every call needs it.

    A count is the sum of its slots. On PostgreSQL a write takes a slot that no other is using, and so never waits.
    """

    __tablename__ = "open_counts"

    key: str = Field(primary_key=True)
    slot: int = Field(primary_key=True, sa_type=BigInteger)
    size: int


class Timer(SQLModel, table=True):
    """Something that falls due for a question, a run, a task or a session."""

    __tablename__ = "timers"

    subject: str = Field(primary_key=True)
    kind: TimerKind = Field(primary_key=True, sa_type=AutoString)
    person: str = Field(primary_key=True)
    step: int
    due_at: float = Field(sa_type=Double, index=True)


class File(SQLModel, table=True):
    """A file that an agent has uploaded. It is removed once it is a day old and no question shows it."""

    __tablename__ = "files"
    __table_args__ = (Index("files_by_agent", "agent", "uploaded_at"),)

    id: str = Field(primary_key=True)
    agent: str
    name: str
    size: int
    digest: str = Field(index=True)
    uploaded_at: float = moment()


class FileContent(SQLModel, table=True):
    """A file's bytes, apart so that nothing reads them by the way."""

    __tablename__ = "file_contents"

    file_id: str = Field(primary_key=True, foreign_key="files.id", ondelete="CASCADE")
    content: bytes = Field(sa_type=LargeBinary)


class FileUse(SQLModel, table=True):
    __tablename__ = "file_uses"

    question_id: str = owning_question(primary_key=True)
    file_id: str = Field(primary_key=True, foreign_key="files.id", index=True)
