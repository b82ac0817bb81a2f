"""Which database this is, how far it has come, and whether it is a copy."""

import uuid
from typing import NamedTuple

from sqlalchemy import Connection, func, select, text

from storage.models import Event, Question, table_of
from storage.queries import state

IS_A_COPY = 1  # as the `user_version` of a backup of SQLite
_KEY = "lineage"
_NUMBERED = {"ref": table_of(Question).c.number, "event": table_of(Event).c.id}
# A dump's rows are written anew when it is restored. A migration that rewrites this table must call `settle` again.
_WRITTEN_BY = text(f"SELECT xmin::text::bigint FROM state WHERE key = '{_KEY}'")


class Progress(NamedTuple):
    """The highest number of a question, and the highest id of an event."""

    ref: int
    event: int


def id_of(conn: Connection) -> str | None:
    return state.get(conn, _KEY).get("id")


def is_a_copy(conn: Connection) -> bool:
    if conn.dialect.name == "sqlite":
        return bool(conn.scalar(text("PRAGMA user_version")) == IS_A_COPY)
    return bool(conn.scalar(_WRITTEN_BY) != state.get(conn, _KEY).get("transaction"))


def settle(conn: Connection) -> None:
    """Give the database an id if it has none, and take it for the original from now on."""
    value: dict[str, object] = {"id": id_of(conn) or uuid.uuid4().hex}
    if conn.dialect.name == "sqlite":
        conn.execute(text("PRAGMA user_version = 0"))
    else:
        value["transaction"] = conn.scalar(text("SELECT txid_current() % 4294967296"))
    state.put(conn, _KEY, value)


def stored(conn: Connection) -> Progress:
    """Give the highest that are stored. Retention may lower them."""
    return Progress(**{name: conn.scalar(select(func.max(column))) or 0 for name, column in _NUMBERED.items()})


def handed_out(conn: Connection) -> Progress:
    """Give the highest that were ever handed out, which only a restore lowers."""
    if conn.dialect.name == "sqlite":
        last = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
    else:
        last = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column)::regclass)")
    found = {name: conn.scalar(last, {"table": c.table.name, "column": c.name}) for name, c in _NUMBERED.items()}
    return Progress(**{name: value or 0 for name, value in found.items()})


def skip_to(conn: Connection, progress: Progress) -> None:
    for name, column in _NUMBERED.items():
        values = {"table": column.table.name, "column": column.name, "last": getattr(progress, name)}
        if conn.dialect.name == "sqlite":
            conn.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
            conn.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
        else:
            conn.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)


def last_moment(conn: Connection) -> float | None:
    events = table_of(Event)
    at: float | None = conn.scalar(select(events.c.at).order_by(events.c.id.desc()).limit(1))
    return at
