"""The event log: the audit trail, the event stream and the webhooks."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, overload

from bridge.core import event_types, outbox
from bridge.core.event_types.approvals import RuleApplied
from bridge.core.event_types.base import EventType, QuestionEvent
from bridge.core.event_types.sessions import SessionResumed, SessionStopped
from bridge.core.transaction import Tx
from storage.models import AgentSession, Event, Question
from storage.queries import events, placements, questions, sessions

ANY_TOPIC = "events"
ANY_QUESTION_TOPIC = "questions"
_STOPS = (SessionStopped.type, SessionResumed.type)
_ABOUT_A_QUESTION = {each.type: each for each in event_types.ABOUT_A_QUESTION}
_WAKING = {each.type for each in event_types.ABOUT_A_QUESTION if each.wakes_held_calls}


@overload
def iso(at: float) -> str: ...
@overload
def iso(at: None) -> None: ...
def iso(at: float | None) -> str | None:
    if at is None:
        return None
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def ref(question: Question) -> str:
    return f"Q-{question.number}"


def session_ref(session: AgentSession) -> str:
    return f"S-{session.number}"


def session_topic(session_id: str) -> str:
    return f"session:{session_id}"


def topics_of(event: Event | events.Change) -> list[str]:
    topics = [ANY_TOPIC]
    if event.question_id:
        topics.append(ANY_QUESTION_TOPIC)
        if event.type in _WAKING:
            topics.append(event.question_id)
    if event.type in _STOPS:
        topics.append(ANY_QUESTION_TOPIC)
    return topics


def stopped_or_resumed(tx: Tx, changes: Iterable[events.Change]) -> list[str]:
    """Give the topics of the sessions that these events have stopped or resumed."""
    refs = [events.get(tx.conn, change.id).details["session"] for change in changes if change.type in _STOPS]
    found = [sessions.by_number(tx.conn, int(ref.removeprefix("S-"))) for ref in refs]
    return [session_topic(session.id) for session in found if session]


def record(tx: Tx, question: Question, happened: QuestionEvent) -> Event:
    return _append(tx, happened.type, question.agent, question.id, {"ref": ref(question), **happened.details()})


def record_for(tx: Tx, agent: str | None, happened: EventType) -> None:
    """Record an event that is about no question."""
    _append(tx, happened.type, agent, None, happened.details())


def typed(event: Event) -> QuestionEvent:
    """Give a stored event about a question as its dataclass."""
    return _ABOUT_A_QUESTION[event.type].from_details(event.details)


def _append(tx: Tx, type_: str, agent: str | None, question_id: str | None, details: dict[str, Any]) -> Event:
    event = events.add(tx.conn, type=type_, at=tx.now, agent=agent, question_id=question_id, details=details)
    tx.topics.update(topics_of(event))
    if tx.policy.webhooks:
        outbox.queue(tx, outbox.WEBHOOK, str(event.id), outbox.WEBHOOK_LANE, as_json(event))
    return event


def routes_of(tx: Tx, event: Event) -> set[str]:
    """Give the routes of the question, the decision, the task or the call that an event is about."""
    if question := questions.find(tx.conn, event.question_id):
        return {question.route}
    if subject := event.details.get("decisionId") or event.details.get("taskId"):
        return set(placements.routes_of(tx.conn, subject))
    if event.type == RuleApplied.type:
        return {event.details["route"]}
    return set()


def as_json(event: Event) -> dict[str, Any]:
    shared = {"id": event.id, "type": event.type, "at": iso(event.at), "agent": event.agent}
    if event.question_id:
        shared["questionId"] = event.question_id
    return shared | event.details
