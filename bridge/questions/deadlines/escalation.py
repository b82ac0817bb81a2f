"""Asking more people, step by step, while a question has no answer."""

from collections.abc import Sequence

from bridge.core import access, events, user_groups
from bridge.core.event_types.questions import Escalated, EscalationReason
from bridge.core.transaction import Tx
from bridge.questions import invitations
from bridge.questions.deadlines import hand_overs
from bridge.questions.kinds import kind_of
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
        if not _take_next_step(tx, question_id, "unreached"):
            return


def escalate_if_too_few(tx: Tx, question_id: str) -> None:
    """Take steps at once until there are enough people who are not away, and have not started the question."""
    while invitations.has_too_few(tx, questions.get(tx.conn, question_id)):
        if not _take_next_step(tx, question_id, "too_few"):
            _ask_newcomers(tx, questions.get(tx.conn, question_id))
            return


def _ask_newcomers(tx: Tx, question: Question) -> None:
    """Ask those whom a route's `ask` has gained since a question was asked, unless `to` has left others out of it."""
    route = tx.team.routes.get(question.route)
    known = question.rules["hand_to"]  # the route's people at that time. The settings' route keeps none
    if route is None or not known:
        return
    unasked = [person for person in access.still_on(tx.team, question, route.ask) if not person.among(question.people)]
    is_narrowed = not question.rules.get("asks_user_group") and any(person.among(known) for person in unasked)
    if unasked and not is_narrowed:
        invitations.add(tx, question, unasked)
        events.record(tx, question, Escalated(people=[person.name for person in unasked], reason="too_few"))


def give_up_if_all_away(tx: Tx, question_id: str) -> None:
    """Let a question's kind end it, if all who could answer it are away. An unread group may have others."""
    question = questions.get(tx.conn, question_id)
    if invitations.has_nobody(tx, question) and not user_groups.problem_on(tx.team, question.route):
        kind_of(tx, question).on_all_away(tx, question, invitations.who_is_away(tx, question))


def make_up_for_leavers(tx: Tx, question: Question) -> None:
    """Go on without those who have left a question's route, or have been barred."""
    route = tx.team.routes[question.route]
    hand_overs.return_from_leavers(tx, question)
    _replace_leavers(tx, question, route.ask)
    escalate_if_too_few(tx, question.id)
    if "starters" in question.rules:  # the route may have gained steps that the question does not have
        _replace_leavers(tx, questions.get(tx.conn, question.id), route.everyone)
    give_up_if_all_away(tx, question.id)


def _replace_leavers(tx: Tx, question: Question, present: Sequence[str]) -> None:
    """Ask these of the route's present people, if too few are left of those who were asked."""
    left = {person.name for person in access.still_on(tx.team, question, question.people)}
    if len(left) >= question.quorum or access.open_workspace(tx.team, question):
        return
    on_route = access.still_on(tx.team, question, present)
    if people := [person for person in on_route if person.name not in left]:
        invitations.add(tx, question, people)
        events.record(tx, question, Escalated(people=[person.name for person in people], reason="replaced"))


def _take_next_step(tx: Tx, question_id: str, reason: EscalationReason) -> bool:
    """Take a step before its time, and say whether there was one."""
    timer = timers.take(tx.conn, question_id, TimerKind.ESCALATE)
    if timer is None:
        return False
    question = questions.get(tx.conn, question_id)
    started = tx.now - question.rules["escalate"][timer.step]["after"]
    _take_steps(tx, question, first=timer.step, count=1, started=started, reason=reason)
    return True


def _take_steps(
    tx: Tx, question: Question, *, first: int, count: int, started: float, reason: EscalationReason
) -> None:
    """Ask the people of some steps, and plan the one after. Each step's `after` counts from `started`."""
    steps = question.rules["escalate"]
    following = first + count
    names = [name for step in steps[first:following] for name in step["ask"]]
    people = access.still_on(tx.team, question, names)
    invitations.add(tx, question, people)
    if people:
        events.record(tx, question, Escalated(people=[person.name for person in people], reason=reason))
    if following < len(steps):
        timers.put(tx.conn, question.id, TimerKind.ESCALATE, started + steps[following]["after"], step=following)
