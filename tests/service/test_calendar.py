"""The real scheduler, on a machine whose clock is set back and forth."""

import asyncio
import time
from datetime import UTC

import pytest
from apscheduler.triggers.interval import IntervalTrigger

from bridge.service import calendar as calendar_module
from bridge.service.calendar import Calendar
from storage.engine.database import StorageError
from storage.queries import marks
from tests.service.machine_clock import MachineClock
from tests.world import eventually

HOURLY = IntervalTrigger(hours=1, timezone=UTC)
YEAR = 365 * 86_400


@pytest.fixture
def machine(monkeypatch):
    return MachineClock(monkeypatch)


@pytest.fixture
async def calendar(machine):
    calendar = Calendar()
    calendar.start()
    yield calendar
    await calendar.stop()


def add_counted(calendar, trigger):
    runs = []

    async def work():
        runs.append(time.time())

    calendar.add("counted", trigger, work)
    return runs


@pytest.mark.parametrize("step", [-YEAR, -3_600, 3_600])
async def test_a_job_goes_on_by_its_trigger_after_the_clock_steps(calendar, machine, step):
    runs = add_counted(calendar, IntervalTrigger(seconds=0.05, timezone=UTC))
    await eventually(lambda: runs)
    machine.step(step)
    await calendar.watch_clock()
    runs.clear()
    await eventually(lambda: len(runs) >= 3)


async def test_a_long_sleep_is_made_up_by_one_run(calendar, machine):
    runs = add_counted(calendar, HOURLY)
    await eventually(lambda: runs)
    machine.step(YEAR)
    await calendar.watch_clock()
    await eventually(lambda: len(runs) > 1)
    await calendar.watch_clock()
    later = []

    async def afterwards():
        later.append(True)

    calendar.add("afterwards", HOURLY, afterwards)
    await eventually(lambda: later)
    assert len(runs) == 2


@pytest.mark.parametrize(
    ("error", "event"), [(StorageError("away"), "calendar.storage_failed"), (KeyError(), "calendar.failed")]
)
async def test_a_job_that_raises_is_tried_again(calendar, monkeypatch, caplog, error, event):
    monkeypatch.setattr(calendar_module, "RETRY_SECONDS", 0.01)
    runs = []

    async def work():
        runs.append(True)
        if len(runs) == 1:
            raise error

    calendar.add("flaky", HOURLY, work)
    await eventually(lambda: len(runs) == 2)
    assert caplog.messages == [event]


async def test_stopping_cancels_a_running_job_quietly(caplog):
    calendar, steps = Calendar(), []

    async def work():
        steps.append("began")
        try:
            await asyncio.Event().wait()
        finally:
            steps.append("tidied")

    calendar.add("endless", HOURLY, work)
    calendar.start()
    await eventually(lambda: steps)
    await calendar.stop()
    assert steps == ["began", "tidied"]
    assert caplog.messages == []


async def test_the_server_tidies_when_the_machine_wakes(machine, world):
    await world.start()
    await world.core.write(lambda tx: marks.first_time(tx.conn, "old", tx.now))
    machine.step(9 * 86_400)
    await eventually(lambda: world.core.read(lambda tx: not marks.is_set(tx.conn, "old")))
