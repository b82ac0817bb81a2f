"""Withdrawing a default. It stands for people's silence, so any attempt to answer ends it."""

from bridge.core import events
from bridge.core.transaction import Tx
from bridge.questions import cards
from channels.text.plain import shorten, storable
from channels.values import MAX_ANSWER_CHARS
from storage.models import Question
from storage.queries import marks
from storage.types import StoredComment


def withdraw(tx: Tx, question: Question, by: str, via: str, words: str = "") -> None:
    """Take the default off a question and its cards. Words that it could not take reach the agent as a comment."""
    if question.default_option is None or question.closed_at is not None:
        return
    marks.first_time(tx.conn, _key(question), tx.now, question.id, {"by": by})
    comment = StoredComment(text=storable(shorten(words, MAX_ANSWER_CHARS)), by=by, via=via, at=tx.now)
    cards.change(tx, question, default_option=None, comments=[*question.comments, *([comment] if words else [])])
    events.record(tx, "default_withdrawn", question, by=by, via=via)
    if words:
        events.record(tx, "commented", question, text=comment["text"], by=by, via=via)


def withdrawn_by(tx: Tx, question: Question) -> str | None:
    mark = marks.find(tx.conn, _key(question)) if question.expires_at and not question.default_option else None
    return mark.details["by"] if mark and mark.details else None


def _key(question: Question) -> str:
    return f"attempted:{question.id}"
