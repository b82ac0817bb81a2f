"""No card is lost, doubled or left live, whatever Slack does."""

import asyncio

import pytest

from bridge.delivery.dispatcher import LEASE_SECONDS, Dispatcher
from bridge.delivery.jobs.cards import CardHandlers
from tests.fakes import slack_rules as rules
from tests.fakes.slack import CHANNEL
from tests.world import eventually


async def checks(world):
    return (await world.http.get(f"{world.url}/readyz")).json()["checks"]


@pytest.mark.parametrize(
    "fault", ["took+drop", "took+500", "took+internal_error", "drop", 503, 429, "service_unavailable", "ratelimited"]
)
async def test_a_passing_fault_ends_in_exactly_one_card(world, fault, monkeypatch):
    monkeypatch.setattr("channels.slack.api.DEFAULT_RETRY_AFTER", 0.05)
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", fault)
    asked = await world.ask()
    await world.settle()
    await world.pass_time(60)
    await eventually(lambda: world.events("delivered"))
    await world.settle()
    (card,) = world.slack.cards()
    await world.people.click(card, "Staging")
    await world.settled(card)
    assert (await world.read(asked))["deliveries"][0]["state"] == "sent"


async def test_someone_elses_copy_of_a_card_is_not_taken_for_ours(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "drop")
    asked = await world.ask()
    world.slack.add_message(CHANNEL, user="UX", bot_id="B9", blocks=[{"block_id": f"card:{asked['questionId']}"}])
    assert "Staging" in rules.labels(await world.card())


@pytest.mark.parametrize("then", ["arrives", "is lost"])
async def test_a_question_that_closes_while_its_card_is_posted_ends_up_settled(world, then):
    await world.with_slack().start()
    posting = asyncio.Event()
    world.slack.fail("chat.postMessage", posting if then == "arrives" else "took+drop")
    asked = await world.ask()
    await eventually(lambda: world.slack.count("chat.postMessage"))
    await world.call("cancel_question", questionId=asked["questionId"])
    posting.set()
    assert "Withdrawn" in await world.settled(await world.card())
    assert len(world.slack.cards()) == 1


async def test_a_question_that_closes_while_its_card_is_redrawn_ends_up_settled(world):
    await world.with_slack().start()
    asked = await world.ask(irreversible=True)
    card = await world.card()
    redrawing = asyncio.Event()
    world.slack.fail("chat.update", redrawing)
    await world.people.click(card, "Other…")
    await world.people.submit("A comment")
    await eventually(lambda: world.slack.count("chat.update"))
    await world.call("cancel_question", questionId=asked["questionId"])
    redrawing.set()
    assert "Withdrawn" in await world.settled(card)


async def test_an_old_drawing_that_lands_after_its_lease_was_lost_is_drawn_over(world):
    await world.with_slack().start()
    world.bridge.sweeps.end("leases")  # as if this replica had frozen
    asked = await world.ask(irreversible=True)
    card = await world.card()
    old_drawing = asyncio.Event()
    world.slack.fail("chat.update", old_drawing)
    await world.people.click(card, "Other…")
    await world.people.submit("A comment")
    await eventually(lambda: world.slack.count("chat.update"))
    await world.call("cancel_question", questionId=asked["questionId"])
    world.ahead += LEASE_SECONDS + 1
    other_replica = Dispatcher(world.core, CardHandlers(world.core, world.bridge.channels).handlers(), {})
    await other_replica.start()
    await world.settled(card)
    await other_replica.drain(30)
    await other_replica.stop(0)
    old_drawing.set()
    await world.settle()
    assert (world.slack.count("chat.update"), rules.labels(card)) == (3, [])


async def test_a_card_that_is_refused_even_as_plain_text_fails_with_the_reason(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "invalid_blocks", "invalid_blocks", "msg_too_long")
    (delivery,) = (await world.ask(channel="form"))["deliveries"]
    assert (delivery["state"], delivery["error"]) == ("failed", "Slack: msg_too_long.")


@pytest.mark.parametrize("refusals", [1, 2])
async def test_invalid_blocks_lead_to_a_simpler_card_that_can_be_answered(world, refusals):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", *["invalid_blocks"] * refusals)
    asked = await world.ask(context="Some **context**")
    card = await world.card()
    assert "Where should release 2.4 go?" in rules.shown(card)
    if refusals == 1:
        await world.people.click(card, "Production")
    else:
        await world.people.reply(card, "2")
    assert (await world.read(asked))["answer"]["value"] == "production"


@pytest.mark.parametrize(
    ("error", "fix"),
    [("not_in_channel", "/invite @askbridge"), ("is_archived", "Unarchive"), ("token_revoked", "SLACK_BOT_TOKEN")],
)
async def test_a_lasting_fault_is_reported_with_its_fix(world, caplog, error, fix):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", error)
    (delivery,) = (await world.ask(channel="form"))["deliveries"]
    assert delivery["state"] == "failed"
    assert fix in delivery["error"]
    assert any(fix in record.error for record in caplog.records if record.message == "delivery.failed")
    assert world.slack.count("chat.postMessage") == 1


async def test_a_deleted_card_is_not_redrawn_again_after_its_answer(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    world.slack.delete(card)
    await world.people.click(card, "Staging")
    await world.settle()
    assert (await world.read(asked))["status"] == "answered"
    await world.pass_time(3600)
    assert world.slack.count("chat.update") == 1


async def test_posts_are_paced(world):
    world.slack.posts_per_second = 10
    await world.with_slack(slack_posts_per_second=8).start()
    posting = asyncio.Event()
    world.slack.fail("chat.postMessage", posting)
    for number in range(11):
        await world.ask(question=f"Normal {number}", urgency="normal")
    await world.ask(question="Blocking")
    posting.set()
    await world.card(11)
    assert world.slack.count("(too fast)") == 0


async def test_a_blocking_question_is_posted_before_those_that_wait(world):
    await world.with_slack().start()
    posting = asyncio.Event()
    world.slack.fail("chat.postMessage", posting)
    for number in range(11):
        await world.ask(question=f"Normal {number}", urgency="normal")
    await world.ask(question="Blocking")
    posting.set()
    await world.card(11)
    assert "Blocking" in world.slack.cards()[1]["text"]


async def test_a_socket_refresh_with_the_next_url_refused_reconnects(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    (old,) = world.slack.sockets
    world.slack.refuse_sockets = 1
    await old.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def socket_is(state):
        return (await checks(world))["slack_socket"] == state

    await eventually(lambda: socket_is("reconnecting"))
    await eventually(lambda: socket_is("ok"))
    assert old not in world.slack.sockets
    await world.people.click(card, "Staging")
    assert (await world.read(asked))["status"] == "answered"


async def test_slack_being_down_at_start_up_stops_neither_email_nor_the_tools(world):
    await world.slack.stop()
    await world.with_slack().with_email().start()
    asked = await world.ask()
    await world.mail()
    assert "cannot connect" in (await checks(world))["slack_socket"]
    assert "cannot connect" in (await world.read(asked))["deliveries"][0]["error"]
    await world.slack.start()
    card = await world.card()
    await eventually(lambda: world.slack.sockets)
    await world.people.click(card, "Staging")
    assert (await world.read(asked))["status"] == "answered"


@pytest.mark.parametrize("mode", ["socket", "http"])
async def test_a_reply_typed_in_time_while_the_bridge_was_away_beats_the_expiry(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask(expiresInSeconds=600)
    card = await world.card()
    await world.stop()
    world.people.write(card, "2")
    world.slack.fail("conversations.replies", 429)
    await world.restart(away=700)
    assert (await world.read(asked, hold=30))["answer"]["value"] == "production"


async def test_no_default_applies_while_clicks_cannot_arrive(world):
    await world.with_slack().start()
    asked = await world.ask(expiresInSeconds=600, defaultOption="staging")
    await world.card()
    world.slack.refuse_sockets = 1000
    await world.slack.sockets[0].close()

    async def socket_is_down():
        return (await checks(world))["slack_socket"] != "ok"

    await eventually(socket_is_down)
    await world.pass_time(700)
    assert "replies could not be read" in (await world.read(asked))["message"]
