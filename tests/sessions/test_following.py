"""A followed session's last message goes to its owner, whose reply is an instruction."""

import pytest

from bridge.core import agents
from bridge.core.errors import Refusal
from bridge.inbox import history, open_questions
from bridge.questions.replies import answering
from channels.session_values import Instruct
from channels.values import Comment, Reply
from storage.queries import files
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.sessions.hooks import ANA, BEN, TEAM, act, idle, with_team
from tests.sessions.test_news import line
from tests.world import eventually

DONE = "The tests pass now."
MORE = "Open a pull request too"


async def owned(world, team=TEAM):
    await with_team(world, team)
    await world.core.write(agents.set_owner, "default", "ana")
    return await idle(world, follow=True)


async def left_alone(world, text=DONE):
    session = await owned(world)
    await session.report("turn_end", lastMessage=text)
    await world.pass_time(61)
    return session


@pytest.mark.usefixtures("each_database")
async def test_the_last_message_goes_to_the_owner_by_slack_alone(world):
    await left_alone(world)
    (card,) = world.slack.cards()
    assert (DONE in rules.shown(card), "<@" in str(card), world.smtp.to("ana@example.test")) == (True, False, [])


async def test_it_is_not_sent_before_the_delay(world):
    session = await owned(world)
    await session.report("turn_end", lastMessage=DONE)
    await world.pass_time(50)
    assert world.slack.cards() == []


@pytest.mark.parametrize("event", ["prompt", "woken", "quit"])
async def test_it_is_not_sent_once_the_session_has_gone_on(world, event):
    session = await owned(world)
    await session.report("turn_end", lastMessage=DONE)
    await session.report(event)
    await world.pass_time(61)
    assert world.slack.cards() == []


async def test_it_is_sent_after_an_unattended_run_has_ended(world):
    session = await owned(world)
    await session.report("turn_end", lastMessage=DONE)
    await session.report("end")
    await world.pass_time(61)
    assert len(world.slack.cards()) == 1


async def test_a_session_that_is_not_followed_sends_nothing(world):
    await world.with_slack().start()
    await (await idle(world)).report("turn_end", lastMessage=DONE)
    await world.pass_time(61)
    assert world.slack.cards() == []


async def test_the_one_person_of_the_settings_is_the_owner(world):
    await world.with_slack(slack_approvers=fake.ANA).with_email().start()
    await (await idle(world, follow=True)).report("turn_failed", lastMessage="overloaded")
    await world.pass_time(61)
    assert ["The turn has failed" in rules.shown(card) for card in world.slack.cards()] == [True]


async def test_of_two_people_neither_is_the_owner(world):
    await with_team(world)
    await (await idle(world, follow=True)).report("turn_end", lastMessage=DONE)
    await world.pass_time(61)
    assert world.slack.cards() == []


async def test_it_settles_when_the_user_is_back(world):
    session = await left_alone(world)
    await session.report("prompt")
    assert "back at the terminal" in await line(world)


async def test_a_colleague_cannot_find_it(world):
    await left_alone(world)
    found = [(await world.core.read(history.page, BEN, query, None))[0] for query in ("", "Q-1", "tests")]
    assert found == [[], [], []]


async def test_a_colleague_cannot_open_it(world):
    await left_alone(world)
    with pytest.raises(Refusal, match="no such question"):
        await world.core.read(open_questions.visible, BEN, "Q-1")


async def test_a_long_message_is_attached_whole(world):
    text = "<!channel> " + "word " * 40_000 + "the end"
    await left_alone(world, text)
    prompt = await world.core.read(open_questions.visible_prompt, ANA, "Q-1")
    assert await world.core.read(lambda tx: files.content(tx.conn, prompt.attachments[0].id)) == text.encode()


@pytest.mark.parametrize("words", [MORE, "ok", "2"])
async def test_a_reply_reaches_the_model_as_its_writers_words(world, words):
    session = await left_alone(world)
    await world.people.reply(await world.card(), words)
    assert (await session.wait())["news"]
    result = await session.read()
    assert [(comment["by"], comment["text"]) for comment in result["comments"]] == [("ana", words)]


async def test_an_instruction_goes_from_queued_to_delivered(world):
    session = await left_alone(world)
    await act(world, Instruct(MORE))
    queued = await line(world)
    await session.read()
    assert (queued.startswith("Queued"), (await line(world)).startswith("Delivered")) == (True, True)


async def test_an_instruction_that_has_expired_never_reaches_the_model(world):
    session = await left_alone(world)
    await act(world, Instruct(MORE))
    await world.pass_time(4)
    await world.pass_time(3_601)
    assert (await session.collect("start"), (await session.read())["comments"]) == (None, [])


async def test_its_writer_is_told_that_an_instruction_has_expired(world):
    await left_alone(world)
    await act(world, Instruct(MORE))
    await world.pass_time(4)
    await world.pass_time(3_601)
    assert "Expired" in rules.shown(world.slack.thread(await world.card())[-1])


async def test_the_reply_to_an_instruction_is_sent_with_no_delay(world):
    session = await left_alone(world)
    await act(world, Instruct(MORE))
    await session.read()
    await session.report("turn_end", lastMessage="It is open.")
    await world.pass_time(0)
    assert "It is open." in rules.shown(await world.card(1))


async def test_the_owner_can_write_before_any_notice(world):
    session = await owned(world)
    await act(world, Instruct(MORE))
    assert "Q-1" in await session.collect()


async def test_a_colleague_cannot_write_to_it(world):
    session = await left_alone(world)
    receipt = await act(world, Instruct(MORE), BEN)
    assert (receipt.kind, await session.collect()) == ("refused", None)


async def test_an_instruction_that_is_sent_twice_counts_once(world):
    session = await left_alone(world)
    for _ in range(2):
        await act(world, Instruct(MORE, key="form"))
    assert len((await session.read())["comments"]) == 1


async def test_the_owner_follows_a_rename(world):
    await owned(world)
    (world.folder / "team.toml").write_text(TEAM.replace("people.ana", "people.anna").replace('"ana"', '"anna"'))
    await world.bridge.reload_team()
    assert (await act(world, Instruct(MORE))).kind == "noted"


async def test_an_owner_must_be_on_the_team(world):
    await with_team(world)
    with pytest.raises(Refusal, match="which has: ana, ben"):
        await world.core.write(agents.set_owner, "default", "nobody")


@pytest.mark.slow
async def test_an_owner_who_is_off_the_keys_routes_gets_nothing_of_its_sessions(world):
    await with_team(world, 'people.ana.slack = "UANA"\npeople.ben.slack = "UBEN"\nroutes.default.ask = ["ben"]')
    await world.core.write(agents.set_owner, "default", "ana")
    session = await idle(world, follow=True)
    await session.report("turn_end", lastMessage=DONE)
    await world.pass_time(61)
    assert world.slack.cards() == []
    assert (await act(world, Instruct(MORE))).kind != "noted"


async def test_an_instruction_that_is_edited_before_it_is_read_arrives_once(world):
    session = await left_alone(world)
    message = world.people.write(await world.card(), "Deploy to production")
    await world.people.event(message)
    await eventually(lambda: world.events("commented"))
    await world.people.event(world.people.edit(message, "Deploy to staging"))
    await eventually(lambda: has_comments(world, 2))
    assert [comment["text"] for comment in (await session.read())["comments"]] == ["Deploy to staging"]


async def has_comments(world, count):
    return len(await world.events("commented")) == count


async def test_a_long_message_is_headed_by_its_own_start(world):
    await left_alone(world, "The migration is done. " + "word " * 40_000)
    assert (await world.core.read(open_questions.visible_prompt, ANA, "Q-1")).question.startswith("The migration")


async def test_an_owner_is_told_that_words_which_sound_automatic_wake_nobody(world):
    await left_alone(world)
    notice = await world.core.read(open_questions.visible, ANA, "Q-1")
    receipt = await answering.submit_answer(world.core, Reply(notice.id, ANA, Comment(MORE, sounds_automatic=True)))
    assert "the agent is not woken" in receipt.message
