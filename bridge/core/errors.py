"""Refusals."""

from typing import Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

Code = Literal[
    "invalid_argument",
    "not_found",
    "key_conflict",
    "relay_not_allowed",
    "rate_limited",
    "lease_lost",
    "task_claimed",
    "attention_limit",
    "session_stopped",
    "record_broken",
    "unauthorized",
    "forbidden",
    "too_large",
    "unavailable",
]


class Refused(TypedDict):
    code: Code
    message: str


class Refusal(Exception):
    """A call that changed nothing. The message says what to do."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message

    def as_json(self) -> Refused:
        return {"code": self.code, "message": self.message}


def invalid(message: str) -> Refusal:
    return Refusal("invalid_argument", message)


def unavailable() -> Refusal:
    return Refusal(
        "unavailable", "askbridge cannot use its database just now. Repeat the same call shortly; that is safe."
    )


def relay_not_allowed() -> Refusal:
    return Refusal(
        "relay_not_allowed",
        "Only a person's own answer counts here. Ask the user to answer the card in Slack or email, then wait for it.",
    )
