"""Putting a backup in the place of a database. A backup that does not fit leaves the database as it was."""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL
from sqlmodel import SQLModel

from storage import backup, schema
from storage.engine.database import StorageError

_NO_BACKUP = "it is not a backup of askbridge on {}"
_OTHER_OBJECTS = (
    "FUNCTION IF EXISTS refuse_change, count_opened, count_closed, count_deleted, add_to_count, check_open_count",
    "TEXT SEARCH CONFIGURATION IF EXISTS askbridge_search",
    "TEXT SEARCH DICTIONARY IF EXISTS askbridge_stems",
)


def check(url: URL, source: Path) -> None:
    """Raise `StorageError` unless this is a whole backup, of this kind of database, in a format that we read."""
    revision = _sqlite_revision(source) if url.get_backend_name() == "sqlite" else _postgres_revision(url, source)
    if revision not in schema.REVISIONS:
        raise StorageError(f"it is from a newer release (format {revision}). Upgrade askbridge first")


def restore(url: URL, source: Path) -> None:
    (_replace_sqlite if url.get_backend_name() == "sqlite" else _replace_postgres)(url, source)


def set_aside(url: URL, target: Path) -> None:
    """Keep the database that a restore will replace. A damaged SQLite file is kept as it is."""
    try:
        backup.back_up(url, target)
    except StorageError:
        if url.get_backend_name() != "sqlite":
            raise
        for ending in ("", "-wal"):
            if Path(f"{url.database}{ending}").exists():
                shutil.copy(f"{url.database}{ending}", f"{target}{ending}")


def _opened(source: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True))


def _sqlite_revision(source: Path) -> str:
    try:
        with _opened(source) as connection:
            (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
            connection.execute("SELECT 1 FROM questions, agent_keys LIMIT 0")
            (fault,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        raise StorageError(f"{_NO_BACKUP.format('SQLite')}, or it is damaged ({error})") from None
    if fault != "ok":
        raise StorageError(f"it is damaged ({' '.join(fault.split())})")
    return str(revision)


def _replace_sqlite(url: URL, source: Path) -> None:
    path = Path(url.database or "").resolve()
    ready = path.with_name(f".{path.name}.restored")
    backup.back_up(url.set(database=str(source)), ready)
    for ending in ("-wal", "-shm"):  # SQLite would apply the old log to the new file
        path.with_name(path.name + ending).unlink(missing_ok=True)
    ready.replace(path)


def _postgres_revision(url: URL, source: Path) -> str:
    try:
        script = backup.run_client(url, "pg_restore", "--data-only", "--table=alembic_version", "--file=-", str(source))
    except StorageError as error:
        raise StorageError(f"{_NO_BACKUP.format('PostgreSQL')}, or it cannot be read ({error})") from None
    found = re.search(r"\(version_num\) FROM stdin;\n(\w+)", script)
    if found is None:
        raise StorageError(_NO_BACKUP.format("PostgreSQL"))
    return found[1]


def _replace_postgres(url: URL, source: Path) -> None:
    """Drop what is askbridge's and load the backup, in one transaction."""
    tables = ", ".join(["alembic_version", *SQLModel.metadata.tables])
    drops = "; ".join(f"DROP {what} CASCADE" for what in (f"TABLE IF EXISTS {tables}", *_OTHER_OBJECTS))
    with tempfile.TemporaryDirectory() as folder:
        script = f"{folder}/restore.sql"
        backup.run_client(url, "pg_restore", "--no-owner", "--no-privileges", f"--file={script}", str(source))
        options = ["--no-psqlrc", "--quiet", "--no-password", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        quietly = f"SET client_min_messages = error; {drops}"
        backup.run_client(url, "psql", *options, f"--command={quietly}", f"--file={script}", backup.address_of(url))
