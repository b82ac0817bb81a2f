"""How often a call waits for PostgreSQL. These count round trips, and `benchmarks.distance` measures time."""

import pytest

from tests.approvals.hooks import hook
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes.distant import Distant
from tests.races.replicas import ask, press

pytestmark = pytest.mark.slow
MOST = 8


@pytest.fixture
async def distant(world, postgres):
    """A relay between a server and its database. The server does nothing by itself but send cards."""
    with Distant(postgres.migrated_database()) as relay:
        await world.with_slack().with_email().start(database_url=relay.url)
        await world.bridge.sweeps.stop()
        yield relay
        await world.stop()


async def count_from_here(world, distant):
    await world.settle()
    await world.bridge.dispatcher.stop(5)
    distant.take_trips()


@pytest.mark.parametrize("more", [{}, {"idempotencyKey": "k", "expiresInSeconds": 60}, {"sessionId": "s"}])
async def test_an_ask(world, distant, more):
    await ask(world, question="Earlier?", sessionId="s")
    await count_from_here(world, distant)
    assert (await ask(world, **more))["status"] == "pending"
    assert 0 < len(distant.take_trips()) <= MOST


@pytest.mark.parametrize(
    "call",
    [
        lambda world: ask(world, holdSeconds=60),
        lambda world: ask(world, holdSeconds=60, sessionId="s"),
        lambda world: approve(world, holdSeconds=60),
        lambda world: approve(world, NPM_TEST, holdSeconds=60, callId="c"),
        hook,
    ],
    ids=["question", "in a session", "approval", "with a callId", "hook"],
)
async def test_from_a_click_to_the_wake(world, distant, call):
    held = await world.held(call(world))
    (asked,) = await world.events("asked")
    await count_from_here(world, distant)
    assert await press(world, asked) == "accepted"
    await held
    assert 0 < len(distant.take_trips()) <= MOST
