"""OAuth's codes and tokens. Only hashes are stored."""

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import OAuthToken

_rows = Rows(OAuthToken, "token_hash")
_c, _table = _rows.c, _rows.table
find, add, update = _rows.find, _rows.add, _rows.update


def end_access_by(conn: Connection, grant_id: str, at: float) -> None:
    conn.execute(
        _table.update().where(_c.grant_id == grant_id, _c.kind == "access", _c.expires_at > at).values(expires_at=at)
    )


def remove_grant(conn: Connection, grant_id: str) -> None:
    conn.execute(_table.delete().where(_c.grant_id == grant_id))


def remove_expired(conn: Connection, now: float) -> None:
    conn.execute(_table.delete().where(_c.expires_at < now))
