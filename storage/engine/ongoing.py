"""What a transaction on the event loop keeps: the rows that it has read, the locks that it holds and its pipeline."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, event

if TYPE_CHECKING:
    from storage.engine.pipeline import Pipeline

_KEY = "ongoing"

Row = dict[str, Any]


@dataclass(slots=True)
class Ongoing:
    pipeline: "Pipeline | None" = None
    # The names of its locks. It is None if it needs none: it only reads, or no other write runs beside it.
    held: set[str] | None = None
    # Rows by table, and then by the statement that found them. A write to a table forgets its rows.
    known: defaultdict[str, dict[tuple[Any, ...], list[Row]]] = field(default_factory=lambda: defaultdict(dict))
    last_steps: list[Callable[[], object]] = field(default_factory=list)  # they are sent together with the commit

    def forget(self, tables: list[str]) -> None:
        for table in tables:
            self.known.pop(table, None)


def of(conn: Connection) -> Ongoing | None:
    found: Ongoing | None = conn.info.get(_KEY)
    return found


def required(conn: Connection) -> Ongoing:
    found: Ongoing = conn.info[_KEY]
    return found


def begin(conn: Connection, pipeline: "Pipeline | None" = None) -> Ongoing:
    ongoing = conn.info[_KEY] = Ongoing(pipeline)
    return ongoing


def end(conn: Connection) -> None:
    conn.info.pop(_KEY, None)


def follow(conn: Connection) -> None:
    """Keep a connection's transactions in step with the statements that SQLAlchemy itself runs on it."""
    event.listen(conn, "before_cursor_execute", _before_statement)


def _before_statement(conn: Connection, _cursor: object, sql: str, *_: object) -> None:
    if ongoing := of(conn):
        if ongoing.pipeline:
            ongoing.pipeline.send()
        if not sql.startswith("SELECT"):
            ongoing.known.clear()
