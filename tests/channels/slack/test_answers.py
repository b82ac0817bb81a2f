"""Every way to answer in Slack, over Socket Mode and HTTP."""

import copy
import json
import time

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN, BOT_USER, EVE, GUEST, STRANGER
from tests.fakes.slack_people import signed
from tests.world import eventually

both_modes = pytest.mark.parametrize("mode", ["socket", "http"])


async def asked_with_details(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask(recommended="staging", project="shop", expiresInSeconds=600)
    card = await world.card()
    return asked, card


@both_modes
async def test_a_card_shows_the_question_to_its_approvers(world, mode):
    _, card = await asked_with_details(world, mode)
    assert rules.live_markup(card) == ["<@UANA>", "<@UBEN>"]
    assert rules.labels(card)[:4] == ["Staging", "Production", "Other…", "Dismiss"]
    for part in ("default asks · project shop", "1. Staging (recommended)", "Expires <!date^"):
        assert part in rules.shown(card)


@both_modes
async def test_a_click_answers(world, mode):
    asked, card = await asked_with_details(world, mode)
    await world.people.click(card, "Production", BEN)
    assert (await world.read(asked))["answer"]["by"] == BEN


@both_modes
async def test_a_click_is_confirmed_on_the_card_alone(world, mode):
    _, card = await asked_with_details(world, mode)
    await world.people.click(card, "Production", BEN)
    assert "✅ Production\nAnswered by <@UBEN> in Slack · <!date^" in await world.settled(card)
    assert world.slack.private == []


@both_modes
@pytest.mark.parametrize("label", ["Production", "Other…", "Dismiss", "Remind me later"])
async def test_someone_who_is_not_an_approver_gets_a_private_refusal(world, mode, label):
    await world.with_slack(mode).start()
    asked = await world.ask()
    await world.people.click(await world.card(), label, EVE)
    note = await world.private_note()
    assert (note["user"], note["response_type"]) == (EVE, "ephemeral")
    assert "not one of the people who may answer" in rules.shown(note)
    assert ((await world.read(asked))["status"], world.slack.views) == ("pending", {})


async def test_workspace_approvers_are_full_members_only(world):
    await world.with_slack(slack_approvers="workspace").start()
    asked = await world.ask()
    card = await world.card()
    world.slack.fail("users.info", "service_unavailable")
    for nth, user in enumerate((EVE, GUEST, STRANGER)):  # the first while Slack cannot say who she is
        await world.people.click(card, "Production", user)
        assert "nothing was changed" in rules.shown(await world.private_note(nth))
    await world.people.reply(card, "2", GUEST)
    assert (await world.read(asked))["status"] == "pending"
    await world.people.click(card, "Staging", EVE)
    assert (await world.read(asked))["answer"]["by"] == EVE


def regions(count):
    return [f"Region {letter}" for letter in "abcdefghijklmnopqrstuvwxy"[:count]]


async def test_many_options_are_a_menu(world):
    await world.with_slack().start()
    asked = await world.ask(options=regions(6))
    card = await world.card()
    assert "static_select" in [element["type"] for _, element in rules.controls(card)]
    await world.people.click(card, "Submit", pick=2)
    assert (await world.read(asked))["answer"]["values"] == ["Region c"]


@pytest.mark.parametrize(("count", "kind"), [(3, "checkboxes"), (25, "multi_static_select")])
async def test_several_choices_are_submitted_once_some_are_ticked(world, count, kind):
    await world.with_slack().start()
    asked = await world.ask(options=regions(count), multiple=True)
    card = await world.card()
    assert kind in [element["type"] for _, element in rules.controls(card)]
    await world.people.click(card, "Submit")
    assert "at least one option" in rules.shown(await world.private_note())
    await world.people.click(card, "Submit", ticked=[0, 2])
    assert (await world.read(asked))["answer"]["values"] == ["Region a", "Region c"]


@both_modes
async def test_the_modal_takes_own_words_unless_they_are_blank(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask()
    card = await world.card()
    await world.people.click(card, "Other…", ANA)
    assert (await world.people.submit("  "))["response_action"] == "errors"
    assert await world.people.submit("Canary <first> & watch") == {}
    answer = (await world.read(asked))["answer"]
    assert (answer["text"], answer["value"], answer["by"]) == ("Canary <first> & watch", None, ANA)


@both_modes
async def test_a_modal_that_is_sent_too_late_shows_the_outcome(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask()
    card = await world.card()
    await world.people.click(card, "Other…", ANA)
    await world.people.click(card, "Other…", BEN)
    await world.people.submit("Canary <first> & watch")
    late = await world.people.submit("Production", BEN)
    assert "already closed" in rules.shown(late["view"])
    assert "Canary <first> & watch" in rules.shown(late["view"])
    answer = (await world.read(asked))["answer"]
    assert (answer["text"], answer["value"], answer["by"]) == ("Canary <first> & watch", None, ANA)


async def asked_in_a_dm(world, **question):
    await world.with_slack(slack_channel=ANA, slack_approvers=None).start()
    return await world.ask(**question), await world.card()


async def test_irreversible_options_have_a_dialog(world):
    _, card = await asked_in_a_dm(world, irreversible=True)
    assert ["confirm" in element for _, element in rules.controls(card)][:3] == [True, True, False]


async def test_words_on_an_irreversible_question_are_comments(world):
    asked, card = await asked_in_a_dm(world, irreversible=True)
    await world.people.click(card, "Other…")
    await world.people.submit("Is there a backup?")
    await world.people.reply(card, "and a rollback?")
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert [c["text"] for c in result["comments"]] == ["Is there a backup?", "and a rollback?"]
    await eventually(lambda: "💬 UANA: and a rollback?" in rules.shown(card))


async def test_an_irreversible_pick_in_the_thread_needs_the_word_confirm(world):
    asked, card = await asked_in_a_dm(world, irreversible=True)
    await world.people.reply(card, "2")
    await eventually(lambda: any("“confirm”" in rules.shown(note) for note in world.slack.private))
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert result["comments"] == []
    await world.people.reply(card, "2 confirm")
    assert (await world.read(asked))["answer"]["value"] == "production"


@both_modes
async def test_a_reply_that_arrives_only_as_retries_counts_once(world, mode):
    await world.with_slack(mode).start()
    asked = await world.ask()
    card = await world.card()
    reply = world.people.write(card, f"<@{BOT_USER}> 2")
    await world.people.event(reply, retry=2)
    await world.people.event(reply, retry=3)
    assert (await world.read(asked))["answer"]["value"] == "production"
    assert [event["type"] for event in await world.events()] == ["asked", "delivered", "answered"]


async def test_what_is_not_an_approvers_own_new_reply_is_no_answer(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    inner = {"user": ANA, "text": "2", "ts": "1.2", "thread_ts": card["ts"]}
    await world.people.event(
        {"type": "message", "subtype": "message_changed", "channel": "C1", "message": inner, **inner}
    )
    await world.people.event({"type": "app_mention", "channel": "C1", **inner})
    await world.people.reply(card, "2", bot_id="B9")
    await world.people.reply(card, "2", subtype="bot_message")
    await world.people.reply(card, "looks fine to me", EVE)
    assert ((await world.read(asked))["status"], world.slack.private) == ("pending", [])


async def test_chat_in_a_channel_thread_waits_for_its_author_to_send_it(world):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    await world.people.reply(card, "what do you think <@UBEN|ben>?")
    offer = await world.private_note()
    assert (offer["user"], offer["thread_ts"]) == (ANA, card["ts"])
    await world.people.click(offer, "Send as the answer", BEN)
    assert (await world.read(asked))["status"] == "pending"
    await world.people.click(offer, "Send as the answer", ANA)
    assert (await world.read(asked))["answer"]["text"] == "what do you think @ben?"


async def test_in_a_dm_words_outside_the_thread_are_pointed_to_it(world):
    asked, card = await asked_in_a_dm(world)
    assert card["channel"] == "DUANA"
    await world.people.event(world.slack.add_message("DUANA", user=ANA, text="2"))
    assert "its own thread" in rules.shown(await world.private_note())
    assert (await world.read(asked))["status"] == "pending"


async def test_in_a_dm_words_are_taken_as_typed(world):
    asked, card = await asked_in_a_dm(world)
    await world.people.reply(
        card, "a &lt; b &amp;&amp; c, <https://x.test/?a=1&amp;b=2> <http://y.test|y.test> &amp;lt;"
    )
    assert (await world.read(asked))["comments"][0]["text"] == "a < b && c, https://x.test/?a=1&b=2 y.test &lt;"


async def test_long_context_is_read_whole_inside_slack(world):
    await world.with_slack().start()
    lines = [f"+ line {number} <&>" for number in range(2_500)]
    asked = await world.ask(context="```diff\n" + "\n".join(lines) + "\n```")
    card = await world.card()
    assert "Cut to fit" in rules.shown(card)
    await world.people.click(card, "Read all")
    read = rules.shown(world.slack.views[ANA])
    while "Next" in rules.labels(world.slack.views[ANA]):
        await world.people.click(world.slack.views[ANA], "Next")
        read += "\n" + rules.shown(world.slack.views[ANA])
    assert [line for line in read.split("\n") if line.startswith("+")] == lines
    await world.people.click(world.slack.views[ANA], "Staging")
    assert (await world.read(asked))["status"] == "answered"
    await eventually(lambda: "was recorded" in rules.shown(world.slack.views[ANA]))


async def two_questions_wait(world, mode):
    await world.with_slack(mode).start()
    await world.ask(question="Not urgent?", urgency="normal")
    return await world.ask()


async def open_homes(world):
    for user in (ANA, EVE):
        await world.people.event({"type": "app_home_opened", "user": user, "tab": "home"})
    await eventually(lambda: len(world.slack.homes) == 2)


@both_modes
async def test_the_home_tab_lists_nothing_that_the_viewer_cannot_answer(world, mode):
    await two_questions_wait(world, mode)
    await open_homes(world)
    assert "Nothing is waiting for you" in rules.shown(world.slack.homes[EVE])


@both_modes
async def test_the_command_lists_only_what_the_viewer_can_answer(world, mode):
    await two_questions_wait(world, mode)
    assert "2 questions are waiting" in rules.shown(await world.people.command())
    assert "Q-1" not in rules.shown(await world.people.command(user=EVE))


@both_modes
async def test_a_question_is_answered_from_the_home_tab(world, mode):
    urgent = await two_questions_wait(world, mode)
    await open_homes(world)
    await world.people.click(world.slack.homes[ANA], "Production")  # blocking comes first
    assert (await world.read(urgent))["answer"]["value"] == "production"
    await eventually(lambda: "Recent outcomes" in rules.shown(world.slack.homes[ANA]))


@both_modes
async def test_a_question_is_opened_from_the_commands_list(world, mode):
    await world.with_slack(mode).start()
    await world.ask(question="Not urgent?", urgency="normal")
    await world.people.click(await world.people.command(), "Answer…")
    assert "Not urgent?" in rules.shown(world.slack.views[ANA])


async def test_a_click_on_a_stale_card_is_shown_the_outcome(world):
    await world.with_slack().start()
    await world.ask()
    stale = copy.deepcopy(await world.card())
    await world.people.click(stale, "Staging")
    await world.people.click(stale, "Production", BEN)
    assert "Answered by UANA in Slack: Staging" in rules.shown(await world.private_note())


async def test_http_mode_checks_the_signature_before_anything_else(world):
    await world.with_slack("http").start()
    body = json.dumps({"type": "url_verification", "challenge": "abc"}).encode()
    cases = [
        (body, signed(body), 200),
        (body, signed(body, "other"), 401),
        (body, signed(body, at=time.time() - 400), 401),
        (body, {"X-Slack-Request-Timestamp": "x", "X-Slack-Signature": "y"}, 401),
        (b"\xff{", {}, 401),
        (b"{nonsense", signed(b"{nonsense"), 400),
    ]
    for content, headers, status in cases:
        headers = headers | {"Content-Type": "application/json"}
        response = await world.http.post(f"{world.url}/slack/events", content=content, headers=headers)
        assert (response.status_code, "abc" in response.text) == (status, status == 200)


async def test_a_card_at_every_limit_returns_the_whole_value(world):
    await world.with_slack().start()
    labels = [f"{'😀&' * 149}{number:02}" for number in range(25)]
    asked = await world.ask(question="&" * 2_000, context="<" * 50_000, options=labels)
    card = await world.card()
    await world.people.click(card, pick=24)
    assert (await world.read(asked))["answer"]["value"] == labels[24]
    await world.settled(card)


async def test_in_a_dm_emoji_alone_are_ignored(world):
    asked, card = await asked_in_a_dm(world)
    await world.people.reply(card, ":eyes:")
    await world.people.reply(card, "2")
    answer = (await world.read(asked, hold=10))["answer"]
    assert answer["said"] == "2"
    assert world.slack.private == []


async def test_a_mention_of_the_bot_is_cut(world):
    asked, card = await asked_in_a_dm(world)
    await world.people.reply(card, "<@UBOT>: 2 :+1:")
    answer = (await world.read(asked, hold=10))["answer"]
    assert (answer["value"], answer["said"], world.slack.private) == ("production", "2 :+1:", [])


async def test_a_number_with_a_file_is_not_a_pick(world):
    await world.with_slack(slack_channel=ANA, slack_approvers=None).start()
    asked = await world.ask()
    card = await world.card()
    await world.people.reply(card, "2", subtype="file_share", files=[{"id": "F1", "name": "terms.txt"}])
    result = await world.read(asked, hold=10)
    assert (result["answer"], result["comments"][0]["text"]) == (None, "2\n[Attached file: terms.txt]")
