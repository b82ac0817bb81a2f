"""Marks of things that happen only once."""

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import Mark

_rows = Rows(Mark, "key")


def is_set(conn: Connection, key: str) -> bool:
    return _rows.find(conn, key) is not None


def first_time(conn: Connection, key: str, now: float, question_id: str | None = None) -> bool:
    """Set the mark, and say whether it is new."""
    if is_set(conn, key):
        return False
    _rows.add(conn, key=key, at=now, question_id=question_id)
    return True


def take(conn: Connection, key: str) -> bool:
    """Remove the mark, and say whether it was set."""
    return _rows.remove(conn, key)


def remove_with_prefix(conn: Connection, prefix: str) -> None:
    conn.execute(_rows.table.delete().where(_rows.c.key.startswith(prefix, autoescape=True)))
