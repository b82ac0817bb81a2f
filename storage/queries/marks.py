"""Marks of things that happen only once, or of when they last did."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Mark

_rows = Rows(Mark, "key")
_HAS_EITHER_KEY = (_rows.c.key == bindparam("key")) | (_rows.c.key == bindparam("other_key"))
_EITHER = Prepared(_rows.table.select().where(_HAS_EITHER_KEY), known_until="marks")


def is_set(conn: Connection, key: str) -> bool:
    return _rows.find(conn, key) is not None


def time_of(conn: Connection, key: str) -> float | None:
    mark = _rows.find(conn, key)
    return mark.at if mark else None


def first_time(conn: Connection, key: str, now: float, question_id: str | None = None) -> bool:
    """Set the mark, and say whether it is new."""
    if is_set(conn, key):
        return False
    _rows.add(conn, key=key, at=now, question_id=question_id)
    return True


def latest(conn: Connection, key: str, other_key: str) -> float | None:
    """Give the later time of two marks, if either is set."""
    return max((mark.at for mark in _rows.all(conn, _EITHER, {"key": key, "other_key": other_key})), default=None)


def read_latest_ahead(conn: Connection, key: str, other_key: str) -> None:
    _EITHER.read_ahead(conn, {"key": key, "other_key": other_key})


def move_on(conn: Connection, key: str, at: float, question_id: str | None = None) -> None:
    """Set a mark to this time, unless it has a later one."""
    mark = _rows.find(conn, key)
    if mark is None:
        _rows.add(conn, key=key, at=at, question_id=question_id)
    elif mark.at < at:
        _rows.update(conn, key, at=at)


def take(conn: Connection, key: str) -> bool:
    """Remove the mark, and say whether it was set."""
    return _rows.remove(conn, key)


def remove_with_prefix(conn: Connection, prefix: str) -> None:
    conn.execute(_rows.table.delete().where(_rows.c.key.startswith(prefix, autoescape=True)))
