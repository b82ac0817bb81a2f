"""The arguments and the result of `send_message`."""

from typing import Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from bridge.core.arguments import MAX_NAME, Arguments, Attachments
from bridge.questions.arguments import MAX_CONTEXT
from bridge.questions.shapes import Comment, Delivery


class MessageArguments(Arguments):
    text: str = Field(max_length=MAX_CONTEXT, description="Short Markdown.")
    question_id: str | None = Field(None, max_length=MAX_NAME)
    attachments: Attachments = Field([])
    to: str | None = Field(None, max_length=MAX_NAME, description="For a notice.")
    project: str | None = Field(None, max_length=MAX_NAME)

    @model_validator(mode="after")
    def _has_one_audience(self) -> Self:
        if self.question_id and self.to:
            raise ValueError("With `questionId` it goes to all who have that question, so give no `to`.")
        return self


class MessageResult(TypedDict):
    """The result of `send_message`. A notice has a `questionId` of its own, under which replies to it are read."""

    messageId: str
    questionId: str
    ref: str
    repeat: bool
    deliveries: list[Delivery]
    comments: list[Comment]
    next: str
