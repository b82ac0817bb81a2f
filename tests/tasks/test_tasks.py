"""Claims and their leases."""

import asyncio

import pytest

from tests.fakes import slack_rules as rules
from tests.world import credentials

both_databases = pytest.mark.usefixtures("each_database")
LEASE = 900


async def progress(world, run, **more):
    return await world.call("report_progress", runId=run["runId"], leaseToken=run["leaseToken"], **more)


async def task_of(world):
    return (await world.call("get_my_work"))["tasks"][0]


async def test_a_tasks_question_names_the_task_on_its_card(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="Migrate orders", project="shop")
    await world.ask(**credentials(run))
    card = await world.card()
    assert "project shop · task Migrate orders" in rules.shown(card)


@both_databases
async def test_a_claim_outlasts_any_wait_for_its_question(world):
    await world.with_slack().start()
    other = await world.add_key("other")
    run = await world.call("start_task", title="Migrate orders", project="shop")
    await world.ask(**credentials(run))
    card = await world.card()
    await world.pass_time(10 * LEASE)
    await world.restart()
    assert (await task_of(world))["status"] == "waiting"
    assert (await world.call("start_task", other, id=run["id"]))["code"] == "task_claimed"
    await world.people.click(card, "Staging")
    await world.pass_time(10 * LEASE)
    assert (await world.call("start_task", other, id=run["id"]))["code"] == "task_claimed"
    (listed,) = (await world.call("get_my_work"))["answers"]
    repeated = await world.ask(**credentials(run))
    resumed = await world.call("start_task", id=run["id"])
    assert resumed["answers"][0]["answer"]["value"] == listed["answer"]["value"] == "staging"
    assert listed["leaseToken"] == repeated["leaseToken"] == resumed["leaseToken"] != run["leaseToken"]
    assert (await progress(world, resumed))["task"]["status"] == "claimed"


async def token_renewed(world):
    """Returns a run, and the answer that brings its new token."""
    await world.start()
    run = await world.call("start_task", title="T")
    asked = await world.ask(**credentials(run))
    fresh = await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    return run, fresh


async def test_the_old_token_works_until_the_new_one_is_used(world):
    run, fresh = await token_renewed(world)
    assert [(await progress(world, each))["isError"] for each in (run, fresh, run)] == [False, False, True]


async def test_a_replaced_token_can_only_repeat_its_question(world):
    run, fresh = await token_renewed(world)
    await progress(world, fresh)
    assert (await world.ask(**credentials(run)))["leaseToken"] == fresh["leaseToken"]
    assert (await world.ask(**credentials(run), question="Another?"))["code"] == "lease_lost"


async def test_a_task_whose_new_token_is_in_use_cannot_be_resumed(world):
    run, fresh = await token_renewed(world)
    await progress(world, fresh)
    assert (await world.call("start_task", id=run["id"]))["code"] == "task_claimed"  # someone is at work on it


async def test_two_questions_answered_in_reverse_never_hand_out_a_dead_token(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="T")
    asked = [await world.ask(**credentials(run), question=words) for words in ("First?", "Second?")]
    for nth in (1, 0, 1):
        if "Staging" in rules.labels(card := await world.card(nth)):
            await world.people.click(card, "Staging")
        result = await world.read(asked[nth])
        assert result["status"] == "answered"
        assert not (await progress(world, result))["isError"]


@both_databases
async def test_a_run_loses_its_task_a_lease_after_its_last_report(world):
    await world.start()
    run = await world.call("start_task", title="T")
    await world.pass_time(LEASE - 10)
    await progress(world, run, note="Halfway")
    await world.pass_time(LEASE - 10)
    assert await world.events("task_released") == []
    await world.pass_time(20)
    assert len(await world.events("task_released")) == 1


async def released_halfway(world):
    await world.start()
    run = await world.call("start_task", title="T")
    await progress(world, run, note="Halfway")
    await world.pass_time(LEASE + 10)
    return run


@both_databases
async def test_one_of_twenty_agents_wins_a_released_task(world):
    run = await released_halfway(world)
    keys = [await world.add_key(f"agent{number}") for number in range(20)]
    claims = await asyncio.gather(*(world.call("start_task", key, id=run["id"]) for key in keys))
    (winner,) = [claim for claim in claims if not claim["isError"]]
    assert winner["task"]["progress"] == "Halfway"
    assert {claim.get("code") for claim in claims} == {None, "task_claimed"}


@both_databases
async def test_a_run_whose_task_another_has_taken_can_do_nothing_more(world):
    run = await released_halfway(world)
    await world.call("start_task", await world.add_key("other"), id=run["id"])
    late = [await progress(world, run), await world.ask(**credentials(run))]
    late.append(await world.call("complete_task", **credentials(run), summary="Done"))
    assert {result["code"] for result in late} == {"lease_lost"}


async def answered_a_day_ago(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="T")
    await world.ask(**credentials(run))
    await world.people.click(await world.card(), "Staging")
    await world.pass_time(86_400 + LEASE)
    return run


async def test_an_uncollected_outcome_keeps_the_claim_for_only_a_day(world):
    await answered_a_day_ago(world)
    work = await world.call("get_my_work")
    assert work["tasks"][0]["status"] == "open"
    assert work["answers"][0]["collected"] is False


async def test_an_uncollected_outcome_goes_to_the_next_run(world):
    run = await answered_a_day_ago(world)
    taken = await world.call("start_task", await world.add_key("other"), id=run["id"])
    assert taken["answers"][0]["answer"]["value"] == "staging"
    assert "leaseToken" not in taken["answers"][0]


async def test_two_conversations_on_one_key_take_over_only_on_purpose(world):
    await world.start()
    first = await world.call("start_task", title="T")
    refused = await world.call("start_task", id=first["id"])
    assert refused["code"] == "task_claimed"
    assert first["runId"] not in refused["message"]
    asked = await world.ask(**credentials(first))
    second = await world.call("start_task", id=first["id"], runId=first["runId"])
    assert (await progress(world, first))["code"] == "lease_lost"
    answered = await world.call("submit_answer", questionId=asked["questionId"], answer="1")
    assert answered["runId"] == second["runId"]
    assert not (await progress(world, answered))["isError"]


async def test_the_attention_limit_stops_only_new_claims(world):
    await world.with_slack().start(attention_limit=2)
    run = await world.call("start_task", title="T")
    for words in ("First?", "Second?"):
        await world.ask(**credentials(run), question=words)
    refused = await world.call("start_task", title="Another")
    assert refused["code"] == "attention_limit"
    assert "Q-1, “First?”, on UANA, UBEN" in refused["message"]
    assert (await world.ask(**credentials(run), question="Third?"))["queueSize"] == 3
    assert len((await world.call("start_task", id=run["id"]))["questions"]) == 3


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("record_decision", {"id": "t", "decision": "rework"}, "needs a `note`"),
        ("record_decision", {"id": "t", "decision": "accepted", "title": "T"}, "not both"),
        ("record_decision", {"title": "T"}, "`outcome`"),
        ("start_task", {}, "either `id`"),
        ("request_input", {"question": "Q?", "id": "t"}, "all or none"),
    ],
)
async def test_half_made_calls_say_what_is_needed(world, tool, arguments, said):
    await world.start()
    refused = await world.call(tool, **arguments)
    assert refused["code"] == "invalid_argument"
    assert said in refused["message"]
