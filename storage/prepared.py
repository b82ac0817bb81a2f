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

from sqlalchemy import Connection, Dialect, Executable, exc

Convert = Callable[[Any], Any] | None


@dataclass(frozen=True, slots=True)
class _Plan:
    sql: str
    parameters: list[tuple[str, Any, Convert]]  # name, the value written in the statement, conversion
    row: Any
    conversions: list[tuple[int, Callable[[Any], Any]]]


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
        given = [
            convert(values.get(n, fixed)) if convert else values.get(n, fixed) for n, fixed, convert in plan.parameters
        ]
        driver: Any = conn.connection.driver_connection
        try:
            rows = [list(row) for row in driver.execute(plan.sql, given)]
        except sqlite3.Error as error:
            raise exc.DBAPIError.instance(plan.sql, None, error, sqlite3.Error) from error
        for row in rows:
            for index, conversion in plan.conversions:
                row[index] = conversion(row[index])
        return [plan.row._make(row) for row in rows]

    def _plan(self, dialect: Dialect, names: tuple[str, ...]) -> _Plan:
        statement = self._in_dialect(dialect.name)
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        if missing := [name for name, bind in binds if bind.required and name not in names]:
            raise TypeError(f"no value for {missing}")
        columns = list(statement.exported_columns)
        readers = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]
        return _Plan(
            compiled.string,
            [(name, bind.value, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds],
            namedtuple("Row", [column.key for column in columns]),
            [(index, reader) for index, reader in enumerate(readers) if reader],
        )
