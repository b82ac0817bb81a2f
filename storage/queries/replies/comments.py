"""Comments."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Comment, Question

_rows = Rows(Comment, "number")
add = _rows.add

_OF_QUESTION = Prepared(
    _rows.table.select().where(_rows.c.question_id == bindparam("question_id")).order_by(_rows.c.number)
)


def of_question(conn: Connection, question: Question) -> list[Comment]:
    """Oldest first."""
    if not question.comment_count:
        return []
    return _rows.all(conn, _OF_QUESTION, {"question_id": question.id})
