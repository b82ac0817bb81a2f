"""The one way of trying again."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from channels.retry import Retry, Waits
from channels.values import DeliveryError
from tests.fakes.elapsed_time import ElapsedTime

WAITS = Waits(first=1, longest=4, if_permanent=60)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr("random.uniform", lambda least, most: most)
    return ElapsedTime(monkeypatch, "channels.retry")


async def test_the_waits_double_up_to_the_longest(clock):
    work = AsyncMock(side_effect=[OSError, OSError, OSError, OSError, "done"])
    assert await Retry(WAITS).run(work) == "done"
    assert clock.sleeps == [1, 2, 4, 4]


def test_blocking_work_has_the_same_waits(clock):
    work = Mock(side_effect=[OSError, OSError, "done"])
    assert Retry(WAITS).run_blocking(work, sleep=clock.sleep) == "done"
    assert clock.sleeps == [1, 2]


async def test_a_lambda_that_gives_a_coroutine_is_retried():
    work = AsyncMock(side_effect=[OSError, "done"])
    assert await Retry(WAITS).run(lambda: work()) == "done"


async def test_a_providers_retry_after_is_kept(clock):
    await Retry(WAITS).run(AsyncMock(side_effect=[DeliveryError("Slow down.", retry_after=17), None]))
    assert clock.sleeps == [17]


async def test_a_permanent_error_has_its_own_wait(clock):
    await Retry(WAITS).run(AsyncMock(side_effect=[DeliveryError("Revoked.", permanent=True), None]))
    assert clock.sleeps == [60]


async def test_a_healthy_connection_starts_the_waits_afresh(clock):
    retry = Retry(WAITS)
    connections = ["refused", "refused", "healthy", "refused"]

    async def connect():
        if not connections:
            return
        if connections.pop(0) == "healthy":
            retry.reset()
        raise OSError("down")

    await retry.run(connect)
    assert clock.sleeps == [1, 2, 1, 2]


async def test_patience_counts_from_the_first_failure(clock):
    async def hold_and_fail():
        clock.now = max(clock.now, 1_000)
        raise OSError("down")

    with pytest.raises(OSError, match="down"):
        await Retry(WAITS, patience=7).run(hold_and_fail)
    assert clock.sleeps == [1, 2, 4]


async def test_with_no_patience_there_is_one_attempt():
    work = AsyncMock(side_effect=OSError("down"))
    with pytest.raises(OSError, match="down"):
        await Retry(WAITS, patience=0).run(work)
    assert work.await_count == 1


async def test_an_error_of_another_type_is_not_retried():
    with pytest.raises(KeyError):
        await Retry(WAITS, on=OSError).run(AsyncMock(side_effect=[KeyError, None]))


async def test_a_cancellation_is_not_retried():
    task = asyncio.create_task(Retry(WAITS).run(asyncio.Event().wait))
    await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_each_failure_is_logged_as_it_is_explained(caplog):
    retry = Retry(WAITS, log_as="chat.down", explain=lambda error: type(error).__name__)
    await retry.run(AsyncMock(side_effect=[OSError("secret"), KeyError("secret"), None]))
    logged = [(record.message, record.error) for record in caplog.records]
    assert logged == [("chat.down", "OSError"), ("chat.down", "KeyError")]
