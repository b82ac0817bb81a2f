"""The events of sending a question's cards, reminders and files."""

from dataclasses import dataclass

from bridge.core.event_types.base import QuestionEvent
from storage.models import Question


@dataclass(frozen=True, kw_only=True)
class _AtPlace(QuestionEvent):
    channel: str
    to: str

    @property
    def place(self) -> str:
        return f"{self.channel} {self.to}"


@dataclass(frozen=True, kw_only=True)
class Delivered(_AtPlace):
    type = "delivered"

    people: list[str]

    def summary(self, question: Question) -> str:
        names = ", ".join(self.people)
        if names in ("", self.to):
            return f"Sent by {self.place}"
        return f"Sent by {self.place}, for {names}"


@dataclass(frozen=True, kw_only=True)
class DeliveryDelayed(_AtPlace):
    type = "delivery_delayed"

    error: str

    def summary(self, question: Question) -> str:
        return f"Not yet delivered by {self.place}, and tried again by itself: {self.error}"


@dataclass(frozen=True, kw_only=True)
class DeliveryFailed(_AtPlace):
    type = "delivery_failed"
    wakes_held_calls = True  # it may have been the last way to reach anyone

    error: str

    def summary(self, question: Question) -> str:
        return f"Not delivered by {self.place}: {self.error}"


@dataclass(frozen=True, kw_only=True)
class RedrawFailed(_AtPlace):
    type = "redraw_failed"

    error: str

    def summary(self, question: Question) -> str:
        return f"At {self.place}: {self.error}"


@dataclass(frozen=True, kw_only=True)
class ReminderFailed(_AtPlace):
    type = "reminder_failed"

    error: str
    final: bool

    def summary(self, question: Question) -> str:
        if self.final:
            return f"A reminder was not delivered by {self.place}: {self.error}"
        return f"A reminder was not yet delivered by {self.place}: {self.error}"


@dataclass(frozen=True, kw_only=True)
class UploadFailed(_AtPlace):
    type = "upload_failed"

    name: str
    error: str

    def summary(self, question: Question) -> str:
        return f"{self.name} was not uploaded to {self.place}: {self.error}"


@dataclass(frozen=True, kw_only=True)
class MessageFailed(_AtPlace):
    type = "message_failed"

    message_id: str
    error: str

    def summary(self, question: Question) -> str:
        return f"A message of the agent's was not delivered by {self.place}: {self.error}"
