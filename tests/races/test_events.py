"""An event that commits after later ones leaves no gap and no repeat."""

import json

import pytest

from bridge.core import event_order, events
from bridge.core.event_types.records import Restored
from storage.queries import events as stored
from tests.fakes.webhook import Receiver
from tests.races.replicas import ask
from tests.world import KEY, UPKEEP, eventually

pytestmark = pytest.mark.slow


async def streamed(world, after, until):
    """Read a stream from an id, up to the event of this question."""
    found = []
    headers = {"Authorization": f"Bearer {KEY}", "Last-Event-ID": str(after)}
    async with world.http.stream("GET", f"{world.url}/api/v1/events", headers=headers) as response:
        async for line in response.aiter_lines():
            if line.startswith("data:"):
                found.append(json.loads(line.removeprefix("data:")))
                if found[-1].get("question") == until:
                    return found
    return found


async def test_a_stream_resumes_across_an_event_that_commits_late(replicas):
    one, two = await replicas.start()
    async with replicas.uncommitted(ask(one, question="Late?")) as late:
        await ask(two, question="Early?")
        seen = await streamed(two, 0, "Early?")
    await late
    await ask(two, question="Last?")
    seen += await streamed(one, seen[-1]["id"], "Last?")
    assert [event["question"] for event in seen if event["type"] == "asked"] == ["Early?", "Late?", "Last?"]
    assert seen == (await two.events())[: len(seen)]


async def test_webhooks_have_an_event_that_commits_late(replicas):
    async with Receiver() as receiver:
        one, two = await replicas.start(**receiver.settings)

        async def early():
            await ask(two, question="Early?")
            await two.settle()

        await replicas.overtake(ask(one, question="Late?"), early())
        await replicas.settle()
        await replicas.settle()
        log = await two.events()

        def received():
            return [event for event in receiver.events if event["type"] not in UPKEEP]

        await eventually(lambda: len(received()) >= len(log))
        assert sorted(received(), key=lambda event: event["id"]) == log
        assert [event["question"] for event in log if event["type"] == "asked"] == ["Early?", "Late?"]


async def test_two_replicas_give_ids_at_once(replicas):
    one, two = await replicas.start()
    for each in (one, two):
        await each.bridge.dispatcher.stop(5)

    async def ask_and_number(world):
        await world.core.write(
            lambda tx: events.record_for(tx, None, Restored(withdrawn=0, reopened=0, keys_are_known=True))
        )
        await event_order.catch_up(world.core)

    await replicas.race(ask_and_number(one), event_order.catch_up(two.core), skipped=1)
    assert [event["id"] for event in await two.events("restored")] == [(await two.events())[-1]["id"]]


async def test_the_events_of_a_replica_that_has_died_get_their_ids(world, postgres):
    await world.start(database_url=postgres.new_database())
    await world.bridge.sweeps.stop()
    await world.ask()
    await world.restart()
    assert await eventually(lambda: world.core.read(lambda tx: stored.after(tx.conn, 0, 1)))
