"""A call that waits for its answer."""

import asyncio
import time
from itertools import pairwise

import pytest

from bridge.questions import waiting
from tests.world import DEPLOY, eventually

both_databases = pytest.mark.usefixtures("each_database")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_held_call_returns_the_click(world, mode):
    await world.with_slack().start()
    world.bridge.sweeps.end("wake-ups")  # the commit alone must wake it
    call = await world.held(world.ask(channel="form", mode=mode))
    await world.people.click(await world.card(), "Staging")
    answer = (await call)["answer"]
    assert answer | {"at": 0} == {
        "text": "Staging",
        "value": "staging",
        "values": ["staging"],
        "by": "UANA",
        "via": "slack",
        "at": 0,
    }


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_held_call_reports_progress(world, mode, monkeypatch):
    monkeypatch.setattr(waiting, "PROGRESS_SECONDS", 0.05)
    await world.with_slack().start()
    beats = []

    async def on_progress(progress, total, message):
        beats.append((progress, message))

    async with world.client(mode=mode) as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        await eventually(lambda: len(beats) >= 3)
        await world.people.click(await world.card(), "Staging")
        await call
    assert {message for _, message in beats} == {DEPLOY["question"]}
    assert beats == sorted(set(beats))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_held_call_is_logged_once_with_its_prompt(world, mode):
    await world.with_slack().start()
    call = await world.held(world.ask(channel="form", mode=mode))
    await world.people.click(await world.card(), "Staging")
    await call
    (park,) = await world.events("park")
    assert (park["tool"], park["prompt"]) == ("request_input", DEPLOY["question"])


async def test_progress_still_rises_after_a_stall(world, monkeypatch):
    monkeypatch.setattr(waiting, "PROGRESS_SECONDS", 0.05)
    await world.with_slack().start()
    beats = []

    async def on_progress(progress, total, message):
        beats.append(progress)
        if len(beats) == 1:
            time.sleep(0.5)  # the server shares this loop, so it stalls through ten beats

    async with world.client() as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        await eventually(lambda: len(beats) >= 6)
        await world.people.click(await world.card(), "Staging")
        await call
    assert all(later - earlier > 0.04 for earlier, later in pairwise(beats)), beats


async def test_the_shared_query_catches_a_missed_wake_up(world):
    await world.with_slack().start()
    call = await world.held(world.ask(channel="form", holdSeconds=3600))
    world.core.on_commit.remove(world.core.signals.publish)
    await world.people.click(await world.card(), "Staging")
    assert (await asyncio.wait_for(call, 30))["status"] == "answered"


@both_databases
async def test_an_answer_just_before_the_wait_is_not_missed(world, monkeypatch):
    await world.with_slack().start()
    world.bridge.sweeps.end("wake-ups")
    finish = waiting.finish

    async def answered_first(*arguments):
        await world.people.click(await world.card(), "Staging")
        return await finish(*arguments)

    monkeypatch.setattr(waiting, "finish", answered_first)
    assert (await asyncio.wait_for(world.ask(channel="form", holdSeconds=3600), 30))["status"] == "answered"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_answer_to_a_call_that_gave_up_is_not_counted_as_read(world, mode):
    await world.with_slack().start()
    async with world.client(mode=mode) as client:
        with pytest.raises(Exception, match="imed out"):
            await client.call_tool("request_input", DEPLOY | {"channel": "form"}, read_timeout_seconds=0.5)
        await eventually(lambda: not world.core.signals.watches)
        await world.people.click(await world.card(), "Production")
    await world.pass_time(3600)
    first = await world.ask()
    second = await world.ask()
    assert first["answer"]["value"] == second["answer"]["value"] == "production"
    assert len(world.slack.cards()) == 1


async def test_a_hold_is_clamped_to_an_hour(world):
    await world.start()
    await world.ask(question="Repeated")
    for arguments in ({"question": "Repeated"}, {"question": "Form", "channel": "form"}):
        call = await world.held(world.ask(**arguments, holdSeconds=99_999))
        park = (await world.events("park"))[-1]
        assert park["holdSeconds"] == 3_600
        await world.call("cancel_question", questionId=park["questionId"])
        await call
    assert len(await world.events("park")) == 2


async def test_a_key_that_may_not_hold_is_not_held(world):
    await world.start()
    impatient = await world.add_key("impatient", max_hold=0)
    assert (await world.ask(key=impatient, channel="form", holdSeconds=3600))["status"] == "pending"
    assert await world.events("park") == []


async def test_a_hold_that_runs_out_leaves_the_question_pending(world):
    await world.start()
    assert (await world.ask(channel="form", holdSeconds=0.1))["status"] == "pending"


@pytest.mark.usefixtures("each_database")
async def test_of_two_held_calls_one_is_first(world):
    await world.with_slack().start()
    asked = await world.ask()
    calls = [await world.held(world.read(asked, hold=60)) for _ in range(2)]
    await world.people.click(await world.card(), "Production")
    assert sorted(result["firstReturnedAt"] is None for result in await asyncio.gather(*calls)) == [False, True]
