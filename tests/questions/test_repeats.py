"""A call that is made again finds its question, so nobody is asked twice."""

import asyncio
import json

import pytest

both_databases = pytest.mark.usefixtures("each_database")


@both_databases
async def test_the_same_call_twenty_times_at_once_is_one_question(world):
    await world.with_slack().with_email().start()
    asked = await asyncio.gather(*(world.ask(holdSeconds=0) for _ in range(20)))
    await world.settle()
    assert len({result["questionId"] for result in asked}) == 1
    assert sorted(result["repeat"] for result in asked) == [False] + [True] * 19
    assert (len(world.slack.cards()), len(world.smtp.mails)) == (1, 1)


@pytest.mark.parametrize(("irreversible", "within", "after"), [(False, 540, 120), (True, 50, 20)])
async def test_an_answer_stops_matching_some_time_after_it_was_read(world, irreversible, within, after):
    await world.with_slack().start()
    asked = await world.ask(irreversible=irreversible)
    await world.people.click(await world.card(), "Production")
    await world.pass_time(3 * 3600)  # unread, so it waits
    first = await world.ask(irreversible=irreversible)
    assert (first["answer"]["value"], first["firstReturnedAt"]) == ("production", None)
    await world.pass_time(within)
    again = await world.ask(irreversible=irreversible)
    assert again["answer"] == first["answer"]
    assert again["firstReturnedAt"] in again["next"]
    assert "no second action" in again["next"]
    await world.pass_time(after)
    anew = await world.ask(irreversible=irreversible)
    assert anew["status"] == "pending"
    assert anew["repeat"] is False
    assert anew["questionId"] != asked["questionId"]


async def test_an_unread_answer_stops_matching_after_a_day(world):
    await world.with_slack().start()
    asked = await world.ask()
    await world.people.click(await world.card(), "Production")
    await world.pass_time(86_401)
    assert (await world.ask())["status"] == "pending"
    assert (await world.read(asked))["status"] == "answered"


async def answered_long_ago(world):
    await world.start()
    asked = await world.ask(idempotencyKey="deploy-1")
    await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    await world.pass_time(10 * 86_400)


@both_databases
async def test_an_idempotency_key_always_finds_its_question(world):
    await answered_long_ago(world)
    assert (await world.ask(idempotencyKey="deploy-1"))["answer"]["value"] == "staging"


@both_databases
async def test_an_idempotency_key_refuses_other_content(world):
    await answered_long_ago(world)
    assert (await world.ask(idempotencyKey="deploy-1", question="Other?"))["code"] == "key_conflict"


@both_databases
async def test_another_idempotency_key_is_another_question(world):
    await answered_long_ago(world)
    assert (await world.ask(idempotencyKey="deploy-2"))["status"] == "pending"


async def test_other_content_or_another_agent_is_another_question(world):
    await world.start()
    other = await world.add_key("other")
    asked = [
        await world.ask(),
        await world.ask(context="More"),
        await world.ask(session="b"),
        await world.ask(key=other),
    ]
    assert len({result["questionId"] for result in asked}) == 4


@pytest.mark.parametrize(
    "untidy",
    [
        {"options": json.dumps(["Staging", "Production"])},
        {"options": [{"label": "Staging"}, {"label": "Production", "value": "Production", "veto": False}]},
        {"options": ["Staging", "Production"], "multiple": "false", "context": "", "urgency": "blocking"},
    ],
)
async def test_untidy_arguments_are_the_same_question(world, untidy):
    await world.start()
    clean = await world.ask(options=["Staging", "Production"])
    assert (await world.ask(**untidy, holdSeconds="0"))["questionId"] == clean["questionId"]


@pytest.mark.parametrize("tool", ["start_task", "get_my_work"])
async def test_an_irreversible_yes_that_a_list_has_shown_does_not_answer_a_later_ask(world, tool):
    await world.with_slack().start()
    asked = await world.ask(irreversible=True)
    await world.people.click(await world.card(), "Production")
    listed = await world.call(tool, **({"title": "Ship it"} if tool == "start_task" else {}))
    assert listed["answers"][0]["answer"]["value"] == "production"
    await world.pass_time(6 * 3_600)
    again = await world.ask(irreversible=True)
    assert again["status"] == "pending"
    assert again["questionId"] != asked["questionId"]
