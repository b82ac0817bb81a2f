"""From a closed approval to what its caller is told. An Allow is handed out once."""

from typing import Any, cast

from bridge.approvals import comment_words, denials, edits, identity, objections, options
from bridge.approvals.arguments import ApprovalResult
from bridge.core import events, exact_json
from bridge.core.transaction import Tx
from bridge.questions import cards, results
from bridge.questions.shapes import Comment, QuestionResult
from storage.models import Approval, Question
from storage.queries import approvals, questions, timers
from storage.types import TimerKind

_RESTORED = "restored"
DO_NOT_RUN = "Do not run it. Tell the model `message`."
WENT_BACK = "askbridge was restored from a backup, or its database lost writes"
_VOID = (
    f"{WENT_BACK}, so this Allow may have been used, and the call may have run. "
    "This repeat is denied. To make the call again, ask with a new callId."
)
_OBJECTED = "Someone who allowed this has since gone back on that"
_COMMENT_SINCE = (
    "A comment has come since this Allow was first returned, so this repeat is denied. The call may have run before."
)


def pending(result: QuestionResult, shortage: str | None = None) -> ApprovalResult:
    step = "Do not run it yet. Repeat this request to go on waiting: it sends nothing new."
    if shortage:
        step = f"{step} {shortage}"
    return _extended(result, decision="pending", next=comment_words.leading(step, result))


def interrupted(result: QuestionResult) -> ApprovalResult:
    step = "Do not run it. Tell the model `message`. If it repeats the call, ask again with the same `conversation`."
    return _extended(
        result,
        decision="pending",
        interrupted=True,
        message=comment_words.for_an_approval(result),
        next=comment_words.leading(step, result),
    )


def hand_out(tx: Tx, question: Question, waiter_id: str | None, *, repeat: bool, known: int) -> ApprovalResult:
    """Give a closed approval's result, and record that it has been given. The caller has had `known` comments."""
    approval = approvals.get(tx.conn, question.id)
    was_allowed_before = approval.returned_at is not None and options.allows(question)
    said_since = objections.to_allow(tx, question) if was_allowed_before else []
    result = results.return_to_agent(tx, question, repeat=repeat, known=known)
    if approval.returned_at is None:
        _mark_returned(tx, question, waiter_id)
    if question.taken_back:
        return _denied(result, "This was allowed, and the Allow was then taken back, so it is denied.")
    if not options.allows(question):
        return _denied(result, denials.why_denied(tx, question, result))
    if approval.reported == _RESTORED:
        return _denied(result, _VOID)
    if approval.returned_at is not None and (approval.reported or identity.is_stale(tx, approval.returned_at)):
        return _denied(result, why_used(approval.returned_at))
    if said_since:
        return _denied(_with_new(result, said_since), _COMMENT_SINCE)
    if was_allowed_before and objections.has_unsent(tx, question):
        return _denied(result, f"{_OBJECTED}, so this repeat is denied. The call may have run before.")
    return _allowed_with_edits(result, question, approval)


def stopped_by_comment(tx: Tx, question: Question, said: list[Comment]) -> ApprovalResult:
    """Deny a call that has not been made, and give its model what was said on the card that had allowed it."""
    result = _with_new(results.return_to_agent(tx, question), said)
    step = comment_words.leading(DO_NOT_RUN, result)
    return _extended(result, decision="deny", next=step, message=comment_words.for_a_stopped_call(result))


def stopped_by_objection(tx: Tx, question: Question) -> ApprovalResult:
    message = f"{_OBJECTED}, so the call did not run."
    return _extended(results.describe(tx, question), decision="deny", next=DO_NOT_RUN, message=message)


def grant_has_ended(tx: Tx, grant: Question) -> ApprovalResult:
    message = f"This call did not run: the grant of {events.ref(grant)} ended first. A repeat sends a new card."
    return _extended(results.describe(tx, grant), decision="deny", next=DO_NOT_RUN, message=message)


def own_allow(tx: Tx, question: Question, giver: str, waiter_id: str | None) -> ApprovalResult:
    """Deny a call that the giver of its Allow has started. The next identical call is asked about anew."""
    if approvals.get(tx.conn, question.id).returned_at is None:
        _mark_returned(tx, question, waiter_id)
    message = (
        f"{giver} allowed {events.ref(question)} and has started this call, and its route forbids self-approval. "
        "So it is denied. Ask anew, with a new callId if it had one."
    )
    return _extended(results.describe(tx, question), decision="deny", next=DO_NOT_RUN, message=message)


def still_allowed(tx: Tx, question: Question) -> ApprovalResult:
    step = "The Allow that you hold still stands. Run its `input` now, once."
    return _extended(results.describe(tx, question), decision="allow", next=step)


def _with_new(result: QuestionResult, said: list[Comment]) -> QuestionResult:
    by_id = {comment["id"]: comment for comment in said}
    return {**result, "comments": [by_id.get(comment["id"], comment) for comment in result["comments"]]}


def _mark_returned(tx: Tx, question: Question, waiter_id: str | None) -> None:
    approvals.update(tx.conn, question.id, returned_at=tx.now, returned_to=waiter_id)
    timers.remove(tx.conn, question.id, TimerKind.UNCLAIMED)
    if question.unclaimed:
        cards.change(tx, question, unclaimed=None, pickup=None, execution_note="The agent has picked it up.")


def _allowed_with_edits(result: QuestionResult, question: Question, approval: Approval) -> ApprovalResult:
    outcome = question.outcome
    assert outcome
    asked = exact_json.loads(approval.input)
    edited = outcome.get("edited", [])
    to_run = edits.applied(asked, outcome.get("fields", {}), edited)
    allowed = _allowed(result, to_run, approval.returned_at)
    allowed["next"] = comment_words.leading(allowed["next"], result)
    if edited:
        allowed["message"] = edits.in_words(outcome["by"], asked, to_run, edited)
    return allowed


def void_allows(tx: Tx) -> None:
    """Return no Allow that has been given so far, since a restored database cannot know which were used."""
    approvals.report_all(tx.conn, _RESTORED, tx.now)
    timers.clear_kind(tx.conn, TimerKind.UNCLAIMED)
    note = f"{WENT_BACK}. The call may have run, and this Allow lets nothing more run."
    for question in questions.unclaimed(tx.conn):
        cards.change(tx, question, unclaimed=None, execution_note=note)


def used(tx: Tx, question: Question, returned_at: float) -> ApprovalResult:
    """Deny the repeat of a call that a grant has allowed. The comments are the grant's, so they are left out."""
    result = results.describe(tx, question, repeat=True)
    return _extended(result, decision="deny", next=DO_NOT_RUN, message=why_used(returned_at))


def why_used(returned_at: float) -> str:
    return (
        f"The Allow for this callId was used: it was returned at {events.iso(returned_at)}, so the call may have run. "
        "This repeat is denied. To make the call again, ask with a new callId."
    )


def by_grant(tx: Tx, grant: Question, to_run: dict[str, Any], *, returned_at: float | None = None) -> ApprovalResult:
    result = results.describe(tx, grant, repeat=returned_at is not None)
    return {**_allowed(result, to_run, returned_at), "grantId": grant.id}


def _allowed(result: QuestionResult, to_run: dict[str, Any], returned_at: float | None) -> ApprovalResult:
    return _extended(result, decision="allow", next=how_to_run(returned_at), input=to_run)


def how_to_run(returned_at: float | None) -> str:
    """Give the `next` of an Allow. `returned_at` is when it was first returned, if this is a repeat."""
    if returned_at is None:
        return "Run exactly `input`, once."
    return (
        f"This Allow was already returned, first at {events.iso(returned_at)}, and approves no second run. "
        "Only if you have not made the call, run exactly `input`, once."
    )


def _denied(result: QuestionResult, message: str) -> ApprovalResult:
    step = comment_words.leading(DO_NOT_RUN, result)
    return _extended(result, decision="deny", next=step, message=comment_words.with_comments(message, result))


def _extended(result: QuestionResult, **more: object) -> ApprovalResult:
    return cast("ApprovalResult", {**result, **more})
