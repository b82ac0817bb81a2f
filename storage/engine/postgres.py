"""PostgreSQL: each write takes one advisory lock, and NOTIFY tells the other replicas of it. Queries run in threads."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Text, bindparam, create_engine, event, func, select

from storage.engine.database import ENGINE_OPTIONS, Database, StorageError, T, Transaction, Work, storage_errors
from storage.engine.prepared import Prepared

log = logging.getLogger(__name__)

WRITE_LOCK = 0x61736B62  # "askb"
NOTIFY_CHANNEL = "askbridge"
TOPICS_PER_NOTIFY = 20  # a payload holds 8,000 bytes
# A replica that freezes in a transaction holds the write lock no longer than this.
STALLED_TRANSACTION_MS = 15_000
CONNECT_SECONDS = 5
RECONNECT_SECONDS = 1

_LOCK = Prepared(select(func.pg_advisory_xact_lock(WRITE_LOCK).label("locked")))
_NOTIFY = Prepared(select(func.pg_notify(NOTIFY_CHANNEL, bindparam("payload", type_=Text)).label("sent")))


class Postgres(Database):
    """A database that several replicas can share."""

    has_replicas = True

    def __init__(self, url: URL) -> None:
        arguments = {"connect_timeout": CONNECT_SECONDS}
        try:
            super().__init__(create_engine(url, pool_pre_ping=True, connect_args=arguments, **ENGINE_OPTIONS))
        except ImportError as error:
            raise StorageError("PostgreSQL needs its driver: install askbridge with the extra `postgres`") from error
        event.listen(self._engine, "connect", _configure)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self.label = f"PostgreSQL, {url.host or 'local socket'}/{url.database}"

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
            if exclusive:
                _LOCK.run(conn, {})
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

        return await asyncio.get_running_loop().run_in_executor(self._writer, run)

    async def listen(self) -> None:
        import psycopg  # an optional dependency

        address = self._engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            try:
                conn = await psycopg.AsyncConnection.connect(address, autocommit=True, connect_timeout=CONNECT_SECONDS)
                async with conn:
                    await conn.execute(f"LISTEN {NOTIFY_CHANNEL}")
                    async for notice in conn.notifies():
                        origin, *topics = json.loads(notice.payload)
                        if origin != self.origin:
                            self.on_commit(topics)
            except (psycopg.Error, ValueError) as error:
                log.warning("database.listen_lost", extra={"error": type(error).__name__})
                await asyncio.sleep(RECONNECT_SECONDS)


def _configure(connection: Any, _: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = {STALLED_TRANSACTION_MS}")
    connection.commit()
