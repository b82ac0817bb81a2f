"""Calls that a grant allows, and their repeats under a callId."""

from bridge.approvals import grants, outcomes
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import approvals, questions


def of_granted_call(tx: Tx, agent: str, call: ApprovalArguments, fingerprint: str) -> ApprovalResult | None:
    """Give the decision, if a grant has allowed a call with this callId before."""
    earlier = approvals.find_granted_call(tx.conn, agent, call.call_id) if call.call_id else None
    if earlier is None:
        return None
    if earlier.fingerprint != fingerprint:
        raise conflict()
    grant = questions.get(tx.conn, earlier.question_id)
    is_used = earlier.reported or outcomes.is_stale(tx, earlier.returned_at)
    if is_used or not grants.holds(tx, grant):
        return outcomes.used(tx, grant, earlier.returned_at)
    return outcomes.by_grant(tx, grant, call.input, returned_at=earlier.returned_at)


def remember_granted_call(tx: Tx, grant: Question, call: ApprovalArguments, fingerprint: str) -> None:
    if call.call_id:
        approvals.add_granted_call(tx.conn, grant, call.call_id, fingerprint, tx.now)


def conflict() -> Refusal:
    return Refusal("key_conflict", "This callId already names another call. Repeat that one exactly, or use a new id.")
