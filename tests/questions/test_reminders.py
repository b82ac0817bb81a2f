"""Reminders and escalation."""

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN, CTO
from tests.questions.teams import APPROVAL, start
from tests.world import ANA_MAIL, BEN_MAIL


async def reminded_after_two_hours_down(world):
    """Ana has voted and Ben has not. Returns the card and Ben's first mail."""
    await start(world)
    await world.ask(**APPROVAL)
    card = await world.card()
    first = await world.mail(to=BEN_MAIL)
    await world.people.click(card, "Approve", ANA)
    await world.restart(away=2 * 3600)
    await world.pass_time(0)
    return card, first


async def test_missed_reminders_go_once_to_those_who_have_not_voted(world):
    card, first = await reminded_after_two_hours_down(world)
    (reminder,) = world.slack.thread(card)
    assert set(rules.live_markup(reminder)) == {"<@UBEN>"}
    assert len(world.smtp.to(ANA_MAIL)) == 1
    assert (await world.mail(1, BEN_MAIL))["In-Reply-To"] == first["Message-ID"]


async def test_reminders_stop_at_the_routes_limit(world):
    card, _ = await reminded_after_two_hours_down(world)
    for _ in range(3):
        await world.pass_time(1801)
    assert len(world.slack.thread(card)) == 3


async def test_no_reminder_follows_the_outcome(world):
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card()
    await world.bridge.dispatcher.stop(5)  # so that the reminder is queued, and not yet sent
    world.ahead += 1801
    await world.bridge.timers.sweep()
    await world.people.click(card, "Reject", ANA)
    await world.bridge.dispatcher.start()
    await world.pass_time(86_400)
    assert (len(await world.events("reminded")), world.slack.thread(card)) == (1, [])
    assert not [mail for mail in world.smtp.mails if "Reminder" in mail.text]
    assert (await world.read(asked))["status"] == "answered"


async def test_the_timeline_tells_how_an_escalation_reached_its_quorum(world):
    await start(world)
    await world.ask(**APPROVAL)
    card = await world.card()
    await world.people.click(card, "Approve", CTO)
    await world.pass_time(7 * 86_400)
    await world.people.click(await world.card(channel="DUCTO"), "Approve", CTO)
    await world.people.click(card, "Approve", ANA)
    _, shown, _ = await world.set(url=world.url).command("show", "Q-1")
    lines = ["default asked ana, ben", "Sent by slack C2, for ana, ben", "Not taken from UCTO (slack): not allowed"]
    for line in [*lines, "Escalated to cto", "cto (slack) voted for Approve", "Answered by ana in Slack: Approve"]:
        assert line in shown


async def test_escalation_starts_at_once_when_nobody_was_reached(world):
    await start(world)
    world.slack.channels["C2"]["is_member"] = False
    world.smtp.refuse = {ANA_MAIL: "550 no", BEN_MAIL: "550 no"}
    asked = await world.ask(**APPROVAL)
    await world.card(channel="DUCTO")
    assert "Nobody was reached" not in (await world.read(asked))["next"]


async def put_off_by_ana_and_handed_on_by_ben(world):
    """The CTO, to whom Ben hands the question, votes at once."""
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card()
    await world.people.click(card, "Remind me later", ANA)
    await world.people.click(card, "Hand to…", BEN)
    await world.people.submit("cto", BEN)
    await world.people.click(await world.card(channel="DUCTO"), "Approve", CTO)
    return asked, card


async def test_hand_to_does_not_offer_its_giver(world):
    await start(world)
    await world.ask(**APPROVAL)
    await world.people.click(await world.card(), "Hand to…", BEN)
    assert "ben" not in rules.shown(world.slack.views[BEN])


async def test_only_who_put_it_off_is_reminded_an_hour_later(world):
    _, card = await put_off_by_ana_and_handed_on_by_ben(world)
    await world.pass_time(1801)
    assert world.slack.thread(card) == []
    await world.pass_time(1801)
    assert {mention for note in world.slack.thread(card) for mention in rules.live_markup(note)} == {"<@UANA>"}
    assert len(world.smtp.to(ANA_MAIL)) == 2


async def test_a_vote_from_a_reminder_joins_one_from_a_hand_over(world):
    asked, _ = await put_off_by_ana_and_handed_on_by_ben(world)
    await world.pass_time(3602)
    await world.press((await world.mail(1)).link("Approve"))
    assert (await world.read(asked))["status"] == "answered"
