"""Withdrawing a default after a reply that did not close its question. A default stands for people's silence."""

from dataclasses import replace

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.questions.deadlines import defaults
from bridge.questions.replies import senders
from bridge.questions.views import is_verified
from channels.text.plain import one_line, shorten, storable
from channels.values import Delegate, Receipt, Rejection, Reply, Snooze, Started
from storage.models import Question
from storage.queries import deliveries, questions


def after_reply(tx: Tx, question: Question, reply: Reply, receipt: Receipt) -> Receipt:
    """Withdraw the default if someone who was asked has tried to answer."""
    if not _is_an_attempt(reply, receipt):
        return receipt
    question = questions.get(tx.conn, question.id)
    if question.default_option is None or question.closed_at is not None:
        return receipt

    sender = reply.sender
    person = access.person_for(tx.team, question, sender)
    is_a_mail_of_theirs = person is not None and (reply.message is not None or isinstance(reply.action, Started))
    if sender.unproven and is_verified(tx, question) and not is_a_mail_of_theirs:
        return receipt
    if person is None:
        # Whoever holds a card's token is most likely its recipient, writing from another address.
        if _holds_a_card(tx, question, reply):
            defaults.withdraw(tx, question, storable(shorten(one_line(sender.address), 100)), sender.via)
        return receipt

    defaults.withdraw(tx, question, person.name, sender.via)
    if not receipt.message:
        return receipt
    return replace(receipt, message=f"{receipt.message} The default no longer applies.")


def _is_an_attempt(reply: Reply, receipt: Receipt) -> bool:
    if receipt.kind == "read_back":  # that keeps the default away by itself, and may be a machine's
        return False
    match reply.action:
        case Snooze(comment="") | Delegate(comment="") | Rejection(explanation=None):
            return False
    return not senders.is_through_agent(reply.sender)


def _holds_a_card(tx: Tx, question: Question, reply: Reply) -> bool:
    if not reply.delivery_id:
        return False
    return access.reaches(tx.team, question, deliveries.get(tx.conn, reply.delivery_id))
