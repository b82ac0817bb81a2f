"""Transactions, in the same words for both databases. `sqlite` and `postgres` hold what differs.

Writes about the same thing run one at a time, so a rule can read, decide and write without a race.
"""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Engine, exc

from storage.engine.scope import Scope
from storage.engine.write_queue import Write, WriteQueue

T = TypeVar("T")

READERS = 4
WRITERS = 10  # on PostgreSQL, unless the operator says otherwise
PATIENCE = 7  # seconds, after which a call is told that the database is unavailable
NO_ANSWER = f"it did not answer within {PATIENCE} seconds"


def as_json(value: Any) -> str:
    return to_json(value).decode()


ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # keeps question text out of tracebacks
    "json_serializer": as_json,
    "json_deserializer": from_json,
}
POOL_OPTIONS: dict[str, Any] = {"pool_size": READERS + 2, "pool_use_lifo": True}


class StorageError(Exception):
    """The database is away, full or unusable. Nothing was acknowledged."""


@dataclass(slots=True)
class Transaction:
    conn: Connection
    # Announced to this process and to the other replicas once the transaction has committed.
    topics: set[str] = field(default_factory=set)
    after_commit: list[Callable[[], None]] = field(default_factory=list)  # run on the event loop


Work = Callable[[Transaction], T]


class Database(ABC):
    """One database. It runs work in transactions, shares commits among writes, and announces what they changed."""

    label: str  # where the data is, without the password
    place: str  # the same, and enough to tell it from any other
    has_replicas: bool  # whether several servers may use it at once
    has_one_writer: bool  # so a write's scope makes no difference

    def __init__(self, engine: Engine) -> None:
        self.origin = uuid.uuid4().hex
        self.on_commit: Callable[[Collection[str]], None] = lambda topics: None
        self.reruns: Counter[str] = Counter()  # writes that ran again alone, by the cause
        self._engine = engine
        self._writes = WriteQueue(self._commit)
        self._readers = ThreadPoolExecutor(READERS, "db-read")

    @abstractmethod
    def reading(self) -> AbstractContextManager[Transaction]:
        """Open one consistent view. It blocks, so it is for commands and worker threads."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Transaction]:
        """Commit durably on leaving. Blocks."""

    @abstractmethod
    async def _transact(self, work: Work[T], scopes: Sequence[Scope]) -> T:
        """Run and commit, without keeping the event loop waiting. With no scopes, it runs alone."""

    @abstractmethod
    async def read_by_key(self, work: Work[T]) -> T:
        """Like `read`, and cheaper, for a few rows that are found by their keys."""

    @abstractmethod
    async def read_at_once(self, work: Work[T]) -> T:
        """Like `read_by_key`, and cheaper still, for work whose statements need not see the same moment."""

    @abstractmethod
    async def listen(self) -> None:
        """Pass other replicas' topics to `on_commit` until cancelled. What a gap misses, the sweeps catch."""

    @abstractmethod
    def claim(self) -> None:
        """Become the database's server, or raise `StorageError` if it can have only one and has one."""

    def claim_alone(self) -> None:
        """Raise `StorageError` if a server is using the database."""
        try:
            self.claim()
        except StorageError:
            raise StorageError("a server is using the database. Stop it first") from None
        if self.has_replicas and self.has_another_server():
            raise StorageError("a server may be using the database. Stop every replica, and connect with no pooler")

    @abstractmethod
    def has_another_server(self) -> bool:
        """Say whether a server, of any release, is using the database. Call it before any transaction is open."""

    async def read(self, work: Work[T]) -> T:
        def run() -> T:
            with self.reading() as transaction:
                return work(transaction)

        return await self._in_thread(self._readers, run)

    async def _in_thread(self, threads: Executor, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(threads, work)

    async def write(self, work: Work[T], *, scope: Scope | None = None, ends_batch: bool = False) -> T:
        """Run work and commit it.

        `work` must be brief, and may be run twice, so it changes nothing but the transaction. With no `scope`, no
        other write runs beside it. With `ends_batch`, no later one then begins before its `after_commit` has run.
        """
        write = Write(
            work, None if self.has_one_writer else scope, ends_batch, asyncio.get_running_loop().create_future()
        )
        self._writes.put(write)
        timer = asyncio.get_running_loop().call_later(PATIENCE, _give_up, write)
        try:
            return cast("T", await write.future)
        finally:
            timer.cancel()

    async def _commit(self, batch: list[Write]) -> None:
        def work(transaction: Transaction) -> tuple[Transaction, list[Any]]:
            # One whose caller gave up while the lock was awaited is left out.
            return transaction, [None if write.future.done() else write.work(transaction) for write in batch]

        try:
            transaction, results = await self._transact(work, [write.scope for write in batch if write.scope])
        except Exception as error:
            for write in batch:
                if len(batch) > 1 and not isinstance(error, StorageError):
                    await self._commit([write])  # one of them was refused, which must not undo the others
                elif not write.future.done():
                    write.future.set_exception(error)
            return
        for callback in transaction.after_commit:
            callback()
        for write, result in zip(batch, results, strict=True):
            if not write.future.done():
                write.future.set_result(result)
        self.on_commit(transaction.topics)

    async def finish(self) -> None:
        """Close, once the writes under way are through."""
        await self._writes.drain()
        await asyncio.to_thread(self._stop_threads)
        self.close()

    def close(self) -> None:
        self._stop_threads()
        self._engine.dispose()

    def _stop_threads(self) -> None:
        self._readers.shutdown()


def _give_up(write: Write) -> None:
    if not write.future.done():
        write.future.set_exception(StorageError(NO_ANSWER))


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        if error.statement and isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.DataError):
            raise  # a fault in the caller, not in the database
        raise StorageError(str(error.orig).strip().partition("\n")[0]) from error
