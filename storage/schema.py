"""Bring a database up to this release's schema."""

import os
from contextlib import closing
from pathlib import Path

from alembic import command, config
from sqlalchemy import Connection, inspect, text

from storage.engine.database import Database, StorageError
from storage.engine.urls import open_database, parse_url

_MIGRATIONS = Path(__file__).with_name("migrations")
# Each migration's file name begins with its revision.
REVISIONS = sorted(path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


def exists(url: str) -> bool:
    """Say whether askbridge has a database there, without making one."""
    parsed = parse_url(url)
    with closing(open_database(url, create=False)) as db:
        if parsed.drivername == "sqlite":
            return os.path.exists(parsed.database or "")
        with db.reading() as transaction:
            return inspect(transaction.conn).has_table("alembic_version")


def migrate(db: Database, *, beside_servers: bool = True) -> None:
    """Migrate in one transaction, under the write lock, so that replicas starting together take turns."""
    with db.reading() as transaction:
        is_new = not inspect(transaction.conn).has_table("alembic_version")
        if not _is_behind(transaction.conn):
            return
    if not (is_new or beside_servers) and db.has_another_server():
        raise StorageError(
            "it is in an older format, and a server of an older release may be using it. It was left untouched. "
            "Stop that server and start this release's, which upgrades it; until then, use the older release's commands"
        )
    with db.writing() as transaction:
        if _is_behind(transaction.conn):
            settings = config.Config(attributes={"connection": transaction.conn})
            settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


def _is_behind(conn: Connection) -> bool:
    current = None
    if inspect(conn).has_table("alembic_version"):
        current = conn.execute(text("SELECT version_num FROM alembic_version")).scalar()
    if current is not None and current not in REVISIONS:
        raise StorageError(
            f"the database is from a newer release (format {current}; this one reads up to {REVISIONS[-1]}). "
            "It was left untouched. Upgrade askbridge to open it"
        )
    return current != REVISIONS[-1]
