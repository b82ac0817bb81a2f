"""Comments: words that reach the agent and leave the question open."""

from bridge.core import events
from bridge.core.event_types.questions import Commented
from bridge.core.transaction import Tx
from bridge.questions import cards
from storage.models import Question
from storage.queries.replies import comments as stored


def add(tx: Tx, question: Question, text: str, *, by: str, via: str) -> Question:
    """Store a comment, show it on the cards, and wake any call that waits."""
    stored.add(tx.conn, question_id=question.id, text=text, by=by, via=via, at=tx.now)
    question, _ = cards.change(tx, question, comment_count=(question.comment_count or 0) + 1)
    events.record(tx, question, Commented(text=text, by=by, via=via))
    return question
