"""A consistent copy of a database that is in use. It neither migrates nor locks out the server."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL

from storage.engine.database import StorageError
from storage.queries.lineage import IS_A_COPY


def back_up(url: URL, target: Path) -> None:
    """The target appears only once it is whole."""
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    try:
        (_copy_sqlite if url.get_backend_name() == "sqlite" else _dump_postgres)(url, draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_sqlite(url: URL, target: Path) -> None:
    source = Path(url.database or "")
    if not source.exists():
        raise StorageError(f"there is none at {source}")
    try:
        with closing(sqlite3.connect(source)) as connection:
            connection.execute("VACUUM INTO ?", (str(target),))
        with closing(sqlite3.connect(target)) as copy:
            copy.execute(f"PRAGMA user_version = {IS_A_COPY}")
    except sqlite3.Error as error:
        raise StorageError(str(error)) from error


def _dump_postgres(url: URL, target: Path) -> None:
    run_client(url, "pg_dump", "--format=custom", "--no-owner", "--no-password", f"--file={target}", address_of(url))


def address_of(url: URL) -> str:
    return url._replace(drivername="postgresql", password=None).render_as_string()


def run_client(url: URL, name: str, *arguments: str) -> str:
    """Run one of PostgreSQL's client programs, and give its output."""
    program = shutil.which(name)
    if program is None:
        raise StorageError(f"{name} is not on the PATH; install PostgreSQL's client programs")
    # The password goes by the environment, where other users cannot see it.
    environment = os.environ | ({"PGPASSWORD": str(url.password)} if url.password else {})
    done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StorageError(done.stderr.strip().partition("\n")[0])
    return done.stdout
