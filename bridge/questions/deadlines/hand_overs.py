"""Handing a question to someone else. The giver can still answer, or a quorum could become impossible."""

from bridge.core import events
from bridge.core.event_types.questions import Escalated, HandOverFailed
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, offers, routing
from bridge.questions.deadlines import reminders
from channels.text import wording
from channels.values import Offer, Receipt
from storage.models import Delivery, Question
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, TimerKind


def delegate(tx: Tx, question: Question, giver: Person, name: str) -> Receipt:
    """Send the question to its new person, and stop the giver's reminders."""
    prompt = offers.prompt_for(tx, question, giver)
    target = tx.team.find(name)
    why_not = offers.why_not_hand(tx, question, giver, name)
    if why_not or target is None:
        others = ", ".join(other for other in prompt.hand_to if other != name) or "nobody else"
        message = f"{prompt.ref} can be handed to: {others}."
        if name:
            message += f" {why_not}"
        return Receipt("unclear", message, prompt, offer=Offer())

    paused = {**question.paused, giver.name: None}
    paused.pop(target.name, None)
    question = questions.change(tx.conn, question.id, paused=paused)
    timers.remove(tx.conn, question.id, TimerKind.SNOOZE, person=giver.name)
    arrives_at = _send_to(tx, question, giver, target)
    events.record(tx, question, Escalated(people=[target.name], reason="handed", by=giver.name))

    message = f"{prompt.ref} was handed to {target.name}"
    if arrives_at > tx.now:
        message += f", who gets it on {wording.format_time(arrives_at, giver.timezone)}, after quiet hours"
    return Receipt("noted", f"{message}. You are told if it does not arrive.", prompt)


def _send_to(tx: Tx, question: Question, giver: Person, target: Person) -> float:
    """Queue the new person's cards, or a reminder where they have one. Gives when the first is due."""
    cards.add_people(tx, question, [target], is_handed=True)
    own = offers.own_deliveries(tx, question, target)
    live = [delivery for delivery in own if delivery.state != DeliveryState.FAILED]
    if not live:  # their card has failed before, and `email_after` has held their mail back
        due_at = cards.earliest_for(tx, question, target)
        live = [cards.send_to(tx, question, target, on, due_at) for on in cards.not_yet_mailed(tx, question, target)]
    for delivery in live:
        if delivery.state == DeliveryState.SENT:
            reminders.queue_reminder(tx, delivery, {"people": [target.name], "handed_by": giver.name})
        deliveries.update(tx.conn, delivery.id, handed_by=giver.name)
    return min(delivery.due_at for delivery in live)


def return_from_leavers(tx: Tx, question: Question) -> None:
    """Give a question back to whoever handed it to someone who has since left its route, or has been barred."""
    for delivery in deliveries.of_question(tx.conn, question.id):
        if delivery.handed_by and not routing.can_be_answered_at(tx, question, delivery):
            did_not_arrive(tx, delivery, "They can no longer answer it.")


def did_not_arrive(tx: Tx, delivery: Delivery, error: str) -> None:
    """Give a question back to whoever handed it over, once no way to its new person is left."""
    question = questions.get(tx.conn, delivery.question_id)
    target = tx.team.at(delivery.channel, delivery.address)
    giver = tx.team.find(delivery.handed_by or "")
    deliveries.update(tx.conn, delivery.id, handed_by=None)
    if giver is None or question.closed_at is not None:
        return
    if target:
        theirs = offers.own_deliveries(tx, question, target)
    else:  # they have left the team, or this address
        theirs = [other for other in deliveries.of_question(tx.conn, question.id) if other.people == delivery.people]
    if any(other.handed_by for other in theirs):
        return
    name = target.name if target else delivery.address
    paused = {each: until for each, until in question.paused.items() if each != giver.name}
    questions.update(tx.conn, question.id, paused=paused)
    events.record(tx, question, HandOverFailed(by=giver.name, people=[name], error=error))
    text = f"{events.ref(question)} did not reach {name}, so it is still waiting for you. {error}"
    for own in reminders.where_to_remind(tx, question, giver):
        if own.state == DeliveryState.SENT:
            reminders.queue_reminder(tx, own, {"people": [giver.name], "asked_for": True, "text": text})
