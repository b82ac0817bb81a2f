"""SQLite: one file, one writer, and every commit synced.

A statement here takes microseconds, which is less than it costs to hand Python's interpreter lock to a thread and back.
So writes and reads by key run on the event loop, and only the commit, which waits for the disk, goes to a thread.
"""

import asyncio
import sqlite3
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event

from storage.engine import ongoing
from storage.engine.database import (
    ENGINE_OPTIONS,
    PATIENCE,
    POOL_OPTIONS,
    Database,
    StorageError,
    T,
    Transaction,
    Work,
    storage_errors,
)
from storage.engine.scope import Scope

LOCK_SECONDS = 15  # how long a command waits for another process's write
RETRY_SECONDS = 0.005


class Sqlite(Database):
    """A database in one file, for one server."""

    has_replicas = False
    has_one_writer = True

    def __init__(self, url: URL, *, create: bool = True) -> None:
        if create:
            _create(Path(url.database or ""))
        arguments = {"timeout": LOCK_SECONDS, "check_same_thread": False}
        super().__init__(
            create_engine(url, paramstyle="named", connect_args=arguments, **ENGINE_OPTIONS, **POOL_OPTIONS)
        )
        event.listen(self._engine, "connect", _configure)
        self.label = f"SQLite, {url.database}"
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._kept: dict[str, Connection] = {}
        self._path = Path(url.database or "").resolve()
        self.place = str(self._path)
        self._claim: sqlite3.Connection | None = None

    def claim(self) -> None:
        """Lock a file beside the database. The lock goes with the process, however that ends."""
        _create(lock := self._path.with_name(f"{self._path.name}.lock"))
        self._claim = _lock_alone(lock)
        if self._claim is None:
            raise StorageError(
                f"another askbridge server is using {self._path}, and SQLite serves one. Stop it, or give this one "
                "its own ASKBRIDGE_DATA_DIR. Several servers need PostgreSQL"
            )

    def has_another_server(self) -> bool:
        self._engine.dispose()
        probe = _lock_alone(self._path)
        if probe:
            probe.close()
        return probe is None

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with storage_errors(), self._engine.connect() as conn:
            conn.exec_driver_sql("BEGIN")
            yield Transaction(conn)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with storage_errors(), self._engine.connect() as conn:
            conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield Transaction(conn)
            conn.commit()

    async def listen(self) -> None:
        """There is no other replica to hear."""

    async def read_by_key(self, work: Work[T]) -> T:
        with self._on_the_loop("read") as (conn, driver):
            driver.execute("BEGIN")
            return work(Transaction(conn))

    async def read_at_once(self, work: Work[T]) -> T:
        with storage_errors():
            return work(Transaction(self._kept_for("read")))

    async def _transact(self, work: Work[T], scopes: Sequence[Scope]) -> T:
        with self._on_the_loop("write") as (conn, driver):
            await _lock(driver)
            changes = driver.total_changes
            result = work(Transaction(conn))
            if driver.total_changes == changes:  # there is nothing to sync
                driver.commit()
            else:
                await asyncio.get_running_loop().run_in_executor(self._writer, driver.commit)
            return result

    @contextmanager
    def _on_the_loop(self, purpose: str) -> Iterator[tuple[Connection, sqlite3.Connection]]:
        """Lend a kept connection. What is not committed is undone."""
        with storage_errors():
            conn = self._kept_for(purpose)
            driver: Any = conn.connection.dbapi_connection
            ongoing.begin(conn)
            try:
                try:
                    yield conn, driver
                finally:
                    ongoing.end(conn)
                    driver.rollback()
            except sqlite3.Error as error:
                raise StorageError(str(error)) from error

    def _kept_for(self, purpose: str) -> Connection:
        """Give a connection that is kept, since the pool would cost more than the work."""
        if purpose not in self._kept:
            conn = self._engine.connect()
            if purpose == "write":
                conn.exec_driver_sql("PRAGMA busy_timeout = 0")  # `_lock` does the waiting
            ongoing.follow(conn)
            self._kept[purpose] = conn
        return self._kept[purpose]

    def _stop_threads(self) -> None:
        self._writer.shutdown()
        super()._stop_threads()

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()
        super().close()
        if self._claim:
            self._claim.close()


def _lock_alone(path: Path) -> sqlite3.Connection | None:
    """Open a database for this connection alone, or give None if another has it open."""
    try:
        connection = sqlite3.connect(path, timeout=0.5, isolation_level=None, check_same_thread=False)
    except sqlite3.Error as error:
        raise StorageError(f"cannot open {path}: {error}") from error
    try:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
        connection.execute("ROLLBACK")  # the lock stays
    except sqlite3.Error as error:
        connection.close()
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise StorageError(f"cannot lock {path}: {error}") from error
        return None
    return connection


async def _lock(driver: sqlite3.Connection) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            driver.execute("BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
        await asyncio.sleep(RETRY_SECONDS)


def _create(path: Path) -> None:
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its log files the same mode
    except OSError as error:
        raise StorageError(f"cannot create {path}: {error.strerror}") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that writers take the lock first
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
