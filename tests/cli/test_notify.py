"""`askbridge notify`, and how `list` and `show` print what was written."""

import json

import pytest

from tests.approvals.comments import WHY, comment
from tests.fakes import slack_rules as rules
from tests.world import eventually


async def test_a_notice_is_sent_before_its_ref_is_printed(world):
    await world.with_slack().start()
    assert await world.command("notify", "The release is out") == (0, "Q-1\n", "")
    assert "The release is out" in rules.shown(world.slack.cards()[0])


async def test_json_says_how_the_notice_was_delivered(world):
    await world.with_slack().start()
    _, out, _ = await world.command("notify", "Done", "--json")
    assert [delivery["state"] for delivery in json.loads(out)["deliveries"]] == ["sent"]


@pytest.mark.parametrize("arguments", [("-",), ("It failed", "--context-file", "-")], ids=" ".join)
async def test_standard_input_is_shown_as_it_is(world, arguments):
    await world.with_slack().start()
    await world.command("notify", *arguments, "--tail", "1", stdin="left out\nrm **old**\n")
    shown = rules.shown(await world.card())
    assert ("rm **old**" in shown, "left out\n" in shown) == (True, False)


async def test_a_file_is_attached(world):
    await world.with_slack().start()
    (world.folder / "a.log").write_text("A line")
    await world.command("notify", "Done", "--attach", "a.log")
    await eventually(lambda: world.slack.files_in(world.slack.cards()[0]))


async def test_a_reply_goes_in_the_questions_thread(world):
    await world.with_slack().start()
    await world.ask()
    card = await world.card()
    assert (await world.command("notify", "--question", "Q-1", "It is cheaper"))[0] == 0
    await eventually(lambda: any("It is cheaper" in rules.shown(note) for note in world.slack.thread(card)))


async def test_a_reply_shows_a_comment_that_nobody_had_read(world):
    await world.with_slack().start()
    await world.ask()
    await comment(world)
    assert (await world.command("notify", "--question", "Q-1", "Hello"))[2] == f"UANA commented: {WHY}\n"


async def test_a_notice_that_reaches_nobody_exits_with_1(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    code, _, err = await world.command("notify", "Done")
    assert (code, "Nobody was reached" in err, "not_in_channel" in err) == (1, True, True)


async def test_a_reply_that_has_no_thread_exits_with_1(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    await world.ask()
    await world.settle()
    assert (await world.command("notify", "--question", "Q-1", "Hello"))[0] == 1


@pytest.mark.parametrize(
    "arguments",
    [("-",), ("Hi", "--question", "Q-9"), ("Hi", "--to", "nobody"), ("-", "--context-file", "-")],
    ids=" ".join,
)
async def test_a_mistake_exits_with_2(world, arguments):
    await world.with_slack().start()
    assert ((await world.command("notify", *arguments))[0], world.slack.cards()) == (2, [])


async def test_list_counts_the_replies_to_a_notice(world):
    await world.with_slack().start()
    await world.command("notify", "Done")
    await comment(world)
    line = (await world.command("list"))[1]
    assert (line.split()[1], line.endswith("Done  [1 comment, 1 unread]\n")) == ("sent", True)


async def test_show_prints_the_exchange_in_order(world):
    await world.with_slack().start()
    await world.command("notify", "Done")
    await comment(world)
    await world.command("notify", "--question", "Q-1", "You asked for it")
    out = (await world.command("show", "Q-1"))[1]
    places = [out.index(part) for part in ("Q-1 is a notice", f"commented: {WHY}", "wrote: You asked for it")]
    assert places == sorted(places)


async def test_an_empty_question_sends_no_notice(world):
    await world.with_slack().start()
    code, _, _ = await world.command("notify", "--question", "", "Because")
    assert (code, world.slack.cards()) == (2, [])


async def test_the_error_says_that_a_question_may_be_another_agents(world):
    await world.with_slack().start()
    await world.rest("POST", "/api/v1/messages", await world.add_key("other"), json={"text": "Done"})
    code, _, err = await world.command("notify", "--question", "Q-1", "Because")
    assert (code, "Only the agent that asked" in err) == (2, True)
