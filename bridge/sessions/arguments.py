"""What a session's hooks send, and what they get. It is the same for every agent program."""

from typing import ClassVar, Literal

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from bridge.core.arguments import MAX_NAME, Arguments, Id
from storage.types import Activity

LONGEST_WAIT = 600

Event = Literal[
    "start",  # it has started, or was resumed
    "prompt",  # the user has just typed
    "woken",  # a turn has begun that the user did not type
    "turn_end",
    "turn_failed",
    "refused",  # a hook has refused a tool call, since the session is stopped
    "look",  # nothing has happened
    "quit",  # the user has ended it
    "end",  # it has ended in another way
]


class Described(Arguments):
    """Every call says all that is known of its session, since the server may have missed the earlier ones."""

    session_id: Id
    client: Id
    folder: str | None = Field(None, max_length=4_096)
    host: str | None = Field(None, max_length=MAX_NAME)
    can_wake: bool = False  # once its turn has ended
    follow: bool = False


class ReportArguments(Described):
    as_given: ClassVar[tuple[str, ...]] = ("folder",)

    event: Event
    last_message: str | None = None  # of a turn that has ended, or the error of one that has failed
    delay: float = Field(60, ge=0, le=3_600)  # before that goes to the owner
    collect: Id | None = None  # asks for the news. A retry with the same value gets the same news
    again: bool = False  # that includes what it was told of and has not read, as it does at a start


class WaitArguments(Described):
    """The wait ends when the session's standing differs from one of `news`, `stopped` and `blocked` that is given."""

    as_given: ClassVar[tuple[str, ...]] = ("folder",)

    news: bool | None = None
    stopped: bool | None = None
    blocked: bool | None = None
    activity: Activity | None = None  # mends what the server missed while it was away
    hold_seconds: float = Field(120, ge=0, le=LONGEST_WAIT)


class Standing(TypedDict):
    news: bool  # there is some to collect
    stopped: str | None  # why no tool may run
    blocked: bool  # a `blocking` question of its own is open, or its outcome is about to be news


class Reported(Standing):
    text: str | None  # the news that was collected, in words for the model
