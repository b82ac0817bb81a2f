"""What the client raises."""

from typing import Any


class AskbridgeError(Exception):
    """The base of them all. `code` is for a program, and `message` for a person or a model."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class Refused(AskbridgeError):
    """The server refused the request, with this code and message. Repeating it would not help."""


class CommentNotTaken(Refused):
    """`take_as_answer` was refused. Inside `on_comment`, the wait goes on if a newer comment has come."""


class Unavailable(AskbridgeError):
    """No server answers, or it has been away for too long."""


class Unanswered(AskbridgeError):
    """The question has no answer. `code` is `declined`, `expired`, `cancelled` or `unreached`. None of them is a no."""

    def __init__(self, code: str, message: str, result: dict[str, Any] | None = None) -> None:
        super().__init__(code, message)
        self.result = result or {}


class Denied(AskbridgeError):
    """A call was not approved, and so was not made. With the code `comment`, its approval is still open."""
