"""Grants: what "Allow for this session" lets run with no card, until it ends. A grant's id is its question's."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from bridge.approvals import kind as permission
from bridge.core import access, events
from bridge.core.event_types.approvals import CallEnded, GrantEnded, GrantEnding, GrantUsed
from bridge.core.roster import Change
from bridge.core.transaction import Tx
from bridge.questions import cards, closing
from channels.text.plain import shorten
from channels.values import Receipt
from storage.models import Approval, Question, Timer
from storage.queries import approvals, questions, timers
from storage.types import Status, TimerKind

# Slack allows 50 redraws a minute, so after the first few uses, the count on a card is renewed only so often.
USES_SHOWN_AT_ONCE, RECOUNT_SECONDS = 5, 10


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
    return next((question for question in approvals.granted_in(tx.conn, scope) if holds(tx, question)), None)


def use(tx: Tx, question: Question, tool: str, call: str) -> Question:
    """Count a call that a grant has allowed. `call` is its input, as JSON."""
    uses = (question.grant_uses or 0) + 1
    events.record(tx, question, GrantUsed(grant_id=question.id, tool=tool, call=shorten(call, 300)))
    if uses <= USES_SHOWN_AT_ONCE:
        return cards.change(tx, question, grant_uses=uses)[0]
    timers.put(tx.conn, question.id, TimerKind.GRANT_USES, math.ceil(tx.now / RECOUNT_SECONDS) * RECOUNT_SECONDS)
    return questions.change(tx.conn, question.id, grant_uses=uses)


def show_uses(tx: Tx, timer: Timer) -> None:
    if question := questions.find(tx.conn, timer.subject):
        cards.change(tx, question)


def allow_waiting(tx: Tx, grant: Question) -> Question:
    """Allow the open approvals that a new grant covers."""
    assert grant.outcome
    by, via = grant.outcome["by"], grant.outcome["via"]
    why = f"The grant of {events.ref(grant)} covers it."
    for question in approvals.open_in(tx.conn, approvals.get_grant(tx.conn, grant.id).scope):
        is_overdue = question.expires_at is not None and question.expires_at < tx.now
        if is_overdue or question.waiting:  # a reply that waits to be confirmed may be a Deny
            continue
        closing.close(tx, question, Status.ANSWERED, text="Allow", values=[permission.ALLOW], note=why, by=by, via=via)
        approval = approvals.change(tx.conn, question.id, grant_id=grant.id)
        grant = use(tx, grant, approval.tool or "", approval.input)
    return grant


def listed(tx: Tx, routes: Collection[str] | None = None, skipped: int = 0, limit: int | None = None) -> list[Listed]:
    in_force = approvals.in_force(tx.conn, tx.now, routes, skipped, limit)
    found = [(q, approvals.get_grant(tx.conn, q.id)) for q in in_force if holds(tx, q)]
    return [
        Listed(
            q.id,
            events.ref(q),
            q.agent,
            q.session,
            q.route,
            g.covers,
            q.question,
            q.granted_by or "",
            q.granted_until or 0,
            q.grant_uses or 0,
        )
        for q, g in found
    ]


def revoke(tx: Tx, question: Question, by: str, *, means_the_call: bool = False) -> Receipt:
    """End a grant now, take back each Allow that no call has taken, and say what was done."""
    ref, done = events.ref(question), []
    if holds(tx, question):
        _end(tx, question, "revoked", f"{by} revoked the grant", by=by)
        done.append(f"The grant of {ref} is revoked. The next such call is asked about.")
    for covered in filter(_is_unclaimed, approvals.allowed_by(tx.conn, question.id)):
        done.append(_take_back(tx, covered, by))
    approval = approvals.find(tx.conn, question.id) if permission.allows(question) else None
    if approval and _is_unclaimed(approval):
        done.append(_take_back(tx, approval, by))
    elif approval and means_the_call and approval.returned_at is not None and not question.taken_back:
        too_late = f"Too late to take back {ref}: the agent has the Allow, so its call may have run."
        return Receipt("closed", " ".join([too_late, *done]))
    if not done:
        return Receipt("closed", f"{ref} allows nothing more, so nothing was changed.")
    return Receipt("noted", " ".join(done))


def _is_unclaimed(approval: Approval) -> bool:
    return approval.returned_at is None and approval.reported is None


def _take_back(tx: Tx, approval: Approval, by: str) -> str:
    question, detail = questions.get(tx.conn, approval.question_id), f"{by} took the Allow back."
    approvals.update(tx.conn, question.id, reported=permission.TAKEN_BACK)
    timers.take(tx.conn, question.id, TimerKind.UNCLAIMED)
    cards.change(tx, question, unclaimed=None, taken_back=True, afterword=f"The call was never made: {detail}")
    events.record(tx, question, CallEnded(outcome="not_made", detail=detail))
    return f"The Allow of {events.ref(question)} is taken back, so its call will not be made."


def expire(tx: Tx, timer: Timer) -> None:
    _end(tx, questions.get(tx.conn, timer.subject), "expired", "The grant has run out")


def follow_team(tx: Tx, change: Change) -> None:
    """Keep each grant with its giver when they are renamed, and end it when they have left its route."""
    for question in approvals.granted(tx.conn):
        old = question.granted_by or ""
        giver = None if old in change.split else change.name_now(old)
        if giver is None or not access.counts(tx.team, question, giver):
            _end(tx, question, "giver_left", f"The grant lapsed when {giver or old} left its route")
        elif giver != old:
            questions.update(tx.conn, question.id, granted_by=giver)


def end_on(tx: Tx, route: str | None, reason: GrantEnding, told: str) -> None:
    """End the grants on one route, or on all."""
    for question in approvals.granted(tx.conn):
        if route in (None, question.route):
            _end(tx, question, reason, told)


def _end(tx: Tx, question: Question, reason: GrantEnding, told: str, by: str | None = None) -> None:
    uses = question.grant_uses or 0
    timers.take(tx.conn, question.id, TimerKind.GRANT)
    cards.change(tx, question, granted_until=None, afterword=f"{told}, after {uses} further use{'s' * (uses != 1)}.")
    events.record(tx, question, GrantEnded(grant_id=question.id, reason=reason, by=by))


def holds(tx: Tx, question: Question) -> bool:
    return (question.granted_until or 0) > tx.now and access.counts(tx.team, question, question.granted_by or "")
