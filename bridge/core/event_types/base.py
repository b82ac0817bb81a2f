"""What all events share: their stored name, and their fields as JSON."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

from pydantic.alias_generators import to_camel

from storage.models import Question


class EventField(NamedTuple):
    attribute: str
    key: str  # in JSON
    is_optional: bool  # it has the default None, and is left out when it has no other value


@dataclasses.dataclass(frozen=True, kw_only=True)
class EventType:
    """Something that has happened."""

    type: ClassVar[str]
    wakes_held_calls: ClassVar[bool] = False

    def details(self) -> dict[str, Any]:
        details = {}
        for field in fields_of(self.__class__):
            value = getattr(self, field.attribute)
            if value is not None or not field.is_optional:
                details[field.key] = value
        return details

    @classmethod
    def from_details(cls, details: Mapping[str, Any]) -> Self:
        return cls(**{field.attribute: details[field.key] for field in fields_of(cls) if field.key in details})


@dataclasses.dataclass(frozen=True, kw_only=True)
class QuestionEvent(EventType, ABC):
    """An event about a question."""

    @abstractmethod
    def summary(self, question: Question) -> str:
        """Give the event's line in the question's timeline."""


_fields: dict[type[EventType], tuple[EventField, ...]] = {}


def fields_of(event_type: type[EventType]) -> tuple[EventField, ...]:
    if event_type not in _fields:
        _fields[event_type] = tuple(
            EventField(field.name, to_camel(field.name), is_optional=field.default is None)
            for field in dataclasses.fields(event_type)
        )
    return _fields[event_type]
