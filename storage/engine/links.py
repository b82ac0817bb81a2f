"""The event loop's connections to PostgreSQL. Each is kept open, and none is pinged before it is used."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from psycopg import AsyncConnection as Driver
from psycopg.pq import PipelineStatus, TransactionStatus
from sqlalchemy import exc, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from storage.engine import ongoing
from storage.engine.database import NO_ANSWER, PATIENCE, StorageError, T
from storage.engine.pipeline import Pipeline

_SERVING = text("SELECT pg_backend_pid()")


class Link:
    """One connection, with its pipeline."""

    def __init__(self, connection: AsyncConnection, driver: Driver[Any], *, is_pooled: bool) -> None:
        assert connection.sync_connection
        self.conn = connection.sync_connection
        self._connection = connection
        self._driver = driver
        self.pipeline = Pipeline(driver, prepares=not is_pooled)
        self.was_idle = False
        self.is_broken_off = False
        ongoing.follow(self.conn)

    @property
    def status(self) -> TransactionStatus:
        if self._driver.closed or self._driver.pgconn.pipeline_status != PipelineStatus.OFF:
            return TransactionStatus.UNKNOWN
        return TransactionStatus(self._driver.pgconn.transaction_status)

    @property
    def had_died(self) -> bool:
        """Whether it is lost, perhaps since before it was lent, so that a new one may do better."""
        return self.was_idle and self._driver.closed and not self.is_broken_off

    async def run(self, steps: Callable[[], T]) -> T:
        """Run plain code in a greenlet, where each of its round trips lets the event loop go on."""
        return await self._connection.run_sync(lambda _: steps())

    def break_off(self) -> None:
        self.is_broken_off = True
        break_off(self._driver)

    def close(self) -> None:
        """Hang up, which undoes any open transaction."""
        self._driver.pgconn.finish()


def break_off(driver: Any) -> None:
    """Shut a connection's socket, which is the only sure way to wake whatever waits for a silent server."""
    with suppress(Exception), socket.socket(fileno=os.dup(driver.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


class Links:
    """Lends up to so many connections, first come first served."""

    def __init__(self, engine: AsyncEngine, size: int, *, on_pooler: Callable[[], None]) -> None:
        self._engine, self._on_pooler = engine, on_pooler
        self._free = asyncio.Semaphore(size)
        self._idle: list[Link] = []
        self._lent = 0
        self._one_is_back = asyncio.Event()

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Link]:
        link = await self._take()
        self._lent += 1
        watch = asyncio.get_running_loop().call_later(PATIENCE, link.break_off)
        try:
            yield link
        except Exception:
            if link.is_broken_off:
                raise StorageError(NO_ANSWER) from None
            raise
        finally:
            watch.cancel()
            self._take_back(link)

    async def _take(self) -> Link:
        try:
            async with asyncio.timeout(PATIENCE):
                await self._free.acquire()
                try:
                    return self._idle.pop() if self._idle else await self._add_one()
                except BaseException:
                    self._free.release()
                    raise
        except TimeoutError:
            raise StorageError(NO_ANSWER) from None

    def _take_back(self, link: Link) -> None:
        self._free.release()
        self._lent -= 1
        self._one_is_back.set()
        if link.status == TransactionStatus.IDLE and not link.is_broken_off:
            link.was_idle = True
            self._idle.append(link)
            return
        if link.is_broken_off:  # the idle ones may have gone silent too
            self.close_idle()
        link.close()

    async def _add_one(self) -> Link:
        """Connect. If the server takes no more connections, wait for one of those that we have."""
        try:
            return await self._connect()
        except exc.OperationalError:
            while not self._idle:
                if not self._lent:
                    raise
                self._one_is_back.clear()
                await self._one_is_back.wait()
            return self._idle.pop()

    async def _connect(self) -> Link:
        connection = await self._engine.connect()
        pooled = await connection.get_raw_connection()
        driver: Any = pooled.driver_connection
        pooled.detach()  # it is closed here, also where there is no event loop
        driver.prepare_threshold = None  # the driver would deallocate the pipeline's statements along with its own
        is_pooled = await connection.scalar(_SERVING) != driver.info.backend_pid  # a pooler gives a made-up one
        if is_pooled:
            self._on_pooler()
        return Link(connection, driver, is_pooled=is_pooled)

    def close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()
