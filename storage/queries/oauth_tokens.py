"""OAuth's codes and tokens. Only hashes are stored."""

from sqlalchemy import Connection, select

from storage.engine.rows import Rows
from storage.models import OAuthToken

_rows = Rows(OAuthToken, "token_hash")
_c, _table = _rows.c, _rows.table
find, add, update = _rows.find, _rows.add, _rows.update


def key_hashes_in_force(conn: Connection, now: float) -> set[str]:
    """Give the keys that have a token which has not run out."""
    return set(conn.scalars(select(_c.key_hash).where(_c.kind != "code", _c.expires_at > now).distinct()))


def end_access_by(conn: Connection, consent_id: str, at: float) -> None:
    conn.execute(
        _table.update()
        .where(_c.consent_id == consent_id, _c.kind == "access", _c.expires_at > at)
        .values(expires_at=at)
    )


def remove_consent(conn: Connection, consent_id: str) -> None:
    conn.execute(_table.delete().where(_c.consent_id == consent_id))


def remove_expired(conn: Connection, now: float) -> None:
    conn.execute(_table.delete().where(_c.expires_at < now))


def remove_all(conn: Connection) -> None:
    conn.execute(_table.delete())
