"""The events that are about no question: those of tasks, decisions, agents and the database."""

from dataclasses import dataclass

from bridge.core.event_types.base import EventType
from storage.types import RunEnding


@dataclass(frozen=True, kw_only=True)
class TaskStarted(EventType):
    type = "task_started"

    task_id: str
    title: str


@dataclass(frozen=True, kw_only=True)
class TaskReleased(EventType):
    type = "task_released"

    task_id: str
    reason: RunEnding


@dataclass(frozen=True, kw_only=True)
class TaskCompleted(EventType):
    type = "task_completed"

    task_id: str
    title: str
    needs_review: bool


@dataclass(frozen=True, kw_only=True)
class DecisionRecorded(EventType):
    type = "decision_recorded"

    decision_id: str
    by: str
    via: str
    task_id: str | None
    kind: str
    status: str
    title: str


@dataclass(frozen=True, kw_only=True)
class AgentConnected(EventType):
    """A person has connected a client by OAuth."""

    type = "agent_connected"

    by: str
    client: str
    routes: list[str]


@dataclass(frozen=True, kw_only=True)
class Restored(EventType):
    """The database was restored from a backup."""

    type = "restored"

    withdrawn: int
    reopened: int
    keys_are_known: bool
    backup_ends_at: int | None = None  # the id of its last event
