"""Asking back by mail, and how much mail that takes."""

import pytest

from bridge.messages.responders import MOST_MAILS
from tests.channels.email.webhook import asked_by_mail, post, refusals, written_by
from tests.fakes.mail_clients import reply_to
from tests.world import ANA_MAIL

PUBLISH = {"question": "Publish the price list?", "options": ["Yes", "No"]}
SIGNED = "\n\nAna Berg\nHead of Ops\n+1 555 0100"
LEGAL = "This message is confidential and may be privileged."


async def say(world, words, client="gmail"):
    """Reply to the latest mail, and give the one that is then the latest."""
    await post(world, reply_to(world.smtp.mails[-1], words, client))
    return world.smtp.mails[-1]


async def comments(world, asked):
    return [comment["text"] for comment in (await world.read(asked))["comments"]]


async def answer_of(world, asked):
    return (await world.read(asked))["answer"] or {}


async def agent_writes(world, asked, text):
    result = await world.call("send_message", questionId=asked["questionId"], text=text)
    await world.settle()
    return result


@pytest.mark.parametrize("client", ["gmail", "outlook html", "danish outlook"])
async def test_a_person_asks_back_then_picks_from_the_agents_reply(world, client):
    asked, _ = await asked_by_mail(world)
    await say(world, "What would that cost?", client)
    await agent_writes(world, asked, "About 40 EUR a day:\n\n1. Servers\n2. Traffic")
    await say(world, "2", client)
    assert (await answer_of(world, asked))["value"] == "production"


async def test_the_agents_reply_is_in_the_cards_thread(world):
    asked, card = await asked_by_mail(world)
    await agent_writes(world, asked, "About 40 EUR a day.")
    reply = world.smtp.mails[-1]
    assert (reply["Subject"], reply["In-Reply-To"]) == (f"Re: {card['Subject']}", card["Message-ID"])


async def test_the_agents_reply_has_the_buttons_again(world):
    asked, _ = await asked_by_mail(world)
    await agent_writes(world, asked, "About 40 EUR a day.")
    await post(world, written_by(world.smtp.mails[-1].link("Staging")))
    assert (await answer_of(world, asked))["value"] == "staging"


async def test_a_message_about_a_closed_question_has_no_options(world):
    asked, _ = await asked_by_mail(world)
    await say(world, "2")
    await agent_writes(world, asked, "It is deployed.")
    assert [label for label, _ in world.smtp.mails[-1].links] == ["Write to the agent"]


async def test_a_comment_gets_one_note_with_the_buttons(world):
    await asked_by_mail(world)
    note = await say(world, f"What would that cost?{SIGNED}\n\n{LEGAL}")
    assert len(world.smtp.mails) == 2
    assert [label for label, _ in note.links] == ["1. Staging", "2. Production", "Send as the answer", "Other…"]
    assert LEGAL not in note.text + note.html


async def test_the_option_that_was_meant_comes_first(world):
    await asked_by_mail(world)
    note = await say(world, f"prod{SIGNED}")
    assert "Did you mean Production?" in note.text
    assert note.links[0][0] == "2. Production"


async def test_the_reply_send_makes_the_words_the_answer(world):
    asked, _ = await asked_by_mail(world)
    await say(world, "Use the canary")
    await say(world, "send\n\nSent from my iPhone")
    assert (await answer_of(world, asked))["text"] == "Use the canary"


async def test_a_notes_button_sends_the_words_that_it_is_about(world):
    asked, _ = await asked_by_mail(world)
    first = await say(world, "Use the canary")
    await say(world, "How long does it take?")
    await post(world, written_by(first.link("Send as the answer")))
    assert (await answer_of(world, asked))["text"] == "Use the canary"


async def test_the_link_other_writes_an_answer(world):
    asked, card = await asked_by_mail(world)
    await post(world, written_by(card.link("Other…"), "Use the canary"))
    answer = await answer_of(world, asked)
    assert (answer["text"], answer["value"]) == ("Use the canary", None)


async def test_with_no_options_a_question_back_above_a_signature_is_a_comment(world):
    asked, _ = await asked_by_mail(world, options=None)
    await say(world, f"Which release do you mean?{SIGNED}")
    assert (await world.read(asked))["status"] == "pending"


async def test_with_no_options_words_that_sound_automatic_are_a_comment(world):
    asked, _ = await asked_by_mail(world, options=None)
    await say(world, "I am out of the office until Monday.")
    result = await world.read(asked)
    assert (result["status"], result["comments"][0]["soundsAutomatic"]) == ("pending", True)


async def test_a_comment_on_an_irreversible_question_needs_no_proof(world):
    asked, _ = await asked_by_mail(world, irreversible=True)
    await say(world, "Is there a backup?")
    assert await comments(world, asked) == ["Is there a backup?"]


async def test_sending_words_as_an_irreversible_answer_needs_proof(world):
    asked, _ = await asked_by_mail(world, irreversible=True, options=None)
    await say(world, "eu-west-1?")
    await say(world, "send confirm")
    assert await answer_of(world, asked) == {}
    await say(world, "send confirm")
    assert (await answer_of(world, asked))["text"] == "eu-west-1?"


@pytest.mark.parametrize("typed", ["/later\nI need the numbers first", "/later I need the numbers first"])
async def test_words_beside_later_are_a_comment(world, typed):
    asked, _ = await asked_by_mail(world)
    note = await say(world, typed)
    assert "You will be reminded" in note.text
    assert await comments(world, asked) == ["I need the numbers first"]


async def test_a_signature_beside_later_is_no_comment(world):
    asked, _ = await asked_by_mail(world)
    await say(world, f"/later{SIGNED}")
    assert await comments(world, asked) == []


async def test_a_condition_inside_a_signature_is_read_back(world):
    asked, _ = await asked_by_mail(world)
    back = await say(world, "2\n\nAna Berg\nMax 500 EUR\nHead of Ops\n+1 555 0100")
    assert "Max 500 EUR" in back.text
    assert await answer_of(world, asked) == {}


@pytest.mark.parametrize(("question", "value"), [({}, "staging"), (PUBLISH, "Yes")])
async def test_yes_confirms_a_read_back(world, question, value):
    asked, _ = await asked_by_mail(world, **question)
    await say(world, f"1{SIGNED}")
    await say(world, f"Yes{SIGNED}")
    assert (await answer_of(world, asked))["value"] == value


async def test_yes_does_not_confirm_a_no(world):
    asked, _ = await asked_by_mail(world, options=["Allow", "Deny"])
    await say(world, f"2{SIGNED}")
    await say(world, f"Yes{SIGNED}")
    assert await answer_of(world, asked) == {}


async def test_an_unclear_confirmation_gets_the_buttons_again(world):
    asked, _ = await asked_by_mail(world)
    await say(world, f"2{SIGNED}")
    note = await say(world, "no")
    await post(world, written_by(note.link("Yes, it is only my signature")))
    assert (await answer_of(world, asked))["value"] == "production"


async def test_a_note_that_asks_for_a_choice_has_the_buttons(world):
    await asked_by_mail(world)
    note = await say(world, "7")
    assert [label for label, _ in note.links][:2] == ["1. Staging", "2. Production"]


@pytest.mark.parametrize(
    "words",
    [
        "Yes\n\nAna Berg\nSent by InboxPilot on Ana's behalf\nhttps://inboxpilot.example.test",
        "Yes\n\nYour request has the number {number}.",
        "Yes, we have it and will act on it soon. Number {number}.",
    ],
)
async def test_a_responder_that_says_yes_to_every_mail_closes_nothing(world, words):
    asked, _ = await asked_by_mail(world, **PUBLISH)
    for number, mail in enumerate(world.smtp.mails):  # the list grows as it is answered
        assert number < 8
        await post(world, reply_to(mail, words.format(number=4_000 + number)))
    assert await answer_of(world, asked) == {}


def stamp(number):
    return f"\n\nScanned on {number} Dec 2026, job {number}77"


async def picks_at_once(world, words):
    asked = await world.ask(session=str(len(world.smtp.mails)))
    await world.settle()
    await say(world, words)
    return bool(await answer_of(world, asked))


async def test_a_gateways_stamp_is_confirmed_once(world):
    await asked_by_mail(world)
    await say(world, f"2{stamp(1)}")
    await say(world, f"signature{stamp(2)}")
    assert await picks_at_once(world, f"2{stamp(3)}")


async def test_a_gateways_id_is_confirmed_once_by_a_button(world):
    await asked_by_mail(world)
    back = await say(world, "2\n\nScan ID: 4f9a-77c1-b2")
    await post(world, written_by(back.link("Yes, it is only my signature")))
    assert await picks_at_once(world, "2\n\nScan ID: 91be-00d2-aa")


async def test_a_line_whose_number_has_not_changed_is_no_stamp(world):
    await asked_by_mail(world)
    await say(world, "2\n\nRoom 500")
    await say(world, "signature\n\nRoom 500")
    assert not await picks_at_once(world, "2\n\nRoom 900")


async def test_ten_plain_picks_take_ten_mails(world):
    await asked_by_mail(world)
    await say(world, "2")
    for _ in range(9):
        assert await picks_at_once(world, "2")
    assert len(world.smtp.mails) == 10


async def test_a_late_pick_gets_a_receipt(world):
    asked, card = await asked_by_mail(world)
    await world.call("cancel_question", questionId=asked["questionId"])
    await post(world, reply_to(card, "2"))
    assert "Q-1 is already closed" in world.smtp.mails[-1].text


async def test_a_receipt_for_own_words_quotes_no_footer(world):
    await asked_by_mail(world, options=None)
    receipt = await say(world, f"Aurora\n\n{LEGAL}")
    assert "Aurora" in receipt.text
    assert LEGAL not in receipt.text


async def test_a_pick_that_arrives_after_a_later_comment_is_not_taken(world):
    asked, card = await asked_by_mail(world)
    await say(world, "Hold on")
    await post(world, reply_to(card, "2", headers={"Date": "Mon, 01 Jan 2024 10:00:00 +0000"}))
    assert await answer_of(world, asked) == {}
    assert await refusals(world) == ["replaced"]


async def answer_each_other(world, words, agent_replies):
    """Let a responder answer every mail, and an agent every comment, until nothing more is sent."""
    for number, mail in enumerate(world.smtp.mails):  # the list grows as it is answered
        assert number < 4 * MOST_MAILS
        await post(world, reply_to(mail, words.format(number=number)))
        for comment in (await world.call("get_my_work"))["messages"]:
            await world.read(comment)
            await agent_replies(comment, number)
            await world.settle()


@pytest.mark.parametrize("words", ["Thanks for your email. I am away.", "Noted as case {number}, and we are on it."])
async def test_a_responder_and_an_agent_stop_answering_each_other(world, words):
    asked, _ = await asked_by_mail(world)
    await answer_each_other(world, words, lambda comment, number: agent_writes(world, comment, f"Reply {number}"))
    assert await answer_of(world, asked) == {}


async def test_a_responder_and_an_agent_that_replies_by_notices_stop_too(world):
    await asked_by_mail(world)
    await answer_each_other(
        world, "Noted as case {number}.", lambda _, number: world.call("send_message", text=f"Reply {number}")
    )
    result = await world.call("send_message", text="One more")
    assert [(each["to"], each["state"]) for each in result["deliveries"]] == [(ANA_MAIL, "failed")]


CONDITION = "2\n\nPlease do it only after the backup."


async def test_a_comment_takes_along_the_reply_that_was_read_back(world):
    asked, _ = await asked_by_mail(world)
    await say(world, CONDITION)
    await say(world, "No, that is a condition")
    assert await comments(world, asked) == [f"{CONDITION}\n\nNo, that is a condition"]


async def test_a_reply_that_waited_can_be_passed_on_after_the_close(world):
    asked, _ = await asked_by_mail(world)
    await say(world, CONDITION)
    await world.call("cancel_question", questionId=asked["questionId"])
    await world.settle()
    assert "the agent has none of it" in world.smtp.mails[-1].text
    await say(world, "send")
    assert await comments(world, asked) == [CONDITION]


async def test_yes_confirms_a_signature_under_a_yes_to_a_suggestion(world):
    asked, _ = await asked_by_mail(world)
    for words in ("prod", "yes", "yes"):
        await say(world, words + SIGNED)
    assert (await answer_of(world, asked))["value"] == "production"
