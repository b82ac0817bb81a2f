"""Withdrawing an open card whose call a rule has come to allow, or to send to others.

Each call that shared the card is then judged anew.
"""

from bridge.approvals import identity, interruptions, options
from bridge.approvals.granting import grants
from bridge.approvals.ruling import Ruling
from bridge.core.transaction import Tx
from bridge.questions import closing, results
from channels.values import BY_SERVER
from storage.models import Question
from storage.queries import questions
from storage.queries.replies import drafts

ALLOWED = "A rule now allows this call, so it needs no answer."
MOVED = "A rule now has other people decide this call."


def withdraw_card(tx: Tx, question: Question, ruled: Ruling) -> bool:
    """Withdraw it if the rules send the call to others, or allow it and nobody has acted. Say whether that was so."""
    if question.closed_at is not None:
        return False
    if ruled.moves_from(question):
        if interruptions.is_called_for(results.comments_of(tx, question)):  # the next request moves it
            return False
        closing.withdraw(tx, question, MOVED)
    elif ruled.verdict.decision == "allow" and not _was_acted_on(tx, question):
        closing.withdraw(tx, question, ALLOWED)
    else:
        return False
    interruptions.forget(tx, question)
    identity.free_call_id(tx, question)  # a retry must find what comes next, and not this card
    return True


def has_moved_allow(tx: Tx, question: Question, ruled: Ruling) -> bool:
    """Say whether an Allow that no call has taken is from other people than the rules now name."""
    return options.allows(question) and grants.has_unclaimed_allow(tx, question) and ruled.moves_from(question)


def has_withdrawn(tx: Tx, question_id: str) -> bool:
    outcome = questions.get(tx.conn, question_id).outcome
    return outcome is not None and outcome["via"] == BY_SERVER and outcome["text"] in (ALLOWED, MOVED)


def _was_acted_on(tx: Tx, question: Question) -> bool:
    if question.votes or question.comment_count or question.unconfirmed_replies:
        return True
    return drafts.has_other_author(tx.conn, question.id, author="")
