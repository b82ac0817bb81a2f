"""Agent programs' sessions, and what each has yet to read."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, long_text, moment, named, owning_question, partial, serial
from storage.types import Activity


class AgentSession(SQLModel, table=True):
    """One conversation of an agent program."""

    __tablename__ = "sessions"
    __table_args__ = (
        Index("sessions_by_folder", "agent", "folder", "number"),
        partial("live_sessions", "number", where="ended_at IS NULL"),
        partial("ended_sessions", "ended_at", where="ended_at IS NOT NULL"),
        NEVER_REUSED,
    )

    number: int = serial()
    id: str = Field(unique=True)  # a hash of the agent's name and the program's `sessionId`
    agent: str
    folder: str | None
    host: str | None
    client: str | None  # its program. Without this, no session hook has spoken of it
    can_wake: bool | None
    is_followed: bool | None
    activity: Activity = named()
    started_at: float = moment()
    seen_at: float = moment()
    watched_until: float | None = moment()  # its waiter holds a request, or is about to come back
    ended_at: float | None = moment()
    was_lost: bool | None  # it ended by saying nothing for too long, so its waiter may bring it back

    stopped_by: str | None
    stop_is_confirmed: bool | None
    was_interrupted: bool | None  # the stop has refused a call, so Resume must wake it
    resumed_by: str | None  # until the session has been told

    last_message: str | None = long_text()  # until it is sent to the owner, or someone types
    notice_id: str | None  # the latest notice to its owner
    last_news: str | None = long_text()  # what it was last told, for a retry whose response was lost
    last_news_key: str | None


class News(SQLModel, table=True):
    """A question that has an outcome or a comment which its session has not read."""

    __tablename__ = "news"

    question_id: str = owning_question(primary_key=True)
    session_id: str = Field(index=True)
    due_at: float = moment()  # until then, a held call may take it
    told_at: float | None = moment()
