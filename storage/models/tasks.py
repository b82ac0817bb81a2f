"""Tasks and decisions."""

from sqlalchemy import (
    CheckConstraint,
    Index,
)
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, named, partial, serial
from storage.types import (
    DecisionDetails,
    RunEnding,
    TaskStatus,
    Verdict,
    Work,
)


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
