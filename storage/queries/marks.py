"""Marks of things that happen only once."""

from typing import Any

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import Mark

_rows = Rows(Mark, "key")
find, change = _rows.find, _rows.change


def first_time(
    conn: Connection, key: str, now: float, question_id: str | None = None, details: dict[str, Any] | None = None
) -> bool:
    """Set the mark, and say whether it is new."""
    if find(conn, key):
        return False
    _rows.add(conn, key=key, at=now, question_id=question_id, details=details)
    return True


def put(conn: Connection, key: str, now: float, question_id: str | None, details: dict[str, Any]) -> None:
    """Set the mark, in place of any that is there."""
    if not first_time(conn, key, now, question_id, details):
        change(conn, key, at=now, details=details)


def remove(conn: Connection, key: str) -> None:
    conn.execute(_rows.table.delete().where(_rows.c.key == key))


def remove_with_prefix(conn: Connection, prefix: str) -> None:
    conn.execute(_rows.table.delete().where(_rows.c.key.startswith(prefix, autoescape=True)))
