"""Grants: what "Allow for this session" lets run with no card, until it ends. A grant's id is its question's."""

from dataclasses import dataclass

from bridge.core import events
from bridge.core.transaction import Tx
from bridge.questions import cards, routing
from bridge.questions.kinds import permission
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
    """End a grant now, take back an Allow that no call has taken, and say what was done."""
    ref, approval, done = events.ref(question), approvals.find(tx.conn, question.id), []
    if _holds(tx, question):
        _end(tx, question, "revoked", f"{by} revoked the grant", by=by)
        done.append(f"The grant of {ref} is revoked. The next such call is asked about.")
    if approval and approval.returned_at is None and approval.reported is None and permission.allows(question):
        approvals.update(tx.conn, question.id, reported=permission.TAKEN_BACK)
        timers.take(tx.conn, question.id, TimerKind.UNCLAIMED)
        afterword = f"The call was never made: {by} took the Allow back."
        cards.change(tx, questions.get(tx.conn, question.id), unclaimed=None, afterword=afterword)
        events.record(tx, "call_ended", question, outcome="not_made", detail=f"{by} took the Allow back.")
        done.append(f"The Allow of {ref} is taken back, so its call will not be made.")
    return " ".join(done) or f"{ref} allows nothing more, so nothing was changed."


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
