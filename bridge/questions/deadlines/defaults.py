"""When a default may apply. It is an answer that nobody gave, so it needs proof that people were silent."""

from collections.abc import Container

from bridge.core import events, replicas
from bridge.core.event_types.questions import DefaultWithdrawn
from bridge.core.transaction import Tx
from bridge.questions import cards, routing
from bridge.questions.views import awaiting_confirmation
from storage.models import Question
from storage.queries import deliveries, marks
from storage.types import DeliveryState

REPLICA_SEEN_SECONDS = 60  # a replica that was seen so shortly before the deadline may hold an answer


def withdraw(tx: Tx, question: Question, by: str, via: str) -> Question:
    """Take the default off a question and its cards, since someone has tried to answer."""
    question, _ = cards.change(tx, question, default_option=None, default_withdrawn_by=by)
    events.record(tx, question, DefaultWithdrawn(by=by, via=via))
    return question


def obstacle(tx: Tx, question: Question, with_unsaved_replies: Container[str]) -> str | None:
    """Say why the default cannot apply, as the end of the sentence "The default was not applied, because"."""
    if names := ", ".join(awaiting_confirmation(question)):
        return f"a reply from {names} was still waiting for them to confirm it"
    if question.id in with_unsaved_replies:
        return "someone's answer could not be stored"
    sent = [each for each in deliveries.of_question(tx.conn, question.id) if each.state == DeliveryState.SENT]
    if not sent:
        return "no card was delivered"
    if not any(routing.can_be_answered_at(tx, question, delivery) for delivery in sent):
        return "no card was delivered where someone who was asked could answer it"
    return None


def all_replicas_agree(tx: Tx, question: Question, this_replica: str, deadline: float) -> bool:
    """Record that this replica has heard nothing, and say whether all have. Slack gives a click to any one of them."""
    marks.first_time(tx.conn, f"silent:{question.id}:{this_replica}", tx.now, question.id)
    recent = replicas.seen_since(tx, deadline - REPLICA_SEEN_SECONDS)
    return all(marks.is_set(tx.conn, f"silent:{question.id}:{name}") for name in recent)
