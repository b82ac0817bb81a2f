"""Asking back in Slack, and messages that are edited."""

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN, BOT_USER, EVE
from tests.world import eventually

PUBLISH = {"question": "Publish the price list?", "options": ["Yes", "No"]}


async def in_a_dm(world, **question):
    await world.with_slack(slack_channel=ANA, slack_approvers=None).start()
    return await world.ask(**question), await world.card()


async def in_a_channel(world, **question):
    await world.with_slack().start()
    return await world.ask(**question), await world.card()


async def written(world, card, text):
    message = world.people.write(card, text)
    await world.people.event(message)
    return message


async def comments(world, asked):
    return [comment["text"] for comment in (await world.read(asked))["comments"]]


async def test_a_person_asks_back_then_picks_in_the_same_thread(world):
    asked, card = await in_a_dm(world)
    await world.people.reply(card, "What would that cost?")
    await world.call("send_message", questionId=asked["questionId"], text="About **40 EUR** a day.")
    (reply,) = await eventually(lambda: world.slack.thread(card))
    assert "About *40 EUR* a day." in rules.shown(reply)
    assert "2. Production" in rules.shown(reply)
    await world.people.reply(card, "2")
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_comments_note_has_the_options(world):
    _, card = await in_a_dm(world)
    await world.people.reply(card, "What would that cost?")
    note = await world.private_note()
    assert "went to the agent as a comment. Q-1 is still open" in note["text"]
    assert rules.labels(note) == ["Staging", "Production", "Send as the answer"]


async def test_a_note_leads_with_the_option_that_was_meant(world):
    asked, card = await in_a_dm(world)
    await world.people.reply(card, "prod")
    note = await world.private_note()
    assert note["text"].startswith("Did you mean Production?")
    await world.people.click(note, rules.labels(note)[0])
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_note_that_has_answered_loses_its_buttons(world):
    _, card = await in_a_dm(world)
    await world.people.reply(card, "prod")
    await world.people.click(await world.private_note(), "Production")
    assert (await world.private_note(1))["replace_original"] is True


async def test_yes_takes_what_was_suggested(world):
    asked, card = await in_a_dm(world)
    await world.people.reply(card, "the second one")
    await world.people.reply(card, "yes")
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_send_as_the_answer_closes_with_the_words(world):
    asked, card = await in_a_dm(world)
    await world.people.reply(card, "Neither: use the canary")
    await world.people.click(await world.private_note(), "Send as the answer")
    answer = (await world.read(asked))["answer"]
    assert (answer["text"], answer["value"]) == ("Neither: use the canary", None)


async def test_the_reply_send_closes_with_the_latest_words(world):
    asked, card = await in_a_dm(world)
    for text in ("Hmm.", "Use the canary", "send"):
        await world.people.reply(card, text)
    assert (await world.read(asked))["answer"]["text"] == "Use the canary"


@pytest.mark.parametrize("question", [{"allowText": False}, {"irreversible": True}])
async def test_words_that_cannot_be_the_answer_are_not_offered_as_one(world, question):
    asked, card = await in_a_dm(world, **question)
    await world.people.reply(card, "Why?")
    await world.people.reply(card, "send")
    assert rules.labels(await world.private_note()) == ["Staging", "Production"]
    assert (await world.read(asked))["status"] == "pending"


async def test_yes_to_the_agents_own_question_picks_nothing(world):
    asked, card = await in_a_dm(world, **PUBLISH)
    await world.call("send_message", questionId=asked["questionId"], text="Do you want to see the list first?")
    await world.people.reply(card, "yes")
    assert await comments(world, asked) == ["yes"]


async def test_yes_to_a_colleagues_question_picks_nothing(world):
    asked, card = await in_a_channel(world, **PUBLISH)
    await world.people.reply(card, "Is this the old list?", BEN)
    await world.people.reply(card, "yes")
    assert (await world.read(asked))["status"] == "pending"


async def test_talk_in_a_channel_is_no_comment(world):
    asked, card = await in_a_channel(world)
    await world.people.reply(card, "Ben, what do you think?")
    assert await comments(world, asked) == []


async def test_a_mention_makes_talk_a_comment(world):
    asked, card = await in_a_channel(world)
    await world.people.reply(card, f"<@{BOT_USER}> which cluster?")
    assert await comments(world, asked) == ["which cluster?"]


async def test_talk_is_sent_to_the_agent_once(world):
    asked, card = await in_a_channel(world)
    await world.people.reply(card, "which cluster?")
    offer = await world.private_note()
    for _ in range(2):
        await world.people.click(offer, "Send to the agent")
    assert await comments(world, asked) == ["which cluster?"]


async def test_talk_under_a_closed_card_can_be_sent_to_the_agent(world):
    asked, card = await in_a_channel(world)
    await world.people.click(card, "Production")
    await world.people.reply(card, "Wait, no!")
    offer = await world.private_note()
    assert rules.labels(offer) == ["Send to the agent"]
    await world.people.click(offer, "Send to the agent")
    assert await comments(world, asked) == ["Wait, no!"]


async def test_the_home_tab_can_ask_back(world):
    asked, _ = await in_a_channel(world)
    await world.people.event({"type": "app_home_opened", "user": ANA, "tab": "home"})
    await world.people.click(await eventually(lambda: world.slack.homes.get(ANA)), "Ask back…")
    await world.people.submit("Which cluster?")
    assert await comments(world, asked) == ["Which cluster?"]


@pytest.mark.parametrize("is_told", [True, False])
async def test_an_edited_message_is_sent_as_it_now_stands(world, is_told):
    asked, card = await in_a_channel(world)
    message = await written(world, card, "Use the canary")
    offer = await world.private_note()
    edit = world.people.edit(message, "Use the canary, on Monday")
    if is_told:
        await world.people.event(edit)
    await world.people.click(offer, "Send as the answer")
    assert (await world.read(asked))["answer"]["text"] == "Use the canary, on Monday"


async def test_a_deleted_message_cannot_be_sent(world):
    asked, card = await in_a_channel(world)
    message = await written(world, card, "Use the canary")
    offer = await world.private_note()
    await world.people.event(world.people.delete(message))
    await world.people.click(offer, "Send as the answer")
    assert (await world.read(asked))["status"] == "pending"


async def test_an_edit_to_a_pick_says_how_to_pick(world):
    asked, card = await in_a_dm(world)
    await world.people.event(world.people.edit(await written(world, card, "7"), "2"))
    note = await world.private_note(1)
    assert "press a button or send a new message" in note["text"]
    assert rules.labels(note)[0] == "Production"
    assert (await world.read(asked))["status"] == "pending"


async def test_an_edit_of_the_answer_reaches_the_agent_once(world):
    asked, card = await in_a_dm(world)
    edit = world.people.edit(await written(world, card, "2"), "2, but not before Monday")
    for retry in range(2):
        await world.people.event(edit, retry)
    assert await comments(world, asked) == ["2, but not before Monday"]


async def test_words_under_a_closed_card_are_found_after_a_restart(world):
    asked, card = await in_a_dm(world)
    await world.people.click(card, "Production")
    await world.stop()
    world.people.write(card, "Wait, no!")
    await world.start()
    assert await eventually(lambda: comments(world, asked)) == ["Wait, no!"]


@pytest.mark.parametrize(("text", "user"), [("I think we should hold this one", BEN), ("Is this prod?", EVE)])
async def test_yes_picks_nothing_once_anyone_else_has_written(world, text, user):
    asked, card = await in_a_channel(world, **PUBLISH)
    await world.people.reply(card, text, user)
    await world.people.reply(card, "yes")
    assert (await world.read(asked))["status"] == "pending"


async def test_yes_to_an_offer_in_an_earlier_message_picks_nothing(world):
    asked, card = await in_a_dm(world, **PUBLISH)
    for text in ("Let me know if I should hold it until Monday.", "It has 400 prices."):
        await world.call("send_message", questionId=asked["questionId"], text=text)
    await world.people.reply(card, "yes please")
    assert "Did you mean Yes? If so, reply “1”." in (await world.private_note())["text"]


@pytest.mark.parametrize("text", ["send", "send it"])
async def test_send_is_no_command_where_the_question_is_about_sending(world, text):
    _, card = await in_a_dm(world, question="Shall I send the invoice?", options=["Yes", "No"])
    await world.people.reply(card, "Don't send before Ben has checked")
    await world.people.reply(card, text)
    assert (await world.private_note(1))["text"].startswith("Did you mean Yes?")


async def test_send_lapses_once_the_agent_has_replied(world):
    asked, card = await in_a_dm(world)
    await world.people.reply(card, "Has Ben checked it?")
    await world.call("send_message", questionId=asked["questionId"], text="He has.")
    await world.people.reply(card, "send")
    assert (await world.read(asked))["status"] == "pending"


async def test_a_suggestion_lapses_once_the_agent_has_replied(world):
    asked, card = await in_a_dm(world, **PUBLISH)
    await world.people.reply(card, "nah")
    await world.call("send_message", questionId=asked["questionId"], text="Ben has checked it.")
    await world.people.reply(card, "Yes")
    assert (await world.read(asked))["answer"]["value"] == "Yes"


async def test_with_no_options_thanks_for_a_reply_is_no_answer(world):
    asked, card = await in_a_dm(world, options=None)
    await world.call("send_message", questionId=asked["questionId"], text="It is for Acme.")
    await world.people.reply(card, "ok thanks")
    assert (await world.read(asked))["status"] == "pending"


async def test_words_with_a_figure_suggest_no_button_of_a_form(world):
    amount = {"name": "amount", "type": "number", "default": 120}
    _, card = await in_a_dm(world, options=["Approve", "Reject"], fields=[amount])
    await world.people.reply(card, "approve, 80 EUR")
    assert "Did you mean" not in (await world.private_note())["text"]


async def test_a_private_note_is_tried_again(world):
    _, card = await in_a_channel(world)
    world.slack.fail("chat.postEphemeral", 500)
    await world.people.reply(card, "please attach the order too")
    assert "Send to the agent" in rules.labels(await world.private_note())


async def test_a_comment_that_is_deleted_reaches_the_agent_as_that(world):
    asked, card = await in_a_channel(world)
    await world.people.event(world.people.delete(await written(world, card, f"<@{BOT_USER}> Use the canary")))
    assert await comments(world, asked) == ["Use the canary", "[Deleted: Use the canary]"]


async def test_an_allow_with_a_stop_behind_it_wakes_no_call(world):
    await world.with_slack().start()
    call = await world.held(
        world.rest("POST", "/api/v1/approvals", json={"tool": "drop", "input": {}, "holdSeconds": 50})
    )
    card = await world.card()
    for text in ("1", f"<@{BOT_USER}> no wait, stop"):
        world.people.write(card, text)
    await world.slack.sockets[0].close()
    assert (await call).json()["decision"] == "deny"
