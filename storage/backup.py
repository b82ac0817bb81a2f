"""A consistent copy of a database that is in use. It neither migrates nor locks out the server."""

import os
import shutil
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import URL

from storage.engine.database import StorageError
from storage.queries.lineage import IS_A_COPY

WATCH_SECONDS = 0.1  # how often a client program is checked on
WATCH_STEPS = 1_000  # the same for SQLite, in steps of its own


def dated_name(stem: str, url: URL) -> str:
    kind = "db" if url.get_backend_name() == "sqlite" else "dump"
    return f"{stem}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime(time.time()))}.{kind}"


def back_up(url: URL, target: Path, stop: threading.Event | None = None) -> None:
    """Copy the database. The target appears only once it is whole. Setting `stop` ends it with a `StorageError`."""
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    try:
        if url.get_backend_name() == "sqlite":
            _copy_sqlite(url, draft, stop)
        else:
            _dump_postgres(url, draft, stop)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        _sync_folder(target.parent)
    finally:
        draft.unlink(missing_ok=True)
        draft.with_name(f"{draft.name}-journal").unlink(missing_ok=True)  # SQLite leaves it when the disk is full


def _sync_folder(folder: Path) -> None:
    """Make a new name outlast a power cut, since older backups may be deleted next."""
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_sqlite(url: URL, target: Path, stop: threading.Event | None) -> None:
    source = Path(url.database or "")
    if not source.exists():
        raise StorageError(f"there is none at {source}")
    try:
        with closing(sqlite3.connect(source)) as connection:
            if stop:
                connection.set_progress_handler(stop.is_set, WATCH_STEPS)
            connection.execute("VACUUM INTO ?", (str(target),))
        with closing(sqlite3.connect(target)) as copy:
            copy.execute(f"PRAGMA user_version = {IS_A_COPY}")
    except sqlite3.Error as error:
        if stop and stop.is_set():  # SQLite's own words depend on the step that it was at
            raise StorageError("interrupted") from error
        raise StorageError(str(error)) from error


def _dump_postgres(url: URL, target: Path, stop: threading.Event | None) -> None:
    options = ["--format=custom", "--no-owner", "--no-password", f"--file={target}"]
    run_client(url, "pg_dump", *options, address_of(url), stop=stop)


def address_of(url: URL) -> str:
    return url._replace(drivername="postgresql", password=None).render_as_string()


def run_client(url: URL, name: str, *arguments: str, stop: threading.Event | None = None) -> str:
    """Run one of PostgreSQL's client programs, and give its output."""
    program = shutil.which(name)
    if program is None:
        raise StorageError(f"{name} is not on the PATH; install PostgreSQL's client programs")
    # The password goes by the environment, where other users cannot see it.
    environment = os.environ | ({"PGPASSWORD": str(url.password)} if url.password else {})
    pipe = subprocess.PIPE
    with subprocess.Popen([program, *arguments], env=environment, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            output, errors = _wait_for(process, stop)
        finally:
            process.kill()
    if process.returncode:
        raise StorageError(errors.strip().partition("\n")[0] or f"{name} ended with status {process.returncode}")
    return output


def _wait_for(process: subprocess.Popen[str], stop: threading.Event | None) -> tuple[str, str]:
    while stop is None or not stop.is_set():
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=WATCH_SECONDS)
    raise StorageError("interrupted")
