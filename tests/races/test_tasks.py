"""Races about a task or a decision, between two replicas, each in a forced order."""

import pytest

from tests.races.replicas import ask
from tests.world import credentials

pytestmark = pytest.mark.slow


async def test_two_claims_of_one_task(replicas):
    one, two = await replicas.start()
    keys = [await one.add_key(name) for name in ("a", "b")]
    task = await one.call("start_task", title="Migrate orders")
    two.ahead = 1_000
    await one.pass_time(1_000)
    claims = [world.call("start_task", key, id=task["id"]) for world, key in zip((one, two), keys, strict=True)]
    first, second = await replicas.race(*claims)
    assert (first["task"]["agent"], second["code"]) == ("a", "task_claimed")


async def test_a_question_that_keeps_a_claim_and_then_another_claim(replicas):
    one, two = await replicas.start()
    key = await one.add_key("other")
    run = await one.call("start_task", title="Migrate orders")
    two.ahead = 5_000
    _, claim = await replicas.race(ask(one, **credentials(run)), two.call("start_task", key, id=run["id"]))
    assert claim["code"] == "task_claimed"


async def test_a_takeover_and_then_the_old_runs_progress(replicas):
    one, two = await replicas.start()
    key = await one.add_key("other")
    run = await one.call("start_task", title="Migrate orders")
    takeover = one.call("start_task", key, id=run["id"], runId=run["runId"])
    progress = two.call("report_progress", runId=run["runId"], leaseToken=run["leaseToken"])
    assert (await replicas.race(takeover, progress))[1]["code"] == "lease_lost"


async def test_the_limit_on_attention_counts_each_of_two_asks_side_by_side(replicas):
    """A task that starts while an ask has not committed is as one that started before it."""
    one, two = await replicas.start(attention_limit=2)
    key = await one.add_key("other")

    async def meanwhile():
        await ask(two, key)
        return await two.call("start_task", key, title="Before the limit")

    _, started = await replicas.overtake(ask(one), meanwhile())
    refused = await two.call("start_task", key, title="Past it")
    assert ("runId" in started, refused["code"], refused["message"][:7]) == (True, "attention_limit", "2 cards")


async def test_an_ask_that_reaches_the_limit_on_attention_and_then_its_agents_task(replicas):
    one, two = await replicas.start(attention_limit=1)
    _, refused = await replicas.race(ask(one), two.call("start_task", title="Past it"))
    assert refused["code"] == "attention_limit"


async def test_two_agents_supersede_one_decision(replicas):
    one, two = await replicas.start()
    key = await one.add_key("other")
    earlier = (await one.call("record_decision", title="Use SQLite", outcome="Yes"))["decision"]
    later = {"title": "Use PostgreSQL", "outcome": "Yes", "supersedesId": earlier["id"]}
    _, second = await replicas.race(one.call("record_decision", **later), two.call("record_decision", key, **later))
    assert "superseded already" in second["message"]
