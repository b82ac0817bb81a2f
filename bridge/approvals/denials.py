"""What the model is told of a denial. It must tell a person's no from nobody answering, or nobody being reached."""

from bridge.core.transaction import Tx
from bridge.questions.shapes import QuestionResult
from channels.values import BY_SERVER
from storage.models import Question
from storage.queries import approvals, deliveries
from storage.types import DeliveryState, Status, StoredOutcome, UnsentCause

UNREACHED = "Nobody could be reached, so this is denied."
UNANSWERED = "Nobody answered in time, so this is denied. That is not a person's no: say so, and do not work around it."


def why_denied(tx: Tx, question: Question, result: QuestionResult) -> str:
    outcome = question.outcome
    assert outcome
    if question.status == Status.ANSWERED and outcome["values"]:
        return f"{outcome['by']} denied this."
    if question.status == Status.ANSWERED:
        return words_as_denial(outcome["by"], outcome["text"] or "")
    if question.status == Status.DECLINED:
        return "The request was dismissed, so this is denied."
    if question.status == Status.CANCELLED:
        return _why_withdrawn(tx, question, outcome)
    if _failed_everywhere(tx, question):
        return nobody_reached(result)
    return UNANSWERED


def nobody_reached(result: QuestionResult) -> str:
    errors = [delivery["error"] or "" for delivery in result["deliveries"]]
    return " ".join([UNREACHED, *dict.fromkeys(errors)])


def words_as_denial(by: str | None, text: str) -> str:
    """Say first that nothing ran, and then give a person's words. A "yes" must not read as leave to go on."""
    return f"This call did not run: {by} did not allow it as it is. They wrote: {text}"


def _why_withdrawn(tx: Tx, question: Question, outcome: StoredOutcome) -> str:
    reason = outcome["text"] or ""
    approval = approvals.find(tx.conn, question.id)
    if approval and approval.nobody_reached:
        return reason
    if outcome["via"] == BY_SERVER:
        return f"askbridge withdrew the request, so this is denied. {reason}"
    return "The request was withdrawn, so this is denied."


def _failed_everywhere(tx: Tx, question: Question) -> bool:
    placed = deliveries.of_question(tx.conn, question.id)
    if any(delivery.state == DeliveryState.SENT for delivery in placed):
        return False
    return any(delivery.error is not None and delivery.cause != UnsentCause.CLOSED_FIRST for delivery in placed)
