"""The tables.

Queries are SQLAlchemy Core statements over these tables, with no ORM session. They return instances of these classes,
which are snapshots: setting an attribute stores nothing. Times are seconds since the epoch.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlmodel import AutoString, Field, SQLModel

from storage.types import (
    DecisionDetails,
    DeliveryState,
    Kind,
    Rules,
    RunEnding,
    Status,
    StoredAttachment,
    StoredComment,
    StoredField,
    StoredOption,
    StoredOutcome,
    StoredVote,
    StoredWaiting,
    TaskStatus,
    TimerKind,
    Urgency,
    Verdict,
    Work,
)

# SQLite only numbers rows by itself in a column that is declared INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Without this SQLite would hand out the number of a deleted row again.
NEVER_REUSED = {"sqlite_autoincrement": True}


def serial() -> Any:
    return Field(primary_key=True, sa_type=Serial)


def moment() -> Any:
    return Field(sa_type=Double)


def document() -> Any:
    return Field(sa_type=JSON(none_as_null=True))


def named() -> Any:
    """An enum, stored as its value."""
    return Field(sa_type=AutoString)


def long_text() -> Any:
    return Field(sa_type=Text)


def partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


class AgentKey(SQLModel, table=True):
    __tablename__ = "agent_keys"

    name: str = Field(primary_key=True)
    key_hash: str = Field(unique=True)
    max_hold: int | None
    routes: list[str] = document()
    created_at: float = moment()
    revoked_at: float | None = moment()
    owner: str | None  # the person who connected it by OAuth
    client: str | None  # what that client is known by, whenever it connects
    client_name: str | None  # as the client claims
    disconnected: bool | None  # it was its own person who revoked it, so they may connect it again


class OAuthToken(SQLModel, table=True):
    """The hash of a code, an access token or a refresh token. Those from one consent share a `grant_id`."""

    __tablename__ = "oauth_tokens"

    token_hash: str = Field(primary_key=True)
    kind: str
    grant_id: str = Field(index=True)
    agent: str
    key_hash: str  # the agent's at the time, so that nothing outlives a revocation
    client_hash: str
    resource: str
    expires_at: float = moment()
    used_at: float | None = moment()
    details: dict[str, Any] = document()  # the authorization request


class Question(SQLModel, table=True):
    """A question, a review or a permission request. A trigger refuses any change to the outcome once it is closed."""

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
    comments: list[StoredComment] = document()
    status: Status = named()
    outcome: StoredOutcome | None = document()
    closed_at: float | None = moment()
    first_returned_at: float | None = moment()
    collected_at: float | None = moment()
    held_until: float | None = moment()
    wait_ended_at: float | None = moment()  # when a held call last ran out of time
    waiting: list[StoredWaiting] | None = document()  # replies that wait for their writers to confirm them
    fields: list[StoredField] | None = document()
    attachments: list[StoredAttachment] | None = document()
    afterword: str | None = long_text()  # what has become of an approval since it closed
    granted_until: float | None = moment()  # while its "Allow for this session" is in force
    granted_by: str | None  # the present name of who gave the grant
    grant_uses: int | None  # how many other calls its grant has allowed
    unclaimed: bool | None  # no call has taken its Allow yet, so that can be taken back
    taken_back: bool | None


class Approval(SQLModel, table=True):
    """The exact action that a question is bound to, and who has been given its outcome."""

    __tablename__ = "approvals"
    __table_args__ = (partial("approvals_by_grant", "grant_id", where="grant_id IS NOT NULL"),)

    question_id: str = Field(primary_key=True, foreign_key="questions.id", ondelete="CASCADE")
    input: str = long_text()  # as ASCII JSON, which holds any string
    returned_at: float | None = moment()
    returned_to: str | None  # the caller's waiterId
    reported: str | None  # ran, failed, unknown, not_made, taken_back or restored
    tool: str | None = long_text()
    grant_id: str | None  # the grant that allowed it while it waited
    ends_if_abandoned: bool | None


class Grant(SQLModel, table=True):
    """What an approval's "Allow for this session" covers. It is in force by its question's `granted_until`."""

    __tablename__ = "grants"

    question_id: str = Field(primary_key=True, foreign_key="questions.id", ondelete="CASCADE")
    scope: str = Field(index=True)  # a hash of the agent, the session, the route and what is covered
    covers: str = long_text()


class GrantedCall(SQLModel, table=True):
    """A call with a callId that a grant allowed. It has no question of its own, by which a repeat could be known."""

    __tablename__ = "granted_calls"

    key: str = Field(primary_key=True)  # the agent's name, a space and the callId
    question_id: str = Field(foreign_key="questions.id", ondelete="CASCADE", index=True)  # the grant's
    fingerprint: str
    returned_at: float = moment()
    reported: bool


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

    question_id: str = Field(primary_key=True, foreign_key="questions.id", ondelete="CASCADE")
    file_id: str = Field(primary_key=True, foreign_key="files.id", index=True)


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
    message_id: str | None
    due_at: float = moment()
    twins: list[str] | None = document()  # the message ids of copies, posted by a replica that had stalled
    unsure_since: float | None = moment()  # from when on there may be copies that nobody recorded
    handed_by: str | None  # who handed the question to its recipient
    without_files: bool | None  # it came back once, perhaps because of them
    out_of_reach: bool | None  # its recipient has lost the route, and the card says so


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


class Signature(SQLModel, table=True):
    """The lines that a person has confirmed as their signature, oldest first."""

    __tablename__ = "signatures"

    person: str = Field(primary_key=True)
    lines: list[str] = document()
    updated_at: float = moment()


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


class Timer(SQLModel, table=True):
    """Something that falls due for a question, a run or a task."""

    __tablename__ = "timers"

    subject: str = Field(primary_key=True)
    kind: TimerKind = Field(primary_key=True, sa_type=AutoString)
    person: str = Field(primary_key=True)
    step: int
    due_at: float = Field(sa_type=Double, index=True)


class Event(SQLModel, table=True):
    """One line of the log of all that has happened."""

    __tablename__ = "events"
    __table_args__ = (
        Index("events_by_agent", "agent", "id"),
        Index("events_by_question", "question_id", "id"),
        NEVER_REUSED,
    )

    id: int = serial()
    type: str
    at: float = moment()
    agent: str | None
    question_id: str | None
    details: dict[str, Any] = document()


class Mark(SQLModel, table=True):
    """Something that must happen only once has happened: a message was read, an explanation was sent."""

    __tablename__ = "marks"

    key: str = Field(primary_key=True)
    question_id: str | None = Field(foreign_key="questions.id", ondelete="CASCADE", index=True)
    at: float = moment()
    details: dict[str, Any] | None = document()


class State(SQLModel, table=True):
    """Small values that replicas share, such as the position in the mailbox."""

    __tablename__ = "state"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = document()


class Task(SQLModel, table=True):
    """A piece of an agent's work that may outlast its conversation."""

    __tablename__ = "tasks"
    __table_args__ = (
        CheckConstraint("status IN ('open', 'claimed', 'review', 'done', 'dropped')", name="known_task_status"),
        CheckConstraint("(status = 'claimed') = (run_id IS NOT NULL)", name="claimed_has_run"),
        partial("unfinished_tasks", "updated_at", where="finished_at IS NULL"),
        partial("finished_tasks", "agent", "finished_at", where="finished_at IS NOT NULL"),
    )

    id: str = Field(primary_key=True)
    title: str
    description: str | None = long_text()
    project: str | None
    agent: str  # who claimed it last
    status: TaskStatus = named()
    run_id: str | None
    progress: str | None = long_text()
    work: Work | None = document()
    review_id: str | None  # the question that asks for the verdict
    verdict: Verdict | None = document()
    rework: str | None = long_text()
    created_at: float = moment()
    updated_at: float = moment()
    finished_at: float | None = moment()


class Run(SQLModel, table=True):
    """One agent's claim on a task. Its lease tokens are derived from its id and a generation."""

    __tablename__ = "runs"
    __table_args__ = (partial("one_live_run", "task_id", where="ended IS NULL", unique=True),)

    id: str = Field(primary_key=True)
    task_id: str = Field(foreign_key="tasks.id")
    agent: str
    generation: int  # of the newest token that has been used
    lease_until: float = moment()
    ended: RunEnding | None = named()


class Decision(SQLModel, table=True):
    """Records and verdicts. Triggers refuse every UPDATE and DELETE."""

    __tablename__ = "decisions"
    __table_args__ = (
        Index("decisions_by_project", "project", "number"),
        partial("decisions_by_task", "task_id", "number", where="task_id IS NOT NULL"),
        partial("records", "number", where="kind != 'verdict'"),
        NEVER_REUSED,
    )

    number: int = serial()
    id: str = Field(unique=True)
    kind: str  # madr, lesson or verdict
    status: str
    title: str
    outcome: str = long_text()
    details: DecisionDetails = document()
    project: str | None
    task_id: str | None = Field(foreign_key="tasks.id")
    supersedes_id: str | None = Field(foreign_key="decisions.id", unique=True)
    by: str
    via: str
    fingerprint: str = Field(index=True)
    words: str = long_text()  # all of its text, folded, for the full-text index
    created_at: float = moment()


class Placement(SQLModel, table=True):
    """A route that a task or a decision belongs to."""

    __tablename__ = "placements"

    subject: str = Field(primary_key=True)
    route: str = Field(primary_key=True)


class OpenCount(SQLModel, table=True):
    """How many questions are open, by `agent:NAME` and `route:NAME`. Triggers keep it, since every call needs it."""

    __tablename__ = "open_counts"

    key: str = Field(primary_key=True)
    size: int
