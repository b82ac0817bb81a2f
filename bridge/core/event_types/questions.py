"""The events of a question's life."""

from dataclasses import dataclass
from typing import Any, Literal

from bridge.core.event_types.base import QuestionEvent
from storage.models import Question
from storage.types import Kind

EscalationReason = Literal["no_answer", "unreached", "handed", "replaced", "too_few", "joined"]


@dataclass(frozen=True, kw_only=True)
class Asked(QuestionEvent):
    type = "asked"

    question: str
    kind: Kind
    route: str
    people: list[str]
    away: list[str] | None = None  # those of `people` who were sent nothing
    started_by: list[str] | None = None  # they cannot answer
    requested_by: str | None = None  # as the caller gave it
    call: dict[str, Any] | None = None  # what an approval is for

    def summary(self, question: Question) -> str:
        nobody = "nobody at first" if self.started_by else "the workspace"
        parts = [f"{question.agent} asked {', '.join(self.people) or nobody}, on the route {self.route}"]
        if self.started_by:
            parts.append(f"Started by {' and '.join(self.started_by)}, who cannot answer")
        if self.away:
            parts.append(f"Away: {', '.join(self.away)}")
        return ". ".join(parts)


@dataclass(frozen=True, kw_only=True)
class Parked(QuestionEvent):
    """A call has begun to wait for a person."""

    type = "park"

    tool: str
    prompt: str
    hold_seconds: float

    def summary(self, question: Question) -> str:
        return f"The agent waited in {self.tool}"


@dataclass(frozen=True, kw_only=True)
class _ByPerson(QuestionEvent):
    by: str
    via: str

    @property
    def who(self) -> str:
        return f"{self.by} ({self.via})"


@dataclass(frozen=True, kw_only=True)
class Voted(_ByPerson):
    type = "voted"

    value: str
    note: str | None = None
    address: str | None = None

    def summary(self, question: Question) -> str:
        label = next(option["label"] for option in question.options if option["value"] == self.value)
        if self.note is None:
            return f"{self.who} voted for {label}"
        return f"{self.who} voted for {label}: {self.note}"


@dataclass(frozen=True, kw_only=True)
class VoteWithdrawn(QuestionEvent):
    type = "vote_withdrawn"

    by: str

    def summary(self, question: Question) -> str:
        return f"The vote of {self.by} no longer counts"


@dataclass(frozen=True, kw_only=True)
class Commented(_ByPerson):
    type = "commented"
    wakes_held_calls = True

    text: str
    comment_id: str | None = None

    def summary(self, question: Question) -> str:
        return f"{self.who} commented: {self.text}"


@dataclass(frozen=True, kw_only=True)
class Messaged(QuestionEvent):
    """The agent has written in a question's threads, or has sent a notice."""

    type = "message"

    message_id: str
    text: str
    attachments: list[str] | None = None

    def summary(self, question: Question) -> str:
        return f"{question.agent} wrote: {self.text}"


@dataclass(frozen=True, kw_only=True)
class ReadBack(_ByPerson):
    type = "read_back"

    def summary(self, question: Question) -> str:
        return f"A reply from {self.who} was read back to them, to confirm"


@dataclass(frozen=True, kw_only=True)
class Refused(_ByPerson):
    """A reply changed nothing."""

    type = "refused"

    reason: str

    def summary(self, question: Question) -> str:
        return f"Not taken from {self.who}: {self.reason.replace('_', ' ')}"


@dataclass(frozen=True, kw_only=True)
class DefaultWithdrawn(_ByPerson):
    type = "default_withdrawn"

    def summary(self, question: Question) -> str:
        return f"{self.who} tried to answer, so the default no longer applies"


@dataclass(frozen=True, kw_only=True)
class Reminded(QuestionEvent):
    type = "reminded"

    people: list[str]

    def summary(self, question: Question) -> str:
        return f"A reminder was due for {', '.join(self.people)}"


@dataclass(frozen=True, kw_only=True)
class Escalated(QuestionEvent):
    """More people were asked."""

    type = "escalated"

    people: list[str]
    reason: EscalationReason
    by: str | None = None

    def summary(self, question: Question) -> str:
        names = ", ".join(self.people)
        match self.reason:
            case "no_answer":
                return f"Escalated to {names}"
            case "unreached":
                return f"Nobody was reached, so escalated to {names}"
            case "too_few":
                return f"Too few were left who could answer, so escalated to {names}"
            case "handed":
                return f"{self.by} handed it to {names}"
            case "replaced":
                return f"Those who were asked have left its route, so it went to {names}"
            case "joined":
                return f"{names} joined a user group that was asked"


@dataclass(frozen=True, kw_only=True)
class HandOverFailed(QuestionEvent):
    type = "hand_over_failed"

    by: str
    people: list[str]
    error: str

    def summary(self, question: Question) -> str:
        return f"It did not reach {', '.join(self.people)}, so it went back to {self.by}"


@dataclass(frozen=True, kw_only=True)
class Closed(QuestionEvent):
    """A question has its outcome. Each status is an event of its own."""

    wakes_held_calls = True

    text: str | None = None
    values: list[str] | None = None
    note: str | None = None
    by: str | None = None
    via: str | None = None
    fields: dict[str, Any] | None = None
    edited: list[str] | None = None
    comment_id: str | None = None
    address: str | None = None  # from which `by` acted
    grant: str | None = None  # the ref of the grant that closed it
    voters: list[dict[str, str]] | None = None  # whose votes made the outcome, by the names that they had then

    def summary(self, question: Question) -> str:
        """Give what was said. The timeline puts before it how the question closed."""
        return " — ".join(part for part in (self.text, self.note) if part is not None)


class Answered(Closed):
    type = "answered"


class Declined(Closed):
    type = "declined"


class Expired(Closed):
    type = "expired"


class Cancelled(Closed):
    type = "cancelled"
