"""Withdrawing a default. It stands for people's silence, so any attempt to answer ends it."""

from dataclasses import replace

from bridge.core import access, events
from bridge.core.event_types.questions import Commented, DefaultWithdrawn
from bridge.core.transaction import Tx
from bridge.questions import cards
from channels.text.plain import one_line, shorten, storable
from channels.values import MAX_ANSWER_CHARS, Delegate, Letter, Receipt, Rejection, Reply, Snooze, Typed, Words
from storage.models import Question
from storage.queries import deliveries, marks, questions
from storage.types import StoredComment


def after_attempt(tx: Tx, question: Question, reply: Reply, receipt: Receipt) -> Receipt:
    """Withdraw the default if a reply that did not close the question came from someone who was asked."""
    action, sender = reply.action, reply.sender
    is_machine = isinstance(action, Rejection) and action.explanation is None
    if is_machine or isinstance(action, Snooze | Delegate) or sender.via in ("relayed", "client"):
        return receipt
    if receipt.kind == "read_back":  # that keeps the default away by itself, and may be a machine's
        return receipt
    # Whoever holds a card's token is most likely its recipient, writing from another address.
    person = access.person_for(tx.team, question, sender)
    holds_card = reply.delivery_id and access.reaches(tx.team, question, deliveries.get(tx.conn, reply.delivery_id))
    if person is None and not holds_card:
        return receipt
    sounds_automatic = isinstance(action, Letter) and action.origin == "automatic"
    words = ""
    if person and receipt.kind == "unclear" and isinstance(action, Typed | Words | Letter) and not sounds_automatic:
        words = action.text.strip()
    name = person.name if person else shorten(one_line(sender.address), 100)
    _withdraw(tx, questions.get(tx.conn, question.id), name, sender.via, words)
    if not words or question.closed_at is not None:
        return receipt
    told = "The default no longer applies, and the agent can see what you wrote."
    return replace(receipt, message=f"{receipt.message} {told}")


def _withdraw(tx: Tx, question: Question, by: str, via: str, words: str = "") -> None:
    """Take the default off a question and its cards. Words that it could not take reach the agent as a comment."""
    if question.default_option is None or question.closed_at is not None:
        return
    marks.first_time(tx.conn, _key(question), tx.now, question.id, {"by": by})
    comment = StoredComment(text=storable(shorten(words, MAX_ANSWER_CHARS)), by=by, via=via, at=tx.now)
    cards.change(tx, question, default_option=None, comments=[*question.comments, *([comment] if words else [])])
    events.record(tx, question, DefaultWithdrawn(by=by, via=via))
    if words:
        events.record(tx, question, Commented(text=comment["text"], by=by, via=via))


def withdrawn_by(tx: Tx, question: Question) -> str | None:
    mark = marks.find(tx.conn, _key(question)) if question.expires_at and not question.default_option else None
    return mark.details["by"] if mark and mark.details else None


def _key(question: Question) -> str:
    return f"attempted:{question.id}"
