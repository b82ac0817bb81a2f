"""The event log: the audit trail, the event stream and the webhooks."""

from typing import Any

from bridge.core import event_types, outbox, sealing
from bridge.core.event_types.approvals import RuleApplied
from bridge.core.event_types.base import EventType, QuestionEvent
from bridge.core.event_types.record import RecordBroken
from bridge.core.event_types.sessions import SessionResumed, SessionStopped
from bridge.core.record_form import iso as iso
from bridge.core.transaction import Tx
from storage.models import AgentSession, Event, NewEvent, Question
from storage.queries import chain, events, placements, questions
from storage.types import Sealed

ANY_TOPIC = "events"
ANY_QUESTION_TOPIC = "questions"
NEW_TOPIC = "new events"  # they have no ids yet
IDS_AT_ONCE = 500
_STOPS = (SessionStopped.type, SessionResumed.type)
_ABOUT_A_QUESTION = {each.type: each for each in event_types.ABOUT_A_QUESTION}
_WAKING = {each.type for each in event_types.ABOUT_A_QUESTION if each.wakes_held_calls}


def ref(question: Question) -> str:
    return f"Q-{question.number}"


def session_ref(session: AgentSession) -> str:
    return f"S-{session.number}"


def session_topic(session_id: str) -> str:
    return f"session:{session_id}"


def topics_of(event: Event | NewEvent | events.Change) -> list[str]:
    topics = [NEW_TOPIC if isinstance(event, NewEvent) else ANY_TOPIC]
    if event.question_id:
        topics.append(ANY_QUESTION_TOPIC)
        if event.type in _WAKING:
            topics.append(event.question_id)
    if event.type in _STOPS:
        topics.append(ANY_QUESTION_TOPIC)
    return topics


def record(tx: Tx, question: Question, happened: QuestionEvent) -> None:
    _append(tx, happened.type, question.agent, question.id, {"ref": ref(question), **happened.details()})


def record_for(tx: Tx, agent: str | None, happened: EventType) -> None:
    """Record an event that is about no question."""
    _append(tx, happened.type, agent, None, happened.details())


def typed(event: Event) -> QuestionEvent:
    """Give a stored event about a question as its dataclass."""
    return _ABOUT_A_QUESTION[event.type].from_details(event.details)


def record_at_once(tx: Tx, happened: EventType) -> None:
    """Seal an event of the record's own now, whoever's the chain's end is. Only a server does so."""
    columns = {"type": happened.type, "at": tx.now, "agent": None, "question_id": None, "details": happened.details()}
    _seal(tx, columns)


def _append(tx: Tx, type_: str, agent: str | None, question_id: str | None, details: dict[str, Any]) -> None:
    columns = {"type": type_, "at": tx.now, "agent": agent, "question_id": question_id, "details": details}
    if chain.has_one_writer(tx.conn) and sealing.is_own(tx, chain.head(tx.conn)):
        _seal(tx, columns)
    else:
        tx.topics.update(topics_of(sealing.set_aside(tx, columns)))


def _seal(tx: Tx, columns: sealing.Columns) -> None:
    (event,) = sealing.append(tx, [columns])
    tx.topics.update(topics_of(event))
    if tx.policy.webhooks:
        _queue_webhook(tx, event)


def put_in_order(tx: Tx, *, without_proof: Sealed = Sealed.UNPROVEN) -> bool:
    """Seal the events that wait, if the chain's end is our own. Say whether more may be waiting."""
    waiting = chain.take_new(tx.conn, IDS_AT_ONCE) if sealing.is_own(tx, chain.head(tx.conn)) else []
    if not waiting:
        return False
    marked = [
        sealing.columns_of(new) | {"sealed": None if sealing.is_proven(tx, new) else without_proof} for new in waiting
    ]
    for event, new in zip(sealing.append(tx, marked), waiting, strict=True):
        if new.needs_webhook:
            _queue_webhook(tx, event)
    tx.topics.add(ANY_TOPIC)
    return len(waiting) == IDS_AT_ONCE


def put_all_in_order(tx: Tx, *, without_proof: Sealed = Sealed.UNPROVEN) -> None:
    while put_in_order(tx, without_proof=without_proof):
        pass


def own_the_end(tx: Tx) -> None:
    """Let a server go on from a chain whose end is not its own. It first records that, so it vouches for nothing."""
    head = chain.head(tx.conn)
    if not sealing.is_own(tx, head):
        record_at_once(tx, RecordBroken(event_id=head.id if head else 0, fault="forged"))


def _queue_webhook(tx: Tx, event: Event) -> None:
    outbox.queue(tx, outbox.WEBHOOK, str(event.id), outbox.WEBHOOK_LANE, as_json(event))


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
