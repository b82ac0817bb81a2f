"""From a closed approval to what its caller is told, and then to what its card says has become of it."""

from typing import Any, cast

from bridge.approvals import abandonment, edits
from bridge.approvals import kind as permission
from bridge.approvals.arguments import ApprovalResult, ReportArguments
from bridge.core import events, exact_json
from bridge.core.errors import invalid
from bridge.core.event_types.approvals import CallEnded, CallOutcome, CallUnclaimed
from bridge.core.transaction import Tx
from bridge.questions import cards, results
from bridge.questions.shapes import QuestionResult
from channels import traits
from channels.text.plain import one_line
from channels.values import BY_SERVER
from storage.models import Question, Timer
from storage.queries import approvals, questions, timers
from storage.types import DeliveryState, Status, TimerKind

# For so long, an identical call finds an outcome that no call has taken, and a callId finds an Allow that it was given.
KEPT_SECONDS = 600
UNANSWERED = "Nobody answered in time, so this is denied. That is not a person's no: say so, and do not work around it."
_UNREACHED = "Nobody could be reached, so this is denied."
_NOT_WAITING = "Nothing has run: the agent had stopped waiting."
_RESTORED = "restored"
_VOID = (
    "askbridge was restored from a backup, so this Allow may have been used, and the call may have run. "
    "This repeat is denied. To make the call again, ask with a new callId."
)
_NEXT = {
    "allow": "Run exactly `input`, once.",
    "deny": "Do not run it. Tell the model `message`.",
    "pending": "Do not run it yet. Repeat this request to go on waiting: it sends nothing new.",
}


def is_still_for(tx: Tx, question: Question, waiter: str | None) -> bool:
    """Say whether an identical call with no callId means this approval."""
    if question.closed_at is None:
        return True
    approval = approvals.get(tx.conn, question.id)
    is_free = approval.returned_at is None and question.status != Status.CANCELLED
    is_theirs = waiter is not None and approval.returned_to == waiter and approval.reported is None
    return tx.now - question.closed_at < KEPT_SECONDS and (is_free or is_theirs)


def pending(result: QuestionResult) -> ApprovalResult:
    return _decided(result, "pending")


def hand_out(tx: Tx, question: Question, waiter: str | None, *, repeat: bool) -> ApprovalResult:
    """Give a closed approval's decision, and record that it has been given."""
    approval, result = approvals.get(tx.conn, question.id), results.return_to_agent(tx, question, repeat=repeat)
    if approval.returned_at is None:
        _mark_returned(tx, question, waiter)
    outcome = question.outcome
    if question.taken_back:
        return _decided(result, "deny", message="A person allowed this and then took that back, so it is denied.")
    if outcome is None or not permission.allows(question):
        return _decided(result, "deny", message=why_denied(result, question))
    if approval.reported == _RESTORED:
        return _decided(result, "deny", message=_VOID)
    if approval.returned_at is not None and (approval.reported or is_stale(tx, approval.returned_at)):
        return used(tx, question, approval.returned_at)
    asked, edited = exact_json.loads(approval.input), outcome.get("edited", [])
    allowed = edits.applied(asked, outcome.get("fields", {}), edited)
    decision = _allowed(result, allowed, approval.returned_at)
    if edited:
        decision["message"] = edits.told(outcome["by"], asked, allowed, edited)
    return decision


def _mark_returned(tx: Tx, question: Question, waiter: str | None) -> None:
    approvals.update(tx.conn, question.id, returned_at=tx.now, returned_to=waiter)
    timers.take(tx.conn, question.id, TimerKind.UNCLAIMED)
    if question.unclaimed:
        cards.change(tx, question, unclaimed=None, afterword="The agent has picked it up.")


def void_allows(tx: Tx) -> None:
    """Return no Allow that has been given so far, since a restored database cannot know which were used."""
    approvals.report_all(tx.conn, _RESTORED, tx.now)
    timers.clear_kind(tx.conn, TimerKind.UNCLAIMED)
    afterword = "askbridge was restored from a backup. The call may have run, and this Allow lets nothing more run."
    for question in questions.unclaimed(tx.conn):
        cards.change(tx, question, unclaimed=None, afterword=afterword)


def is_stale(tx: Tx, returned_at: float) -> bool:
    """Say whether an Allow was returned too long ago for a repeat to be the retry of a lost response."""
    return tx.now - returned_at >= KEPT_SECONDS


def used(tx: Tx, question: Question, returned_at: float) -> ApprovalResult:
    message = (
        f"The Allow for this callId was used: it was returned at {events.iso(returned_at)}, so the call may have run. "
        "This repeat is denied. To make the call again, ask with a new callId."
    )
    return _decided(results.describe(tx, question, repeat=True), "deny", message=message)


def by_grant(tx: Tx, grant: Question, given: dict[str, Any], *, returned_at: float | None = None) -> ApprovalResult:
    decision = _allowed(results.describe(tx, grant, repeat=returned_at is not None), given, returned_at)
    decision["grantId"] = grant.id
    return decision


def _allowed(result: QuestionResult, given: dict[str, Any], returned_at: float | None) -> ApprovalResult:
    decision = _decided(result, "allow", input=given)
    if returned_at is not None:
        decision["next"] = (
            f"This Allow was already returned, first at {events.iso(returned_at)}, and approves no second run. "
            "Only if you have not made the call, run exactly `input`, once."
        )
    return decision


def _decided(result: QuestionResult, decision: str, **more: object) -> ApprovalResult:
    return cast("ApprovalResult", {**result, "decision": decision, "next": _NEXT[decision], **more})


def nobody_reached(result: QuestionResult) -> str:
    return " ".join([_UNREACHED, *(delivery["error"] or "" for delivery in result["deliveries"])])


def why_denied(result: QuestionResult, question: Question) -> str:
    """Tell a person's no from nobody answering, and from nobody being reached."""
    answer, reason = result["answer"], (question.outcome["text"] if question.outcome else None) or ""
    if answer and answer["values"]:
        return f"{answer['by']} denied this."
    if answer:
        return words_as_denial(answer["by"], answer["text"])
    if result["status"] == Status.DECLINED:
        return "The request was dismissed, so this is denied."
    if question.outcome and question.outcome["via"] == BY_SERVER:
        return f"askbridge withdrew the request, so this is denied. {reason}"
    if result["status"] == Status.CANCELLED:
        return reason if reason.startswith(_UNREACHED) else "The request was withdrawn, so this is denied."
    if all(delivery["state"] != DeliveryState.SENT for delivery in result["deliveries"]) and any(
        delivery["error"] not in (None, cards.NOT_SENT) for delivery in result["deliveries"]
    ):
        return nobody_reached(result)
    return UNANSWERED


def words_as_denial(by: str | None, text: str) -> str:
    """Say first that nothing ran, and then give a person's words. A "yes" must not read as leave to go on."""
    return f"This call did not run: {by} did not allow it as it is. They wrote: {text}"


def report(tx: Tx, question: Question, arguments: ReportArguments) -> QuestionResult:
    """Say on the card what became of an allowed call. Only the first report counts."""
    if arguments.call_id and approvals.find_granted_call(tx.conn, question.agent, arguments.call_id):
        approvals.report_granted_calls(tx.conn, question, arguments.call_id)
        return results.describe(tx, question)
    approval = approvals.find(tx.conn, question.id)
    if approval is None or approval.returned_at is None or not permission.allows(question):
        raise invalid(f"{events.ref(question)} is not an approval whose allow you were given.")
    # A report that names no call may be about any that the grant has allowed, so none of those is repeated after it.
    approvals.report_granted_calls(tx.conn, question, arguments.call_id)
    if approval.reported is None:
        _conclude(tx, question, arguments.outcome, one_line(arguments.detail or ""))
    return results.describe(tx, question)


def not_picked_up(tx: Tx, timer: Timer) -> None:
    """Tell whoever allowed a call that nothing has run, and later that nothing will."""
    question = questions.get(tx.conn, timer.subject)
    approval = approvals.find(tx.conn, question.id)
    if approval is None:  # its card is from before format 0007
        return
    if timer.step:
        _conclude(tx, question, "not_made", "The agent had gone, and did not come back for it.")
        abandonment.free_call_id(tx, question)
        return
    events.record(tx, question, CallUnclaimed())
    if question.idempotency_key and not approval.ends_if_abandoned:
        _tell(tx, question, "unclaimed", f"{_NOT_WAITING} It runs if the agent comes back for it.")
    else:
        comes_back = "that same process comes back" if approval.ends_if_abandoned else "the agent asks again"
        _tell(tx, question, "unclaimed", f"{_NOT_WAITING} It runs only if {comes_back} within 10 minutes.")
        timers.put(tx.conn, question.id, TimerKind.UNCLAIMED, (question.closed_at or 0) + KEPT_SECONDS, step=1)


def _conclude(tx: Tx, question: Question, outcome: CallOutcome, detail: str) -> None:
    approvals.update(tx.conn, question.id, reported=outcome)
    ended = CallEnded(outcome=outcome, detail=detail or None)
    events.record(tx, question, ended)
    _tell(tx, question, "ended", ended.summary(question))


def _tell(tx: Tx, question: Question, purpose: str, text: str) -> None:
    """Put a line on the cards and in their threads. By mail, only whoever allowed it gets one."""
    by = question.outcome["by"] if question.outcome else None
    for delivery in cards.change(tx, question, afterword=text, unclaimed=purpose == "unclaimed" or None)[1]:
        if delivery.state == DeliveryState.SENT and (traits(delivery.channel).can_redraw or by in delivery.people):
            cards.note(tx, delivery, purpose, f"{events.ref(question)}: {text}")
