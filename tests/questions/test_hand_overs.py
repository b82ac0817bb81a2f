"""Hand-overs and "Remind me later": each reaches someone, or says that it did not."""

import pytest

from tests.fakes.slack import ANA, GROUP
from tests.questions import teams
from tests.world import ANA_MAIL, BEN_MAIL

TEAM = """
people.ana.email = "ana@example.test"
people.ben = { email = "ben@example.test", digest_at = "04:07" }
people.cto.slack = "UCTO"
routes.default = { ask = ["ana", "ben", "cto"], remind_every = "2h" }
"""


@pytest.fixture
async def team(world):
    (world.folder / "team.toml").write_text(TEAM)
    return await world.with_email(email_to=None).start(team_file=world.folder / "team.toml")


each_earlier_state = pytest.mark.parametrize(
    ("given", "nth"), [({"to": "ana"}, 0), ({}, 1), ({"urgency": "low"}, 0)], ids=["new", "sent", "in a digest"]
)


async def handed_to_ben(team, given):
    asked = await team.ask(**given)
    mail = await team.mail()
    assert "was handed to ben" in (await (await team.form_on(mail.link("Hand to…")))(to="ben")).text
    return asked


@each_earlier_state
async def test_a_hand_over_is_a_mail_that_names_its_giver(team, given, nth):
    await handed_to_ben(team, given)
    assert "ana handed Q-1 to you" in (await team.mail(nth, BEN_MAIL)).html


@each_earlier_state
async def test_reminders_follow_a_hand_over(team, given, nth):
    await handed_to_ben(team, given)
    await team.mail(nth, BEN_MAIL)
    await team.pass_time(7_201)
    reminder = await team.mail(nth + 1, BEN_MAIL)
    assert "ana handed Q-1 to you" in reminder.text
    assert len(team.smtp.to(ANA_MAIL)) == 1


@each_earlier_state
async def test_a_hand_overs_mail_still_answers_after_a_reminder(team, given, nth):
    asked = await handed_to_ben(team, given)
    await team.mail(nth, BEN_MAIL)
    await team.pass_time(7_201)
    await team.mail(nth + 1, BEN_MAIL)
    await team.press(team.smtp.to(BEN_MAIL)[nth].link("Staging"))
    assert (await team.read(asked))["answer"]["by"] == "ben"


@pytest.mark.parametrize(("name", "why"), [("cto", "has no address"), ("ana", "yourself"), ("eve", "nobody on its")])
async def test_only_those_who_can_be_reached_are_offered_or_taken(team, name, why):
    await team.ask(to="ana")
    link = (await team.mail()).link("Hand to…")
    assert f">{name}</option>" not in (await team.http.get(link)).text
    refused = await team.press(link, to=name)
    assert refused.status_code == 422
    assert why in refused.text
    await team.pass_time(7_201)
    assert "Reminder" in (await team.mail(1)).text


@pytest.mark.parametrize("given", [{"to": "ana"}, {}])
@pytest.mark.parametrize("replies", [["550 no such user"], ["451 no such user"] * 2])
async def test_a_hand_over_that_does_not_arrive_goes_back_to_its_giver(team, given, replies):
    await team.ask(**given)
    mail = await team.mail()
    team.bridge.sweeps.end("outbox")
    team.smtp.rcpt_replies.extend(replies)
    await team.press(mail.link("Hand to…"), to="ben")
    await team.bridge.dispatcher.drain(30)
    await team.pass_time(301)
    back = await team.mail(1)
    assert all(words in back.text for words in ("did not reach ben", "no such user", "Staging"))
    await team.pass_time(7_201)
    assert "Reminder" in (await team.mail(2)).text


async def test_no_reminder_is_offered_or_promised_after_a_vote_or_past_the_deadline(team):
    await team.ask(expiresInSeconds=600)
    await team.ask(quorum=2)
    soon = await team.mail(0)
    voted = await team.mail(1)
    await team.press(voted.link("Staging"))
    assert "Remind me" not in soon.html
    for mail in (soon, voted):
        assert "Remind me" not in (await team.http.get(mail.link("Staging"))).text
        assert "No reminder of Q-" in (await team.press(mail.link("Staging"), do="later")).text


@pytest.mark.slow
@pytest.mark.parametrize("is_removed", [False, True], ids=["off the route", "out of the team"])
async def test_a_question_goes_back_to_its_giver_when_its_receiver_leaves(world, is_removed):
    text = TEAM.replace('digest_at = "04:07"', 'slack = "UBEN"')
    await teams.start(world, text)
    await handed_to_ben(world, {})
    await world.settle()
    await teams.edit(world, text)
    assert await world.events("hand_over_failed") == []
    lines = text.replace('"ben", ', "").splitlines()
    await teams.edit(world, "\n".join(line for line in lines if not (is_removed and line.startswith("people.ben"))))
    assert [event["by"] for event in await world.events("hand_over_failed")] == ["ana"]
    assert "still waiting for you. They can no longer answer it." in (await world.mail(1)).text
    await world.pass_time(7_201)
    assert "Reminder" in (await world.mail(2)).text


@pytest.mark.slow
async def test_a_question_goes_back_to_its_giver_when_its_receiver_leaves_the_group(world):
    people = 'people.ana = {slack = "UANA", email = "ana@example.test"}\npeople.ben.slack = "UBEN"\n'
    await teams.start(world, f'{people}routes.default.slack_group = "{GROUP}"')
    await handed_to_ben(world, {})
    await world.settle()
    world.slack.user_groups[GROUP]["users"] = [ANA]
    await world.core.refresh_user_groups(set())
    assert [event["by"] for event in await world.events("hand_over_failed")] == ["ana"]
    assert "still waiting for you" in (await world.mail(1)).text
