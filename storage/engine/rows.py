"""Typed access to a table's rows."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, Generic, TypeVar, get_args

from pydantic_core import from_json, to_json
from sqlalchemy import JSON, Connection, Executable, bindparam, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import class_mapper
from sqlmodel import SQLModel

from storage.engine import ongoing
from storage.engine.ongoing import Row
from storage.engine.prepared import Prepared
from storage.engine.scope import Conflict
from storage.models import table_of

M = TypeVar("M", bound=SQLModel)


class Rows(Generic[M]):
    """The statements that every table needs. Each row comes back as an instance of the table's model."""

    def __init__(self, model: type[M], key: str = "id", *, guard: Callable[[set[str], M], bool] | None = None) -> None:
        """`guard` says whether a write that holds these locks may rely on a row. If not, the write runs again alone."""
        self._key, self._guard = key, guard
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
        self._documents = {column.key for column in self.c if isinstance(column.type, JSON)}
        self._numbered_by = self.table.autoincrement_column
        self._is_unique = self.c[key].unique or list(self.table.primary_key) == [self.c[key]]
        self._get = Prepared(self.table.select().where(chosen), known_until=self.table.name)
        self._insert = Prepared(self.table.insert().inline())
        self._add = Prepared(self.table.insert().returning(*self.table.primary_key))
        self._update = Prepared(self.table.update().where(chosen))
        self._remove = Prepared(self.table.delete().where(chosen).returning(self.c[key]))
        self._change = Prepared(self.table.update().where(chosen).returning(*self.c))

    def all(
        self, conn: Connection, statement: Executable | Prepared, values: Mapping[str, Any] | None = None
    ) -> list[M]:
        if isinstance(statement, Prepared):
            return [self._guarded(conn, row) for row in statement.run(conn, values or {})]
        result = conn.execute(statement, values)
        names = list(result.keys())
        return [self._guarded(conn, dict(zip(names, row, strict=True))) for row in result]

    def first(
        self, conn: Connection, statement: Executable | Prepared, values: Mapping[str, Any] | None = None
    ) -> M | None:
        return next(iter(self.all(conn, statement, values)), None)

    def find(self, conn: Connection, key: object) -> M | None:
        return self.first(conn, self._get, {"chosen": key})

    def get(self, conn: Connection, key: object) -> M:
        return self._one(self.find(conn, key))

    def read_ahead(self, conn: Connection, key: object) -> None:
        self._get.read_ahead(conn, {"chosen": key})

    def add(self, conn: Connection, /, **values: Any) -> M:
        """Insert a row. No column has a default, so the row is what went in, and only its number is read back."""
        row = self._blank | self._as_stored(values)
        if self._numbered_by is None or self._numbered_by.key in values:
            self._insert.send(conn, values)
        else:
            row |= self._add.run(conn, values)[0]
        self._remember(conn, row[self._key], row)
        return self._instance(row)

    def add_unnumbered(self, conn: Connection, /, **values: Any) -> M:
        """Like `add`, without the wait for the number that the database gives the row. The instance has none."""
        self._insert.send(conn, values)
        return self._instance(self._blank | values)

    def change(self, conn: Connection, key: object, /, **values: Any) -> M:
        if row := self._update_known(conn, key, values):
            return self._guarded(conn, row)
        changed = self._change.run(conn, {"chosen": key, **values})
        if changed:
            self._remember(conn, key, changed[0])
        return self._one(self._guarded(conn, changed[0]) if changed else None)

    def update(self, conn: Connection, key: object, /, **values: Any) -> None:
        """Like `change`, for a caller that does not need the row."""
        if not self._update_known(conn, key, values):
            self._update.send(conn, {"chosen": key, **values})

    def _update_known(self, conn: Connection, key: object, values: Row) -> Row | None:
        """Update a row that this transaction has read, and give it as it then is, without reading it again."""
        known = self._get.known_rows(conn, {"chosen": key})
        if not known:
            return None
        self._update.send(conn, {"chosen": key, **values})
        row = known[0] | self._as_stored(values)
        self._remember(conn, row[self._key], row)
        return row

    def _remember(self, conn: Connection, key: object, row: Row) -> None:
        if self._is_unique:
            self._get.remember(conn, {"chosen": key}, [row])

    def _as_stored(self, values: Row) -> Row:
        """Give values as they would be read back. JSON has no tuples or enums."""
        return values | {name: from_json(to_json(values[name])) for name in self._documents.intersection(values)}

    def remove(self, conn: Connection, key: object) -> bool:
        """Delete a row, and say whether there was one."""
        known = self._get.known_rows(conn, {"chosen": key})
        if known is None:
            return bool(self._remove.run(conn, {"chosen": key}))
        if known:
            self._remove.send(conn, {"chosen": key})
        return bool(known)

    def upsert(self, *keys: str, replace: tuple[str, ...], computed: Callable[[str], Row] | None = None) -> Prepared:
        """An insert that overwrites `replace` where `keys` exist already. `computed` gives values as SQL."""

        def in_dialect(name: str) -> Any:
            insert = (sqlite if name == "sqlite" else postgresql).insert(self.table).inline()
            if computed:
                insert = insert.values(computed(name))
            return insert.on_conflict_do_update(index_elements=keys, set_={n: insert.excluded[n] for n in replace})

        return Prepared(in_dialect)

    def _guarded(self, conn: Connection, row: Row) -> M:
        instance = self._instance(row)
        if self._guard and (now := ongoing.of(conn)) and now.held is not None and not self._guard(now.held, instance):
            raise Conflict
        return instance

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
