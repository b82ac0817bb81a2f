"""The arguments of the four question tools. The descriptions are what the agent reads."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bridge.core.arguments import MAX_NAME, Arguments, Attachments, from_json_text
from bridge.questions.field_arguments import MAX_FIELDS, FieldArgument, check_together, labelled
from channels.text.plain import fold
from channels.values import MAX_ANSWER_CHARS

MAX_QUESTION = 2_000
MAX_CONTEXT = 50_000
MAX_LABEL = 300
MAX_OPTIONS = 25
TEN_YEARS = 10 * 365 * 86_400

QuestionId = Annotated[str, Field(max_length=MAX_NAME)]


class OptionArgument(Arguments):
    label: str = Field(max_length=MAX_LABEL, description="Short.")
    given_value: str | None = Field(None, alias="value", max_length=2_000, description="Defaults to the label.")
    description: str | None = Field(None, max_length=2_000)
    veto: bool = Field(False, description="Needs no quorum and no fields.")

    @property
    def value(self) -> str:
        return self.given_value or self.label


class AskArguments(Arguments):
    question: str = Field(max_length=MAX_QUESTION, description="One sentence that can be answered from a phone.")
    options: Annotated[list[OptionArgument] | None, BeforeValidator(labelled)] = Field(
        None,
        min_length=1,
        max_length=MAX_OPTIONS,
        description='Buttons, as objects: [{"label": "Staging"}].',
    )
    context: str | None = Field(None, max_length=MAX_CONTEXT, description="Markdown to decide by: a diff, a command.")
    fields: Annotated[list[FieldArgument] | None, BeforeValidator(from_json_text)] = Field(
        None,
        min_length=1,
        max_length=MAX_FIELDS,
        description="A form, whose values come in answer.fields. `options` then submit it.",
    )
    attachments: Attachments = Field([])
    multiple: bool = Field(False, description="Several may be chosen.")
    allow_text: bool = Field(True, description="Allow own words.")
    allow_relay: bool = Field(True, description="false: no relay, no default.")
    recommended: str | None = Field(None, max_length=2_000, description="The value that you would pick.")
    irreversible: bool = Field(False, description="Cannot be undone, so it is confirmed.")
    urgency: Literal["blocking", "normal", "low"] = Field(
        "blocking", description="normal waits out quiet hours; low joins the digest."
    )
    channel: Literal["ask", "form"] = Field("ask", description="ask returns at once; form waits 120 s.")
    hold_seconds: float | None = Field(None, ge=0, description="Wait so long, at most 3600.")
    expires_in_seconds: float | None = Field(None, ge=1, le=TEN_YEARS)
    default_option: str | None = Field(None, max_length=2_000, description="The value that applies at expiry.")
    to: str | None = Field(None, max_length=MAX_NAME, description="A person or route.")
    project: str | None = Field(None, max_length=MAX_NAME)
    requested_by: str | None = Field(None, max_length=MAX_NAME, description="Who started this.")
    quorum: int | None = Field(None, ge=1, le=100, description="How many must agree.")
    session: str | None = Field(None, max_length=MAX_NAME, description="A label.")
    idempotency_key: str | None = Field(None, max_length=MAX_NAME, description="Names this one action.")
    id: str | None = Field(None, max_length=MAX_NAME, description="From start_task, with runId and leaseToken.")
    run_id: str | None = Field(None, max_length=MAX_NAME)
    lease_token: str | None = Field(None, max_length=MAX_NAME)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({self.id is None, self.run_id is None, self.lease_token is None}) > 1:
            raise ValueError("`id`, `runId` and `leaseToken` come from start_task: give all or none.")
        options = self.options or []
        _refuse_duplicates("label", [fold(option.label) for option in options])
        _refuse_duplicates("value", [option.value for option in options])
        if self.fields:
            self._check_fields(self.fields)
        elif not options:
            self._check_without_options()
        self._check_is_an_option("recommended", self.recommended)
        self._check_is_an_option("defaultOption", self.default_option)
        if self.default_option is not None and self.expires_in_seconds is None:
            raise ValueError("`defaultOption` applies at expiry, so it needs `expiresInSeconds`.")
        return self

    def _check_fields(self, fields: list[FieldArgument]) -> None:
        clashes = {"multiple": self.multiple, "quorum": (self.quorum or 1) > 1, "defaultOption": self.default_option}
        for name, is_given in clashes.items():
            if is_given:
                raise ValueError(f"`fields` cannot go with `{name}`: a form is filled in by one person, and sent once.")
        if self.options and all(option.veto for option in self.options):
            raise ValueError("With `fields`, one of the `options` must send them, and so not be a veto.")
        check_together(fields)

    def _check_without_options(self) -> None:
        if self.multiple:
            raise ValueError("`multiple` needs `options`.")
        if not self.allow_text:
            raise ValueError("`allowText: false` needs `options`.")

    def _check_is_an_option(self, name: str, given: str | None) -> None:
        if given is not None and self.value_of(given) is None:
            values = ", ".join(repr(option.value[:60]) for option in self.options or []) or "none were given"
            raise ValueError(f"`{name}` must be the value of one of the options ({values}).")

    def value_of(self, given: str | None) -> str | None:
        """Give the value of the option that has this value or, failing that, this label."""
        options = self.options or []
        by_value = [option.value for option in options if option.value == given]
        by_label = [option.value for option in options if option.label == given]
        return next(iter(by_value + by_label), None)


def _refuse_duplicates(what: str, items: list[str]) -> None:
    for index, item in enumerate(items):
        first = items.index(item)
        if first != index:
            raise ValueError(f"`options[{first}]` and `options[{index}]` have a duplicate {what}.")


class RelayArguments(Arguments):
    question_id: QuestionId
    answer: str = Field("", max_length=MAX_ANSWER_CHARS, description="The user's words.")
    value: str | None = Field(None, max_length=2_000, description="Of the option chosen.")
    fields: Annotated[dict[str, Any] | None, BeforeValidator(from_json_text)] = Field(
        None, description="A form's values, by name."
    )
    comment_id: str | None = Field(None, max_length=MAX_NAME)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        is_relay = bool(self.answer) or self.fields is not None
        if self.comment_id and (is_relay or self.value):
            raise ValueError("`commentId` takes a comment word for word, so give no `answer`, `value` or `fields`.")
        if not (is_relay or self.comment_id):
            raise ValueError("`answer` is required and cannot be empty, unless you give `commentId`.")
        return self


class WaitArguments(Arguments):
    question_id: QuestionId
    hold_seconds: float = Field(20, ge=0, description="At most 3600. 0 only reads.")


class CancelArguments(Arguments):
    question_id: QuestionId
    reason: str | None = Field(None, max_length=MAX_QUESTION)
