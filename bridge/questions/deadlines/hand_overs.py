"""Handing a question to someone else. The giver can still answer, or a quorum could become impossible."""

from bridge.core import events
from bridge.core.event_types.questions import Escalated, HandOverFailed
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import offers
from bridge.questions.deadlines import reminders
from channels.text import wording
from channels.values import Receipt
from storage.models import Delivery, Question
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, TimerKind


def delegate(tx: Tx, question: Question, giver: Person, name: str) -> Receipt:
    """Send the question to its new person, and stop the giver's reminders."""
    prompt, target = offers.prompt_for(tx, question, giver), tx.team.find(name)
    why_not = offers.why_not_hand(tx, question, giver, name)
    if why_not or target is None:
        others = ", ".join(other for other in prompt.hand_to if other != name) or "nobody else"
        return Receipt(
            "unclear", f"{prompt.ref} can be handed to: {others}. {why_not if name else ''}".rstrip(), prompt
        )
    paused = {**question.paused, giver.name: None}
    paused.pop(target.name, None)
    question = questions.change(tx.conn, question.id, paused=paused)
    timers.take(tx.conn, question.id, TimerKind.SNOOZE, person=giver.name)
    reminders.add_people(tx, question, [target])
    due = []
    for delivery in offers.own_deliveries(tx, question, target):
        if delivery.state == DeliveryState.SENT:
            reminders.queue_reminder(tx, delivery, {"people": [target.name], "handed_by": giver.name})
        if delivery.state != DeliveryState.FAILED:
            deliveries.update(tx.conn, delivery.id, handed_by=giver.name)
            due.append(delivery.due_at)
    events.record(tx, question, Escalated(people=[target.name], reason="handed", by=giver.name))
    later = f", who gets it on {wording.when(min(due), giver.timezone)}, after quiet hours" if min(due) > tx.now else ""
    return Receipt(
        "noted", f"{prompt.ref} was handed to {target.name}{later}. You are told if it does not arrive.", prompt
    )


def did_not_arrive(tx: Tx, delivery: Delivery, error: str) -> None:
    """Give a question back to whoever handed it over, once no way to its new person is left."""
    question, target = questions.get(tx.conn, delivery.question_id), tx.team.at(delivery.channel, delivery.address)
    giver = tx.team.find(delivery.handed_by or "")
    deliveries.update(tx.conn, delivery.id, handed_by=None)
    others = offers.own_deliveries(tx, question, target) if target else []
    if giver is None or question.closed_at is not None or any(other.handed_by for other in others):
        return
    name = target.name if target else delivery.address
    paused = {each: until for each, until in question.paused.items() if each != giver.name}
    questions.update(tx.conn, question.id, paused=paused)
    events.record(tx, question, HandOverFailed(by=giver.name, people=[name], error=error))
    text = f"{events.ref(question)} did not reach {name}, so it is still waiting for you. {error}"
    for own in reminders.where_to_remind(tx, question, giver):
        if own.state == DeliveryState.SENT:
            reminders.queue_reminder(tx, own, {"people": [giver.name], "asked_for": True, "text": text})
