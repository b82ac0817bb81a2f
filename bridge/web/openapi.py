"""The shapes that /openapi.json describes. The core builds the results; a test holds them to these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from bridge.core.arguments import Arguments
from bridge.core.schemas import flat_schema

Status = Literal["pending", "answered", "declined", "expired", "cancelled"]


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Answer(_Shape):
    text: str
    value: str | None
    values: list[str]
    by: str | None
    via: Literal["slack", "email", "web", "client", "relayed", "default"]
    at: str


class Delivery(_Shape):
    channel: str
    to: str
    state: Literal["queued", "sent", "failed"]
    error: str | None


class Comment(_Shape):
    text: str
    by: str
    via: str
    at: str


class Vote(_Shape):
    by: str
    value: str
    via: str
    at: str


class QuestionResult(_Shape):
    question_id: str
    ref: str
    status: Status
    repeat: bool
    answer: Answer | None
    deliveries: list[Delivery]
    comments: list[Comment]
    votes: list[Vote]
    quorum: int
    relay_allowed: bool
    expires_at: str | None
    first_returned_at: str | None
    queue_size: int
    code: Literal["needs_user"] | None
    next: str
    message: str | None = None
    run_id: str | None = None
    lease_token: str | None = None
    restarting: bool = False


class ListedQuestion(QuestionResult):
    question: str
    kind: Literal["question", "review", "permission"]
    agent: str
    asked_at: str
    project: str | None
    session: str | None
    task_id: str | None
    collected: bool


class QuestionList(_Shape):
    items: list[ListedQuestion]
    next_cursor: str | None


class Timeline(ListedQuestion):
    options: list[str]
    events: list[dict[str, Any]]


class Refused(_Shape):
    code: str
    message: str


def described(result: type[BaseModel], arguments: type[Arguments] | None = None) -> dict[str, Any]:
    """A route's keyword arguments."""
    responses: dict[int, Any] = {status: {"model": Refused} for status in (401, 403, 404, 409, 413, 422, 429, 503)}
    extra = {}
    if arguments:
        schema = flat_schema(arguments)
        schema["properties"].pop("questionId", None)  # it is in the path
        schema["required"] = [name for name in schema.get("required", []) if name != "questionId"]
        extra = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    return {"responses": responses | {200: {"model": result}}, "openapi_extra": extra, "response_model": None}
