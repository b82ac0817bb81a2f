"""Nobody is told twice, or told what they have done or can see."""

import asyncio
from collections import Counter

import pytest

from bridge.approvals.granting import grants
from storage.queries import questions
from tests.channels.email.webhook import post
from tests.delivery.company import DAN_MAIL, IN_CHANNEL, SHIP, mails, mentions, press, start, watch_posts
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN, CTO
from tests.world import ANA_MAIL, BEN_MAIL

slow = pytest.mark.slow
DEPLOYS = (IN_CHANNEL, "quorum = 2", 'remind_every = "40m"', 'escalate = [{after = "1h", ask = ["ben", "cto"]}]')
WITH_DAN = 'ask = ["ana", "ben", "dan"]\nslack_channel = "C1"'


def keep_waiting(tx):
    """Let a caller's hold last through a jump of the clock, or it would be taken to have gone."""
    questions.update(tx.conn, questions.by_number(tx.conn, 1).id, held_until=tx.now + 7200)


async def deploy(world, *more):
    """Ana allows at once. Ben is reminded, the CTO is asked, both are reminded, and then the CTO allows."""
    posted = watch_posts(world)
    await start(world, *DEPLOYS, *more)
    running = asyncio.create_task(world.command("run", "--", "true"))
    await world.people.click(await world.card(), "Allow", ANA)
    for minutes in (41, 20, 20):
        await world.core.write(keep_waiting)
        await world.pass_time(minutes * 60)
    await world.people.click(await world.card(channel="DUCTO"), "Allow", CTO)
    assert (await running)[0] == 0
    await world.pass_time(600)
    places = Counter((message["channel"], "note" if "thread_ts" in message else "card") for message in posted)
    return mentions(posted), places, mails(world)


@pytest.mark.usefixtures("each_database")
async def test_the_messages_of_a_two_person_deploy(world):
    mentioned, places, mailed = await deploy(world)
    assert mentioned == {"ana": 1, "ben": 3, "cto": 2}  # one for the question, and one for each reminder
    assert places == {("C1", "card"): 1, ("C1", "note"): 3, ("DUCTO", "card"): 1, ("DUCTO", "note"): 2}
    assert mailed == {"ana": 1, "ben": 3, "cto": 2}


async def test_that_deploy_sends_no_mail_under_email_after(world):
    mentioned, _, mailed = await deploy(world, 'email_after = "2h"')
    assert (mentioned, mailed) == ({"ana": 1, "ben": 3, "cto": 2}, {})


@slow
async def test_a_redraw_mentions_only_those_who_have_not_voted(world):
    await start(world, *DEPLOYS)
    await world.ask(**SHIP)
    card = await world.card()
    await world.people.click(card, "Ship", ANA)
    await world.settle()
    assert mentions([card]) == {"ben": 1}


@slow
async def test_someone_with_two_cards_in_slack_is_reminded_on_one(world):
    await start(world, IN_CHANNEL, 'remind_every = "30m"')
    await world.ask()
    card = await world.card()
    await world.people.click(card, "Hand to…", ANA)
    await world.people.submit("ben", ANA)
    own = await world.card(channel="DUBEN")
    await world.pass_time(1801)
    assert (world.slack.thread(card), mentions(world.slack.thread(own))) == ([], {"ben": 1})


@slow
async def test_no_reminder_comes_on_the_heels_of_a_card(world):
    await start(world, IN_CHANNEL, 'remind_every = "3610s"', 'escalate = [{after = "1h", ask = ["cto"]}]')
    await world.ask()
    await world.pass_time(3601)
    await world.pass_time(10)
    assert (world.slack.thread(await world.card(channel="DUCTO")), mails(world)) == ([], {"ana": 2, "ben": 2, "cto": 1})


@slow
async def test_an_escalation_writes_directly_where_the_channels_card_has_failed(world):
    await start(world, *DEPLOYS)
    world.slack.channels["C1"]["is_member"] = False
    await world.ask(**SHIP)
    await world.settle()
    await world.pass_time(3601)
    assert len(world.slack.cards("DUBEN")) == 1


async def test_only_someone_with_no_slack_is_mailed_the_outcome(world):
    await start(world, WITH_DAN)
    await world.ask()
    await world.people.click(await world.card(), "Staging", ANA)
    assert "Q-1 is closed" in (await world.mail(1, DAN_MAIL)).text
    assert mails(world) == {"ana": 1, "ben": 1, "dan": 2}


@slow
@pytest.mark.parametrize(("second_vote", "count"), [("Ship", 1), ("Stop", 2)])
async def test_a_voter_is_mailed_the_outcome_only_if_it_is_not_their_choice(world, second_vote, count):
    await start(world, WITH_DAN, "quorum = 2")
    await world.ask(**SHIP)
    await press(world, "Ship", DAN_MAIL)
    await world.people.click(await world.card(), second_vote, BEN)
    await world.settle()
    assert mails(world)["dan"] == count


@slow
@pytest.mark.parametrize(("address", "count"), [(ANA_MAIL, 1), (DAN_MAIL, 2)])
async def test_a_vote_by_mail_has_a_receipt_only_where_no_card_shows_it(world, address, count):
    await start(world, WITH_DAN, "quorum = 2")
    await world.ask(**SHIP)
    await post(world, reply_to(await world.mail(to=address), "1"))
    assert len(world.smtp.to(address)) == count


@slow
@pytest.mark.parametrize("words", ["1", "/dismiss"])
async def test_the_reply_that_closes_a_quorum_has_no_receipt(world, words):
    await start(world, WITH_DAN, "quorum = 2")
    asked = await world.ask(**SHIP)
    await world.people.click(await world.card(), "Ship", ANA)
    await post(world, reply_to(await world.mail(to=DAN_MAIL), words))
    assert (await world.read(asked))["status"] != "pending"
    assert mails(world) == {"ana": 1, "ben": 1, "dan": 1}


@slow
async def test_someone_with_no_slack_is_mailed_that_their_call_ran(world):
    await start(world, WITH_DAN, "quorum = 2")
    running = asyncio.create_task(world.command("run", "--", "true"))
    await press(world, "Allow", DAN_MAIL)
    await world.people.click(await world.card(), "Allow", BEN)
    await running
    assert "The call ran" in (await world.mail(1, DAN_MAIL)).text
    assert mails(world) == {"ana": 1, "ben": 1, "dan": 2}


@slow
async def test_someone_whose_card_failed_is_mailed_the_outcome(world):
    await start(world, IN_CHANNEL)
    world.slack.channels["C1"]["is_member"] = False
    await world.ask()
    await press(world, "Staging")
    assert "Q-1 is closed" in (await world.mail(1, BEN_MAIL)).text


@slow
@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("fault", ["is_archived", "message_not_found", 503])
@pytest.mark.parametrize(("more", "mailed"), [("", {"ana": 1, "ben": 2}), ('email_after = "1h"', {"ben": 1})])
async def test_someone_whose_card_cannot_be_redrawn_is_mailed_the_outcome_once(world, fault, more, mailed):
    await start(world, IN_CHANNEL, more)
    await world.ask()
    card = await world.card()
    world.slack.fault_for = lambda method: fault if method == "chat.update" else None
    await world.people.click(card, "Staging", ANA)
    for _ in range(4):
        await world.pass_time(61)
    assert mails(world) == mailed
    assert "Q-1 is closed" in world.smtp.to(BEN_MAIL)[-1].text


@slow
async def test_a_redraw_that_fails_once_mails_nobody(world):
    await start(world, IN_CHANNEL)
    await world.ask()
    card = await world.card()
    world.slack.fail("chat.update", 503)
    await world.people.click(card, "Staging", ANA)
    await world.settle()
    await world.pass_time(5)
    assert ("Staging" in await world.settled(card), mails(world)) == (True, {"ana": 1, "ben": 1})


@slow
@pytest.mark.parametrize(("more", "count"), [("", 2), ('email_after = "1h"', 1)])
async def test_whoever_allowed_a_call_is_mailed_its_end_if_their_card_cannot_show_it(world, more, count):
    await start(world, 'ask = ["ana"]', more)
    running = asyncio.create_task(world.command("run", "--", "false"))
    card = await world.card()
    world.slack.fault_for = lambda method: "edit_window_closed" if method == "chat.update" else None
    await world.people.click(card, "Allow", ANA)
    await running
    assert "The call failed" in (await world.mail(count - 1)).text
    assert mails(world) == {"ana": count}


@slow
@pytest.mark.parametrize(("taker", "is_mailed"), [("ben", True), ("dan", False)])
async def test_someone_with_no_slack_is_mailed_that_another_took_their_allow_back(world, taker, is_mailed):
    await start(world, WITH_DAN)
    call = {"tool": "refund", "input": {"amount": 12}, "callId": "one", "holdSeconds": 0}
    await world.rest("POST", "/api/v1/approvals", json=call)
    await press(world, "Allow", DAN_MAIL)
    await world.pass_time(5)
    await world.core.write(lambda tx: grants.revoke(tx, questions.by_number(tx.conn, 1), taker))
    await world.settle()
    assert ("never made" in world.smtp.to(DAN_MAIL)[-1].text, mails(world)["ana"]) == (is_mailed, 1)
