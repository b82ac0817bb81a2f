"""The events that follow an approval's answer."""

from dataclasses import dataclass
from typing import Any, Literal

from bridge.core.event_types.base import EventType, QuestionEvent
from storage.models import Question
from storage.types import Circumstances

CallOutcome = Literal["ran", "failed", "unknown", "not_made"]
GrantEnding = Literal[
    "revoked", "expired", "giver_left", "route_changed", "restored", "session_ended", "session_stopped"
]

_CALL_OUTCOMES: dict[CallOutcome, str] = {
    "ran": "The call ran.",
    "failed": "The call failed.",
    "unknown": "The call was made, and how it ended is not known.",
    "not_made": "The call was never made.",
}


@dataclass(frozen=True, kw_only=True)
class CallUnclaimed(QuestionEvent):
    type = "call_unclaimed"

    def summary(self, question: Question) -> str:
        return "Nothing ran: the agent had stopped waiting"


@dataclass(frozen=True, kw_only=True)
class CallEnded(QuestionEvent):
    type = "call_ended"

    outcome: CallOutcome
    detail: str | None

    def summary(self, question: Question) -> str:
        return f"{_CALL_OUTCOMES[self.outcome]} {self.detail or ''}".rstrip()


@dataclass(frozen=True, kw_only=True)
class RanAnyway(QuestionEvent):
    type = "ran_anyway"

    def summary(self, question: Question) -> str:
        return "The call ran all the same: it was allowed at the terminal"


@dataclass(frozen=True, kw_only=True)
class GrantUsed(QuestionEvent):
    type = "grant_used"

    grant_id: str
    tool: str
    call: str  # the start of `input`
    input: str | None = None  # as JSON
    call_id: str | None = None
    requested_by: str | None = None
    for_ref: str | None = None  # the open approval that it has allowed
    grants: list[str] | None = None  # the refs of all that had a part in the call, if it took more than one

    def summary(self, question: Question) -> str:
        return f"Its grant allowed {self.tool}: {self.call}"


@dataclass(frozen=True, kw_only=True)
class GrantedCallEnded(QuestionEvent):
    type = "granted_call_ended"

    call_id: str
    outcome: CallOutcome
    detail: str | None

    def summary(self, question: Question) -> str:
        return f"Of a call that its grant allowed: {_CALL_OUTCOMES[self.outcome]} {self.detail or ''}".rstrip()


@dataclass(frozen=True, kw_only=True)
class GrantEnded(QuestionEvent):
    type = "grant_ended"

    grant_id: str
    reason: GrantEnding
    by: str | None = None

    def summary(self, question: Question) -> str:
        ended = f"Its grant ended: {self.reason.replace('_', ' ')}"
        if self.by is None:
            return ended
        return f"{ended} by {self.by}"


@dataclass(frozen=True, kw_only=True)
class RuleApplied(EventType):
    """A rule has allowed or denied a call, which so has no question."""

    type = "rule_applied"

    rule: str
    decision: Literal["allow", "deny"]
    tool: str
    input: dict[str, Any]
    route: str
    circumstances: Circumstances
    project: str | None = None
    requested_by: str | None = None
    exact_input: str | None = None  # as JSON, where `input` could not hold all of it as it was
    other_rules: list[str] | None = None  # that allowed other commands of its line
