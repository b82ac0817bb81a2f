"""Due times. The subject of a timer is a question, a run, a task or a session."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Timer
from storage.types import TimerKind

_rows = Rows(Timer, "subject")
_c, _table = _rows.c, _rows.table

_PUT = _rows.upsert("subject", "kind", "person", replace=("due_at", "step"))
_CLEAR = Prepared(_table.delete().where(_c.subject == bindparam("of")))
_IS_THE_ONE = (_c.subject == bindparam("of")) & (_c.kind == bindparam("of_kind")) & (_c.person == bindparam("whose"))
_TAKE = Prepared(_table.delete().where(_IS_THE_ONE).returning(*_c))
_TAKE_IF_DUE = Prepared(_table.delete().where(_IS_THE_ONE, _c.due_at <= bindparam("now")).returning(*_c))
_FIND = Prepared(_table.select().where(_IS_THE_ONE))
_DUE = _table.select().where(_c.due_at <= bindparam("now")).order_by(_c.due_at).limit(bindparam("most"))


def put(conn: Connection, subject: str, kind: TimerKind, due_at: float, *, person: str = "", step: int = 0) -> None:
    values = {"subject": subject, "kind": kind, "person": person, "due_at": due_at, "step": step}
    _PUT.run(conn, values)


def due(conn: Connection, now: float, limit: int) -> list[Timer]:
    return _rows.all(conn, _DUE, {"now": now, "most": limit})


def find(conn: Connection, subject: str, kind: TimerKind) -> Timer | None:
    return _rows.first(conn, _FIND, {"of": subject, "of_kind": kind, "whose": ""})


def take(
    conn: Connection, subject: str, kind: TimerKind, *, person: str = "", due_by: float | None = None
) -> Timer | None:
    """Remove a timer and return it, unless another replica came first or it was moved past `due_by`."""
    which = {"of": subject, "of_kind": kind, "whose": person}
    if due_by is None:
        return _rows.first(conn, _TAKE, which)
    return _rows.first(conn, _TAKE_IF_DUE, which | {"now": due_by})


def remove(conn: Connection, subject: str, kind: TimerKind, *, person: str = "") -> None:
    _TAKE.send(conn, {"of": subject, "of_kind": kind, "whose": person})


def clear_kind(conn: Connection, kind: TimerKind) -> None:
    conn.execute(_table.delete().where(_c.kind == kind))


def clear(conn: Connection, subject: str) -> None:
    _CLEAR.run(conn, {"of": subject})
