"""The shapes of what agents are told about a question. /openapi.json is derived from these."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from channels import CHANNELS
from storage.types import DeliveryState, Kind, Status

Via = Annotated[str, Field(json_schema_extra={"enum": [*CHANNELS, "web", "client", "relayed", "default"]})]


class Answer(TypedDict):
    text: str
    value: str | None
    values: list[str]
    by: str | None
    via: Via
    at: str
    said: NotRequired[str]
    fields: NotRequired[dict[str, Any] | None]
    edited: NotRequired[list[str]]
    commentId: NotRequired[str]


class Delivery(TypedDict):
    channel: str
    to: str
    state: DeliveryState
    error: str | None


class Comment(TypedDict):
    id: str
    text: str
    by: str
    via: str
    at: str
    new: bool  # no call had returned it before
    soundsAutomatic: NotRequired[bool]
    unproven: NotRequired[bool]


class UnreadComment(Comment):
    questionId: str
    ref: str
    question: str


class Vote(TypedDict):
    by: str
    value: str
    via: str
    at: str
    note: NotRequired[str]


class Credentials(TypedDict, total=False):
    """What an outcome hands to the run that asked."""

    runId: str
    leaseToken: str


class QuestionResult(Credentials):
    """The result of each of the four question tools."""

    questionId: str
    ref: str
    status: Status | Literal["sent"]  # a notice is only sent
    repeat: bool
    answer: Answer | None
    deliveries: list[Delivery]
    comments: list[Comment]
    votes: list[Vote]
    awaitingConfirmation: list[str]
    quorum: int
    relayAllowed: bool
    expiresAt: str | None
    firstReturnedAt: str | None
    queueSize: int
    code: Literal["needs_user"] | None
    next: str
    message: NotRequired[str]
    restarting: NotRequired[bool]


class ListedQuestion(QuestionResult):
    """A result with what was asked, for a reader who did not just ask it."""

    question: str
    kind: Kind
    agent: str
    askedAt: str
    project: str | None
    session: str | None
    taskId: str | None
    collected: bool


class QuestionList(TypedDict):
    items: list[ListedQuestion]
    nextCursor: str | None


class Timeline(ListedQuestion):
    options: list[str]
    events: list[dict[str, Any]]
    nextCursor: str | None
