"""Calls that a grant allows. They have no question of their own, so their repeats are known by their callId alone."""

from bridge.approvals import identity, interruptions, options, outcomes
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult
from bridge.approvals.granting import grants
from bridge.approvals.identity import Identity
from bridge.core import events, exact_json
from bridge.core.agents import Agent
from bridge.core.transaction import Tx
from bridge.questions import results, starters
from channels.text.plain import escape_invisible
from storage.models import Question
from storage.queries import approvals, questions


def allow(tx: Tx, covering: list[Question], call: ApprovalArguments, named: Identity) -> ApprovalResult:
    """Allow a call. It takes more than one grant only if they cover different commands of its line."""
    refs = [events.ref(each) for each in covering]
    for each in covering:
        grants.use(
            tx,
            each,
            escape_invisible(call.tool),
            exact_json.dumps(call.input),
            call_id=named.call_id,
            requested_by=call.requested_by,
            grants=refs if len(refs) > 1 else None,
        )
    grant = covering[0]
    if named.call_id:
        approvals.add_granted_call(tx.conn, grant, named.call_id, named.fingerprint, tx.now)
    return outcomes.by_grant(tx, grant, call.input)


def stop_for_comment(tx: Tx, scope: str) -> ApprovalResult | None:
    """Deny a call that an ended grant had covered, if its card has a comment that the model has not had."""
    for question in approvals.with_unread_comments_in(tx.conn, scope):
        has_ended = options.gives_grant(question) and not grants.holds(tx, question)
        unread = [comment for comment in results.comments_of(tx, question) if comment["new"]]
        if has_ended and interruptions.is_called_for(unread):
            return outcomes.stopped_by_comment(tx, question, unread)
    return None


def as_repeat(tx: Tx, agent: Agent, call: ApprovalArguments, named: Identity) -> ApprovalResult | None:
    """Give the result, if a grant has allowed a call with this callId before."""
    if not named.call_id:
        return None
    earlier = approvals.find_granted_call(tx.conn, agent.name, named.call_id)
    if earlier is None:
        return None
    named.require_same_call(earlier.fingerprint)
    grant = questions.get(tx.conn, earlier.question_id)
    is_used = earlier.reported or identity.is_stale(tx, earlier.returned_at)
    if is_used or not grants.holds(tx, grant) or starters.own_answerer(tx, grant, call.requested_by):
        return outcomes.used(tx, grant, earlier.returned_at)
    return outcomes.by_grant(tx, grant, call.input, returned_at=earlier.returned_at)
