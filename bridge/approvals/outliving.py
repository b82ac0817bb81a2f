"""An approval that outlives its hook. The call is denied, the card stays open, and a later Allow is for its repeat."""

from bridge.approvals import abandonment, interruptions
from bridge.core.transaction import Tx
from bridge.questions import cards, pickups
from bridge.questions.kinds import kind_of
from storage.models import Question
from storage.queries import interruptions as stored
from storage.queries import questions

OPEN_SECONDS = 86_400  # from when it was asked: a night, and the morning after
DENIAL = (
    "Nobody has answered yet, so this is denied for now. That is not a person's no: say so, and do not work around it. "
    "Its card ({ref}) stays open. When you are told that it was allowed, make exactly the same call again."
)


def keep_open(tx: Tx, question_id: str, repeat_key: str, waiter_id: str | None) -> None:
    """Keep an approval whose wait is over for the model's repeat of its call."""
    question = questions.get(tx.conn, question_id)
    known = interruptions.begin_wait(tx, question, None)
    stored.add(tx.conn, question_id=question.id, key=repeat_key, waiter_id=waiter_id, comments_known=known)
    if question.closed_at is None:
        cards.change(tx, question, execution_note=abandonment.STOPPED_WAITING)
    elif kind_of(tx, question).is_news(tx, question):  # it was answered just as the wait ended
        pickups.announce(tx, question, is_held=False)


def wait_again(tx: Tx, question: Question) -> Question:
    """Take the note off the cards of an open approval, for which a call waits once more."""
    if question.closed_at is None and question.execution_note:
        question, _ = cards.change(tx, question, execution_note=None)
    return question
