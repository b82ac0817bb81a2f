"""Typed access to a table's rows."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Generic, TypeVar, get_args

from sqlalchemy import Connection, Executable, bindparam, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import class_mapper
from sqlmodel import SQLModel

from storage.engine.prepared import Prepared
from storage.models import table_of

M = TypeVar("M", bound=SQLModel)


class Rows(Generic[M]):
    """The statements that every table needs. Each row comes back as an instance of the table's model."""

    def __init__(self, model: type[M], key: str = "id") -> None:
        self.table = table_of(model)
        self.c = self.table.c
        self._model = model
        class_mapper(model)  # sets up the attributes that read an instance's values
        self._enums = [
            (name, kind)
            for name, field in model.model_fields.items()
            for kind in (field.annotation, *get_args(field.annotation))
            if isinstance(kind, type) and issubclass(kind, StrEnum)
        ]
        self._blank = dict.fromkeys(self.c.keys())
        chosen = self.c[key] == bindparam("chosen")
        self._get = Prepared(self.table.select().where(chosen))
        self._add = Prepared(self.table.insert().returning(*self.table.primary_key))
        self._update = Prepared(self.table.update().where(chosen))
        self._remove = Prepared(self.table.delete().where(chosen).returning(self.c[key]))
        self._change = Prepared(self.table.update().where(chosen).returning(*self.c))

    def all(
        self, conn: Connection, statement: Executable | Prepared, values: Mapping[str, Any] | None = None
    ) -> list[M]:
        if isinstance(statement, Prepared):
            return [self._instance(row) for row in statement.run(conn, values or {})]
        result = conn.execute(statement, values)
        names = list(result.keys())
        return [self._instance(dict(zip(names, row, strict=True))) for row in result]

    def first(
        self, conn: Connection, statement: Executable | Prepared, values: Mapping[str, Any] | None = None
    ) -> M | None:
        return next(iter(self.all(conn, statement, values)), None)

    def find(self, conn: Connection, key: object) -> M | None:
        return self.first(conn, self._get, {"chosen": key})

    def get(self, conn: Connection, key: object) -> M:
        return self._one(self.find(conn, key))

    def add(self, conn: Connection, /, **values: Any) -> M:
        """Insert a row. No column has a default, so the row is what went in, and need not be read back."""
        (key,) = self._add.run(conn, values)
        return self._instance(self._blank | values | key)

    def change(self, conn: Connection, key: object, /, **values: Any) -> M:
        return self._one(self.first(conn, self._change, {"chosen": key, **values}))

    def update(self, conn: Connection, key: object, /, **values: Any) -> None:
        """Like `change`, for a caller that does not need the row."""
        self._update.run(conn, {"chosen": key, **values})

    def remove(self, conn: Connection, key: object) -> bool:
        """Delete a row, and say whether there was one."""
        return bool(self._remove.run(conn, {"chosen": key}))

    def upsert(self, *keys: str, replace: tuple[str, ...]) -> Prepared:
        """An insert that overwrites `replace` where `keys` exist already."""

        def in_dialect(name: str) -> Any:
            insert = (sqlite if name == "sqlite" else postgresql).insert(self.table).inline()
            return insert.on_conflict_do_update(index_elements=keys, set_={n: insert.excluded[n] for n in replace})

        return Prepared(in_dialect)

    def _instance(self, row: dict[str, Any]) -> M:
        """Build a plain snapshot. The model's constructor, or the ORM's state, would cost more than the query."""
        for name, kind in self._enums:
            if row[name] is not None:
                row[name] = kind(row[name])
        instance = object.__new__(self._model)
        instance.__dict__.update(row)
        return instance

    def _one(self, row: M | None) -> M:
        if row is None:
            raise exc.NoResultFound(f"no such row in {self.table.name}")
        return row
