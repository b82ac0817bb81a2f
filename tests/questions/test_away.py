"""Someone who is away is left out until they are back."""

import re

import pytest

from tests.access.teams import ANA, BEN, CTO, PEOPLE, edit, start, text_of
from tests.approvals.test_approvals import approve
from tests.fakes import slack_rules as rules
from tests.fakes.slack import EVE, GROUP
from tests.world import ANA_MAIL, BEN_MAIL

slow = pytest.mark.slow

DAY = 86_400
TO_CTO = ', escalate = [{after = "4h", ask = ["cto"]}]'


def team(more="", ask='"ana", "ben"'):
    return f'{PEOPLE}routes.default = {{ask = [{ask}], slack_channel = "C1"{more}}}\n'


async def command(world, text, user=ANA):
    return rules.shown(await world.people.command(text, user))


async def escalations(world):
    return [(event["people"], event["reason"]) for event in await world.events("escalated")]


@pytest.mark.usefixtures("each_database")
async def test_someone_who_is_away_gets_nothing(world):
    await start(world, team(', remind_every = "1h"'))
    assert "You are away until" in await command(world, "away 3d")
    await world.ask()
    await world.mail(to=BEN_MAIL)
    await world.pass_time(3_601)
    await world.restart()
    await world.settle()
    assert len(world.smtp.to(BEN_MAIL)) == 2
    assert world.smtp.to(ANA_MAIL) == []
    assert not any("<@UANA>" in str(message) for message in world.slack.messages)


@slow
async def test_reminders_stop_for_someone_who_goes_away(world):
    await start(world, team(', remind_every = "1h"'))
    await world.ask()
    await world.mail()
    await command(world, "away 3d")
    await world.pass_time(3_601)
    assert [event["people"] for event in await world.events("reminded")] == [["ben"]]


@slow
async def test_a_card_that_waits_for_a_digest_is_kept_back(world):
    await start(world, team().replace('"ana@example.test"', '"ana@example.test", digest_at = "09:00"'))
    await world.ask(urgency="low")
    await command(world, "away 3d")
    await world.pass_time(DAY + 1)
    assert world.smtp.to(ANA_MAIL) == []
    await world.pass_time(2 * DAY)
    assert "Q-1" in (await world.mail()).text


@slow
@pytest.mark.parametrize("goes_first", [True, False])
async def test_a_late_mail_waits_until_they_are_back(world, goes_first):
    await start(world, team(', email_after = "10m"'))
    if goes_first:
        await command(world, "away 3d")
    await world.ask()
    await world.card()
    await command(world, "away 3d")
    for _ in range(2):
        await world.pass_time(601)
    assert (len(world.smtp.to(ANA_MAIL)), len(world.smtp.to(BEN_MAIL))) == (0, 1)
    await command(world, "back")
    await world.settle()
    await world.pass_time(601)
    assert len(world.smtp.to(ANA_MAIL)) == 1


@slow
async def test_a_notice_passes_them_over(world):
    await start(world, team())
    await command(world, "away 3d")
    await world.call("send_message", text="The build is done.")
    await world.mail(to=BEN_MAIL)
    assert world.smtp.to(ANA_MAIL) == []


@slow
async def test_they_can_still_answer(world):
    await start(world, team())
    await command(world, "away 3d")
    asked = await world.ask()
    await world.people.click(await world.card(), "Staging")
    assert (await world.read(asked))["answer"]["by"] == "ana"


@slow
async def test_nothing_is_handed_to_them(world):
    await start(world, team(ask='"ana", "ben", "cto"'))
    await command(world, "away 3d")
    await world.ask()
    link = (await world.mail(to=BEN_MAIL)).link("Hand to…")
    assert "can be handed to: cto. ana is away." in (await (await world.form_on(link))(to="ana")).text


@slow
async def test_what_was_handed_to_them_goes_back(world):
    await start(world, team())
    await world.ask()
    await (await world.form_on((await world.mail(to=BEN_MAIL)).link("Hand to…")))(to="ana")
    await world.settle()
    await command(world, "away 3d")
    assert "still waiting for you. ana is away." in (await world.mail(1, BEN_MAIL)).text


@slow
async def test_enough_people_need_no_escalation(world):
    await start(world, team(TO_CTO))
    await command(world, "away 3d")
    await world.ask()
    assert await escalations(world) == []


async def test_a_route_whose_people_are_all_away_escalates_at_once(world):
    await start(world, team(TO_CTO))
    for user in (ANA, BEN):
        await command(world, "away 3d", user)
    await approve(world)
    await world.people.click(await world.card(), "Allow", CTO)
    assert (await approve(world))["decision"] == "allow"
    assert await escalations(world) == [(["cto"], "too_few")]
    assert world.slack.cards("C1") == []


@slow
@pytest.mark.usefixtures("each_database")
async def test_an_open_question_escalates_when_too_few_are_left(world):
    await start(world, team(f"{TO_CTO}, quorum = 2"))
    await world.ask()
    await world.card()
    await command(world, "away 3d")
    assert await escalations(world) == [(["cto"], "too_few")]


@slow
async def test_a_vote_stands_when_its_voter_goes_away(world):
    await start(world, team(f"{TO_CTO}, quorum = 2"))
    asked = await world.ask()
    await world.people.click(await world.card(), "Staging")
    await command(world, "away 3d")
    await world.people.click(await world.card(), "Staging", BEN)
    assert (await world.read(asked))["status"] == "answered"
    assert await escalations(world) == []


@slow
async def test_a_step_whose_people_are_away_leads_on_to_the_next(world):
    steps = ', escalate = [{after = "1h", ask = ["ben"]}, {after = "2h", ask = ["cto"]}]'
    await start(world, team(steps, ask='"ana"'))
    for user in (ANA, BEN):
        await command(world, "away 3d", user)
    await world.ask()
    await world.settle()
    assert [event["people"] for event in await world.events("delivered")] == [["cto"]]


@slow
async def test_the_agent_is_told_who_is_missing_from_a_quorum(world):
    await start(world, team(", quorum = 2"))
    assert "Too few people are left to answer on: default." in await command(world, "away 3d")
    assert "Too few people are left for its quorum: ana is away until" in (await world.ask())["next"]
    assert "Too few people are left for its quorum: ana is away until" in (await approve(world))["next"]


async def test_with_everyone_away_nobody_is_reached(world):
    await start(world, team(ask='"ana"'))
    await command(world, "away 3d")
    assert (await world.ask())["next"].startswith("Nobody was reached: ana is away until")
    denied = await approve(world)
    assert denied["decision"] == "deny"
    assert denied["message"].startswith("Nobody could be reached, so this is denied. ana is away until")


@slow
async def test_the_command_says_that_everyone_is_away(world):
    await start(world, team(ask='"ana"'))
    await command(world, "away 3d")
    code, _, said = await world.command("ask", "Ship?")
    assert (code, said.count("ana is away until")) == (2, 1)


@slow
@pytest.mark.usefixtures("each_database")
async def test_a_waiting_call_is_denied_when_the_last_person_goes_away(world):
    await start(world, team(ask='"ana"'))
    waiting = await world.held(approve(world, holdSeconds=60))
    await world.card()
    await command(world, "away 3d")
    denial = r"Nobody could be reached, so this is denied. ana is away until \d+ \w+ \d{4}, \d\d:\d\d UTC\."
    assert re.match(denial, (await waiting)["message"])


@slow
async def test_an_approval_is_denied_when_the_last_person_who_is_not_away_leaves_the_route(world):
    await start(world, team())
    await command(world, "away 3d")
    await approve(world, callId="c")
    await world.card()
    await edit(world, team(ask='"ana"'))
    result = await approve(world, callId="c")
    assert (result["decision"], "ana is away until" in result.get("message", "")) == ("deny", True)


@slow
async def test_an_open_question_says_that_the_last_person_has_gone_away(world):
    await start(world, team(ask='"ana"'))
    asked = await world.ask()
    await world.card()
    await command(world, "away 3d")
    assert "Nobody can be reached now: ana is away until" in (await world.read(asked))["next"]


@slow
@pytest.mark.usefixtures("each_database")
async def test_open_questions_are_sent_when_the_time_is_up(world):
    await start(world, team(ask='"ana"'))
    await command(world, "away 3d")
    asked = await world.ask()
    await world.call("cancel_question", questionId=(await world.ask(question="Never mind?"))["questionId"])
    await world.pass_time(3 * DAY + 1)
    assert len(world.smtp.to(ANA_MAIL)) == 1
    await world.press((await world.mail()).link("Staging"))
    assert (await world.read(asked))["answer"]["by"] == "ana"
    assert [("by" in event, "via" in event) for event in await world.events("person_back")] == [(True, False)]


@slow
async def test_what_was_kept_back_is_sent_to_someone_who_was_off_the_route_when_they_came_back(world):
    await start(world, team())
    await command(world, "away 1h")
    await world.ask()
    await edit(world, team(ask='"ben"'))
    await world.pass_time(3_601)
    await edit(world, team())
    await world.settle()
    assert (len(world.slack.cards(f"D{ANA}")), len(world.smtp.to(ANA_MAIL))) == (1, 1)


@slow
@pytest.mark.parametrize("words", ["back", "away off"])
async def test_it_can_be_ended_sooner(world, words):
    await start(world, team())
    await command(world, "away 2 weeks")
    await world.ask()
    assert "You are back" in await command(world, words)
    assert "Q-1" in (await world.mail()).text
    assert "You are not away" in await command(world, "away")


@slow
async def test_a_new_time_replaces_the_last(world):
    await start(world, team())
    await command(world, "away 1h")
    await command(world, "away 3d")
    await world.pass_time(DAY)
    assert all(["You are away until" in await command(world, words) for words in ("away", "")])
    assert [(event["by"], event["via"]) for event in await world.events("person_away")] == [("ana", "slack")] * 2


@slow
async def test_it_follows_a_rename(world):
    await start(world, team())
    await command(world, "away 3d")
    await edit(world, team(ask='"anna", "ben"').replace("people.ana", "people.anna"))
    await world.ask()
    assert (await world.events("asked"))[0]["away"] == ["anna"]


async def test_a_bad_duration_changes_nothing(world):
    await start(world, team())
    wrong = {"3": "like 4h or 3d", "soon": "“soon” is not", "-1d": "is not", "0d": "a minute", "99w": "a year"}
    for duration, told in wrong.items():
        assert told in await command(world, f"away {duration}")
    assert await world.events("person_away") == []


@slow
async def test_someone_who_is_not_on_the_team_is_refused(world):
    await start(world, team())
    assert "Only someone who is named" in await command(world, "away 3d", EVE)


@slow
async def test_the_inbox_begins_and_ends_it(world):
    await start(world, team())
    csrf = await world.sign_in("ana")

    def post(path, **form):
        return world.http.post(f"{world.url}/inbox/{path}", data={"csrf": csrf, **form})

    assert (await post("away", duration="3d", csrf="other")).status_code == 403
    assert "is not a length of time" in (await post("away", duration="soon")).text
    await post("away", duration="3d")
    assert "You are away until" in await text_of(world, "/inbox")
    await post("back")
    assert "You are away until" not in await text_of(world, "/inbox")


@slow
async def test_doctor_says_who_is_away(world):
    await start(world, team(", quorum = 2"))
    await command(world, "away 3d")
    (line,) = [line for line in (await world.command("doctor"))[1].splitlines() if "Away:" in line]
    assert "ana, until" in line
    assert line.endswith("too few are left to answer on: default")
    assert line.startswith("warn")


@slow
@pytest.mark.parametrize("more", ["", f', slack_group = "{GROUP}"'], ids=["no group", "a group"])
async def test_someone_who_is_added_while_all_are_away_gets_the_open_question(world, more):
    await start(world, team(more))
    for user in (ANA, BEN):
        await command(world, "away 3d", user)
    asked = await world.ask()
    await edit(world, team(more, ask='"ana", "ben", "cto"'))
    assert await escalations(world) == [(["cto"], "too_few")]
    await world.people.click(await world.card(channel=f"D{CTO}"), "Staging", CTO)
    assert (await world.read(asked))["answer"]["by"] == "cto"


@slow
async def test_someone_who_was_added_is_asked_only_once_too_few_are_left(world):
    await start(world, team(ask='"ana"'))
    await approve(world, callId="c")
    await edit(world, team())
    assert await escalations(world) == []
    await command(world, "away 3d")
    assert await escalations(world) == [(["ben"], "too_few")]
    assert (await approve(world, callId="c"))["decision"] == "pending"


@slow
async def test_a_question_to_one_person_who_is_away_goes_to_nobody_who_is_added(world):
    await start(world, team())
    await command(world, "away 3d")
    await world.ask(to="ana")
    await edit(world, team(ask='"ana", "ben", "cto"'))
    assert await escalations(world) == []
