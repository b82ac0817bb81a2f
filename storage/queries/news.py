"""What sessions have not read, each by the id of its question."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import News

_rows = Rows(News, "question_id")
find, update, remove, read_ahead = _rows.find, _rows.update, _rows.remove, _rows.read_ahead

_PUT = _rows.upsert("question_id", replace=("session_id", "due_at", "told_at"))
_OF_SESSION = Prepared(
    _rows.table.select().where(_rows.c.session_id == bindparam("session_id")).order_by(_rows.c.due_at)
)


def put(conn: Connection, question_id: str, session_id: str, due_at: float) -> None:
    _PUT.run(conn, {"question_id": question_id, "session_id": session_id, "due_at": due_at, "told_at": None})


def of_session(conn: Connection, session_id: str) -> list[News]:
    """Oldest first."""
    return _rows.all(conn, _OF_SESSION, {"session_id": session_id})


def mark_untold(conn: Connection, session_id: str) -> None:
    conn.execute(_rows.table.update().where(_rows.c.session_id == session_id).values(told_at=None))
