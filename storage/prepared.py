"""Statements that run on every call.

On SQLite they are compiled once and given straight to the driver, which saves SQLAlchemy's work around each one. On
PostgreSQL they run as any other.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic_core import from_json
from sqlalchemy import JSON, Boolean, Connection, Dialect, Executable, exc

from storage.database import as_json

# The only types of ours that SQLite does not hold as they are.
_READERS: dict[type, Callable[[Any], Any]] = {JSON: from_json, Boolean: bool}


@dataclass(frozen=True, slots=True)
class _Plan:
    sql: str
    parameters: list[tuple[str, Any]]  # the name, and the value that is written in the statement
    documents: list[int]  # the parameters that go in as JSON
    row: Any
    readers: list[tuple[int, Callable[[Any], Any]]]

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[Any]:
        given = [values.get(name, fixed) for name, fixed in self.parameters]
        for index in self.documents:
            if given[index] is not None:
                given[index] = as_json(given[index])
        rows = []
        for row in map(list, driver.execute(self.sql, given)):
            for index, read in self.readers:
                if row[index] is not None:
                    row[index] = read(row[index])
            rows.append(self.row._make(row))
        return rows


class Prepared:
    def __init__(self, statement: Executable | Callable[[str], Executable]) -> None:
        """A statement that differs by database is given as a function of the dialect's name."""
        self._in_dialect: Callable[[str], Any] = cache(statement) if callable(statement) else lambda _: statement
        self._plans: dict[tuple[str, ...], _Plan] = {}  # by the names given, which say what an insert or update sets

    def run(self, conn: Connection, values: Mapping[str, Any]) -> list[Any]:
        """The rows, if the statement returns any."""
        if conn.dialect.name != "sqlite":
            result = conn.execute(self._in_dialect(conn.dialect.name), values)
            return list(result) if result.returns_rows else []
        names = tuple(values)
        plan = self._plans.get(names) or self._plans.setdefault(names, self._plan(conn.dialect, names))
        try:
            return plan.run(conn.connection.dbapi_connection, values)
        except sqlite3.Error as error:
            raise exc.DBAPIError.instance(plan.sql, None, error, sqlite3.Error) from error

    def _plan(self, dialect: Dialect, names: tuple[str, ...]) -> _Plan:
        statement = self._in_dialect(dialect.name)
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        if missing := [name for name, bind in binds if bind.required and name not in names]:
            raise TypeError(f"no value for {missing}")
        columns = list(statement.exported_columns)
        return _Plan(
            compiled.string,
            [(name, bind.value) for name, bind in binds],
            [index for index, (_, bind) in enumerate(binds) if isinstance(bind.type, JSON)],
            namedtuple("Row", [column.key for column in columns]),
            [(index, read) for index, column in enumerate(columns) if (read := _READERS.get(type(column.type)))],
        )
