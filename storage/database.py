"""Engines, transactions and the differences between SQLite and PostgreSQL.

Write transactions run one at a time: SQLite has one writer, and on PostgreSQL each takes one advisory lock. So a rule
can read, decide and write without a race, in the same words for both, and event ids are committed in order.
"""

import asyncio
import json
import sqlite3
import uuid
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url, text

T = TypeVar("T")

WRITE_LOCK = 0x61736B62  # "askb"
NOTIFY_CHANNEL = "askbridge"
READERS = 4
GROUP_SIZE = 32
# A replica that freezes in a transaction holds the write lock no longer than this.
STALLED_TRANSACTION_MS = 15_000
TOPICS_PER_NOTIFY = 20  # a payload holds 8,000 bytes

_LOCK = text(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
_NOTIFY = text(f"SELECT pg_notify('{NOTIFY_CHANNEL}', :payload)")


class StorageError(Exception):
    """The database is away, full or unusable. Nothing was acknowledged."""


@dataclass(slots=True)
class Transaction:
    conn: Connection
    # Announced to this process and to the other replicas once the transaction has committed.
    topics: set[str] = field(default_factory=set)
    after_commit: list[Callable[[], None]] = field(default_factory=list)  # run on the event loop


@dataclass(frozen=True, slots=True)
class _Write:
    work: Callable[[Transaction], Any]
    exclusive: bool
    future: asyncio.Future[Any]

    def fail(self, error: Exception) -> None:
        if not self.future.done():
            self.future.set_exception(error)


def parse_url(url: str) -> URL:
    parsed = make_url(url)
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    return parsed.set(drivername="sqlite") if parsed.get_backend_name() == "sqlite" else parsed


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.postgres = self.url.get_backend_name() == "postgresql"
        self.origin = uuid.uuid4().hex
        self.on_commit: Callable[[Collection[str]], None] = lambda topics: None
        self._engine = _postgres_engine(self.url) if self.postgres else _sqlite_engine(self.url)
        self._waiting: deque[_Write] = deque()
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(READERS, "db-read")

    @property
    def label(self) -> str:
        """Where the data is, without the password."""
        if self.postgres:
            return f"PostgreSQL, {self.url.host or 'local socket'}/{self.url.database}"
        return f"SQLite, {self.url.database}"

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One consistent view. Blocks: for commands and worker threads."""
        with self._connection() as conn:
            conn.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if self.postgres else "BEGIN")
            yield Transaction(conn)

    @contextmanager
    def writing(self, *, exclusive: bool = True) -> Iterator[Transaction]:
        """Commit durably on leaving. Without `exclusive`, the caller locks the rows that it changes."""
        with self._connection() as conn:
            if not self.postgres:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            elif exclusive:
                conn.execute(_LOCK)
            transaction = Transaction(conn)
            yield transaction
            if self.postgres:
                topics = sorted(transaction.topics)
                for start in range(0, len(topics), TOPICS_PER_NOTIFY):
                    payload = json.dumps([self.origin, *topics[start : start + TOPICS_PER_NOTIFY]])
                    conn.execute(_NOTIFY, {"payload": payload})
            conn.commit()

    async def read(self, work: Callable[[Transaction], T]) -> T:
        def run() -> T:
            with self.reading() as transaction:
                return work(transaction)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write(self, work: Callable[[Transaction], T], *, exclusive: bool = True) -> T:
        """`work` may be run twice, so it must change nothing but the transaction."""
        write = _Write(work, exclusive, asyncio.get_running_loop().create_future())
        self._waiting.append(write)
        self._writer.submit(self._write_waiting)
        return cast("T", await write.future)

    def _write_waiting(self) -> None:
        """Writes that wait together share one commit, the dearest single step of a write."""
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), GROUP_SIZE))]
        if batch := [write for write in batch if not write.future.cancelled()]:
            self._commit(batch)

    def _commit(self, batch: list[_Write]) -> None:
        loop = batch[0].future.get_loop()
        try:
            with self.writing(exclusive=any(write.exclusive for write in batch)) as transaction:
                results = [write.work(transaction) for write in batch]
        except Exception as error:
            for write in batch:
                if len(batch) > 1 and not isinstance(error, StorageError):
                    self._commit([write])  # one of them was refused, which must not undo the others
                else:
                    loop.call_soon_threadsafe(write.fail, error)
        else:
            loop.call_soon_threadsafe(self._committed, transaction, batch, results)

    def _committed(self, transaction: Transaction, batch: list[_Write], results: list[Any]) -> None:
        """A commit is announced even if its caller was cancelled meanwhile."""
        for callback in transaction.after_commit:
            callback()
        for write, result in zip(batch, results, strict=True):
            if not write.future.done():
                write.future.set_result(result)
        self.on_commit(transaction.topics)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as conn:
                yield conn
        except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
            raise  # a fault in the caller, not in the database
        except exc.DBAPIError as error:
            raise StorageError(str(error.orig).strip().partition("\n")[0]) from error


_OPTIONS: dict[str, Any] = {
    "pool_size": READERS + 1,
    "pool_use_lifo": True,
    "hide_parameters": True,  # keeps question text out of tracebacks
    "json_serializer": json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode,
}


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, **_OPTIONS)
    except ImportError as error:
        raise StorageError("PostgreSQL needs its driver: install askbridge with the extra `postgres`") from error

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = {STALLED_TRANSACTION_MS}")
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    path = Path(url.database or "")
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its log files the same mode
    except OSError as error:
        raise StorageError(f"cannot create {path}: {error.strerror}") from error
    engine = create_engine(url, connect_args={"timeout": 15, "check_same_thread": False}, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # transactions are begun by hand, so that writers take the lock first
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
