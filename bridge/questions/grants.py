"""Grants: what "Allow for this session" lets run with no card, until it ends. A grant's id is its question's."""

from dataclasses import dataclass

from bridge.core import events
from bridge.core.transaction import Tx
from bridge.questions import cards, routing
from storage.models import Question, Timer
from storage.queries import approvals, questions, timers
from storage.types import TimerKind


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    ref: str
    agent: str
    session: str | None
    route: str
    covers: str
    question: str
    by: str
    until: float
    uses: int


def covering(tx: Tx, scope: str) -> Question | None:
    return next((question for question in approvals.granted_in(tx.conn, scope) if _holds(tx, question)), None)


def use(tx: Tx, question: Question, tool: str, call: str) -> None:
    approvals.update_grant(tx.conn, question.id, uses=approvals.get_grant(tx.conn, question.id).uses + 1)
    events.record(tx, "grant_used", question, grantId=question.id, tool=tool, call=call)


def listed(tx: Tx) -> list[Listed]:
    found = [(q, approvals.get_grant(tx.conn, q.id)) for q in approvals.granted(tx.conn) if _holds(tx, q)]
    return [
        Listed(
            q.id,
            events.ref(q),
            q.agent,
            q.session,
            q.route,
            g.covers,
            q.question,
            _giver(q),
            q.granted_until or 0,
            g.uses,
        )
        for q, g in found
    ]


def revoke(tx: Tx, question: Question, by: str) -> str:
    """End a grant now, and say what was done."""
    if not _holds(tx, question):
        return f"{events.ref(question)} has no grant in force, so nothing was changed."
    _end(tx, question, "revoked", f"{by} revoked the grant", by=by)
    return f"The grant of {events.ref(question)} is revoked. The next such call is asked about."


def expire(tx: Tx, timer: Timer) -> None:
    _end(tx, questions.get(tx.conn, timer.subject), "expired", "The grant has run out")


def end_those_of_leavers(tx: Tx) -> None:
    for question in approvals.granted(tx.conn):
        if not _giver_is_here(tx, question):
            _end(tx, question, "giver_left", f"The grant lapsed when {_giver(question)} left the team")


def _end(tx: Tx, question: Question, reason: str, told: str, **more: str) -> None:
    uses = approvals.get_grant(tx.conn, question.id).uses
    timers.take(tx.conn, question.id, TimerKind.GRANT)
    cards.change(tx, question, granted_until=None, afterword=f"{told}, after {uses} further use{'s' * (uses != 1)}.")
    events.record(tx, "grant_ended", question, grantId=question.id, reason=reason, **more)


def _holds(tx: Tx, question: Question) -> bool:
    return (question.granted_until or 0) > tx.now and _giver_is_here(tx, question)


def _giver(question: Question) -> str:
    return (question.outcome["by"] if question.outcome else None) or ""


def _giver_is_here(tx: Tx, question: Question) -> bool:
    # A member of a workspace is not on the team, and is known only while they act.
    is_of_workspace = _giver(question) not in question.people and routing.open_workspace(tx, question) is not None
    return tx.team.find(_giver(question)) is not None or is_of_workspace
