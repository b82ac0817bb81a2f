"""An agent program's session, as plain values."""

from dataclasses import dataclass
from typing import Literal

SessionState = Literal["working", "waiting", "idle", "stop_requested", "stopped", "ended"]
Pickup = Literal[
    "waking",
    "busy",
    "told",
    "out_of_touch",
    "cannot_wake",
    "no_session",
    "stopped",
    "ended",
    "revoked",
    "read",
    "expired",
    "user_is_back",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionView:
    """A session as people see it. Its folder, name and host come from the agent, and must stay text."""

    ref: str  # such as S-3
    agent: str
    folder: str
    name: str  # the last part of its folder
    host: str
    state: SessionState
    is_followed: bool
    can_wake: bool
    is_in_touch: bool  # its waiter reaches the server
    seen_at: float
    stopped_by: str | None = None
    may_write: bool = False  # the person for whom it is listed owns it, and it has not ended
    is_anothers: bool = False  # someone else owns it
    notice_ref: str | None = None  # of its latest notice, for its owner
    notice_pickup: Pickup | None = None  # what has become of their reply to that

    @property
    def can_stop(self) -> bool:
        return self.is_followed and self.state in ("working", "waiting", "idle")

    @property
    def can_resume(self) -> bool:
        return self.state in ("stop_requested", "stopped")


@dataclass(frozen=True, slots=True)
class SessionList:
    """The first of one person's sessions."""

    sessions: tuple[SessionView, ...] = ()
    count: int = 0  # of all


@dataclass(frozen=True, slots=True)
class Stop:
    """A session is to run no more tools."""


@dataclass(frozen=True, slots=True)
class Resume:
    """A stopped session may go on."""


@dataclass(frozen=True, slots=True)
class Instruct:
    """Its owner writes to a session."""

    text: str
    key: str | None = None  # names the form that it came from, so that a second copy changes nothing


SessionAction = Stop | Resume | Instruct
