"""Routes, quorum, reminders, escalation and urgency."""

import asyncio
from datetime import UTC, datetime

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN, CTO
from tests.world import ANA_MAIL, BEN_MAIL, credentials, eventually

TEAM = """
[people.ana]
slack = "UANA"
email = "ana@example.test"
aliases = ["ana.berg@example.test"]

[people.ben]
email = "ben@example.test"

[people.cto]
slack = "UCTO"

[routes.default]
ask = ["ana", "ben"]
slack_channel = "C1"

[routes.production]
ask = ["ana", "ben"]
slack_channel = "C2"
projects = ["payments"]
quorum = 2
remind_every = "30m"
max_reminders = 3
escalate = [{ after = "4h", ask = ["cto"] }]

[routes.careful]
ask = ["ana"]
projects = ["ledger"]
allow_relay = false
"""
APPROVAL = {"options": ["Approve", "Wait", {"label": "Reject", "veto": True}], "project": "payments"}
both_databases = pytest.mark.usefixtures("each_database")


async def start(world, team=TEAM, **settings):
    (world.folder / "team.toml").write_text(team)
    world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
    return await world.start(team_file=world.folder / "team.toml", **settings)


async def edit(world, team):
    (world.folder / "team.toml").write_text(team)
    for _ in range(2):
        await world.bridge.reload_team()


def set_clock(world, *moment):
    world.ahead += datetime(*moment, tzinfo=UTC).timestamp() - world.clock()


@both_databases
async def test_one_person_on_two_channels_is_one_vote_and_can_change_it(world):
    await start(world)
    asked, card, mail = await world.ask(**APPROVAL), await world.card(channel="C2"), await world.mail()
    await world.people.click(card, "Approve", ANA)
    await world.press(mail.link("Approve"))
    await world.people.click(card, "Wait", BEN)  # known only by his address, which Slack looked up
    result = await world.read(asked)
    assert (result["status"], result["relayAllowed"]) == ("pending", False)
    assert [(v["by"], v["value"], v["via"]) for v in result["votes"]] == [
        ("ana", "Approve", "email"),
        ("ben", "Wait", "slack"),
    ]
    await eventually(lambda: "Approve: 1 of 2 (ana). Wait: 1 of 2 (ben)." in rules.shown(card))
    await world.people.click(card, "Approve", BEN)
    assert (await world.read(asked))["answer"]["value"] == "Approve"
    assert "ana, ben" in await world.settled(card)


@both_databases
async def test_two_votes_at_the_same_instant_close_it_once_with_both(world):
    await start(world)
    asked, card, mail = await world.ask(**APPROVAL), await world.card(), await world.mail(to=BEN_MAIL)
    await asyncio.gather(world.people.click(card, "Approve", ANA), world.press(mail.link("Approve")))
    result = await world.read(asked)
    assert ({vote["by"] for vote in result["votes"]}, len(await world.events("answered"))) == ({"ana", "ben"}, 1)


async def test_one_approval_and_then_a_veto(world):
    await start(world)
    asked, card = await world.ask(**APPROVAL), await world.card()
    await world.people.click(card, "Approve", ANA)
    await world.people.click(card, "Reject", BEN)
    assert (await world.read(asked))["answer"]["value"] == "Reject"


@pytest.mark.parametrize("project", ["payments", "ledger"])
async def test_an_agent_cannot_get_round_a_route(world, project):
    await start(world)
    tied = await world.add_key("tied", routes=["production" if project == "payments" else "careful"])
    run = await world.call("start_task", title="T", project=project)
    tries = [
        await world.ask(project=project.upper(), quorum=1),
        await world.ask(project=project, to="default"),
        await world.ask(key=tied),
        await world.ask(**credentials(run), project="elsewhere"),
    ]
    assert [asked["relayAllowed"] for asked in tries] == [False] * 4
    assert (await world.call("submit_answer", questionId=tries[0]["questionId"], answer="1"))[
        "code"
    ] == "relay_not_allowed"
    refused = [
        await world.ask(project=project, defaultOption="staging", expiresInSeconds=1),
        await world.ask(key=tied, to="default"),
        await world.ask(project=project, to="ana" if project == "payments" else "ben"),
    ]
    assert {result["code"] for result in refused} == {"invalid_argument"}
    assert (await world.call("complete_task", **credentials(run), summary="S", needsReview=False))["task"][
        "status"
    ] == "review"
    assert (await world.call("record_decision", id=run["id"], decision="accepted"))["code"] == "relay_not_allowed"


async def test_a_review_needs_the_quorum_to_accept_and_one_person_for_the_rest(world):
    await start(world)
    run = await world.call("start_task", title="T", project="payments")
    await world.call("complete_task", **credentials(run), summary="S")
    await world.people.click(await world.card(), "Accept", ANA)
    assert (await world.call("get_my_work"))["tasks"][0]["status"] == "review"
    await world.people.click(await world.card(), "Drop", BEN)
    assert (await world.call("get_my_work"))["tasks"][0]["status"] == "dropped"


async def test_to_takes_listed_names_only_and_narrows_who_is_asked(world):
    await start(world)
    async with world.client() as client:
        schema = (await client.list_tools()).tools[0].input_schema
    assert "default, production, careful, ana, ben" in schema["properties"]["to"]["description"]
    for name in ("eve@example.test", "UEVE", ANA_MAIL):
        assert "default, production, careful, ana, ben" in (await world.ask(to=name))["message"]
    assert await world.events() == []
    asked, card = await world.ask(to="Ben"), await world.card()
    assert (rules.live_markup(card), [mail.recipients for mail in world.smtp.mails]) == (["<@UBEN>"], [[BEN_MAIL]])
    await world.people.click(card, "Staging", ANA)
    assert (await world.read(asked))["status"] == "pending"


async def test_without_a_team_file_a_quorum_that_could_count_someone_twice_is_refused(world):
    await world.with_slack().with_email().start()
    assert "vote in Slack and again by email" in (await world.ask(quorum=2))["message"]


async def test_a_removed_person_can_no_longer_answer_and_their_vote_lapses(world):
    await start(world)
    asked, card, mail = await world.ask(**APPROVAL), await world.card(), await world.mail(to=BEN_MAIL)
    await world.people.click(card, "Approve", BEN)
    await edit(
        world,
        TEAM.replace('[people.ben]\nemail = "ben@example.test"', "")
        .replace('"ben"', '"cto"')
        .replace("quorum = 2", ""),
    )
    await world.people.click(card, "Reject", BEN)
    assert (
        (await world.http.get(mail.link("Reject"))).status_code
        == (await world.press(mail.link("Reject"))).status_code
        == 403
    )
    await world.people.click(card, "Approve", ANA)
    result = await world.read(asked)
    assert (result["status"], result["quorum"], [vote["by"] for vote in result["votes"]]) == ("pending", 2, ["ana"])


async def test_a_broken_edit_keeps_the_last_good_team_and_is_reported(world):
    await start(world)

    async def state():
        return (await world.http.get(f"{world.url}/readyz")).json()["checks"]["team_file"]

    await edit(world, TEAM.replace("quorum", "qourum"))
    assert "Did you mean `quorum`?" in await state()
    assert (await world.ask(**APPROVAL))["quorum"] == 2
    (world.folder / "team.toml").write_text(TEAM + '[routes.new]\nask = ["cto"]\n')
    await eventually(lambda: "new" in world.core.team.routes)  # by the server's own watch
    assert await state() == "ok"


async def test_a_reply_from_an_alias_counts(world):
    await start(world, inbound_secret="s")
    asked = await world.ask()
    reply = reply_to(await world.mail(), "1", headers={"From": "Ana.Berg@example.test"}).as_bytes()
    await world.http.post(
        f"{world.url}/inbound/email", content=reply, auth=("", "s"), headers={"Content-Type": "message/rfc822"}
    )
    assert (await world.read(asked))["answer"]["by"] == "ana"


async def test_reminders_go_to_those_who_have_not_voted_catch_up_once_and_stop(world):
    await start(world)
    await world.ask(**APPROVAL)
    card, first = await world.card(), await world.mail(to=BEN_MAIL)
    await world.people.click(card, "Approve", ANA)
    await world.restart(away=2 * 3600)
    await world.pass_time(0)
    (reminder,) = world.slack.thread(card)
    assert set(rules.live_markup(reminder)) == {"<@UBEN>"}
    assert (len(world.smtp.to(ANA_MAIL)), (await world.mail(1, BEN_MAIL))["In-Reply-To"]) == (1, first["Message-ID"])
    for _ in range(3):
        await world.pass_time(1801)
    assert len(world.slack.thread(card)) == 3


async def test_no_reminder_follows_the_outcome(world):
    await start(world)
    asked, card = await world.ask(**APPROVAL), await world.card()
    await world.bridge.dispatcher.stop(5)  # so that the reminder is queued, and not yet sent
    world.ahead += 1801
    await world.bridge.timers.sweep()
    await world.people.click(card, "Reject", ANA)
    await world.bridge.dispatcher.start()
    await world.pass_time(86_400)
    assert (len(await world.events("reminded")), world.slack.thread(card)) == (1, [])
    assert not [mail for mail in world.smtp.mails if "Reminder" in mail.text]
    assert (await world.read(asked))["status"] == "answered"


async def test_escalation_adds_people_and_the_timeline_tells_it_all(world):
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


async def test_remind_me_later_and_hand_to(world):
    await start(world)
    asked, card = await world.ask(**APPROVAL), await world.card()
    await world.people.click(card, "Remind me later", ANA)
    await world.people.click(card, "Hand to…", BEN)
    assert "ben" not in rules.shown(world.slack.views[BEN])
    await world.people.submit("cto", BEN)
    await world.people.click(await world.card(channel="DUCTO"), "Approve", CTO)
    await world.pass_time(1801)
    assert world.slack.thread(card) == []
    await world.pass_time(1801)
    assert {mention for note in world.slack.thread(card) for mention in rules.live_markup(note)} == {"<@UANA>"}
    assert len(world.smtp.to(ANA_MAIL)) == 2
    await world.press((await world.mail(1)).link("Approve"))
    assert (await world.read(asked))["status"] == "answered"


SLEEPER = """
[people.ana]
slack = "UANA"
email = "ana@example.test"
timezone = "Europe/Lisbon"
quiet = "22:00-07:00"
digest_at = "09:00"
[routes.default]
ask = ["ana"]
"""


async def test_normal_waits_out_quiet_hours_and_blocking_does_not(world):
    set_clock(world, 2027, 3, 27, 23, 0)  # the clocks go forward that night, so 07:00 is 06:00 UTC
    await start(world, SLEEPER)
    normal = await world.ask(urgency="normal")
    await world.ask(question="Blocking?")
    await world.pass_time(7 * 3600 - 120)
    assert ("goes out at 2027-03-28T06:00" in normal["next"], len(world.slack.cards()), len(world.smtp.mails)) == (
        True,
        1,
        1,
    )
    await world.pass_time(121)
    assert (rules.live_markup(await world.card(1)), len(world.smtp.mails)) == ([], 2)


async def test_low_questions_arrive_as_one_digest_and_each_can_be_answered(world):
    set_clock(world, 2027, 1, 5, 12, 0)
    await start(world, SLEEPER)
    asked = [await world.ask(question=f"Item {number}?", urgency="low") for number in range(3)]
    await world.call("cancel_question", questionId=asked[2]["questionId"])
    await world.pass_time(21 * 3600 + 1)
    (digest,), (mail,) = world.slack.cards(), world.smtp.mails
    assert ("Item 1?" in mail.text, "Item 2?" in mail.text + rules.shown(digest)) == (True, False)
    await world.people.click(digest, "Production", nth=1)
    await world.press(mail.link("Staging"))
    assert [(await world.read(each))["answer"]["value"] for each in asked[:2]] == ["staging", "production"]
    assert (await world.settled(digest)).count("✅") == 2
