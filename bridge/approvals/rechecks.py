"""Checking an Allow again, for a caller that has held it while it waited for the other calls of a batch."""

from bridge.approvals import objections, options, outcomes, reports
from bridge.approvals.arguments import ApprovalResult, RecheckArguments, ReportArguments
from bridge.approvals.granting import grants
from bridge.core import events
from bridge.core.errors import invalid
from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import approvals, questions


def recheck(tx: Tx, question: Question, arguments: RecheckArguments) -> ApprovalResult:
    """Say whether a call that has not been made yet may still be. If not, its card says that it was never made."""
    approval = approvals.find(tx.conn, question.id)
    if approval is None or not options.allows(question):
        raise invalid(f"{events.ref(question)} is not an approval whose allow you were given.")
    if arguments.call_id and approvals.find_granted_call(tx.conn, question.agent, arguments.call_id):
        denial = _by_comment(tx, question) or _by_end_of_grant(tx, question)
        return denial or outcomes.still_allowed(tx, question)
    if approval.returned_at is None:
        raise invalid(f"{events.ref(question)} is not an approval whose allow you were given.")

    denial = _by_comment(tx, question)
    if denial is None and objections.has_unsent(tx, question):
        denial = outcomes.stopped_by_objection(tx, question)
    if denial is None and approval.grant_id:
        grant = questions.get(tx.conn, approval.grant_id)
        denial = _by_comment(tx, grant) or _by_end_of_grant(tx, grant)
    if denial:
        not_made = ReportArguments(outcome="not_made", detail="It was stopped while it waited for other calls.")
        reports.report(tx, question, not_made)
        return denial
    if approval.reported:
        return outcomes.used(tx, question, approval.returned_at)
    return outcomes.still_allowed(tx, question)


def _by_comment(tx: Tx, question: Question) -> ApprovalResult | None:
    if said := objections.to_allow(tx, question):
        return outcomes.stopped_by_comment(tx, question, said)
    return None


def _by_end_of_grant(tx: Tx, grant: Question) -> ApprovalResult | None:
    if grants.holds(tx, grant):
        return None
    return outcomes.grant_has_ended(tx, grant)
