"""PostgreSQL: writes about different things run side by side, and NOTIFY tells the other replicas of each.

Writes and reads by key run on the event loop, each in a greenlet that waits for the network. Other reads run in
threads.
"""

import asyncio
import json
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import URL, NullPool, create_engine, event, exc, text
from sqlalchemy.ext.asyncio import create_async_engine
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_fixed

from storage.engine import links
from storage.engine import postgres_steps as steps
from storage.engine.database import (
    ENGINE_OPTIONS,
    NO_ANSWER,
    PATIENCE,
    POOL_OPTIONS,
    Database,
    StorageError,
    T,
    Transaction,
    Work,
    storage_errors,
)
from storage.engine.links import Link, Links
from storage.engine.postgres_steps import NOTIFY_CHANNEL, Progress
from storage.engine.scope import Scope

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
PROBE_SECONDS = 10  # a proxy answers keep-alives for a server that is gone, so a listener asks for itself
MOST_RERUNS = 5  # of one write. Once it runs alone, only a session that is not askbridge's can be in its way
_CONNECTING = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3, "keepalives_count": 3}
_LISTENERS = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query = :query")


@dataclass(slots=True)
class _Call:
    """One piece of work in a thread, and the connection that it is using."""

    connection: Any = None
    abandoned: bool = False

    def abandon(self) -> None:
        self.abandoned = True
        links.break_off(self.connection)


class Postgres(Database):
    """A database that several replicas can share."""

    has_replicas = True
    has_one_writer = False

    def __init__(self, url: URL, writers: int) -> None:
        super().__init__(
            create_engine(
                url, connect_args=_CONNECTING, isolation_level="READ COMMITTED", **ENGINE_OPTIONS, **POOL_OPTIONS
            )
        )
        on_loop = create_async_engine(
            url, connect_args=_CONNECTING, poolclass=NullPool, isolation_level="AUTOCOMMIT", **ENGINE_OPTIONS
        )
        # Apart, so that keys are checked and cards are drawn while every writer waits for a lock.
        self._writers = Links(on_loop, writers, on_pooler=self._note_pooler)
        self._key_readers = Links(on_loop, (writers + 1) // 2, on_pooler=self._note_pooler)
        self._reads: set[asyncio.Task[None]] = set()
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
    def writing(self) -> Iterator[Transaction]:
        with storage_errors(), self._engine.begin() as conn:
            steps.ALONE_AND_PATIENT.run(conn, {})
            transaction = Transaction(conn)
            yield transaction
            steps.notify(transaction, self.origin)

    async def _transact(self, work: Work[T], scopes: Sequence[Scope]) -> T:
        with storage_errors():
            for _ in range(MOST_RERUNS):
                try:
                    return await self._write_once(work, scopes)
                except Exception as error:
                    if steps.waited_too_long(error):
                        continue
                    if not steps.is_conflict(error, was_alone=not scopes):
                        raise
                    self.reruns[type(getattr(error, "orig", error)).__name__] += 1
                    scopes = ()
            return await self._write_once(work, scopes)

    async def _write_once(self, work: Work[T], scopes: Sequence[Scope]) -> T:
        progress = Progress()
        while True:
            async with self._writers.lend() as link:
                try:
                    return await link.run(partial(steps.write, link, work, scopes, self.origin, progress))
                except exc.DBAPIError:
                    if progress.may_have_committed or not link.had_died:
                        raise

    async def read_by_key(self, work: Work[T]) -> T:
        return await self._read_on_loop(partial(steps.read, work=work, in_snapshot=True))

    async def read_at_once(self, work: Work[T]) -> T:
        return await self._read_on_loop(partial(steps.read, work=work, in_snapshot=False))

    async def _read_on_loop(self, read: Callable[[Link], T]) -> T:
        """Read in a task of its own, which ends the transaction after the caller has gone on, or was cancelled."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def run() -> None:
            try:
                with storage_errors():
                    await self._read_into(result, read)
            except Exception as error:
                if not result.done():
                    result.set_exception(error)

        task = asyncio.create_task(run())
        self._reads.add(task)
        task.add_done_callback(self._reads.discard)
        return await result

    async def _read_into(self, result: asyncio.Future[T], read: Callable[[Link], T]) -> None:
        while not result.done():
            async with self._key_readers.lend() as link:
                try:
                    found = await link.run(partial(read, link))
                    if not result.done():
                        result.set_result(found)
                except exc.DBAPIError:
                    if not link.had_died:
                        raise
                finally:
                    await steps.end_read(link)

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
        except asyncio.CancelledError:  # its thread goes on, and nobody else would ever wake it
            asyncio.get_running_loop().call_later(PATIENCE, call.abandon)
            raise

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
            self._note_pooler()

    def _note_pooler(self) -> None:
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

    async def finish(self) -> None:
        for task in self._reads:
            task.cancel()
        await asyncio.gather(*self._reads, return_exceptions=True)
        await super().finish()

    def close(self) -> None:
        self._writers.close_idle()
        self._key_readers.close_idle()
        super().close()

    async def listen(self) -> None:
        reconnecting = AsyncRetrying(
            retry=retry_if_exception_type((psycopg.Error, ValueError)),
            wait=wait_fixed(RECONNECT_SECONDS),
            after=_log_lost_listener,
        )
        await reconnecting(self._listen_until_lost)

    async def _listen_until_lost(self) -> None:
        address = self._engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        options: dict[str, Any] = _CONNECTING
        if self._is_pooled:  # a pooler passes on no notifications
            return
        async with await psycopg.AsyncConnection.connect(address, autocommit=True, **options) as conn:
            while not self._is_pooled:
                await self._listen_for_a_while(conn)

    async def _listen_for_a_while(self, conn: psycopg.AsyncConnection[Any]) -> None:
        """A repeated LISTEN changes nothing, and shows that the server still answers."""
        timer = asyncio.get_running_loop().call_later(PATIENCE, links.break_off, conn)
        try:
            await conn.execute(f"LISTEN {NOTIFY_CHANNEL}")
        finally:
            timer.cancel()
        async for notice in conn.notifies(timeout=PROBE_SECONDS):
            origin, *topics = json.loads(notice.payload)
            if origin != self.origin:
                self.on_commit(topics)


def _log_lost_listener(state: RetryCallState) -> None:
    error = state.outcome and state.outcome.exception()
    log.warning("database.listen_lost", extra={"error": type(error).__name__})
