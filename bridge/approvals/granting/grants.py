"""Grants: what "Allow for this session" lets run with no card, until it ends. A grant's id is its question's."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from bridge.approvals import identity, options, reports
from bridge.core import access, events, user_groups
from bridge.core.event_types.approvals import CallEnded, GrantEnded, GrantEnding, GrantUsed
from bridge.core.roster import Change
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, closing
from bridge.questions.replies import new_starters
from channels.text.plain import shorten
from channels.values import Receipt
from storage.models import Approval, Question, Timer
from storage.queries import approvals, interruptions, questions, timers
from storage.types import Starter, Status, TimerKind

# Slack allows 50 redraws a minute, so after the first few uses, the count on a card is renewed only so often.
USES_SHOWN_AT_ONCE = 5
RECOUNT_SECONDS = 10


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


def start(tx: Tx, question: Question) -> Question:
    """Put the grant of an answer in force, and allow the open approvals that it covers."""
    assert question.outcome
    until = tx.now + tx.policy.grant_seconds
    grant = questions.change(tx.conn, question.id, granted_until=until, granted_by=question.outcome["by"])
    timers.put(tx.conn, grant.id, TimerKind.GRANT, until)
    offer = approvals.get_grant(tx.conn, grant.id)
    if options.gives_wider_grant(question):
        offer = approvals.change_grant(tx.conn, grant.id, scope=offer.wider_scope, covers=offer.wider_covers)
    for found in approvals.open_in(tx.conn, offer.scope):
        covered = new_starters.follow_key(tx, found)
        is_overdue = covered.expires_at is not None and covered.expires_at < tx.now
        may_be_denied = bool(covered.unconfirmed_replies)
        is_givers_own = access.has_started(covered, _giver(tx, grant))
        if covered.closed_at is None and not (is_overdue or may_be_denied or is_givers_own):
            grant = _allow_open(tx, grant, covered)
    return grant


def _allow_open(tx: Tx, grant: Question, question: Question) -> Question:
    """Close an open approval as allowed by a grant, and give the grant as it then is."""
    assert grant.outcome
    closing.close(
        tx,
        question,
        Status.ANSWERED,
        text="Allow",
        values=[options.ALLOW],
        note=f"The grant of {events.ref(grant)} covers it.",
        by=grant.outcome["by"],
        via=grant.outcome["via"],
        grant=events.ref(grant),
    )
    approval = approvals.change(tx.conn, question.id, grant_id=grant.id)
    return use(tx, grant, approval.tool or "", approval.input, for_ref=events.ref(question))


def covering(tx: Tx, scope: str, starters: Collection[Starter]) -> Question | None:
    """Find a grant in force that none of those who have started the call has given."""
    for question in approvals.granted_in(tx.conn, scope):
        giver = _giver(tx, question)
        is_givers_own = giver is not None and access.is_among(starters, giver)
        is_in_doubt = giver is not None and user_groups.doubt_about(tx.team, question.route, giver.name)
        if holds(tx, question) and not (is_givers_own or is_in_doubt):
            return question
    return None


def _giver(tx: Tx, grant: Question) -> Person | None:
    return tx.team.find(grant.granted_by or "")


def use(tx: Tx, question: Question, tool: str, call: str, **about: Any) -> Question:
    """Count a call that a grant has allowed. `call` is its input, as JSON, and `about` goes into its event."""
    uses = (question.grant_uses or 0) + 1
    events.record(
        tx, question, GrantUsed(grant_id=question.id, tool=tool, call=shorten(call, 300), input=call, **about)
    )
    if uses <= USES_SHOWN_AT_ONCE:
        question, _ = cards.change(tx, question, grant_uses=uses)
        return question
    timers.put(tx.conn, question.id, TimerKind.GRANT_USES, math.ceil(tx.now / RECOUNT_SECONDS) * RECOUNT_SECONDS)
    return questions.change(tx.conn, question.id, grant_uses=uses)


def show_uses(tx: Tx, timer: Timer) -> None:
    if question := questions.find(tx.conn, timer.subject):
        cards.change(tx, question)


def listed(tx: Tx, routes: Collection[str] | None = None, skipped: int = 0, limit: int | None = None) -> list[Listed]:
    in_force = approvals.in_force(tx.conn, tx.now, routes, skipped, limit)
    return [_as_listed(tx, question) for question in in_force if holds(tx, question)]


def _as_listed(tx: Tx, question: Question) -> Listed:
    return Listed(
        id=question.id,
        ref=events.ref(question),
        agent=question.agent,
        session=question.session,
        route=question.route,
        covers=approvals.get_grant(tx.conn, question.id).covers,
        question=question.question,
        by=question.granted_by or "",
        until=question.granted_until or 0,
        uses=question.grant_uses or 0,
    )


def revoke(tx: Tx, question: Question, by: str, *, means_the_call: bool = False) -> Receipt:
    """End a grant now, take back each Allow that no call has taken, and say what was done."""
    ref = events.ref(question)
    done = []
    detail = f"{by} took the Allow back."
    if holds(tx, question):
        _end(tx, question, "revoked", f"{by} revoked the grant", by=by)
        done.append(f"The grant of {ref} is revoked. The next such call is asked about.")
    for covered in filter(_is_unclaimed, approvals.allowed_by(tx.conn, question.id)):
        done.append(_take_back(tx, covered, detail, by))
    approval = approvals.find(tx.conn, question.id) if options.allows(question) else None
    if approval and _is_unclaimed(approval):
        done.append(_take_back(tx, approval, detail, by))
    elif approval and means_the_call and approval.returned_at is not None and not question.taken_back:
        too_late = f"Too late to take back {ref}: the agent has the Allow, so its call may have run."
        return Receipt("closed", " ".join([too_late, *done]))
    if not done:
        return Receipt("closed", f"{ref} allows nothing more, so nothing was changed.")
    return Receipt("noted", " ".join(done))


def has_unclaimed_allow(tx: Tx, question: Question) -> bool:
    return _is_unclaimed(approvals.get(tx.conn, question.id))


def _is_unclaimed(approval: Approval) -> bool:
    return approval.returned_at is None and approval.reported is None


def _take_back(tx: Tx, approval: Approval, detail: str, by: str | None = None) -> str:
    question = questions.get(tx.conn, approval.question_id)
    approvals.update(tx.conn, question.id, reported="taken_back")
    timers.remove(tx.conn, question.id, TimerKind.UNCLAIMED)
    note = f"The call was never made: {detail}"
    question, placed = cards.change(tx, question, unclaimed=None, taken_back=True, execution_note=note)
    reports.tell_others_by_mail(tx, question, placed, by)
    events.record(tx, question, CallEnded(outcome="not_made", detail=detail))
    return f"The Allow of {events.ref(question)} is taken back, so its call will not be made."


def expire(tx: Tx, timer: Timer) -> None:
    _end(tx, questions.get(tx.conn, timer.subject), "expired", "The grant has run out")


def follow_team(tx: Tx, change: Change) -> None:
    """Keep each grant with its giver when they are renamed, and end it when they have left its route."""
    for question in approvals.granted(tx.conn):
        old = question.granted_by or ""
        giver = None if old in change.split else change.name_now(old)
        if giver is None or not access.may_count(tx.team, question, giver):
            _end(tx, question, "giver_left", f"The grant lapsed when {giver or old} left its route")
        elif not tx.team.routes[question.route].self_approval and "starters" not in question.rules:
            _end(tx, question, "route_changed", "The grant lapsed when its route came to forbid self-approval")
        elif giver != old:
            questions.update(tx.conn, question.id, granted_by=giver)


def end_on(tx: Tx, route: str | None, reason: GrantEnding, told: str) -> None:
    """End the grants on one route, or on all."""
    for question in approvals.granted(tx.conn):
        if route in (None, question.route):
            _end(tx, question, reason, told)


def end_for_session(tx: Tx, session_id: str, reason: GrantEnding, told: str) -> None:
    for question in approvals.granted_to(tx.conn, session_id):
        _end(tx, question, reason, told)


def take_back_if_unclaimed(tx: Tx, question: Question, detail: str) -> None:
    if options.allows(question) and has_unclaimed_allow(tx, question):
        _take_back(tx, approvals.get(tx.conn, question.id), detail)


def take_back_from_session(tx: Tx, session_id: str, by: str) -> None:
    """Take back each Allow that none of a session's calls has taken. The same call is later asked about anew."""
    for question in approvals.unclaimed_by(tx.conn, session_id, tx.now - identity.KEPT_SECONDS):
        if options.allows(question):
            interruptions.remove(tx.conn, question.id)
            _take_back(tx, approvals.get(tx.conn, question.id), f"{by} stopped its session.", by)


def _end(tx: Tx, question: Question, reason: GrantEnding, told: str, by: str | None = None) -> None:
    uses = question.grant_uses or 0
    timers.remove(tx.conn, question.id, TimerKind.GRANT)
    further = "1 further use" if uses == 1 else f"{uses} further uses"
    cards.change(tx, question, granted_until=None, execution_note=f"{told}, after {further}.")
    events.record(tx, question, GrantEnded(grant_id=question.id, reason=reason, by=by))


def holds(tx: Tx, question: Question) -> bool:
    return (question.granted_until or 0) > tx.now and access.may_count(tx.team, question, question.granted_by or "")
