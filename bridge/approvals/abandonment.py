"""Withdrawing an approval whose caller has gone for good, such as a `run` that was killed."""

from bridge.approvals import identity
from bridge.core.transaction import Tx
from bridge.questions import asking
from storage.models import Question, Timer
from storage.queries import questions, timers
from storage.types import TimerKind

LOOK_SECONDS = 10
# The timer's step.
_SEEN = 0
_MISSED = 1


def caller_seen(tx: Tx, question: Question) -> None:
    timers.put(tx.conn, question.id, TimerKind.ABANDONED, tx.now + LOOK_SECONDS, step=_SEEN)


def look(tx: Tx, timer: Timer) -> None:
    """Withdraw it when its caller is missed twice running. Once may be the gap between two requests, or a restart."""
    question = questions.get(tx.conn, timer.subject)
    if (question.held_until or 0) > tx.now:
        caller_seen(tx, question)
    elif timer.step == _SEEN:
        timers.put(tx.conn, question.id, TimerKind.ABANDONED, tx.now + LOOK_SECONDS, step=_MISSED)
    else:
        asking.cancel(tx, question, "The program that asked has gone, and nothing ran.")
        identity.free_call_id(tx, question)
