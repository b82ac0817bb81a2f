"""Interrupted waits, each by the id of its question."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Interruption, Question
from storage.queries import locks

_rows = Rows(Interruption, "question_id")
_questions = Rows(Question, guard=locks.cover_question)
find, add, remove, read_ahead = _rows.find, _rows.add, _rows.remove, _rows.read_ahead

_INTERRUPTED = _questions.table.select().join(_rows.table, _rows.c.question_id == _questions.c.id)
_WITH_KEY = Prepared(_INTERRUPTED.where(_rows.c.key == bindparam("key")).order_by(_questions.c.number))


def questions_with_key(conn: Connection, key: str) -> list[Question]:
    """Oldest first."""
    return _questions.all(conn, _WITH_KEY, {"key": key})
