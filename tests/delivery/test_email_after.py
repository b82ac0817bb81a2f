"""Under `email_after`, someone who has Slack is mailed only when that has not been enough."""

import asyncio

import pytest

from tests.delivery.company import DAN_MAIL, IN_CHANNEL, PEOPLE, SHIP, mails, press, start, team
from tests.fakes.slack import ANA, BEN, CTO
from tests.questions.teams import edit
from tests.questions.test_urgency import set_clock
from tests.world import ANA_MAIL, BEN_MAIL, eventually

slow = pytest.mark.slow
LATER = 'email_after = "15m"'
SLEEPER = 'people.ana = {slack = "UANA", email = "ana@example.test", quiet = "22:00-07:00", digest_at = "09:00"}'


async def asked_in_slack(world, *route, **question):
    await start(world, IN_CHANNEL, LATER, *route)
    return await world.ask(**question), await world.card()


def states(result):
    return [(delivery["channel"], delivery["state"]) for delivery in result["deliveries"]]


@pytest.mark.usefixtures("each_database")
async def test_the_mail_goes_when_the_question_is_still_open(world):
    asked, _ = await asked_in_slack(world)
    await world.pass_time(880)
    assert mails(world) == {}
    await world.pass_time(21)
    assert mails(world) == {"ana": 1, "ben": 1}
    await press(world, "Staging")
    assert (await world.read(asked))["answer"]["by"] == "ana"


@slow
async def test_a_mail_that_was_never_needed_is_no_delivery(world):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Staging")
    await world.pass_time(3600)
    assert (states(await world.read(asked)), mails(world)) == ([("slack", "sent")], {})


@slow
async def test_someone_with_no_slack_is_mailed_at_once(world):
    await start(world, 'ask = ["ana", "dan"]', LATER)
    await world.ask()
    await world.mail(to=DAN_MAIL)
    assert mails(world) == {"dan": 1}


@slow
async def test_someone_who_has_voted_is_not_mailed(world):
    _, card = await asked_in_slack(world, "quorum = 2", **SHIP)
    await world.people.click(card, "Ship", ANA)
    await world.pass_time(901)
    await world.pass_time(901)
    assert mails(world) == {"ben": 1}


@slow
async def test_someone_who_has_put_it_off_is_mailed_after_their_hour(world):
    _, card = await asked_in_slack(world)
    await world.people.click(card, "Remind me later", ANA)
    await world.pass_time(901)
    assert mails(world) == {"ben": 1}
    await world.pass_time(2701)
    assert mails(world) == {"ana": 1, "ben": 1}


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("fault", ["not_in_channel", pytest.param(503, marks=slow)])
async def test_the_mail_goes_at_once_when_the_card_fails(world, fault):
    await start(world, IN_CHANNEL, LATER, 'escalate = [{after = "1h", ask = ["cto"]}]')
    world.slack.fault_for = lambda method: fault if method == "chat.postMessage" else None
    asked = await world.ask()
    await world.mail()
    assert mails(world) == {"ana": 1, "ben": 1}
    assert "Nobody was reached" not in (await world.read(asked))["next"]
    assert await world.events("escalated") == []


@slow
@pytest.mark.parametrize("is_away_first", [True, False])
async def test_someone_who_is_away_is_mailed_only_once_they_are_back(world, is_away_first):
    await start(world, IN_CHANNEL, LATER)
    steps = [lambda: world.people.command("away 2h", ANA), world.ask]
    for step in steps if is_away_first else reversed(steps):
        await step()
        await world.settle()
    await world.pass_time(901)
    await world.pass_time(31)
    assert mails(world) == {"ben": 1}
    await world.pass_time(7200)
    await world.pass_time(901)
    assert mails(world) == {"ana": 1, "ben": 1}


@slow
async def test_a_short_rate_limit_mails_nobody(world):
    await start(world, IN_CHANNEL, LATER)
    world.slack.fail("chat.postMessage", 429)
    await world.ask()
    await world.card()
    await world.pass_time(31)
    assert mails(world) == {}


@slow
async def test_a_card_that_is_not_posted_in_half_a_minute_counts_as_failed(world):
    await start(world, IN_CHANNEL, LATER)
    hanging = asyncio.Event()
    world.slack.fail("chat.postMessage", hanging)
    await world.ask()
    world.ahead += 31
    await eventually(lambda: mails(world) == {"ana": 1, "ben": 1})
    hanging.set()


@slow
async def test_an_escalation_counts_the_time_from_its_own_card(world):
    await asked_in_slack(world, 'escalate = [{after = "1h", ask = ["cto"]}]')
    await world.pass_time(3601)
    await world.pass_time(880)
    assert (len(world.slack.cards("DUCTO")), mails(world)["cto"]) == (1, 0)
    await world.pass_time(21)
    assert mails(world)["cto"] == 1


async def handed_to_the_cto(world):
    _, card = await asked_in_slack(world, 'escalate = [{after = "9h", ask = ["cto"]}]')
    await world.people.click(card, "Hand to…", ANA)
    return card


@slow
async def test_a_hand_over_is_mailed_late_to_its_new_person_only(world):
    await handed_to_the_cto(world)
    await world.people.submit("cto", ANA)
    await world.card(channel="DUCTO")
    assert mails(world) == {}
    await world.pass_time(901)
    assert mails(world) == {"ben": 1, "cto": 1}
    assert "ana" in world.smtp.to("cto@example.test")[0].text


@slow
async def test_a_hand_over_whose_card_fails_arrives_by_mail(world):
    await handed_to_the_cto(world)
    world.slack.fail("conversations.open", "user_not_found")
    await world.people.submit("cto", ANA)
    await world.mail(to="cto@example.test")
    assert await world.events("hand_over_failed") == []


@slow
async def test_a_second_hand_over_to_someone_whose_own_card_has_failed_goes_by_mail(world):
    _, card = await asked_in_slack(world)
    world.slack.fail("conversations.open", "user_not_found")
    for _ in range(2):
        await world.people.click(card, "Hand to…", ANA)
        await world.people.submit("ben", ANA)
        await world.settle()
    assert mails(world) == {"ben": 1}


@slow
async def test_reminders_are_mailed_only_after_the_question_was(world):
    _, card = await asked_in_slack(world, 'remind_every = "10m"')
    await world.pass_time(601)
    assert (len(world.slack.thread(card)), mails(world)) == (1, {})
    await world.pass_time(301)
    await world.pass_time(301)
    assert mails(world) == {"ana": 2, "ben": 2}


@slow
async def test_a_reminder_that_fails_in_slack_brings_the_mail_forward(world):
    await asked_in_slack(world, 'remind_every = "5m"')
    world.slack.channels["C1"]["is_member"] = False
    await world.pass_time(301)
    assert mails(world) == {"ana": 1, "ben": 1}


@slow
async def test_the_mail_waits_out_quiet_hours(world):
    set_clock(world, 2027, 1, 5, 21, 50)
    await start(world, 'ask = ["ana"]', LATER, people=SLEEPER)
    await world.ask(urgency="normal")
    await world.card()
    await world.pass_time(9 * 3600)
    assert mails(world) == {}
    await world.pass_time(601)
    assert mails(world) == {"ana": 1}


async def digest_is_due(world):
    set_clock(world, 2027, 1, 5, 12, 0)
    await start(world, 'ask = ["ana"]', LATER, people=SLEEPER)
    for number in range(3):
        await world.ask(question=f"Item {number}?", urgency="low")


@slow
@pytest.mark.usefixtures("each_database")
async def test_what_is_left_of_a_digest_is_mailed_as_one(world):
    await digest_is_due(world)
    await world.pass_time(21 * 3600 + 1)
    await world.people.click(await world.card(), "Staging")
    await world.pass_time(901)
    await world.pass_time(61)
    (mail,) = world.smtp.mails
    assert [f"Item {number}?" in mail.text for number in range(3)] == [False, True, True]


@slow
async def test_a_digest_that_fails_in_slack_is_mailed_as_one(world):
    await digest_is_due(world)
    world.slack.fail("conversations.open", "user_not_found")
    await world.pass_time(21 * 3600 + 1)
    (mail,) = world.smtp.mails
    assert "3 questions for you" in mail.text


@slow
@pytest.mark.parametrize(("is_member", "mailed"), [(True, 0), (False, 2)])
async def test_a_default_applies_on_whichever_card_was_delivered(world, is_member, mailed):
    await start(world, IN_CHANNEL, LATER)
    world.slack.channels["C1"]["is_member"] = is_member
    asked = await world.ask(expiresInSeconds=600, defaultOption="staging")
    await world.settle()
    await world.pass_time(606)
    assert (await world.read(asked, hold=30))["answer"]["via"] == "default"
    await world.pass_time(900)
    assert mails(world)["ana"] == mailed


@slow
async def test_the_mail_outlasts_a_restart(world):
    await asked_in_slack(world)
    await world.restart(away=3600)
    await world.mail(to=BEN_MAIL)
    await world.pass_time(3600)
    assert mails(world) == {"ana": 1, "ben": 1}


@slow
async def test_a_card_that_fell_due_while_the_server_was_down_is_no_failure(world):
    await digest_is_due(world)
    await world.restart(away=21 * 3600 + 300)
    await world.card()
    await world.pass_time(120)
    assert mails(world) == {}


@slow
async def test_the_mail_follows_the_team_as_it_is_then(world):
    await asked_in_slack(world)
    await edit(
        world, team('ask = ["anna"]', 'slack_channel = "C1"', people=PEOPLE.replace("people.ana", "people.anna"))
    )
    await world.pass_time(901)
    assert [mail["To"] for mail in world.smtp.mails] == [ANA_MAIL]


@slow
@pytest.mark.parametrize(("is_member", "mailed"), [(True, {}), (False, {"ana": 1, "ben": 1})])
async def test_a_notice_is_mailed_only_if_its_card_fails(world, is_member, mailed):
    await start(world, IN_CHANNEL, LATER)
    world.slack.channels["C1"]["is_member"] = is_member
    await world.call("send_message", text="The build is green.")
    await world.settle()
    await world.pass_time(901)
    assert mails(world) == mailed


@slow
async def test_a_digest_that_fails_at_night_is_mailed_in_the_morning(world):
    set_clock(world, 2027, 1, 5, 12, 0)
    await start(world, 'ask = ["ana"]', 'email_after = "1d"', people=SLEEPER)
    first, _ = [await world.ask(question=f"Item {number}?", urgency="low") for number in range(2)]
    await world.pass_time(21 * 3600 + 1)
    world.slack.delete(await world.card())
    await world.pass_time(14 * 3600)
    await world.call("cancel_question", questionId=first["questionId"])
    await world.settle()
    assert mails(world) == {}
    await world.pass_time(8 * 3600)
    assert sorted("Item 1?" in mail.text for mail in world.smtp.mails) == [False, True]


@slow
@pytest.mark.parametrize("more", ["", LATER])
async def test_a_sleeper_whose_card_cannot_be_redrawn_is_mailed_the_outcome_in_the_morning(world, more):
    set_clock(world, 2027, 1, 5, 23, 0)
    people = SLEEPER + '\npeople.ben = {slack = "UBEN"}\npeople.cto = {slack = "UCTO"}'
    await start(world, 'ask = ["ana", "ben", "cto"]\nslack_channel = "C1"\nquorum = 2', more, people=people)
    await world.ask(urgency="normal", **SHIP)
    card = await world.card()
    world.slack.fault_for = lambda method: "edit_window_closed" if method == "chat.update" else None
    for voter in (BEN, CTO):
        await world.people.click(card, "Ship", voter)
        await world.settle()
    assert mails(world) == {}
    await world.pass_time(8 * 3600 + 1)
    assert ["Q-1 is closed" in mail.text for mail in world.smtp.mails] == [True]
