"""Withdrawing a default after a reply that did not close its question. A default stands for people's silence."""

from dataclasses import replace

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.questions.deadlines import defaults
from bridge.questions.replies import comments, senders
from channels.text.plain import one_line, shorten, storable
from channels.values import MAX_ANSWER_CHARS, Delegate, Letter, Receipt, Rejection, Reply, Snooze, Typed, Words
from storage.models import Question
from storage.queries import deliveries, questions


def after_reply(tx: Tx, question: Question, reply: Reply, receipt: Receipt) -> Receipt:
    """Withdraw the default if someone who was asked has tried to answer. Words that were not taken are a comment."""
    if not _is_an_attempt(reply, receipt):
        return receipt
    question = questions.get(tx.conn, question.id)
    if question.default_option is None or question.closed_at is not None:
        return receipt

    sender = reply.sender
    person = access.person_for(tx.team, question, sender)
    if person is None:
        # Whoever holds a card's token is most likely its recipient, writing from another address.
        if _holds_a_card(tx, question, reply):
            defaults.withdraw(tx, question, storable(shorten(one_line(sender.address), 100)), sender.via)
        return receipt

    question = defaults.withdraw(tx, question, person.name, sender.via)
    words = _words_of(reply)
    if receipt.kind != "unclear" or not words:
        return receipt
    comments.add(tx, question, storable(shorten(words, MAX_ANSWER_CHARS)), by=person.name, via=sender.via)
    told = "The default no longer applies, and the agent can see what you wrote."
    return replace(receipt, message=f"{receipt.message} {told}")


def _is_an_attempt(reply: Reply, receipt: Receipt) -> bool:
    if receipt.kind == "read_back":  # that keeps the default away by itself, and may be a machine's
        return False
    match reply.action:
        case Snooze() | Delegate() | Rejection(explanation=None):
            return False
    return not senders.is_through_agent(reply.sender)


def _holds_a_card(tx: Tx, question: Question, reply: Reply) -> bool:
    if not reply.delivery_id:
        return False
    return access.reaches(tx.team, question, deliveries.get(tx.conn, reply.delivery_id))


def _words_of(reply: Reply) -> str:
    match reply.action:
        case Letter(origin="automatic"):
            return ""
        case Typed(text=text) | Words(text=text) | Letter(text=text):
            return text.strip()
    return ""
