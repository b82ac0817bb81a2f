"""Asking more people, step by step, while a question has no answer."""

from bridge.core import access, events
from bridge.core.event_types.questions import Escalated, EscalationReason
from bridge.core.transaction import Tx
from bridge.questions import cards
from storage.models import Question, Timer
from storage.queries import deliveries, questions, timers
from storage.types import TimerKind


def plan(tx: Tx, question: Question, first_card_at: float) -> None:
    if steps := question.rules["escalate"]:
        timers.put(tx.conn, question.id, TimerKind.ESCALATE, first_card_at + steps[0]["after"])


def escalate(tx: Tx, timer: Timer) -> None:
    """Take this step, together with any later ones that downtime has made overdue."""
    question = questions.get(tx.conn, timer.subject)
    steps = question.rules["escalate"]
    started = timer.due_at - steps[timer.step]["after"]
    overdue = [step for step in steps[timer.step + 1 :] if started + step["after"] <= tx.now]
    _take_steps(tx, question, first=timer.step, count=1 + len(overdue), started=started, reason="no_answer")


def escalate_if_unreached(tx: Tx, question_id: str) -> None:
    """Take the next step at once if every delivery has failed."""
    while deliveries.all_have_failed(tx.conn, question_id):
        timer = timers.take(tx.conn, question_id, TimerKind.ESCALATE)
        if timer is None:
            return
        question = questions.get(tx.conn, question_id)
        started = tx.now - question.rules["escalate"][timer.step]["after"]
        _take_steps(tx, question, first=timer.step, count=1, started=started, reason="unreached")


def _take_steps(
    tx: Tx, question: Question, *, first: int, count: int, started: float, reason: EscalationReason
) -> None:
    """Ask the people of some steps, and plan the one after. Each step's `after` counts from `started`."""
    steps = question.rules["escalate"]
    following = first + count
    names = [name for step in steps[first:following] for name in step["ask"]]
    people = access.still_on(tx.team, question, names)
    cards.add_people(tx, question, people)
    events.record(tx, question, Escalated(people=[person.name for person in people], reason=reason))
    if following < len(steps):
        timers.put(tx.conn, question.id, TimerKind.ESCALATE, started + steps[following]["after"], step=following)
