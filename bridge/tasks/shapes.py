"""The shapes of the task tools' results."""

from typing import NotRequired, TypedDict

from bridge.decisions.records import DecisionView
from bridge.questions.shapes import Answer, ListedQuestion, UnreadComment
from storage.types import Verdict


class TaskView(TypedDict):
    id: str
    title: str
    description: str | None
    project: str | None
    status: str  # a `TaskStatus`, or `waiting` while it is claimed and a question of its run is open
    agent: str
    progress: str | None
    verdict: Verdict | None
    rework: str | None
    updatedAt: str
    summary: NotRequired[str]
    notDone: NotRequired[str | None]
    artifacts: NotRequired[list[str]]
    runId: NotRequired[str]


class News(TypedDict):
    messages: list[UnreadComment]
    next: str


class Started(TypedDict):
    id: str
    runId: str
    leaseToken: str
    renewEverySeconds: float
    answers: list[ListedQuestion]
    questions: list[ListedQuestion]
    rework: str | None
    task: TaskView
    messages: list[UnreadComment]
    next: str


class Renewed(TypedDict):
    runId: str
    leaseToken: str
    leaseExpiresAt: str
    renewEverySeconds: float
    task: TaskView
    messages: list[UnreadComment]
    next: str


class Reviewed(TypedDict):
    """The result of handing in a task, and of relaying its verdict."""

    task: TaskView
    queueSize: int
    repeat: NotRequired[bool]
    recorded: NotRequired[bool]
    messages: list[UnreadComment]
    next: str


class MyWork(TypedDict):
    messages: list[UnreadComment]
    tasks: list[TaskView]
    questions: list[ListedQuestion]
    answers: list[ListedQuestion]
    queueSize: int
    attentionLimit: int
    next: str


class EarlierAnswer(TypedDict):
    questionId: str
    ref: str
    project: str | None
    question: str
    answer: Answer | None
    history: bool


class Context(TypedDict):
    decisions: list[DecisionView]
    answers: list[EarlierAnswer]
    truncated: bool
    next: str
