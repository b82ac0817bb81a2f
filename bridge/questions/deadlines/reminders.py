"""Reminders, and "Remind me later". Closing a question removes its timers."""

from bridge.core import access, events, outbox, presence
from bridge.core.event_types.questions import Reminded
from bridge.core.roster import Change
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, offers
from bridge.questions.views import vote_of
from channels import traits
from channels.values import Receipt
from storage.models import Delivery, Question, Timer
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, TimerKind

JUST_TOLD_SECONDS = 60


def plan(tx: Tx, question: Question, first_card_at: float) -> None:
    if every := question.rules["remind_every"]:
        timers.put(tx.conn, question.id, TimerKind.REMIND, first_card_at + every)


def remind(tx: Tx, timer: Timer) -> None:
    question = questions.get(tx.conn, timer.subject)
    asked = access.still_on(tx.team, question, question.people)
    rounds = timer.step
    if _queue_reminders(tx, question, [person for person in asked if is_awaited(tx, question, person)]):
        rounds += 1
    every = question.rules["remind_every"]
    if every and rounds < question.rules["max_reminders"]:
        # From now, not from when it was due: after downtime that makes one catch-up and no burst.
        timers.put(tx.conn, question.id, TimerKind.REMIND, tx.now + every, step=rounds)


def is_awaited(tx: Tx, question: Question, person: Person) -> bool:
    """Say whether a person has neither voted, nor asked to be left alone for now, nor is away."""
    paused_until = question.paused.get(person.name, 0)
    is_paused = paused_until is None or paused_until > tx.now
    return not is_paused and not vote_of(question, person) and not presence.is_away(tx, person)


def _queue_reminders(tx: Tx, question: Question, people: list[Person]) -> bool:
    """Remind those who are awake, and say whether anyone was."""
    awake = [person for person in people if cards.earliest_for(tx, question, person) <= tx.now]
    # An escalation, a late mail or the end of a snooze may fall due with a reminder, and one message is enough.
    just_now = tx.now - min(JUST_TOLD_SECONDS, (question.rules["remind_every"] or 0) / 2)
    due = [person for person in awake if (question.paused.get(person.name) or 0) <= just_now]
    reminded: dict[str, None] = {}
    known_as = {handle: person.name for person in due for handle in person.handles}
    for delivery in deliveries.of_question(tx.conn, question.id):
        names = list(dict.fromkeys(known_as[handle] for handle in delivery.people if handle in known_as))
        if names and delivery.state == DeliveryState.SENT and delivery.due_at <= just_now:
            queue_reminder(tx, delivery, {"people": names})
            reminded.update(dict.fromkeys(names))
    if reminded:
        events.record(tx, question, Reminded(people=list(reminded)))
    return bool(reminded)


def snooze(tx: Tx, question: Question, person: Person) -> Receipt:
    prompt = offers.prompt_for(tx, question, person)
    why_not = offers.why_not_snooze(tx, question, person)
    if why_not is None and not where_to_remind(tx, question, person):
        why_not = "No message about it has reached you, so a reminder would not either."
    if why_not:
        return Receipt("unclear", f"No reminder of {prompt.ref} was set. {why_not}", prompt)
    until = tx.now + offers.SNOOZE_SECONDS
    questions.update(tx.conn, question.id, paused={**question.paused, person.name: until})
    timers.put(tx.conn, question.id, TimerKind.SNOOZE, until, person=person.name)
    return Receipt("noted", f"You will be reminded of {prompt.ref} in an hour.", prompt)


def end_snooze(tx: Tx, timer: Timer) -> None:
    question = questions.get(tx.conn, timer.subject)
    person = tx.team.find(timer.person) or Person(timer.person)
    if not (access.counts(tx.team, question, timer.person) and is_awaited(tx, question, person)):
        return
    sent = [delivery for delivery in where_to_remind(tx, question, person) if delivery.state == DeliveryState.SENT]
    for delivery in sent:
        queue_reminder(tx, delivery, {"people": [timer.person], "asked_for": True})
    if sent:
        events.record(tx, question, Reminded(people=[timer.person]))


def rename_snoozes(tx: Tx, question: Question, change: Change) -> None:
    taken = [timers.take(tx.conn, question.id, TimerKind.SNOOZE, person=name) for name in question.paused]
    for timer in filter(None, taken):
        if name := change.name_now(timer.person):
            timers.put(tx.conn, question.id, TimerKind.SNOOZE, timer.due_at, person=name)


def where_to_remind(tx: Tx, question: Question, person: Person) -> list[Delivery]:
    """Give a person's cards that have been sent, or are going out just now."""
    placed = [delivery for delivery in deliveries.of_question(tx.conn, question.id) if _is_out(tx, delivery)]
    if own := [delivery for delivery in placed if person.among(delivery.people)]:
        return own
    # A member of the workspace, or someone added later, has no card of their own: they get it in a group's thread.
    return [delivery for delivery in placed if _can_mention_in_group(delivery)][:1]


def _is_out(tx: Tx, delivery: Delivery) -> bool:
    if delivery.state == DeliveryState.QUEUED:
        return delivery.due_at <= tx.now and not delivery.error
    return delivery.state == DeliveryState.SENT


def _can_mention_in_group(delivery: Delivery) -> bool:
    channel = traits(delivery.channel)
    return channel.can_mention and not channel.is_personal(delivery.address)


def queue_reminder(tx: Tx, delivery: Delivery, reminder: outbox.Reminder) -> None:
    name = f"{delivery.id}:{','.join(reminder['people'])}:{reminder.get('handed_by', '')}"
    payload: outbox.ReminderJob = {**reminder, "delivery": delivery.id}
    outbox.queue(tx, outbox.REMIND, name, outbox.lane(delivery.channel, delivery.address), payload)
