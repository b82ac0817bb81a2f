"""Statements that run on every call.

They are compiled once and given straight to the driver, since SQLAlchemy's work around one costs more than running it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from sqlalchemy import JSON, Boolean, Connection, Dialect, Executable, exc

from storage.engine.database import as_json

Reader = Callable[[Any], Any]
# The only types of ours that a driver does not return as they are.
_READERS: dict[tuple[str, type], Reader] = {("sqlite", JSON): from_json, ("sqlite", Boolean): bool}


@dataclass(frozen=True, slots=True)
class _Plan:
    sql: str
    fixed: dict[str, Any]  # the values that are written in the statement
    documents: list[str]  # the parameters that go in as JSON
    columns: list[str]  # none if it returns no rows
    readers: list[tuple[str, Reader]]

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        given = {**self.fixed, **values}
        for name in self.documents:
            if given[name] is not None:
                given[name] = as_json(given[name])
        cursor = driver.execute(self.sql, given)
        return [self._read(row) for row in cursor.fetchall()] if self.columns else []

    def _read(self, fetched: tuple[Any, ...]) -> dict[str, Any]:
        row = dict(zip(self.columns, fetched, strict=True))
        for name, read in self.readers:
            if row[name] is not None:
                row[name] = read(row[name])
        return row


class Prepared:
    """A statement that is compiled on first use, once for each database. It halves the CPU time of a rule."""

    def __init__(self, statement: Executable | Callable[[str], Executable]) -> None:
        """Take a statement, or a function from the dialect's name to one."""
        self._statement = statement
        self._plans: dict[tuple[str, ...], _Plan] = {}  # by the names given, which say what an insert or update sets

    def run(self, conn: Connection, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The rows, if the statement returns any."""
        dialect = conn.dialect
        key = (dialect.name, *values)
        plan = self._plans.get(key) or self._plans.setdefault(key, self._plan(dialect, list(values)))
        try:
            return plan.run(conn.connection.dbapi_connection, values)
        except dialect.loaded_dbapi.Error as error:
            raise exc.DBAPIError.instance(plan.sql, None, error, dialect.loaded_dbapi.Error) from error

    def _plan(self, dialect: Dialect, names: list[str]) -> _Plan:
        statement: Any = self._statement(dialect.name) if callable(self._statement) else self._statement
        compiled = statement.compile(dialect=dialect, column_keys=names)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        columns = list(statement.exported_columns)
        readers = [_READERS.get((dialect.name, type(column.type))) for column in columns]
        return _Plan(
            compiled.string,
            {name: bind.value for name, bind in binds.items() if not bind.required},
            [name for name, bind in binds.items() if isinstance(bind.type, JSON)],
            [column.key for column in columns],
            [(column.key, read) for column, read in zip(columns, readers, strict=True) if read],
        )
