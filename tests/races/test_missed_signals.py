"""Whatever waits on one replica is woken by a write on the other, also when no NOTIFY arrives, as behind a pooler."""

import asyncio

import pytest

from bridge.core import agents
from bridge.questions import away
from bridge.service.safety_net import SafetyNet
from channels.session_values import Stop
from storage.engine import postgres_steps
from tests.races.replicas import ask, press
from tests.sessions.hooks import ANA, act, idle

pytestmark = pytest.mark.slow


@pytest.fixture
async def deaf(replicas, monkeypatch):
    monkeypatch.setattr(postgres_steps, "notify", lambda transaction, origin: None)
    await replicas.start()
    return replicas


async def woken(replicas, waiting, write):
    """Give the result of what waits on the second replica, after a write on the first and one sweep."""
    await replicas.settle()
    net = SafetyNet(replicas.two.core)
    await write
    await replicas.one.events()
    await net.sweep()
    return await asyncio.wait_for(waiting, 20)


async def test_a_late_answer_wakes_its_session(deaf):
    session = await idle(deaf.two)
    asked = await session.ask()
    assert (await woken(deaf, await session.waiter(), press(deaf.one, asked)))["news"]


async def test_a_waiter_learns_that_its_news_was_told(deaf):
    session = await idle(deaf.two)
    await press(deaf.one, await session.ask())
    await session.wait()
    elsewhere = await idle(deaf.one)
    assert not (await woken(deaf, await session.waiter(news=True), elsewhere.collect()))["news"]


async def test_a_stop_wakes_its_session(deaf):
    await deaf.one.core.write(agents.set_owner, "default", "ana")
    session = await idle(deaf.two, follow=True)
    assert (await woken(deaf, await session.waiter(), act(deaf.one, Stop())))["stopped"]


async def test_an_answer_ends_a_held_call(deaf):
    asked = await ask(deaf.one, holdSeconds=0)
    call = await deaf.two.held(deaf.two.read(asked, hold=45))
    assert (await woken(deaf, call, press(deaf.one, asked)))["status"] == "answered"


async def test_a_held_call_looks_again_when_someone_it_asked_goes_away(deaf):
    asked = await ask(deaf.one, holdSeconds=0)
    with deaf.two.core.signals.watch(asked["questionId"]) as watch:
        assert await woken(deaf, watch.wait(60), deaf.one.core.write(away.begin, ANA, "1d"))
