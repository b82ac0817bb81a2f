"""Statements that run on every call.

They are compiled once and given straight to the driver, since SQLAlchemy's work around one costs more than running it.
"""

from collections import namedtuple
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
    row: Any  # None if it returns no rows
    readers: list[tuple[int, Reader]]

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[Any]:
        given = {**self.fixed, **values}
        for name in self.documents:
            if given[name] is not None:
                given[name] = as_json(given[name])
        cursor = driver.execute(self.sql, given)
        return [self._read(list(row)) for row in cursor.fetchall()] if self.row else []

    def _read(self, row: list[Any]) -> Any:
        for index, read in self.readers:
            if row[index] is not None:
                row[index] = read(row[index])
        return self.row._make(row)


class Prepared:
    def __init__(self, statement: Executable | Callable[[str], Executable]) -> None:
        """A statement that differs by database is given as a function of the dialect's name."""
        self._statement = statement
        self._plans: dict[tuple[str, ...], _Plan] = {}  # by the names given, which say what an insert or update sets

    def run(self, conn: Connection, values: Mapping[str, Any]) -> list[Any]:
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
            namedtuple("Row", [column.key for column in columns]) if columns else None,
            [(index, read) for index, read in enumerate(readers) if read],
        )
