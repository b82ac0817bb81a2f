"""An answer counts from when it was given, and a default needs proof of silence."""

import asyncio
import time
from datetime import datetime
from email.utils import formatdate

import pytest

from bridge.core import replicas
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes import stalls
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN, CTO
from tests.questions.teams import TEAM, start
from tests.world import eventually

SOON = {"expiresInSeconds": 600, "defaultOption": "staging"}


async def closed(world, asked):
    result = await world.read(asked, hold=30)
    assert result["status"] != "pending"
    return result


async def expired_because(world, asked):
    result = await closed(world, asked)
    assert result["status"] == "expired", result["answer"]
    return result["message"]


@pytest.mark.usefixtures("each_database")
async def test_silence_on_a_live_connection_gives_the_default(world):
    await world.with_slack().start()
    asked = await world.ask(**SOON)
    await world.card()
    await world.pass_time(606)
    assert (await closed(world, asked))["answer"]["via"] == "default"


@pytest.mark.parametrize("stall", ["pause", "lock"])
@pytest.mark.slow
async def test_answers_given_in_time_are_not_lost_to_a_stall(world, stall):
    server = await world.with_slack().with_email().spawn()
    asked = [await world.ask(**SOON | {"expiresInSeconds": 3}, session=name) for name in ("click", "press")]
    card = await world.card()
    link = (await world.mail(1)).link("Production")
    async with stalls.paused(server) if stall == "pause" else stalls.write_lock_held(world):
        acts = asyncio.gather(world.people.click(card, "Production"), world.press(link))
        await asyncio.sleep(datetime.fromisoformat(asked[1]["expiresAt"]).timestamp() - time.time() + 0.5)
    await acts
    clicked, pressed = [await closed(world, each) for each in asked]
    assert clicked["answer"]["value"] == "production"
    assert pressed["status"] == "expired" or pressed["answer"]["value"] == "production"


async def test_no_default_after_slacks_socket_went_silent(world, monkeypatch):
    monkeypatch.setattr("channels.slack.socket.PONG_SECONDS", 0.3)
    await world.with_slack().start()
    asked = await world.ask(**SOON)
    await world.card()
    world.slack.silence_sockets()
    await world.pass_time(606)
    assert "a click may have been lost" in await expired_because(world, asked)


@pytest.mark.parametrize("mode", ["socket", "http"])
async def test_a_reply_whose_event_has_not_come_yet_beats_the_default(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask(**SOON)
    world.people.write(await world.card(), "2")
    await world.pass_time(606)
    assert (await closed(world, asked))["answer"]["value"] == "production"


async def test_a_thread_that_cannot_be_read_matters_only_after_a_break(world):
    await world.with_slack().start()
    world.slack.fault_for = lambda method: "missing_scope" if method == "conversations.replies" else None
    before = await world.ask(**SOON)
    await world.card()
    await world.restart()
    after = await world.ask(**SOON, session="after")
    await world.card(1)
    await world.pass_time(606)
    assert "thread in Slack could not be read" in await expired_because(world, before)
    assert (await closed(world, after))["answer"]["via"] == "default"


async def test_no_default_once_the_cards_channel_is_turned_off(world):
    await world.with_slack().start()
    asked = await world.ask(**SOON)
    await world.card()
    await world.restart(SLACK_BOT_TOKEN=None, SLACK_APP_TOKEN=None, slack_channel=None, slack_approvers=None)
    world.smtp.mails.clear()
    await world.pass_time(606)
    assert "Slack is no longer set up" in await expired_because(world, asked)


async def test_no_default_where_nobody_who_was_asked_could_answer(world):
    team = 'people.zoe = {email = "zoe@example.test"}\nroutes.default = {ask = ["zoe"], slack_channel = "C1"}'
    world.smtp.refuse["zoe@example.test"] = "550 no such user"
    await start(world, team)
    asked = await world.ask(**SOON)
    await world.card()
    await world.pass_time(606)
    assert "where someone who was asked could answer" in await expired_because(world, asked)


async def objected_to(world, surface):
    """Ask for a choice with a default, and reply in words, which the question cannot take."""
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**SOON, allowText=False)
    card = await world.card()
    if surface == "mail":
        await post(world, reply_to(await world.mail(), "Do NOT deploy"))
    else:
        await world.people.reply(card, "<@UBOT> Do NOT deploy")
    return asked, card


@pytest.mark.parametrize("surface", ["thread", "mail"])
async def test_words_that_the_question_cannot_take_reach_the_agent(world, surface):
    asked, _ = await objected_to(world, surface)
    result = await world.read(asked)
    assert [each["text"] for each in result["comments"]] == ["Do NOT deploy"]
    assert "no longer applies" in result["next"]


@pytest.mark.parametrize("surface", ["thread", "mail"])
async def test_words_that_the_question_cannot_take_withdraw_the_default(world, surface):
    asked, card = await objected_to(world, surface)
    await world.settle()
    assert "the default is" not in rules.shown(card)
    await world.pass_time(606)
    assert "had tried to answer" in await expired_because(world, asked)


async def test_a_click_whose_membership_slack_cannot_confirm_withdraws_the_default(world):
    await world.with_slack(slack_approvers="workspace").start()
    asked = await world.ask(**SOON)
    card = await world.card()
    world.slack.fail("users.info", 503)
    await world.people.click(card, "Production", CTO)
    await world.pass_time(606)
    assert "had tried to answer" in await expired_because(world, asked)


async def test_neither_a_bystander_nor_a_responder_withdraws_the_default(world):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**SOON, allowText=False)
    await world.people.reply(await world.card(), "Do NOT deploy", CTO)
    await post(world, reply_to(await world.mail(), "Away", headers={"Auto-Submitted": "auto-replied"}))
    await world.pass_time(606)
    assert (await closed(world, asked))["answer"]["via"] == "default"


async def test_no_default_after_an_answer_that_could_not_be_stored(world, monkeypatch):
    monkeypatch.setattr("storage.engine.database.PATIENCE", 0.3)
    await world.with_slack().start()
    asked = await world.ask(**SOON)
    card = await world.card()
    async with stalls.write_lock_held(world):
        await world.people.click(card, "Production")
    monkeypatch.undo()
    await world.pass_time(606)
    assert "default was not applied" in await expired_because(world, asked)


async def test_a_change_of_vote_that_could_not_be_stored_withdraws_the_old_vote(world, monkeypatch):
    await world.with_slack().start()
    asked = await world.ask(quorum=2)
    card = await world.card()
    await world.people.click(card, "Production", ANA)
    monkeypatch.setattr("storage.engine.database.PATIENCE", 0.3)
    async with stalls.write_lock_held(world):
        await world.people.click(card, "Staging", ANA)
    monkeypatch.undo()
    await world.people.click(card, "Production", BEN)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == [BEN]


@pytest.mark.parametrize("how", ["words outside the thread", "an open modal"])
async def test_someone_who_has_begun_to_answer_is_not_silent(world, how):
    await world.with_slack(slack_channel=ANA, slack_approvers=None).start()
    asked = await world.ask(**SOON)
    card = await world.card()
    if how == "an open modal":
        await world.people.click(card, "Other…")
    else:
        await world.people.event(world.slack.add_message(card["channel"], user=ANA, text="No! Do not deploy"))
    await world.pass_time(606)
    assert "had tried to answer" in await expired_because(world, asked)


async def test_no_default_while_another_replica_may_hold_a_click(world, postgres):
    await world.with_slack().start(database_url=postgres.new_database())
    asked = await world.ask(**SOON)
    await world.card()
    await world.pass_time(595)
    await world.core.write(replicas.beat, "a replica that then stalls")
    await world.pass_time(6)
    assert (await world.read(asked))["status"] == "pending"
    await world.pass_time(15)
    assert "was not heard from" in await expired_because(world, asked)


@pytest.mark.parametrize("is_readable", [True, False])
async def test_a_reply_to_a_card_that_seemed_to_fail_is_taken(world, is_readable):
    await world.with_slack().start()
    looking = asyncio.Event()
    world.slack.fail("chat.postMessage", "took+500")
    world.slack.fail("conversations.history", looking)
    world.slack.fail("conversations.replies", *([] if is_readable else ["missing_scope"]))
    asked = await world.ask()
    (card,) = await eventually(world.slack.cards)
    if is_readable:
        world.people.write(card, "2")
    else:
        await world.people.reply(card, "2")
    looking.set()
    assert (await closed(world, asked))["answer"]["value"] == "production"


@pytest.mark.parametrize("surface", ["thread", "mail"])
async def test_a_vote_that_arrives_late_does_not_replace_a_newer_one(world, surface):
    await start(world, TEAM.replace("[people.ben]", '[people.ben]\nslack = "UBEN"'), inbound_secret=SECRET)
    asked = await world.ask(quorum=2)
    card = await world.card()
    event = world.people.write(card, "1")
    mail = reply_to(await world.mail(), "1", headers={"Date": formatdate(world.clock())})
    await world.pass_time(2)
    await world.people.click(card, "Production", ANA)
    await world.people.click(card, "Staging", BEN)
    if surface == "mail":
        await post(world, mail)
    else:
        await world.people.event(event, retry=1)
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert [vote["value"] for vote in result["votes"]] == ["production", "staging"]
