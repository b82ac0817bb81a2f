"""A reply reaches one replica while the other has posted its card, and has not yet stored that."""

import asyncio

import pytest

from channels.slack.channel import SlackChannel
from tests.fakes.slack import ANA
from tests.races.replicas import ask
from tests.world import eventually

pytestmark = pytest.mark.slow
ONLY_ANA = f'people.ana = {{slack = "{ANA}"}}\nroutes.default = {{ask = ["ana"]}}'


@pytest.fixture
async def unstored(replicas, monkeypatch):
    """A question whose card is in Slack. The first replica stores that once the event is set."""
    one, two = await replicas.start(ONLY_ANA)
    await two.bridge.dispatcher.stop(0)
    send, may_store = SlackChannel.send, asyncio.Event()

    async def held(channel, card):
        message_id = await send(channel, card)
        await may_store.wait()
        return message_id

    monkeypatch.setattr(SlackChannel, "send", held)
    asked = await ask(one, holdSeconds=0)
    (card,) = await eventually(one.slack.cards)
    return asked, card, may_store


async def answer_of(world, asked):
    return ((await world.read(asked, hold=20)).get("answer") or {}).get("value")


async def test_the_replica_that_heard_it_looks_again(replicas, unstored):
    asked, card, may_store = unstored
    slack = replicas.one.slack
    slack.fail("conversations.replies", *["missing_scope"] * 5)
    first_socket = slack.sockets.pop(0)
    await replicas.one.people.reply(card, "2")
    slack.sockets.append(first_socket)
    may_store.set()
    assert await answer_of(replicas.one, asked) == "production"


async def test_the_replica_that_was_slow_to_store_it_reads_the_thread(replicas, unstored):
    asked, card, may_store = unstored
    replicas.one.people.write(card, "2")  # as if the replica that heard it had died
    replicas.one.ahead = 3
    may_store.set()
    assert await answer_of(replicas.one, asked) == "production"
