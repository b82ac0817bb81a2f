"""PostgreSQL: each write takes one advisory lock, and NOTIFY tells the other replicas of it. Queries run in threads."""

import asyncio
import json
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import URL, Text, bindparam, create_engine, event, exc, func, select, text
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_fixed

from storage.engine.database import (
    ENGINE_OPTIONS,
    NO_ANSWER,
    PATIENCE,
    Database,
    StorageError,
    T,
    Transaction,
    Work,
    storage_errors,
)
from storage.engine.prepared import Prepared

log = logging.getLogger(__name__)

WRITE_LOCK = 0x61736B62  # "askb"
NOTIFY_CHANNEL = "askbridge"
TOPICS_PER_NOTIFY = 20  # a payload holds 8,000 bytes
# A replica that freezes in a transaction holds the write lock no longer than this.
STALLED_TRANSACTION_MS = 5_000
RECONNECT_SECONDS = 1
_CONNECTING = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3, "keepalives_count": 3}

# Set for each transaction, since a pooler may run the next one on another connection.
_LIMIT = func.set_config("idle_in_transaction_session_timeout", str(STALLED_TRANSACTION_MS), True).label("limited")
_BEGIN = Prepared(select(_LIMIT))
_BEGIN_ALONE = Prepared(select(_LIMIT, func.pg_advisory_xact_lock(WRITE_LOCK).label("locked")))
_LISTENERS = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query = :query")
_NOTIFY = Prepared(select(func.pg_notify(NOTIFY_CHANNEL, bindparam("payload", type_=Text)).label("sent")))


@dataclass(slots=True)
class _Call:
    """One piece of work in a thread, and the connection that it is using."""

    connection: Any = None
    abandoned: bool = False

    def abandon(self) -> None:
        """Break its connection, which is the only way to wake a thread that waits for a silent server."""
        self.abandoned = True
        with suppress(Exception), socket.socket(fileno=os.dup(self.connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)


class Postgres(Database):
    """A database that several replicas can share."""

    has_replicas = True

    def __init__(self, url: URL) -> None:
        try:
            super().__init__(create_engine(url, connect_args=_CONNECTING, **ENGINE_OPTIONS))
        except ImportError as error:
            raise StorageError("PostgreSQL needs its driver: install askbridge with the extra `postgres`") from error
        self._thread = threading.local()
        self._is_pooled = False
        event.listen(self._engine, "connect", self._configure)
        event.listen(self._engine, "checkout", self._check)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self.label = f"PostgreSQL, {url.host or 'local socket'}/{url.database}"
        self.place = f"{url.host}:{url.port or 5432}/{url.database}"

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Open one snapshot.

        It ends in a commit, since on a rollback the driver forgets the statements that it has prepared.
        """
        with storage_errors(), self._snapshots.begin() as conn:
            yield Transaction(conn)

    @contextmanager
    def writing(self, *, exclusive: bool = True) -> Iterator[Transaction]:
        with storage_errors(), self._engine.begin() as conn:
            (_BEGIN_ALONE if exclusive else _BEGIN).run(conn, {})
            transaction = Transaction(conn)
            yield transaction
            topics = sorted(transaction.topics)
            for start in range(0, len(topics), TOPICS_PER_NOTIFY):
                payload = json.dumps([self.origin, *topics[start : start + TOPICS_PER_NOTIFY]])
                _NOTIFY.run(conn, {"payload": payload})

    async def _transact(self, work: Work[T], exclusive: bool) -> T:
        def run() -> T:
            with self.writing(exclusive=exclusive) as transaction:
                return work(transaction)

        return await self._in_thread(self._writer, run)

    async def _in_thread(self, threads: Executor, work: Callable[[], T]) -> T:
        """Give up on a server that has gone silent, and wake the thread that waits for it."""
        call = _Call()

        def run() -> T:
            self._thread.call = call
            try:
                return work()
            finally:
                call.connection = self._thread.call = None

        running = asyncio.get_running_loop().run_in_executor(threads, run)
        try:
            async with asyncio.timeout(PATIENCE):
                return await running
        except TimeoutError:
            call.abandon()
            self._engine.pool.dispose()  # the idle connections may have gone silent too
            raise StorageError(NO_ANSWER) from None

    def _track(self, connection: Any) -> None:
        if call := getattr(self._thread, "call", None):
            call.connection = connection
            if call.abandoned:
                raise StorageError(NO_ANSWER)

    def _configure(self, connection: Any, _: object) -> None:
        """Stop preparing statements behind a pooler such as PgBouncer, which gives its clients a made-up process id."""
        self._track(connection)
        (serving,) = connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.commit()
        if serving != connection.info.backend_pid:
            connection.prepare_threshold = None
            self._is_pooled = True

    def _check(self, connection: Any, *_: object) -> None:
        """Replace a connection that has died in the pool. The pool's own check could not be broken off."""
        self._track(connection)
        try:
            self._engine.dialect.do_ping(connection)
        except self._engine.dialect.loaded_dbapi.Error as error:
            raise exc.InvalidatePoolError from error

    def claim(self) -> None:
        """Any number of servers may share it."""

    def has_another_server(self) -> bool:
        with self.reading() as transaction:
            listeners = transaction.conn.scalar(_LISTENERS, {"query": f"LISTEN {NOTIFY_CHANNEL}"})
        return bool(listeners) or self._is_pooled  # behind a pooler there is no telling

    async def listen(self) -> None:
        import psycopg  # an optional dependency

        reconnecting = AsyncRetrying(
            retry=retry_if_exception_type((psycopg.Error, ValueError)),
            wait=wait_fixed(RECONNECT_SECONDS),
            after=_log_lost_listener,
        )
        await reconnecting(self._listen_until_lost)

    async def _listen_until_lost(self) -> None:
        import psycopg

        address = self._engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        options: dict[str, Any] = _CONNECTING
        while not self._is_pooled:  # a pooler passes on no notifications
            conn = await psycopg.AsyncConnection.connect(address, autocommit=True, **options)
            async with conn:
                await conn.execute(f"LISTEN {NOTIFY_CHANNEL}")
                async for notice in conn.notifies():
                    origin, *topics = json.loads(notice.payload)
                    if origin != self.origin:
                        self.on_commit(topics)


def _log_lost_listener(state: RetryCallState) -> None:
    error = state.outcome and state.outcome.exception()
    log.warning("database.listen_lost", extra={"error": type(error).__name__})
