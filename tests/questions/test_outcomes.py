"""How a question closes without a person's answer: by a relay, a cancellation, a dismissal or its deadline."""

import pytest

from tests.fakes import slack_rules as rules

both_databases = pytest.mark.usefixtures("each_database")


async def relay_production(world, asked):
    return await world.call("submit_answer", questionId=asked["questionId"], answer="prod, after 5", value="production")


@both_databases
async def test_a_relay_is_marked_as_one(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    relayed = await relay_production(world, asked)
    assert (relayed["answer"]["via"], relayed["answer"]["by"]) == ("relayed", "default")
    assert relayed["answer"]["text"] == "prod, after 5"
    assert relayed["answer"]["value"] == "production"
    assert "Relayed by the agent default" in await world.settled(card)


@both_databases
async def test_a_second_relay_gets_the_first_outcome(world):
    await world.start()
    asked = await world.ask()
    relayed = await relay_production(world, asked)
    late = await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    assert late["isError"] is False
    assert late["answer"] == relayed["answer"]


@pytest.mark.parametrize(
    ("question", "relay", "code"),
    [
        ({"irreversible": True}, {"answer": "Staging"}, "relay_not_allowed"),
        ({}, {"answer": "x", "value": "moon"}, "invalid_argument"),
        ({"allowText": False}, {"answer": "whatever you like"}, "invalid_argument"),
    ],
)
async def test_a_relay_that_does_not_fit_leaves_the_question_open(world, question, relay, code):
    await world.start()
    asked = await world.ask(**question)
    assert (await world.call("submit_answer", questionId=asked["questionId"], **relay))["code"] == code
    assert (await world.read(asked))["status"] == "pending"


async def cancelled_while_held(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    call = await world.held(world.read(asked, hold=60))
    await world.call("cancel_question", questionId=asked["questionId"], reason="Found it in the docs")
    await call
    return call, card


async def test_cancelling_wakes_the_held_call(world):
    call, _ = await cancelled_while_held(world)
    assert (await call)["status"] == "cancelled"
    assert (await call)["isError"] is False
    assert [event["type"] for event in await world.events()] == ["asked", "delivered", "park", "cancelled"]


async def test_a_cancelled_card_gives_the_reason(world):
    _, card = await cancelled_while_held(world)
    assert "Found it in the docs" in await world.settled(card)


async def test_a_dismissal_is_an_error_rather_than_a_no(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    await world.people.click(card, "Dismiss")
    result = await world.read(asked)
    assert result["status"] == "declined"
    assert result["isError"] is True
    assert result["code"] == "needs_user"
    assert result["answer"] is None
    assert "neither a yes nor a no" in result["message"]
    assert "Dismissed by <@UANA> in Slack" in await world.settled(card)


@both_databases
async def test_at_expiry_the_default_becomes_the_answer(world):
    await world.with_slack().start()
    asked = await world.ask(expiresInSeconds=600, defaultOption="staging")
    card = await world.card()
    await world.pass_time(590)
    assert (await world.read(asked))["status"] == "pending"
    await world.pass_time(11)
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["via"], answer["by"]) == ("staging", "default", None)
    assert "the default was applied" in await world.settled(card)


@pytest.mark.parametrize("obstacle", ["no default", "down", "asleep", "undelivered"])
async def test_no_default_applies_unless_someone_could_have_answered(world, obstacle):
    await world.with_email().start()
    if obstacle == "undelivered":
        world.smtp.rcpt_replies.append("550 no such user")
    asked = await world.ask(expiresInSeconds=600, defaultOption=None if obstacle == "no default" else "staging")
    await world.settle()
    if obstacle == "down":
        await world.restart(away=601)
        await world.pass_time(0)
    else:
        await world.pass_time(601, asleep=obstacle == "asleep")
    result = await world.read(asked)
    assert result["status"] == "expired"
    assert result["isError"] is True
    assert result["code"] == "needs_user"
    assert result["answer"] is None
    assert ("was not applied" in result["message"]) == (obstacle != "no default")


async def test_a_click_after_the_deadline_is_late_even_before_the_sweep(world):
    await world.with_slack().start()
    world.bridge.sweeps.end("timers")
    asked = await world.ask(expiresInSeconds=60)
    card = await world.card()
    world.ahead += 61
    await world.people.click(card, "Production")
    assert "deadline" in rules.shown(await world.private_note())
    assert (await world.read(asked))["answer"] is None
