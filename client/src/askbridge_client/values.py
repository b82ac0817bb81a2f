"""What is asked for, and what comes back."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Json = dict[str, Any]
Attachment = str | os.PathLike[str]  # the id of an upload, or a path to upload


@dataclass(frozen=True)
class Comment:
    """What a person wrote about a question, which is no answer to it."""

    id: str
    text: str
    by: str
    via: str
    at: str
    sounds_automatic: bool
    ref: str
    question_id: str
    # While `on_comment` has this comment: the ids of newer ones that came with it, and that it has not had yet.
    _waiting_behind: list[str] = field(default_factory=list, repr=False, compare=False)

    @classmethod
    def all_of(cls, result: Json) -> list["Comment"]:
        return [
            cls(
                **{name: comment[name] for name in ("id", "text", "by", "via", "at")},
                sounds_automatic=comment.get("soundsAutomatic", False),
                ref=result["ref"],
                question_id=result["questionId"],
            )
            for comment in result.get("comments", ())
        ]


class MessageTerms(TypedDict, total=False):
    to: str
    project: str
    attachments: Sequence[Attachment]


class _Terms(MessageTerms, total=False):
    session: str
    irreversible: bool
    requested_by: str  # a name on the team, or an address. A route may forbid them to answer
    expires_in: float  # seconds
    on_comment: Callable[[Comment], object]  # gets each comment, in place of the logger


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
    conversation: str  # names the conversation of a model that waits. A comment then ends the wait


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
    `interrupted` says that a comment ended the wait, and that the same call in the same conversation goes on with it.
    `rule` names the rule that decided it. Nobody was asked then, and `ref` is None.
    """

    allowed: bool
    input: Json | None
    message: str | None
    edited: list[str]
    ref: str | None
    grant_id: str | None
    result: Json = field(repr=False)
    rule: str | None = None

    @property
    def interrupted(self) -> bool:
        return bool(self.result.get("interrupted"))

    def __bool__(self) -> bool:
        return self.allowed

    @classmethod
    def of(cls, result: Json) -> "Approval":
        allowed = result["decision"] == "allow"
        given = dict(result["input"]) if allowed else None
        if "rule" in result:
            return cls(allowed, given, result.get("message"), [], None, None, result, result["rule"])
        edited = result["answer"].get("edited", []) if allowed else []
        return cls(allowed, given, result.get("message"), edited, result["ref"], result.get("grantId"), result)


@dataclass(frozen=True)
class Message:
    """A message that the server has taken. A notice has a `ref` and a `question_id` of its own."""

    id: str
    ref: str
    question_id: str
    deliveries: list[Json]
    comments: list[Json]
    result: Json = field(repr=False)

    @classmethod
    def of(cls, result: Json) -> "Message":
        return cls(
            result["messageId"], result["ref"], result["questionId"], result["deliveries"], result["comments"], result
        )
