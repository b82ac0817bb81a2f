"""Small shared values."""

from typing import Any

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import State

_rows = Rows(State, "key")
read_ahead = _rows.read_ahead
_PUT = _rows.upsert("key", replace=("value",))


def get(conn: Connection, key: str) -> dict[str, Any]:
    row = _rows.find(conn, key)
    return row.value if row else {}


def put(conn: Connection, key: str, value: dict[str, Any]) -> None:
    _PUT.run(conn, {"key": key, "value": value})
