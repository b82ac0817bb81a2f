"""Removing old history. Open questions, uncollected outcomes, unread comments, tasks and decisions always stay.

Finding what is old may read a whole table, so that is a read of its own, and holds up no write.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, exists, select

from storage.models import AgentMessage, Comment, Event, Mark, Question, Task, table_of
from storage.queries import chain

_questions, _events, _marks, _tasks = (table_of(model) for model in (Question, Event, Mark, Task))
_comments, _messages = table_of(Comment), table_of(AgentMessage)


@dataclass(frozen=True, slots=True)
class Old:
    questions: list[str]
    events: list[int]  # about no question
    before: float

    def __bool__(self) -> bool:
        return bool(self.questions or self.events)


def older_than(conn: Connection, before: float, limit: int, kept_types: Collection[str]) -> Old:
    """Find what may be removed. Neither a closed question nor a finished task ever opens again."""
    task_goes_on = exists().where(_tasks.c.id == _questions.c.task_id, _tasks.c.finished_at.is_(None))
    questions = select(_questions.c.id).where(
        _questions.c.closed_at < before, _questions.c.collected_at < before, ~task_goes_on, ~_is_talked_about(before)
    )
    events = select(_events.c.id).where(_events.c.question_id.is_(None), _events.c.at < before)
    events = events.where(_events.c.type.not_in(kept_types))
    return Old(
        list(conn.scalars(questions.order_by(_questions.c.number).limit(limit))),
        list(conn.scalars(events.limit(limit))),
        before,
    )


def _is_talked_about(since: float) -> ColumnElement[bool]:
    is_news = _comments.c.returned_at.is_(None) | (_comments.c.at >= since)
    has_comment = exists().where(_comments.c.question_id == _questions.c.id, is_news)
    return has_comment | exists().where(_messages.c.question_id == _questions.c.id, _messages.c.at >= since)


def remove(conn: Connection, old: Old) -> list[Event]:
    """Delete it, unless someone has written about it meanwhile, and give the events that have gone.

    All else that belongs to a question goes with it.
    """
    still_old = select(_questions.c.id).where(_questions.c.id.in_(old.questions), ~_is_talked_about(old.before))
    question_ids = list(conn.scalars(still_old))
    conn.execute(_questions.delete().where(_questions.c.id.in_(question_ids)))
    return chain.take(conn, question_ids, old.events)


def remove_marks(conn: Connection, before: float) -> None:
    """Those that belong to no question."""
    conn.execute(_marks.delete().where(_marks.c.question_id.is_(None), _marks.c.at < before))
