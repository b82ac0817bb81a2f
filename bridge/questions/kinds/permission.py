"""What the answer to an approval sets going."""

from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import questions, timers
from storage.types import TimerKind

ALLOW, DENY, ALLOW_SESSION = "allow", "deny", "allow_session"
TAKEN_BACK = "taken_back"
PICK_UP_SECONDS = 3  # a caller that polls is back within this time


def allows(question: Question) -> bool:
    return question.outcome is not None and question.outcome["values"] in ([ALLOW], [ALLOW_SESSION])


def after_closing(tx: Tx, question: Question) -> None:
    """Start its grant, and look again shortly whether any call has taken the Allow."""
    if allows(question):
        timers.put(tx.conn, question.id, TimerKind.UNCLAIMED, tx.now + PICK_UP_SECONDS)
    if question.outcome and question.outcome["values"] == [ALLOW_SESSION]:
        until = tx.now + tx.policy.grant_seconds
        questions.update(tx.conn, question.id, granted_until=until)
        timers.put(tx.conn, question.id, TimerKind.GRANT, until)
