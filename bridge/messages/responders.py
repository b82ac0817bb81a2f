"""Ending an exchange between an agent and an auto-responder, which would otherwise answer each other for ever."""

from bridge.core.transaction import Tx
from channels import traits
from storage.models import Delivery, Question
from storage.queries.replies import comments

MOST_MAILS = 8  # of one person in one thread, within the hour. People write fewer
HOUR = 3_600
PAUSED = f"Not sent: {MOST_MAILS} replies have come from this address within the hour, so they may be automatic."


def may_be_answering(tx: Tx, question: Question, delivery: Delivery) -> bool:
    """Say whether a message to this place might only bring one more automatic reply."""
    if not traits(delivery.channel).needs_reply_token:  # only mail has responders
        return False
    return comments.count_mailed(tx.conn, question, delivery.people, tx.now - HOUR) >= MOST_MAILS
