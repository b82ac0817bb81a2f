"""Agents' keys. Only hashes are stored."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import AgentKey

_rows = Rows(AgentKey, "name")
find, add, change, read_ahead = _rows.find, _rows.add, _rows.change, _rows.read_ahead

_BY_HASH = Prepared(_rows.table.select().where(_rows.c.key_hash == bindparam("key_hash")))


def by_hash(conn: Connection, key_hash: str) -> AgentKey | None:
    return _rows.first(conn, _BY_HASH, {"key_hash": key_hash})


def every(conn: Connection) -> list[AgentKey]:
    return _rows.all(conn, _rows.table.select().order_by(_rows.c.name))
