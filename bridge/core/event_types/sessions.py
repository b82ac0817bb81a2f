"""The events of sessions."""

from dataclasses import dataclass

from bridge.core.event_types.base import EventType, QuestionEvent
from storage.models import Question


@dataclass(frozen=True, kw_only=True)
class SessionTold(QuestionEvent):
    type = "session_told"

    session: str

    def summary(self, question: Question) -> str:
        return f"Its session, {self.session}, was told to read it"


@dataclass(frozen=True, kw_only=True)
class InstructionExpired(QuestionEvent):
    type = "instruction_expired"

    session: str

    def summary(self, question: Question) -> str:
        return f"What {self.session} had not read has expired"


@dataclass(frozen=True, kw_only=True)
class SessionStopped(EventType):
    type = "session_stopped"

    session: str
    by: str


@dataclass(frozen=True, kw_only=True)
class SessionResumed(EventType):
    """`by` is left out if the user has typed at the terminal."""

    type = "session_resumed"

    session: str
    by: str | None = None
