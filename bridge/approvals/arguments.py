"""What a caller gives for an approval, and what it gets."""

import json
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, NotRequired, Self, final

from pydantic import BeforeValidator, Field, field_validator, model_validator
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from bridge.approvals.looking import Look
from bridge.approvals.origins import Origin
from bridge.core import exact_json
from bridge.core.arguments import MAX_NAME, Arguments, Attachments, Id
from bridge.questions.arguments import TEN_YEARS
from bridge.questions.shapes import QuestionResult

MAX_TARGET = 1_000


def _from_json_text(given: Any) -> Any:
    """Decode an input that came as a string of JSON, as some programs send it."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            return exact_json.loads(given)
    return given


ToolInput = Annotated[dict[str, Any], BeforeValidator(_from_json_text)]


class ApprovalArguments(Arguments):
    as_given: ClassVar[tuple[str, ...]] = ("tool", "input", "server", "receiver", "folder")

    tool: Id = Field(description="What would be called.")
    input: ToolInput = Field(description="Its exact arguments.")
    server: str | None = Field(None, max_length=MAX_TARGET, description="The server that has the tool.")
    receiver: str | None = Field(None, max_length=MAX_TARGET, description="The object that it is called on.")
    real_paths: dict[str, str] = Field({}, description="Where each path of the input that is a link leads.")
    seen_paths: dict[str, Look] | None = Field(None, description="What `run` and the hook have seen at each path.")
    own_paths: list[str] = Field([], max_length=20, description="Where the caller keeps the files of its gate.")
    call_id: Id | None = Field(None, description="Names this one call. A repeat always finds the same approval.")
    waiter_id: Id | None = Field(
        None, description="Names this one wait. If its allow or its comment is lost on the way, a retry gets it again."
    )
    conversation: Id | None = Field(
        None, description="Names the conversation of a model that waits. A comment then interrupts the wait."
    )
    interrupt: bool = Field(False, description="Interrupt the wait now, since the model must read of another call.")
    session: str | None = Field(None, max_length=MAX_NAME, description="With this, a grant is offered and used.")
    behind_gate: bool = Field(False, description="The session is a process of `askbridge gate`.")
    folder: str | None = Field(None, max_length=4_096, description="Where it would run.")
    reason: str | None = Field(None, max_length=2_000, description="Shown as the agent's own word.")
    origin: Origin | None = Field(None, description="Where the call comes from. It is shown as the caller's claim.")
    editable: bool = Field(False, description="The person may change the input before they allow it.")
    irreversible: bool = Field(False, description="Answering takes a second step, and no grant is offered.")
    project: Id | None = None
    to: Id | None = None
    requested_by: str | None = Field(
        None, max_length=MAX_NAME, description="Who started this: a name on the team, or an address of theirs."
    )
    attachments: Attachments = Field([])
    hold_seconds: float = Field(20, ge=0, description="How long to wait, at most 3600.")
    expires_in_seconds: float | None = Field(None, ge=1, le=TEN_YEARS, description="No expiry unless given.")
    withdraw_if_abandoned: bool = Field(False, description="Withdraw it once no request has waited for 20 seconds.")

    @field_validator("input")
    @classmethod
    def _is_json(cls, given: dict[str, Any]) -> dict[str, Any]:
        try:
            json.dumps(given, allow_nan=False, indent=0, default=str)  # an indent makes it see the depth
        except (ValueError, RecursionError):
            raise ValueError("it has a number that JSON cannot hold, or is nested too deeply.") from None
        return given

    @model_validator(mode="after")
    def _can_be_repeated(self) -> Self:
        if self.interrupt and self.conversation is None:
            raise ValueError("`interrupt` needs `conversation`, by which the call's repeat finds its approval.")
        return self


class ReportArguments(Arguments):
    outcome: Literal["ran", "failed", "unknown", "not_made"]
    detail: str | None = Field(None, max_length=500, description="Why it failed, or was not made.")
    call_id: Id | None = Field(None, description="Which call is meant, if a grant allowed it.")


class RecheckArguments(Arguments):
    call_id: Id | None = Field(None, description="Which call is meant, if a grant allowed it.")


@final
class ApprovalResult(QuestionResult):
    """A question's result, with what the caller may do."""

    decision: Literal["allow", "deny", "pending"]
    input: NotRequired[dict[str, Any]]
    grantId: NotRequired[str]
    interrupted: NotRequired[bool]  # it is pending, and the model must be told `message`


@final
class RuleResult(TypedDict):
    """The result of a call that a rule has decided. It has no question."""

    decision: Literal["allow", "deny"]
    rule: str
    repeat: bool
    next: str
    input: NotRequired[dict[str, Any]]
    message: NotRequired[str]
