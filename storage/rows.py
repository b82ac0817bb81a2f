"""Typed access to Core results."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, cast

from sqlalchemy import Connection, Executable, Insert, bindparam
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import SQLModel

from storage.models import table_of

M = TypeVar("M", bound=SQLModel)


class Rows(Generic[M]):
    """The statements that every table needs. They are built once, since building costs more than running."""

    def __init__(self, model: type[M], key: str = "id") -> None:
        self.table = table_of(model)
        self.c = self.table.c
        chosen = self.c[key] == bindparam("chosen")
        self._get = self.table.select().where(chosen)
        self._add = self.table.insert()
        self._blank = dict.fromkeys(self.c.keys())
        self._primary = [column.name for column in self.table.primary_key]
        self._update = self.table.update().where(chosen)
        self._change = self._update.returning(self.table)

    def first(self, conn: Connection, statement: Executable, values: Mapping[str, Any] | None = None) -> M | None:
        return cast("M | None", conn.execute(statement, values).first())

    def all(self, conn: Connection, statement: Executable, values: Mapping[str, Any] | None = None) -> list[M]:
        return cast("list[M]", conn.execute(statement, values).all())

    def find(self, conn: Connection, key: object) -> M | None:
        return self.first(conn, self._get, {"chosen": key})

    def get(self, conn: Connection, key: object) -> M:
        return cast("M", conn.execute(self._get, {"chosen": key}).one())

    def add(self, conn: Connection, /, **values: Any) -> M:
        """No column has a default, so the row is what went in, and need not be read back."""
        key = zip(self._primary, conn.execute(self._add, values).inserted_primary_key or (), strict=True)
        return cast("M", SimpleNamespace(**(self._blank | values | dict(key))))

    def change(self, conn: Connection, key: object, /, **values: Any) -> M:
        return cast("M", conn.execute(self._change, {"chosen": key, **values}).one())

    def update(self, conn: Connection, key: object, /, **values: Any) -> None:
        """Like `change`, for a caller that does not need the row."""
        conn.execute(self._update, {"chosen": key, **values})

    def upserts(self, *keys: str, replace: tuple[str, ...]) -> dict[str, Insert]:
        """An insert that overwrites `replace` where `keys` exist already, by dialect name."""
        on_sqlite, on_postgres = sqlite.insert(self.table), postgresql.insert(self.table)
        return {
            "sqlite": on_sqlite.on_conflict_do_update(keys, set_={n: on_sqlite.excluded[n] for n in replace}),
            "postgresql": on_postgres.on_conflict_do_update(
                index_elements=keys, set_={n: on_postgres.excluded[n] for n in replace}
            ),
        }
