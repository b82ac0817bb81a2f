"""What became of an allowed call, as its caller reports it or as its silence shows. The cards say so."""

from bridge.approvals import identity, options
from bridge.approvals.arguments import ReportArguments
from bridge.core import events
from bridge.core.errors import invalid
from bridge.core.event_types.approvals import CallEnded, CallOutcome, CallUnclaimed, GrantedCallEnded
from bridge.core.transaction import Tx
from bridge.questions import cards, quiet, results
from bridge.questions.shapes import QuestionResult
from channels import traits
from channels.text.plain import one_line
from storage.models import Delivery, Question, Timer
from storage.queries import approvals, interruptions, news, questions, timers
from storage.types import DeliveryState, TimerKind

_NOT_WAITING = "Nothing has run: the agent had stopped waiting."
_NOT_YET = "Nothing has run yet. It runs if the agent makes the call again within 10 minutes."
_LAST_LOOK = 1  # the timer's step


def report(tx: Tx, question: Question, arguments: ReportArguments) -> QuestionResult:
    """Take a caller's report. Only the first one counts."""
    if arguments.call_id and (granted := approvals.find_granted_call(tx.conn, question.agent, arguments.call_id)):
        if not granted.reported and granted.question_id == question.id:
            detail = one_line(arguments.detail or "") or None
            events.record(
                tx, question, GrantedCallEnded(call_id=arguments.call_id, outcome=arguments.outcome, detail=detail)
            )
        approvals.report_granted_calls(tx.conn, question, arguments.call_id)
        return results.describe(tx, question)
    approval = approvals.find(tx.conn, question.id)
    if approval is None or approval.returned_at is None or not options.allows(question):
        raise invalid(f"{events.ref(question)} is not an approval whose allow you were given.")
    # A report that names no call may be about any that the grant has allowed, so none of those is repeated after it.
    approvals.report_granted_calls(tx.conn, question, arguments.call_id)
    if approval.reported is None:
        _conclude(tx, question, arguments.outcome, one_line(arguments.detail or ""))
    return results.describe(tx, question)


def not_picked_up(tx: Tx, timer: Timer) -> None:
    """Tell whoever allowed a call that nothing has run, and later that nothing will."""
    question = questions.get(tx.conn, timer.subject)
    if timer.step == _LAST_LOOK:
        if not results.unread_on(tx, question):  # nothing is left to wake it for
            news.remove(tx.conn, question.id)
            question = questions.change(tx.conn, question.id, pickup=None)
        _conclude(tx, question, "not_made", "The agent had gone, and did not come back for it.")
        identity.free_call_id(tx, question)
        return
    if question.session_id and interruptions.find(tx.conn, question.id):  # its card says whether it is being woken
        cards.change(tx, question, execution_note=_NOT_YET, unclaimed=True)
        _look_a_last_time(tx, question)
        return
    events.record(tx, question, CallUnclaimed())
    approval = approvals.get(tx.conn, question.id)
    if question.idempotency_key and not approval.ends_if_abandoned:
        _tell(tx, question, f"{_NOT_WAITING} It runs if the agent comes back for it.", is_unclaimed=True)
        return
    comes_back = "that same process comes back" if approval.ends_if_abandoned else "the agent asks again"
    _tell(tx, question, f"{_NOT_WAITING} It runs only if {comes_back} within 10 minutes.", is_unclaimed=True)
    _look_a_last_time(tx, question)


def _look_a_last_time(tx: Tx, question: Question) -> None:
    last_look_at = (question.closed_at or 0) + identity.KEPT_SECONDS
    timers.put(tx.conn, question.id, TimerKind.UNCLAIMED, last_look_at, step=_LAST_LOOK)


def _conclude(tx: Tx, question: Question, outcome: CallOutcome, detail: str) -> None:
    approvals.update(tx.conn, question.id, reported=outcome)
    ended = CallEnded(outcome=outcome, detail=detail or None)
    events.record(tx, question, ended)
    _tell(tx, question, ended.summary(question), is_unclaimed=False)


def _tell(tx: Tx, question: Question, text: str, *, is_unclaimed: bool) -> None:
    """Put a line on the cards, and in the threads of groups and of those who allowed the call."""
    question, placed = cards.change(tx, question, execution_note=text, unclaimed=is_unclaimed or None)
    for delivery in placed:
        if delivery.state != DeliveryState.SENT:
            continue
        channel = traits(delivery.channel)
        if not channel.can_redraw:
            tell_by_mail(tx, question, delivery)
        elif not channel.is_personal(delivery.address) or quiet.has_decided(question, quiet.recipient_of(tx, delivery)):
            cards.note(tx, delivery, *note_of(question))


def tell_others_by_mail(tx: Tx, question: Question, placed: list[Delivery], by: str | None) -> None:
    """Tell those who allowed a call what has become of it, less the one who has brought that about."""
    for delivery in placed:
        is_sent_mail = delivery.state == DeliveryState.SENT and not traits(delivery.channel).can_redraw
        if is_sent_mail and by not in quiet.recipient_of(tx, delivery).handles:
            tell_by_mail(tx, question, delivery)


def tell_by_mail(tx: Tx, question: Question, mail: Delivery) -> None:
    """Tell someone who allowed a call what has become of it, unless a chat shows them."""
    if question.execution_note and quiet.has_decided(question, quiet.recipient_of(tx, mail)):
        quiet.note_unless_shown(tx, question, mail, *note_of(question))


def note_of(question: Question) -> tuple[str, str]:
    """Give the purpose and the text of the note about a call."""
    purpose = "unclaimed" if question.unclaimed else "ended"
    return purpose, f"{events.ref(question)}: {question.execution_note}"
