"""Withdrawing an approval whose caller has gone for good, such as a killed `run`, or a model that did not repeat."""

from bridge.approvals import identity
from bridge.core.transaction import Tx
from bridge.questions import asking, cards
from storage.models import Question, Timer
from storage.queries import questions, timers
from storage.types import TimerKind

LOOK_SECONDS = 10
STOPPED_WAITING = (
    "The agent has stopped waiting, and nothing has run. If you allow it, the agent can make the call once."
)
# The timer's step.
_SEEN = 0
_MISSED = 1
_INTERRUPTED = 2


def caller_seen(tx: Tx, question: Question) -> None:
    timers.put(tx.conn, question.id, TimerKind.ABANDONED, tx.now + LOOK_SECONDS, step=_SEEN)


def await_repeat(tx: Tx, question: Question) -> None:
    """Give a model the time to read a comment, reply, and make its call again."""
    timers.put(tx.conn, question.id, TimerKind.ABANDONED, tx.now + identity.KEPT_SECONDS, step=_INTERRUPTED)


def stop_looking(tx: Tx, question: Question) -> None:
    timers.remove(tx.conn, question.id, TimerKind.ABANDONED)


def look(tx: Tx, timer: Timer) -> None:
    """Withdraw it when its caller is missed twice running. Once may be the gap between two requests, or a restart."""
    question = questions.get(tx.conn, timer.subject)
    is_held = (question.held_until or 0) > tx.now
    if timer.step == _INTERRUPTED and is_held:  # the model waits for it with wait_for_answer
        await_repeat(tx, question)
    elif timer.step == _INTERRUPTED and question.session_id and question.expires_at:  # an answer can wake it
        cards.change(tx, question, execution_note=STOPPED_WAITING)
    elif timer.step == _INTERRUPTED:
        _withdraw(tx, question, "The agent did not come back to it after the comment, and nothing ran.")
    elif is_held:
        caller_seen(tx, question)
    elif timer.step == _SEEN:
        timers.put(tx.conn, question.id, TimerKind.ABANDONED, tx.now + LOOK_SECONDS, step=_MISSED)
    else:
        _withdraw(tx, question, "The program that asked has gone, and nothing ran.")


def _withdraw(tx: Tx, question: Question, reason: str) -> None:
    asking.cancel(tx, question, reason)
    identity.free_call_id(tx, question)
