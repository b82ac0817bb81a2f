"""The lines that people have confirmed as their signatures."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import Signature
from storage.queries import locks

MOST_LINES = 300  # for a person; the oldest go first

_rows = Rows(Signature, "person")
_PUT = _rows.upsert("person", replace=("lines", "updated_at"))


def every(conn: Connection) -> list[Signature]:
    return _rows.all(conn, _rows.table.select().order_by(_rows.c.person))


def lines_of(conn: Connection, names: Collection[str]) -> list[str]:
    """Give a person's lines, under any name that they have had."""
    rows = _rows.all(conn, _rows.table.select().where(_rows.c.person.in_(list(names))))
    return [line for row in rows for line in row.lines]


def remember(conn: Connection, person: str, lines: Iterable[str], now: float) -> None:
    locks.take(conn, f"signature:{person}")
    row, new = _rows.find(conn, person), list(dict.fromkeys(lines))
    kept = [line for line in (row.lines if row else ()) if line not in new]
    _PUT.run(conn, {"person": person, "lines": [*kept, *new][-MOST_LINES:], "updated_at": now})


def forget(conn: Connection, names: Collection[str]) -> bool:
    """Remove a person's lines, and say whether there were any."""
    return conn.execute(_rows.table.delete().where(_rows.c.person.in_(list(names)))).rowcount > 0
