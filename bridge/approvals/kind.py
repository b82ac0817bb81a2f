"""What the answer to an approval sets going."""

from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import questions, timers
from storage.types import TimerKind

ALLOW, DENY, ALLOW_SESSION = "allow", "deny", "allow_session"
TAKEN_BACK = "taken_back"
TIME_RAN_OUT = "Time ran out, and nothing ran."
PICK_UP_SECONDS = 3  # a caller that polls is back within this time


def allows(question: Question) -> bool:
    return question.outcome is not None and question.outcome["values"] in ([ALLOW], [ALLOW_SESSION])


def gives_grant(question: Question) -> bool:
    return question.outcome is not None and question.outcome["values"] == [ALLOW_SESSION]


def after_closing(tx: Tx, question: Question, was_held: bool) -> Question:
    """Start its grant, and look again shortly whether any call has taken the Allow."""
    if not allows(question):
        return question
    timers.put(tx.conn, question.id, TimerKind.UNCLAIMED, tx.now + PICK_UP_SECONDS)
    if not was_held:  # a call that waits takes the Allow before any card could offer to take it back
        question = questions.change(tx.conn, question.id, unclaimed=True)
    if question.outcome and gives_grant(question):
        until = tx.now + tx.policy.grant_seconds
        question = questions.change(tx.conn, question.id, granted_until=until, granted_by=question.outcome["by"])
        timers.put(tx.conn, question.id, TimerKind.GRANT, until)
    return question


def next_if_allowed(question: Question) -> str:
    """Tell an agent that only reads an Allow what it may do."""
    if question.taken_back:
        return "The Allow was taken back. Do not run the call."
    return "Reading an Allow is no leave to run the call. Only the request that asked for it is given that, once."
