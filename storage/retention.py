"""Removing old history. Open questions, uncollected outcomes, tasks and decisions always stay."""

from sqlalchemy import Connection, exists, select

from storage.models import Event, Mark, Question, Task, table_of

_questions, _events, _marks, _tasks = (table_of(model) for model in (Question, Event, Mark, Task))


def remove_batch(conn: Connection, before: float, limit: int) -> int:
    """Returns how many rows went. Deliveries and marks go with their question."""
    task_goes_on = exists().where(_tasks.c.id == _questions.c.task_id, _tasks.c.finished_at.is_(None))
    old = select(_questions.c.id).where(
        _questions.c.closed_at < before, _questions.c.collected_at < before, ~task_goes_on
    )
    ids = conn.execute(old.order_by(_questions.c.number).limit(limit)).scalars().all()
    conn.execute(_events.delete().where(_events.c.question_id.in_(ids)))
    conn.execute(_questions.delete().where(_questions.c.id.in_(ids)))
    loose = select(_events.c.id).where(_events.c.question_id.is_(None), _events.c.at < before).limit(limit)
    return len(ids) + conn.execute(_events.delete().where(_events.c.id.in_(loose))).rowcount


def remove_marks(conn: Connection, before: float) -> None:
    """Those that belong to no question."""
    conn.execute(_marks.delete().where(_marks.c.question_id.is_(None), _marks.c.at < before))
