"""The outbox's worker: claim a job with a lease, send outside any transaction, record what happened."""

import asyncio
import logging
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from bridge.core import outbox
from bridge.core.transaction import Core, Tx
from channels.backoff import backoff
from channels.protocol import SEND_SECONDS
from channels.values import DeliveryError, Pace
from storage.engine.database import StorageError
from storage.engine.scope import Scope
from storage.models import Job
from storage.queries import locks
from storage.queries import outbox as stored
from storage.types import UnsentCause

log = logging.getLogger(__name__)

LEASE_SECONDS = 10  # what a killed process left resumes after this
RENEW_SECONDS = 3
LONGEST_BACKOFF = 60
GIVE_UP_AFTER = 3 * 86_400

_LEASES = locks.only_rows("leases")

Record = Callable[[Tx], None]


@dataclass(frozen=True, slots=True)
class Handler:
    """One kind of job. `run` sends it and returns what to record; `failed` is told whether the failure is final."""

    run: Callable[[Job], Awaitable[Record | None]]
    failed: Callable[[Tx, Job, DeliveryError, bool], None] | None = None
    draws_present: bool = False  # so it runs again if it was queued anew while under way
    overwrites: bool = False  # so it runs again after losing its lease: it may have landed on top of a newer one
    failed_late: Callable[[Tx, Job], None] | None = None  # it lost its lease, and may have gone through all the same
    give_up_after: float = GIVE_UP_AFTER
    takes_turns: bool = False  # it may wait behind others, and limits its own time once its turn has come


@dataclass(slots=True)
class _Lane:
    """The worker and the pace of one destination."""

    interval: float
    burst: int
    task: asyncio.Task[None] | None = None
    poked: bool = False
    free_at: float = 0  # when the lane has earned its next send, on the event loop's clock

    def rest(self, now: float) -> float:
        return self.free_at - now - (self.burst - 1) * self.interval


class Dispatcher:
    """Works off the outbox, with one task for each lane that has a job due."""

    def __init__(self, core: Core, handlers: Mapping[str, Handler], paces: Mapping[str, Pace | None]) -> None:
        """Take a handler for each kind of job, and each channel's pace."""
        self._core, self._handlers, self._paces = core, handlers, paces
        self._lanes: dict[str, _Lane] = {}
        self._owners: set[str] = set()
        self._survived: set[int] = set()  # jobs that were lost because the database was away, not by a crash
        self._running = False
        self.failures: Counter[str] = Counter()
        core.on_commit.append(self._on_commit)

    async def start(self) -> None:
        self._running = True
        await self.sweep()

    async def stop(self, grace: float) -> None:
        """Let sends under way finish. What is cut off resumes when its lease ends."""
        self._running = False
        tasks = [lane.task for lane in self._lanes.values() if lane.task]
        with suppress(TimeoutError):
            async with asyncio.timeout(grace):
                while self._owners:
                    await asyncio.sleep(0.02)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def drain(self, seconds: float) -> None:
        """Wait until no lane has work under way, which includes the lanes that finished jobs set going."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while tasks := [lane.task for lane in self._lanes.values() if lane.task and not lane.task.done()]:
                    await asyncio.wait(tasks)

    async def sweep(self) -> None:
        """Pick up retries, jobs that waited for their time, and what another process left."""
        for name in await self._core.read(lambda tx: stored.due_lanes(tx.conn, tx.now)):
            self._poke(name)

    async def renew(self) -> None:
        if self._owners:
            owners = list(self._owners)
            await self._core.write_about(_LEASES, lambda tx: stored.renew(tx.conn, owners, tx.now + LEASE_SECONDS))

    def _on_commit(self, topics: Collection[str]) -> None:
        for topic in topics:
            if topic.startswith(outbox.LANE_TOPIC):
                self._poke(topic.removeprefix(outbox.LANE_TOPIC))

    def _poke(self, name: str) -> None:
        if name not in self._lanes:
            pace = self._paces.get(outbox.channel_of(name)) if outbox.is_paced(name) else None
            self._lanes[name] = _Lane(1 / pace.per_second, pace.burst) if pace else _Lane(0, 1)
        lane = self._lanes[name]
        lane.poked = True
        if lane.task is None and self._running:
            lane.task = asyncio.create_task(self._work(name, lane))

    async def _work(self, name: str, lane: _Lane) -> None:
        loop = asyncio.get_running_loop()
        job = None

        def claim(tx: Tx) -> Job | None:
            return _claim(tx.conn, name, tx.now)

        try:
            while job or (lane.poked and self._running):
                if job is None:
                    # Pace before claiming, so that a blocking question that comes meanwhile goes first.
                    await asyncio.sleep(lane.rest(loop.time()))
                    lane.poked = False
                    job = await self._core.write_about(_LEASES, claim) if self._running else None
                if job:
                    tried, job = job, await self._attempt(job, lane)
                    self._survived.discard(tried.id)
        except StorageError as error:
            log.warning("outbox.storage_failed", extra={"error": str(error)})
        finally:
            lane.task = None

    async def _attempt(self, job: Job, lane: _Lane) -> Job | None:
        """Run a job and record how it went. Returns the next one, if the commit could claim that too."""
        assert job.owner
        self._owners.add(job.owner)
        clock = asyncio.get_running_loop().time
        lane.poked, lane.free_at = True, max(lane.free_at, clock()) + lane.interval
        try:
            try:
                if job.losses >= outbox.MOST_LOSSES and job.id not in self._survived:
                    raise outbox.Unsent(UnsentCause.SET_ASIDE)
                handler = self._handlers[job.kind]
                async with asyncio.timeout(None if handler.takes_turns else SEND_SECONDS):
                    record = await handler.run(job)
            except StorageError:
                raise
            except Exception as raised:
                error = _as_delivery_error(raised)
                self.failures[outbox.channel_of(job.lane)] += 1
                details = {"job": job.kind, "lane": job.lane, "error": str(error), "permanent": error.permanent}
                log.warning("delivery.failed", extra=details)
                await self._core.write_about(_scope_of(job), self._failed, job, error)
                if error.retry_after:  # the provider wants the whole lane to rest
                    lane.free_at = clock() + error.retry_after + (lane.burst - 1) * lane.interval
                return None
            go_on = self._running and lane.rest(clock()) <= 0
            lane.poked = not go_on

            def finish(tx: Tx) -> Job | None:
                _done(tx, job, self._handlers[job.kind], record)
                return _claim(tx.conn, job.lane, tx.now) if go_on else None

            return await self._core.write_about(_scope_of(job), finish)
        except StorageError:
            self._survived.add(job.id)
            raise
        finally:
            self._owners.discard(job.owner)

    def _failed(self, tx: Tx, job: Job, error: DeliveryError) -> None:
        handler = self._handlers[job.kind]
        if not _still_ours(tx, job):
            if error.unsure and handler.overwrites:
                outbox.queue_again(tx, job)
            if error.unsure and handler.failed_late:
                handler.failed_late(tx, job)
            return
        final = error.permanent or tx.now - (job.first_tried_at or tx.now) > handler.give_up_after
        if final:
            stored.remove(tx.conn, job.id)
        else:
            due_at = tx.now + (error.retry_after or backoff(job.attempts, first=1, longest=LONGEST_BACKOFF))
            stored.update(tx.conn, job.id, owner=None, due_at=due_at, unsure=job.unsure or error.unsure)
        if handler.failed:
            handler.failed(tx, job, error, final)


def _scope_of(job: Job) -> Scope:
    delivery_id = outbox.delivery_of(job)
    return locks.delivery(delivery_id) if delivery_id else locks.only_rows(job.lane)


def _claim(conn: Connection, lane: str, now: float) -> Job | None:
    return stored.claim(conn, lane, uuid.uuid4().hex, now, now + LEASE_SECONDS)


def _done(tx: Tx, job: Job, handler: Handler, record: Record | None) -> None:
    if not stored.finish(tx.conn, job):
        if not _still_ours(tx, job):
            if handler.overwrites:
                outbox.queue_again(tx, job)
        elif handler.draws_present:
            stored.update(tx.conn, job.id, owner=None, due_at=tx.now, attempts=0, unsure=False, first_tried_at=None)
        else:
            stored.remove(tx.conn, job.id)
    if record:
        record(tx)


def _still_ours(tx: Tx, job: Job) -> bool:
    current = stored.find(tx.conn, job.id)
    return current is not None and current.owner == job.owner


def _as_delivery_error(error: Exception) -> DeliveryError:
    if isinstance(error, DeliveryError):
        return error
    if isinstance(error, TimeoutError):
        return DeliveryError("The send timed out.", unsure=True)
    log.error("delivery.crashed", exc_info=error)
    return DeliveryError(f"Internal error ({type(error).__name__}); see the server's log.", unsure=True)
