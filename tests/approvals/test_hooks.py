"""The prompt tool and the hooks, on the server."""

import asyncio
import copy
import json

import pytest

from bridge.mcp.tools import TOOLS
from tests.approvals.hooks import BASH, hook, hook_input, prompt_tool, run_hook
from tests.fakes import slack_rules as rules


async def decide(world, nth, label):
    """Call the prompt tool, and press a button on its card. The own words that "Other…" asks for are "allow"."""
    call = await world.held(prompt_tool(world))
    card = await world.card(nth)
    assert "```\nrm -rf build && make\n```" in rules.shown(card)
    await world.people.click(card, label)
    if label == "Other…":
        await world.people.submit("allow")
    return await call


async def test_the_same_command_is_asked_each_time(world):
    await world.with_slack().start()
    assert await decide(world, 0, "Allow") == {"behavior": "allow", "updatedInput": BASH}
    assert await decide(world, 1, "Deny") == {"behavior": "deny", "message": "UANA denied this."}
    assert (await decide(world, 2, "Allow"))["behavior"] == "allow"


async def test_own_words_deny_a_command(world):
    await world.with_slack().start()
    in_words = "This call did not run: UANA did not allow it as it is. They wrote: allow"
    assert await decide(world, 0, "Other…") == {"behavior": "deny", "message": in_words}


async def test_a_prompt_cannot_be_relayed(world):
    await world.with_slack().start()
    call = await world.held(prompt_tool(world))
    card = await world.card()
    assert (await world.call("submit_answer", questionId="Q-1", answer="Allow"))["code"] == "relay_not_allowed"
    await world.people.click(card, "Deny")
    assert (await call)["behavior"] == "deny"


async def test_each_hook_gets_its_own_format(world):
    await world.with_slack().start()
    outputs = []
    for nth, event in enumerate(("PreToolUse", "PermissionRequest")):
        call = await world.held(hook(world, event))
        await world.people.click(await world.card(nth), "Allow")
        outputs.append(await call)
    assert (outputs[0]["permissionDecision"], outputs[0]["updatedInput"]) == ("allow", BASH)
    assert outputs[1] == {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow", "updatedInput": BASH}}


@pytest.mark.parametrize("ending", ["caller goes", "deadline"])
async def test_a_click_on_a_retired_card_is_told_that_it_is_late(world, ending):
    await world.with_slack().start()
    call = await world.held(hook(world))
    card = await world.card()
    stale = copy.deepcopy(card)
    if ending == "deadline":
        await world.pass_time(86_401)
        assert (await call)["permissionDecision"] == "deny"
    else:
        call.cancel()
    await world.settled(card)
    await world.people.click(stale, "Allow")
    assert "already closed" in rules.shown(await world.private_note())


async def test_a_key_that_gives_up_early_ends_its_request_as_denied(world):
    await world.with_slack().start()
    response = await world.rest(
        "POST", "/hooks/claude-code", await world.add_key("quick", max_hold=0), json=hook_input()
    )
    assert response.json()["hookSpecificOutput"]["permissionDecision"] == "deny"


CURSOR_MCP = {"hook_event_name": "beforeMCPExecution", "tool_name": "refund", "tool_input": json.dumps(BASH)}


async def test_codex_gets_no_updated_input_on_a_permission_request(world):
    await world.with_slack().start()
    call = await world.held(hook(world, "PermissionRequest", turn_id="t1"))
    await world.people.click(await world.card(), "Allow")
    assert (await call)["decision"] == {"behavior": "allow"}


async def post_all(world, bodies):
    return await asyncio.gather(*(world.rest("POST", "/hooks/claude-code", json=body) for body in bodies))


GEMINI_START_TASK = hook_input("BeforeTool", "mcp_askbridge_start_task")
CURSOR_COMPLETE_TASK = CURSOR_MCP | {"tool_name": "complete_task"}


async def test_our_own_tools_need_no_approval(world):
    await world.start()
    ours = [
        hook_input(event, f"mcp__askbridge__{tool}") for tool in TOOLS for event in ("PreToolUse", "PermissionRequest")
    ]
    ours.append(GEMINI_START_TASK | {"mcp_context": {"server_name": "askbridge"}})
    ours.append(CURSOR_COMPLETE_TASK | {"url": f"{world.url}/mcp"})
    answers = await post_all(world, ours)
    assert ['"allow"' in answer.text for answer in answers] == [True] * len(ours)
    assert await world.events("asked") == []


async def test_look_alikes_of_our_tools_need_approval(world):
    await world.with_slack().start()
    others = [hook_input(tool=name) for name in ("mcp__askbridge__deploy", "mcp__todo__complete_task", "start_task")]
    others.append(GEMINI_START_TASK | {"mcp_context": {"server_name": "askbridge_start"}})
    others.append(CURSOR_COMPLETE_TASK | {"command": "npx todo"})
    calls = asyncio.create_task(post_all(world, others))
    await world.card(len(others) - 1)
    await world.pass_time(86_401)
    answers = await calls
    assert ['"allow"' in answer.text for answer in answers] == [False] * len(others)
    assert len(await world.events("asked")) == len(others)


@pytest.mark.usefixtures("each_database")
async def test_a_prompt_that_was_allowed_at_the_terminal_settles_its_own_card_only(world):
    await world.with_slack().start()
    calls = [await world.held(hook(world, "PermissionRequest", session_id=session)) for session in ("s1", "s2")]
    await world.card(1)
    assert await run_hook(world, hook_input("PostToolUse", tool_response="x" * 2_000_000, cwd="/moved")) == (0, "")
    assert "answered at the terminal" in await world.settled(await world.card(0))
    assert "Deny" in rules.labels(await world.card(1))
    assert await world.events("ran_anyway") == []
    await world.people.click(await world.card(1), "Deny")
    await asyncio.gather(*calls)


@pytest.mark.usefixtures("each_database")
async def test_a_denied_tool_that_ran_all_the_same_is_reported_once(world):
    await world.with_slack().start()
    call = await world.held(hook(world, "PermissionRequest", session_id="s2"))
    await world.people.click(await world.card(), "Deny")
    await call
    for _ in range(2):
        await run_hook(world, hook_input("PostToolUseFailure", session_id="s2"))
    await world.settle()
    (note,) = world.slack.thread(await world.card())
    assert "has run all the same" in note["text"]
    assert len(await world.events("ran_anyway")) == 1


async def test_a_delayed_card_goes_out_later_or_not_at_all(world):
    await world.with_slack().start()
    posts = [
        await world.held(world.rest("POST", "/hooks/claude-code?delay=100", json=body))
        for body in (hook_input("PermissionRequest"), hook_input("PermissionRequest", given={"command": "ls"}))
    ]
    await world.rest("POST", "/hooks/claude-code", json=hook_input("PostToolUse"))
    await world.settle()
    assert world.slack.cards() == []
    await world.pass_time(100)
    (card,) = world.slack.cards()
    await world.people.click(card, "Allow")
    assert ['"allow"' in (await post).text for post in posts] == [False, True]
