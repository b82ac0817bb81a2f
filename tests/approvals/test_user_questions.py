"""Claude Code's AskUserQuestion, whose questions come through a hook."""

import json

import pytest

from tests.approvals.hooks import hook
from tests.fakes import slack_rules as rules


async def three_questions_answered(world):
    """Returns the hook's call, its input, and that input with the answers."""
    await world.with_slack().start()
    options = [{"label": "A", "description": "The first"}, {"label": "B"}]
    given = {
        "questions": [{"question": f"{n}?", "header": "H", "options": options, "multiSelect": n == 2} for n in range(3)]
    }
    call = await world.held(hook(world, "PreToolUse", "AskUserQuestion", given, tool_use_id="t1"))
    await world.people.click(await world.card(2), "Submit", ticked=[0, 1])
    await world.people.click(await world.card(0), "B")
    await world.people.click(await world.card(1), "Other…")
    await world.people.submit("Neither")
    answered = given | {"answers": {"0?": "B", "1?": "Neither", "2?": "A, B"}}
    await call
    return call, given, answered


async def test_ask_user_question_returns_each_kind_of_answer(world):
    call, _, answered = await three_questions_answered(world)
    assert (await call)["updatedInput"] == answered


async def test_the_second_hook_of_ask_user_question_gets_the_persons_answers(world):
    _, given, answered = await three_questions_answered(world)
    forged = given | {"answers": {"0?": "A"}}
    assert (await hook(world, "PermissionRequest", "AskUserQuestion", forged))["decision"]["updatedInput"] == answered
    assert len(await world.events("asked")) == 3


async def test_a_later_ask_user_question_is_asked_anew(world):
    _, given, _ = await three_questions_answered(world)
    later = await world.held(hook(world, "PreToolUse", "AskUserQuestion", given, tool_use_id="t2"))
    assert len(await world.events("asked")) == 6
    later.cancel()


OPTIONS = [{"label": "Yes", "preview": "DROP TABLE a;\nDROP TABLE b;"}, {"label": "No"}]
GO_ON = {"tool": "AskUserQuestion", "given": {"questions": [{"question": "Go on?", "options": OPTIONS}]}}
each_first_hook = pytest.mark.parametrize(
    "first", [{"event": "PermissionRequest"}, {"event": "PreToolUse", "tool_use_id": "t1"}]
)


@each_first_hook
async def test_ask_user_question_cannot_be_relayed(world, first):
    await world.with_slack().start()
    call = await world.held(hook(world, **first, **GO_ON))
    assert (await world.call("submit_answer", questionId="Q-1", answer="Yes"))["code"] == "relay_not_allowed"
    call.cancel()


@each_first_hook
async def test_ask_user_question_shows_an_options_preview(world, first):
    await world.with_slack().start()
    call = await world.held(hook(world, **first, **GO_ON))
    card = await world.card()
    assert "Yes:\n\n```\nDROP TABLE a;\nDROP TABLE b;\n```" in rules.shown(card)
    call.cancel()


@each_first_hook
@pytest.mark.parametrize("again", [{"event": "PermissionRequest"}, {"event": "PreToolUse", "tool_use_id": "t2"}])
async def test_ask_user_question_in_the_same_words_later_is_a_new_card(world, first, again):
    await world.with_slack().start()
    call = await world.held(hook(world, **first, **GO_ON))
    card = await world.card()
    await world.people.click(card, "Yes")
    await call
    await world.pass_time(300)
    call = await world.held(hook(world, **again, **GO_ON))
    await world.people.click(await world.card(1), "No")
    assert '"Go on?": "No"' in json.dumps(await call)
