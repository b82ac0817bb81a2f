"""Interrupting a model's wait, so that it can read a comment, and going on when it repeats its call.

The question stays as it is. The repeat has a new id, so it finds the question by its conversation and its content.
"""

from collections.abc import Iterable

from bridge.approvals import abandonment
from bridge.core.transaction import Tx
from bridge.questions import results
from bridge.questions.shapes import Comment
from storage.models import Question
from storage.queries import interruptions as stored


def begin_wait(tx: Tx, question: Question, waiter_id: str | None) -> int:
    """Take a question for a wait that begins, and give how many of its comments the model has had."""
    earlier = stored.find(tx.conn, question.id)
    if earlier:
        stored.remove(tx.conn, question.id)
        abandonment.stop_looking(tx, question)
    if earlier and waiter_id and earlier.waiter_id == waiter_id:  # its response was lost
        return earlier.comments_known
    return sum(not comment["new"] for comment in results.comments_of(tx, question))


def is_called_for(comments: Iterable[Comment]) -> bool:
    """Say whether a person has written something that the model has not had. An absence notice can wait."""
    return any(comment["new"] and not comment.get("soundsAutomatic") for comment in comments)


def interrupt(tx: Tx, question: Question, key: str, waiter_id: str | None, comments_known: int) -> None:
    """Keep a question for the repeat of its call, which has this key."""
    stored.remove(tx.conn, question.id)
    stored.add(tx.conn, question_id=question.id, key=key, waiter_id=waiter_id, comments_known=comments_known)
    if question.closed_at is None:
        abandonment.await_repeat(tx, question)


def forget(tx: Tx, question: Question) -> int | None:
    """Keep a question for no repeat. If its wait was interrupted, give how many comments were known before that."""
    earlier = stored.find(tx.conn, question.id)
    if earlier is None:
        return None
    stored.remove(tx.conn, question.id)
    return earlier.comments_known
