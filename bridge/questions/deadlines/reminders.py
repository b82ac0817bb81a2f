"""Reminders, escalation and "Remind me later". Closing a question removes its timers."""

from bridge.core import access, events, outbox, quiet_hours
from bridge.core.event_types.questions import Escalated, EscalationReason, Reminded
from bridge.core.roster import Change
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, offers
from bridge.questions.replies import votes
from channels import traits
from channels.values import Receipt
from storage.models import Delivery, Question, Timer
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, TimerKind, Urgency


def plan(tx: Tx, question: Question, first_card_at: float) -> None:
    """Set the first reminder and escalation. They count from the first card, which may wait for the morning."""
    if every := question.rules["remind_every"]:
        timers.put(tx.conn, question.id, TimerKind.REMIND, first_card_at + every)
    if steps := question.rules["escalate"]:
        timers.put(tx.conn, question.id, TimerKind.ESCALATE, first_card_at + steps[0]["after"])


def remind(tx: Tx, timer: Timer) -> None:
    question = questions.get(tx.conn, timer.subject)
    asked = access.still_on(tx.team, question, question.people)
    reminded = _queue_reminders(tx, question, [person for person in asked if is_awaited(tx, question, person)])
    rounds = timer.step + reminded
    if rounds < question.rules["max_reminders"] and (every := question.rules["remind_every"]):
        # From now, not from when it was due: after downtime that makes one catch-up and no burst.
        timers.put(tx.conn, question.id, TimerKind.REMIND, tx.now + every, step=rounds)


def is_awaited(tx: Tx, question: Question, person: Person) -> bool:
    """Whether they have neither voted, nor asked to be left alone for now."""
    until = question.paused.get(person.name, 0)
    return until is not None and until <= tx.now and not votes.of(question, person)


def _queue_reminders(tx: Tx, question: Question, people: list[Person]) -> bool:
    """Remind those who are awake. Returns whether anyone was."""
    awake = [p for p in people if question.urgency == Urgency.BLOCKING or quiet_hours.after_quiet(p, tx.now) <= tx.now]
    reminded: dict[str, None] = {}
    known_as = {handle: person.name for person in awake for handle in person.handles}
    for delivery in deliveries.of_question(tx.conn, question.id):
        names = list(dict.fromkeys(known_as[handle] for handle in delivery.people if handle in known_as))
        if names and delivery.state == DeliveryState.SENT:
            queue_reminder(tx, delivery, {"people": names})
            reminded.update(dict.fromkeys(names))
    if reminded:
        events.record(tx, question, Reminded(people=list(reminded)))
    return bool(reminded)


def escalate(tx: Tx, timer: Timer) -> None:
    """Take this step, together with any later ones that downtime has made overdue."""
    question = questions.get(tx.conn, timer.subject)
    steps = question.rules["escalate"]
    started = timer.due_at - steps[timer.step]["after"]
    overdue = [step for step in steps[timer.step + 1 :] if started + step["after"] <= tx.now]
    _take_steps(tx, question, timer.step, 1 + len(overdue), started, "no_answer")


def escalate_if_unreached(tx: Tx, question_id: str) -> None:
    """Take the next step at once if every delivery has failed."""
    while deliveries.all_have_failed(tx.conn, question_id):
        timer = timers.take(tx.conn, question_id, TimerKind.ESCALATE)
        if timer is None:
            return
        question = questions.get(tx.conn, question_id)
        _take_steps(tx, question, timer.step, 1, tx.now - question.rules["escalate"][timer.step]["after"], "unreached")


def _take_steps(tx: Tx, question: Question, first: int, count: int, started: float, reason: EscalationReason) -> None:
    steps = question.rules["escalate"]
    names = [name for step in steps[first : first + count] for name in step["ask"]]
    people = access.still_on(tx.team, question, names)
    add_people(tx, question, people)
    events.record(tx, question, Escalated(people=[person.name for person in people], reason=reason))
    if (following := first + count) < len(steps):
        timers.put(tx.conn, question.id, TimerKind.ESCALATE, started + steps[following]["after"], step=following)


def snooze(tx: Tx, question: Question, person: Person) -> Receipt:
    prompt, why_not = offers.prompt_for(tx, question, person), offers.why_not_snooze(tx, question, person)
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
    sent = [d for d in where_to_remind(tx, question, person) if d.state == DeliveryState.SENT]
    if sent and access.counts(tx.team, question, timer.person) and is_awaited(tx, question, person):
        for delivery in sent:
            queue_reminder(tx, delivery, {"people": [timer.person], "asked_for": True})
        events.record(tx, question, Reminded(people=[timer.person]))


def rename_snoozes(tx: Tx, question: Question, change: Change) -> None:
    taken = [timers.take(tx.conn, question.id, TimerKind.SNOOZE, person=name) for name in question.paused]
    for timer in filter(None, taken):
        if name := change.name_now(timer.person):
            timers.put(tx.conn, question.id, TimerKind.SNOOZE, timer.due_at, person=name)


def where_to_remind(tx: Tx, question: Question, person: Person) -> list[Delivery]:
    """Give a person's cards that have been sent, or are going out just now."""
    placed = [
        d
        for d in deliveries.of_question(tx.conn, question.id)
        if d.state == DeliveryState.SENT or (d.state == DeliveryState.QUEUED and d.due_at <= tx.now and not d.error)
    ]
    # A member of the workspace, or someone added later, has no card of their own: they get it in a group's thread.
    groups = [d for d in placed if traits(d.channel).can_mention and not traits(d.channel).is_personal(d.address)]
    return [d for d in placed if person.among(d.people)] or groups[:1]


def queue_reminder(tx: Tx, delivery: Delivery, reminder: outbox.Reminder) -> None:
    name = f"{delivery.id}:{','.join(reminder['people'])}:{reminder.get('handed_by', '')}"
    payload: outbox.ReminderJob = {**reminder, "delivery": delivery.id}
    outbox.queue(tx, outbox.REMIND, name, outbox.lane(delivery.channel, delivery.address), payload)


def add_people(tx: Tx, question: Question, people: list[Person]) -> None:
    questions.update(tx.conn, question.id, people=list(dict.fromkeys([*question.people, *(p.name for p in people)])))
    cards.reach(tx, question, people)
