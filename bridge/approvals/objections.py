"""Words that came after an Allow. They may be against it, so nothing more runs on that Allow."""

from bridge.core.transaction import Tx
from bridge.questions import results
from bridge.questions.shapes import Comment
from storage.models import Question
from storage.queries import marks
from storage.queries.replies import comments


def to_allow(tx: Tx, question: Question) -> list[Comment]:
    """Give what people have written since an Allow was returned. Each is marked as new, whoever has read it."""
    assert question.closed_at is not None
    late_ids = set()
    for comment in comments.of_question(tx.conn, question):
        # A slow mail may be dated before the Allow. It is late if it was not returned with it.
        is_late = comment.at > question.closed_at or comment.returned_at is None
        if is_late and not comment.sounds_automatic:
            late_ids.add(comment.id)
    return [{**comment, "new": True} for comment in results.comments_of(tx, question) if comment["id"] in late_ids]


def keep_unsent(tx: Tx, question: Question) -> None:
    """Note that someone who gave an Allow has gone back on it, though not in words for the agent."""
    marks.first_time(tx.conn, f"objected:{question.id}", tx.now, question.id)


def has_unsent(tx: Tx, question: Question) -> bool:
    return marks.is_set(tx.conn, f"objected:{question.id}")
