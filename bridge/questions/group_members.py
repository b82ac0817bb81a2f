"""Questions on a route that asks a user group: refusing one that it could not settle, and asking whoever joins."""

from collections.abc import Sequence

from bridge.core import access, events, user_groups
from bridge.core.errors import invalid
from bridge.core.event_types.questions import Escalated
from bridge.core.team import Route, Team
from bridge.core.transaction import Tx
from bridge.questions import invitations
from bridge.questions.routing import Routed
from storage.models import Question
from storage.queries import questions, timers
from storage.types import EscalationStep, Starter, TimerKind


def check(team: Team, routed: Routed, quorum: int, starters: Sequence[Starter]) -> None:
    """Refuse a question for which a group has too few members, or whose members it could mistake."""
    route = routed.route
    if routed.asks_user_group and len(routed.people) < quorum:
        raise invalid(_too_few(team, routed, quorum))
    if problem := user_groups.why_not_told_apart(team, route, quorum, starters):
        raise invalid(f"The route `{route.name}` must know who is who, and {problem}")


def _too_few(team: Team, routed: Routed, quorum: int) -> str:
    route = routed.route
    assert route.user_group
    problem = f"The route `{route.name}` has nobody to ask."
    if routed.people:
        problem = (
            f"A quorum of {quorum} on the route `{route.name}` cannot be met: only {len(routed.people)} would be asked."
        )
    fix = user_groups.problem_on(team, route.name) or f"The operator must add people to {route.user_group.title}."
    return f"{problem} {fix}"


def follow(tx: Tx, question: Question) -> Question:
    """Ask those who have joined a group that was asked, and put them in the steps that are still to come."""
    route = tx.team.routes[question.route]
    if not route.user_groups:
        return question
    steps = [_with_members(tx.team, route, step) for step in question.rules["escalate"]]
    first = route.ask if question.rules.get("asks_user_group") else ()
    hand_to = _joined(question.rules["hand_to"], first, *(step["ask"] for step in steps))
    rules = {**question.rules, "escalate": steps, "hand_to": hand_to}
    if rules != question.rules:
        question = questions.change(tx.conn, question.id, rules=rules)

    next_step = timers.find(tx.conn, question.id, TimerKind.ESCALATE)
    taken = steps[: next_step.step] if next_step else steps
    members = {name for group in route.user_groups for name in tx.team.group_members[group]}
    due = [name for name in _joined(first, *(step["ask"] for step in taken)) if name in members]
    joiners = [person for person in access.still_on(tx.team, question, due) if not person.among(question.people)]
    if not joiners:
        return question
    invitations.add(tx, question, joiners)
    events.record(tx, question, Escalated(people=[person.name for person in joiners], reason="joined"))
    return questions.get(tx.conn, question.id)


def _with_members(team: Team, route: Route, step: EscalationStep) -> EscalationStep:
    groups = [each.user_group for each in route.escalate if each.user_group and each.after == step["after"]]
    return {"after": step["after"], "ask": _joined(step["ask"], *(team.group_members[group] for group in groups))}


def _joined(*lists: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for names in lists for name in names))
