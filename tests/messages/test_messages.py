"""An agent's messages: in a question's threads, and as notices."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA
from tests.questions import teams
from tests.questions.test_files import PNG, upload
from tests.world import ANA_MAIL, eventually


async def start(world, **settings):
    await world.with_slack(slack_channel=ANA, slack_approvers=None).with_email().start(**settings)


async def send(world, text="The migration is done.", about=None, **more):
    result = await world.call("send_message", text=text, questionId=about and about["questionId"], **more)
    await world.settle()
    return result


async def start_in_quiet_hours(world):
    now = datetime.now(UTC)
    quiet = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=2):%H:%M}"
    person = f'[people.ana]\nslack = "{ANA}"\nquiet = "{quiet}"\ntimezone = "UTC"'
    await teams.start(world, f'{person}\n[routes.default]\nask = ["ana"]')


@pytest.mark.usefixtures("each_database")
async def test_a_notice_goes_to_every_channel(world):
    await start(world)
    await send(world, "The migration is done.\n\n**12** tables changed.")
    assert "*12* tables changed." in rules.shown(await world.card())
    assert (await world.mail())["Subject"] == "[Q-1] The migration is done."


async def test_a_notice_asks_nothing_of_anyone(world):
    await world.with_slack().start()
    await send(world)
    card = await world.card()
    assert (rules.labels(card), rules.live_markup(card)) == ([], [])


async def test_a_notice_is_not_open(world):
    await start(world)
    await send(world)
    work = await world.call("get_my_work")
    assert (work["questions"], work["answers"], work["queueSize"]) == ([], [], 0)


async def test_a_reply_to_a_notice_ends_a_wait_for_it(world):
    await start(world)
    call = await world.held(world.read(await send(world), hold=3_000))
    await world.people.reply(await world.card(), "Open a pull request too")
    result = await call
    assert (result["status"], result["comments"][0]["text"]) == ("sent", "Open a pull request too")


async def test_a_notice_goes_only_to_whom_it_names(world):
    await teams.start(world)
    result = await send(world, to="ben")
    assert [each["to"] for each in result["deliveries"] if each["channel"] == "email"] == ["ben@example.test"]


async def test_a_notice_is_not_reminded(world):
    await teams.start(world)
    await send(world, project="payments")
    sent = len(world.smtp.mails)
    await world.pass_time(5 * 3_600)
    assert len(world.smtp.mails) == sent


async def test_a_notice_waits_out_quiet_hours(world):
    await start_in_quiet_hours(world)
    await send(world)
    assert world.slack.cards() == []
    await world.pass_time(3 * 3_600)
    assert len(world.slack.cards()) == 1


async def answered_in_quiet_hours(world):
    await start_in_quiet_hours(world)
    asked = await world.ask()
    card = await world.card()
    await world.people.click(card, "Staging")
    return asked, card


async def test_a_message_about_a_closed_question_waits_out_quiet_hours(world):
    asked, card = await answered_in_quiet_hours(world)
    await send(world, about=asked)
    assert world.slack.thread(card) == []
    await world.pass_time(3 * 3_600)
    assert len(world.slack.thread(card)) == 1


async def test_someone_who_has_just_written_gets_the_reply_in_quiet_hours(world):
    asked, card = await answered_in_quiet_hours(world)
    await world.people.reply(card, "Did it work?")
    await send(world, about=asked)
    assert len(world.slack.thread(card)) == 1


async def test_a_message_follows_a_card_that_had_not_gone_out(world):
    await start_in_quiet_hours(world)
    await send(world, about=await world.ask(urgency="normal"))
    await world.pass_time(3 * 3_600)
    assert len(world.slack.thread(await world.card())) == 1


@pytest.mark.parametrize("is_notice", [True, False])
async def test_a_call_that_is_tried_again_sends_nothing_new(world, is_notice):
    await start(world)
    about = None if is_notice else await world.ask()
    first, second = await asyncio.gather(send(world, about=about), send(world, about=about))
    assert first["messageId"] == second["messageId"]
    assert len(world.smtp.mails) == (1 if is_notice else 2)


async def test_the_same_notice_is_sent_again_later(world):
    await start(world)
    await send(world)
    await world.pass_time(600)
    assert (await send(world))["repeat"] is False


async def test_a_post_that_seemed_to_fail_is_not_doubled(world):
    await start(world)
    asked = await world.ask()
    card = await world.card()
    world.slack.fail("chat.postMessage", "took+drop")
    await send(world, about=asked)
    await world.pass_time(10)
    assert (len(world.slack.thread(card)), world.slack.count("conversations.replies")) == (1, 1)


async def refused_by_slack(world):
    await start(world)
    asked = await world.ask()
    await world.card()
    world.slack.fail("chat.postMessage", "is_archived")
    await send(world, about=asked)
    return asked


async def test_a_message_that_cannot_be_delivered_is_an_event(world):
    await refused_by_slack(world)
    assert [event["channel"] for event in await world.events("message_failed")] == ["slack"]


async def test_an_agent_is_told_that_its_message_was_not_delivered(world):
    asked = await refused_by_slack(world)
    assert "Your last message was not delivered by Slack" in (await world.read(asked))["next"]


async def test_a_message_that_was_not_delivered_can_be_sent_again(world):
    await send(world, about=await refused_by_slack(world))
    assert len(world.slack.thread(await world.card())) == 1


@pytest.mark.parametrize("is_notice", [True, False])
async def test_a_messages_file_reaches_slack_mail_and_the_page(world, is_notice):
    await start(world)
    file = await upload(world)
    await send(world, about=None if is_notice else await world.ask(), attachments=[file["id"]])
    assert len(world.slack.files_in(await world.card())) == 1
    mail = world.smtp.to(ANA_MAIL)[-1]
    assert [part.get_content() for part in mail.message.iter_attachments()] == [PNG]
    assert (await world.http.get(f"{world.url}/a/{mail.token}/files/{file['id']}")).content == PNG


async def test_an_agents_text_stays_text(world):
    await start(world)
    asked = await world.ask()
    await send(world, "<!channel> @here <script>alert(1)</script>", asked)
    (message,) = world.slack.thread(await world.card())
    assert rules.live_markup(message) == []
    assert "<script>" not in world.smtp.mails[-1].html


async def test_a_message_at_the_limit_can_be_read_whole(world):
    await start(world)
    asked = await world.ask()
    await send(world, "\n\n".join(f"Line {number} & more" for number in range(2_500)), asked)
    (message,) = world.slack.thread(await world.card())
    await world.people.click(message, "Read all")
    while "Next" in rules.labels(world.slack.views[ANA]):
        await world.people.click(world.slack.views[ANA], "Next")
    assert "Line 2499" in rules.shown(world.slack.views[ANA])
    assert "Line 2499" in next(world.smtp.mails[-1].message.iter_attachments()).get_content()


async def test_an_agent_sends_only_so_many_in_an_hour(world):
    await start(world, max_open=2)
    asked = await world.ask()
    results = [await send(world, "One"), await send(world, "Two", asked), await send(world, "Three")]
    assert [result.get("code") for result in results] == [None, None, "rate_limited"]


async def test_an_agent_cannot_write_about_anothers_question(world):
    await start(world)
    asked = await world.ask()
    result = await world.call("send_message", await world.add_key("other"), text="Hi", questionId=asked["questionId"])
    assert result["code"] == "not_found"


async def test_someone_who_has_lost_the_route_gets_no_message(world):
    await teams.start(world)
    asked = await world.ask()
    await world.settle()
    await teams.edit(world, teams.TEAM.replace('ask = ["ana", "ben"]', 'ask = ["ana"]', 1))
    await send(world, about=asked)
    assert len(world.smtp.to("ben@example.test")) == 1


async def test_a_comment_that_came_meanwhile_is_returned(world):
    await start(world)
    asked = await world.ask()
    await world.people.reply(await world.card(), "And the cost?")
    assert (await send(world, about=asked))["next"].startswith('New comment from UANA: "And the cost?"')


async def test_a_message_is_sent_over_rest(world):
    await start(world)
    response = await world.rest("POST", "/api/v1/messages", json={"text": "Done."})
    assert response.json()["ref"] == "Q-1"
    await eventually(world.slack.cards)
