"""Work that goes by the calendar, run by APScheduler."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from storage.engine.database import StorageError

log = logging.getLogger(__name__)

WATCH_SECONDS = 1
STEP_SECONDS = 2  # a clock that has moved by more than this has been set, or the machine has slept
RETRY_SECONDS = 60

# It may give the seconds after which it wants to run again, ahead of its trigger.
Work = Callable[[], Awaitable[float | None]]


class Calendar:
    """Runs each job at once, and then by its trigger. A job that raises is logged, and tried again.

    APScheduler plans by the machine's clock and sleeps by elapsed time, so it is late after the clock is set or the
    machine sleeps. `watch_clock` then runs every job and plans anew. So a job must do only what is still to be done.
    """

    def __init__(self) -> None:
        logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it would log each run
        # A late run is never dropped, and one run may wait behind another that is still going.
        defaults = {"coalesce": True, "misfire_grace_time": None, "max_instances": 2}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._running: set[asyncio.Task[Any]] = set()
        self._offset = _clock_offset()

    def add(self, name: str, trigger: BaseTrigger, work: Work) -> None:
        arguments = (name, work, asyncio.Lock())
        self._scheduler.add_job(self._run, trigger, arguments, id=name, next_run_time=_in(0))

    def start(self) -> None:
        self._scheduler.start()

    async def stop(self) -> None:
        """Cancel the jobs that are running, and wait while they tidy up."""
        self._scheduler.pause()
        await asyncio.sleep(0)  # a job that was just handed to the loop begins
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running)
        self._scheduler.shutdown()

    def run_all(self) -> None:
        for job in self._scheduler.get_jobs():
            job.modify(next_run_time=_in(0))

    async def watch_clock(self) -> None:
        step = _clock_offset() - self._offset
        if abs(step) > STEP_SECONDS:
            log.info("clock.stepped", extra={"seconds": round(step)})
            self._offset += step
            self.run_all()

    async def _run(self, name: str, work: Work, one_at_a_time: asyncio.Lock) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        with suppress(asyncio.CancelledError):  # APScheduler would log a shutdown as the job's failure
            async with one_at_a_time:
                again_in = await _logging_failures(name, work)
            if again_in is not None:
                job = self._scheduler.get_job(name)
                job.modify(next_run_time=min(job.next_run_time, _in(again_in)))


async def _logging_failures(name: str, work: Work) -> float | None:
    try:
        return await work()
    except StorageError as error:
        log.warning("calendar.storage_failed", extra={"job": name, "error": str(error)})
    except Exception:
        log.exception("calendar.failed", extra={"job": name})
    return RETRY_SECONDS


def _in(seconds: float) -> datetime:
    return datetime.fromtimestamp(time.time() + seconds, UTC)


def _clock_offset() -> float:
    return time.time() - time.monotonic()
