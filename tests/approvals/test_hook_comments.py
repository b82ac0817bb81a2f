"""Comments on the cards of hooks, of the prompt tool, and of AskUserQuestion."""

import json

import pytest

from tests.approvals.comments import AWAY, WHY, absence_notice, comment
from tests.approvals.hooks import BASH, hook, hook_input, prompt_tool
from tests.channels.email.webhook import SECRET

FORMATS = {
    "claude-code": hook_input(),
    "a prompt": hook_input("PermissionRequest"),
    "codex": hook_input(turn_id="1"),
    "gemini": hook_input("BeforeTool", "run_shell_command"),
    "cursor": {"hook_event_name": "beforeShellExecution", "conversation_id": "c1", "cwd": "/srv", **BASH},
}
OPTIONS = [{"label": "Red"}, {"label": "Blue"}]
COLOURS = {"questions": [{"question": f"Colour of the {part}?", "options": OPTIONS} for part in ("door", "roof")]}


async def output_of(world, body):
    return (await world.rest("POST", "/hooks/claude-code", json=body)).text


async def interrupted(world, call, nth=0):
    await world.with_slack().start()
    waiting = await world.held(call)
    return await comment(world, nth=nth), await waiting


@pytest.mark.parametrize("body", FORMATS.values(), ids=FORMATS)
async def test_the_repeat_of_an_interrupted_call_gets_its_allow(world, body):
    card, told = await interrupted(world, output_of(world, body | {"tool_use_id": "t1"}))
    assert ('"deny"' in told, '"This call did not run' in told, WHY in told) == (True, True, True)
    repeat = await world.held(output_of(world, body | {"tool_use_id": "t2"}))
    await world.people.click(card, "Allow")
    assert ('"allow"' in await repeat, len(await world.events("asked"))) == (True, 1)


async def test_the_prompt_tools_repeat_gets_its_allow(world):
    card, told = await interrupted(world, prompt_tool(world))
    assert (told["behavior"], WHY in told["message"]) == ("deny", True)
    await world.people.click(card, "Allow")
    assert await prompt_tool(world) == {"behavior": "allow", "updatedInput": BASH}


@pytest.mark.parametrize("other", [{"session_id": "s2"}, {"agent_id": "sub"}, {"event": "PermissionRequest"}], ids=str)
async def test_the_same_call_from_elsewhere_is_no_repeat(world, other):
    card, _ = await interrupted(world, hook(world))
    await world.people.click(card, "Allow")
    call = await world.held(hook(world, **other))
    assert (call.done(), len(await world.events("asked"))) == (False, 2)
    call.cancel()


async def test_an_allow_long_after_an_interruption_serves_the_repeat(world):
    card, _ = await interrupted(world, hook(world))
    await world.pass_time(3_600)
    await world.people.click(card, "Allow")
    assert (await hook(world))["permissionDecision"] == "allow"


async def test_an_automatic_comment_is_told_when_time_runs_out(world):
    await world.with_email(inbound_secret=SECRET).start()
    waiting = await world.held(hook(world, session_id=""))  # with no session, its card expires
    await absence_notice(world)
    await world.pass_time(541)
    told = (await waiting)["permissionDecisionReason"]
    assert (told.startswith("Nobody answered"), AWAY in told) == (True, True)


async def test_a_comment_on_a_prompt_that_the_terminal_had_allowed_is_told_after_the_call(world):
    card, _ = await interrupted(world, hook(world, "PermissionRequest"))
    told = (await hook(world, "PostToolUse"))["additionalContext"]
    assert (told.startswith("This call has run"), WHY in told) == (True, True)
    assert "answered at the terminal" in await world.settled(card)


async def test_a_comment_that_the_model_has_had_is_not_told_after_the_call(world):
    await interrupted(world, hook(world, "PermissionRequest"))
    repeat = await world.held(hook(world, "PermissionRequest"))
    assert json.loads(await output_of(world, hook_input("PostToolUse"))) == {}
    await repeat


def ask_colours(world, event="PreToolUse", **more):
    return hook(world, event, "AskUserQuestion", COLOURS, **more)


async def test_a_comment_on_a_later_question_interrupts_ask_user_question(world):
    _, told = await interrupted(world, ask_colours(world, tool_use_id="t1"), nth=1)
    assert (told["permissionDecision"], WHY in told["permissionDecisionReason"]) == ("deny", True)
    assert await world.events("cancelled") == []


async def test_the_repeat_of_ask_user_question_keeps_earlier_answers(world):
    await world.with_slack().start()
    first = await world.held(ask_colours(world, tool_use_id="t1"))
    await world.people.click(await world.card(0), "Red")
    roof = await comment(world, nth=1)
    await first
    repeat = await world.held(ask_colours(world, tool_use_id="t2"))
    await world.people.click(roof, "Blue")
    answers = (await repeat)["updatedInput"]["answers"]
    assert (list(answers.values()), len(await world.events("asked"))) == (["Red", "Blue"], 2)


async def test_the_second_hook_of_a_late_repeat_gets_the_same_answers(world):
    await interrupted(world, ask_colours(world, tool_use_id="t1"))
    for nth in range(2):
        await world.people.click(await world.card(nth), "Red")
    await world.pass_time(120)
    repeat = await ask_colours(world, tool_use_id="t2")
    assert (await ask_colours(world, "PermissionRequest"))["decision"]["updatedInput"] == repeat["updatedInput"]


async def test_a_send_message_whose_server_cursor_does_not_name_is_gated(world):
    await world.with_slack().start()
    given = {"text": "Hello", "questionId": "Q-1"}
    call = await world.held(output_of(world, hook_input("preToolUse", "MCP:send_message", given)))
    assert not call.done()
    call.cancel()


async def test_a_repeat_with_another_description_runs_what_the_card_shows(world):
    card, _ = await interrupted(world, hook(world))
    repeat = await world.held(hook(world, given=BASH | {"description": "Rebuild (retry)"}))
    assert len(await world.events("asked")) == 1
    await world.people.click(card, "Allow")
    assert (await repeat)["updatedInput"] == BASH


@pytest.mark.parametrize(("tool", "change"), [("Bash", {"timeout": 5}), ("mcp__ci__Bash", {"description": "Other"})])
async def test_a_change_that_may_matter_is_no_repeat(world, tool, change):
    await interrupted(world, hook(world, tool=tool))
    call = await world.held(hook(world, tool=tool, given=BASH | change))
    assert len(await world.events("asked")) == 2
    call.cancel()
