"""What is asked for, and what comes back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Json = dict[str, Any]
Attachment = str | os.PathLike[str]  # the id of an upload, or a path to upload


class _Terms(TypedDict, total=False):
    to: str
    project: str
    session: str
    irreversible: bool
    expires_in: float  # seconds
    attachments: Sequence[Attachment]


class QuestionTerms(_Terms, total=False):
    """The arguments of `request_input`, under Python's names."""

    context: str
    fields: Sequence[Mapping[str, Any]]
    multiple: bool
    allow_text: bool
    allow_relay: bool
    recommended: str
    default_option: str
    urgency: Literal["blocking", "normal", "low"]
    quorum: int


class ApprovalTerms(_Terms, total=False):
    reason: str
    folder: str
    server: str
    receiver: str
    editable: bool


@dataclass(frozen=True)
class Call:
    """One action to approve. With a `call_id`, a repeat finds the same approval, also from another process."""

    tool: str
    input: Mapping[str, Any]
    call_id: str | None = None
    terms: ApprovalTerms = field(default_factory=ApprovalTerms)


@dataclass(frozen=True)
class Answer:
    """An answer. `value` is None for own words and for several options."""

    text: str
    value: str | None
    values: list[str]
    fields: Json | None
    edited: list[str]
    said: str | None
    by: str | None
    via: str
    at: str
    ref: str
    question_id: str
    status: str
    comments: list[Json]
    votes: list[Json]
    result: Json = field(repr=False)  # all of the server's result

    @property
    def by_a_person(self) -> bool:
        """Whether a person gave it. A relay is an agent's word, and a default is nobody's."""
        return self.via not in ("relayed", "client", "default")

    @classmethod
    def of(cls, result: Json) -> "Answer":
        answer = result["answer"]
        return cls(
            **{name: answer[name] for name in ("text", "value", "values", "by", "via", "at")},
            **{name: result[name] for name in ("ref", "status", "comments", "votes")},
            fields=answer.get("fields"),
            edited=answer.get("edited", []),
            said=answer.get("said"),
            question_id=result["questionId"],
            result=result,
        )


@dataclass(frozen=True)
class Approval:
    """A decision, which is false unless the call was allowed.

    `input` is what may run, edits included. `message` is for the model: why not, or what was edited.
    """

    allowed: bool
    input: Json | None
    message: str | None
    edited: list[str]
    ref: str
    grant_id: str | None
    result: Json = field(repr=False)

    def __bool__(self) -> bool:
        return self.allowed

    @classmethod
    def of(cls, result: Json) -> "Approval":
        allowed = result["decision"] == "allow"
        edited = result["answer"].get("edited", []) if allowed else []
        given = dict(result["input"]) if allowed else None
        return cls(allowed, given, result.get("message"), edited, result["ref"], result.get("grantId"), result)
