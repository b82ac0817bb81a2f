"""Statements that run on every call.

They are compiled once and given straight to the driver, since SQLAlchemy's work around one costs more than running it.
On PostgreSQL they go by the transaction's pipeline, where one that returns no rows costs no round trip.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from sqlalchemy import JSON, Boolean, Connection, Dialect, Executable, exc

from storage.engine import ongoing
from storage.engine.database import as_json
from storage.engine.ongoing import Ongoing, Row

Reader = Callable[[Any], Any]
Values = Mapping[str, Any]
# The only types of ours that a driver does not return as they are.
_READERS: dict[tuple[str, type], Reader] = {("sqlite", JSON): from_json, ("sqlite", Boolean): bool}


@dataclass(frozen=True, slots=True)
class _Plan:
    sql: str
    numbered_sql: str  # the same, with $1 or ?1 for the first of `parameters`. It is quicker to bind
    parameters: list[str]
    fixed: dict[str, Any]  # the values that are written in the statement
    documents: list[str]  # the parameters that go in as JSON
    columns: list[str]  # none if it returns no rows
    readers: list[tuple[str, Reader]]
    changes: list[str]  # the tables whose rows it may change

    def bind(self, values: Values) -> list[Any]:
        given = {**self.fixed, **values}
        for name in self.documents:
            if given[name] is not None:
                given[name] = as_json(given[name])
        return [given[name] for name in self.parameters]

    def read(self, fetched: list[tuple[Any, ...]]) -> list[Row]:
        rows = [dict(zip(self.columns, each, strict=True)) for each in fetched]
        for row in rows:
            for name, read in self.readers:
                if row[name] is not None:
                    row[name] = read(row[name])
        return rows


class Prepared:
    """A statement that is compiled on first use, once for each database. It halves the CPU time of a rule."""

    def __init__(self, statement: Executable | Callable[[str], Executable], *, known_until: str | None = None) -> None:
        """Take a statement, or a function from the dialect's name to one.

        A query is not run a second time in a transaction, until the table named in `known_until` is written to.
        """
        self._statement = statement
        self._known_until = known_until
        self._plans: dict[tuple[str, ...], _Plan] = {}  # by the names given, which say what an insert or update sets

    def run(self, conn: Connection, values: Values) -> list[Row]:
        """Give the rows, if the statement returns any."""
        now = ongoing.of(conn)
        rows = self._rows(conn, now, values)
        if now and now.pipeline and now.pipeline.owes_rows:
            now.pipeline.send()
        return rows

    def send(self, conn: Connection, values: Values, then: Callable[[list[Row]], object] | None = None) -> None:
        """Run it without waiting. `then` is given its rows, at the latest when a later statement's have come."""
        self._start(conn, ongoing.of(conn), values, then)

    def read_ahead(self, conn: Connection, values: Values) -> None:
        """Have a query that will soon be run go along with the next round trip, if there are round trips."""
        if (now := ongoing.of(conn)) and now.pipeline:
            self._rows(conn, now, values)

    def known_rows(self, conn: Connection, values: Values) -> list[Row] | None:
        """Give what this query has found earlier in the transaction, or None if that is not known."""
        now = ongoing.of(conn)
        if now is None or self._known_until is None:
            return None
        rows = now.known[self._known_until].get((self, *values.values()))
        may_still_come = rows == [] and now.pipeline and now.pipeline.owes_rows
        return None if may_still_come else rows

    def remember(self, conn: Connection, values: Values, rows: list[Row]) -> None:
        """Say what this query would find now."""
        if (now := ongoing.of(conn)) and self._known_until:
            now.known[self._known_until][self, *values.values()] = rows

    def _rows(self, conn: Connection, now: Ongoing | None, values: Values) -> list[Row]:
        """Give the list that has the rows once the pipeline has been sent."""
        rows: list[Row] = []
        if now and self._known_until:
            known, key = now.known[self._known_until], (self, *values.values())
            if key in known:
                return known[key]
            known[key] = rows
        self._start(conn, now, values, rows.extend)
        return rows

    def _start(
        self, conn: Connection, now: Ongoing | None, values: Values, then: Callable[[list[Row]], object] | None
    ) -> None:
        dialect = conn.dialect
        key = (dialect.name, *values)
        plan = self._plans.get(key) or self._plans.setdefault(key, self._plan(dialect, list(values)))
        given = plan.bind(values)
        if now:
            now.forget(plan.changes)
        if now and now.pipeline:
            on_rows = (lambda fetched: then(plan.read(fetched))) if then and plan.columns else None
            now.pipeline.add(plan.numbered_sql, given, on_rows)
            return
        driver: Any = conn.connection.dbapi_connection
        try:
            if dialect.name == "sqlite":
                cursor = driver.execute(plan.numbered_sql, given)
            else:
                cursor = driver.execute(plan.sql, dict(zip(plan.parameters, given, strict=True)))
            fetched = cursor.fetchall() if plan.columns else []
        except dialect.loaded_dbapi.Error as error:
            raise exc.DBAPIError.instance(plan.sql, None, error, dialect.loaded_dbapi.Error) from error
        if then:
            then(plan.read(fetched))

    def _plan(self, dialect: Dialect, names: list[str]) -> _Plan:
        statement: Any = self._statement(dialect.name) if callable(self._statement) else self._statement
        compiled = statement.compile(dialect=dialect, column_keys=names)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        columns = list(statement.exported_columns)
        readers = [_READERS.get((dialect.name, type(column.type))) for column in columns]
        return _Plan(
            compiled.string,
            _numbered(compiled.string, list(binds), dialect),
            list(binds),
            {name: bind.value for name, bind in binds.items() if not bind.required},
            [name for name, bind in binds.items() if isinstance(bind.type, JSON)],
            [column.key for column in columns],
            [(column.key, read) for column, read in zip(columns, readers, strict=True) if read],
            _changed_by(statement),
        )


def _numbered(sql: str, parameters: list[str], dialect: Dialect) -> str:
    if dialect.name == "sqlite":
        return re.sub(r"(?<![\w']):(\w+)", lambda found: f"?{parameters.index(found[1]) + 1}", sql)
    return sql % {name: f"${nth}" for nth, name in enumerate(parameters, 1)}


def _changed_by(statement: Any) -> list[str]:
    """Name the tables that a statement writes to. A deletion may cascade to any."""
    if not statement.is_dml:
        return []
    table = statement.table
    others = table.metadata.tables.values()
    cascades = statement.is_delete and any(key.references(table) for other in others for key in other.foreign_keys)
    return [other.name for other in others] if cascades else [table.name]
