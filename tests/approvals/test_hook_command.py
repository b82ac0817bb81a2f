"""`askbridge hook`, in a process of its own, as an agent program runs it."""

import asyncio
import json
import os
import subprocess

import pytest

from tests.approvals.hooks import BASH, hook_input, run_hook
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment, free_port
from tests.world import ASKBRIDGE, eventually


def plant_another_servers_address(world):
    (world.folder / ".env").write_text("ASKBRIDGE_URL=http://127.0.0.1:9\n")  # as an agent could write it


async def test_the_command_hook_passes_on_the_servers_decision(world):
    await world.with_slack().start()
    plant_another_servers_address(world)
    call = asyncio.create_task(world.command("hook", stdin=json.dumps(hook_input())))
    await world.people.click(await world.card(), "Allow")
    assert json.loads((await call)[1])["hookSpecificOutput"]["permissionDecision"] == "allow"


@pytest.mark.parametrize(("event", "is_denied"), [("PreToolUse", True), ("PermissionRequest", False)])
async def test_with_no_decision_a_gate_denies_but_a_dialog_stays(world, event, is_denied):
    await world.start()
    plant_another_servers_address(world)
    for broken in ({"api_key": "wrong"}, {"port": free_port()}):
        code, answer = await run_hook(world.set(**broken), hook_input(event))
        assert (code, "deny" in json.dumps(answer), bool(answer)) == (0, is_denied, is_denied)


async def test_the_command_hook_blocks_on_input_that_is_not_json(world):
    assert (await world.command("hook", stdin="nonsense"))[0] == 2


CURSOR_MCP = {"hook_event_name": "beforeMCPExecution", "tool_name": "refund", "tool_input": json.dumps(BASH)}
SHELL = {"hook_event_name": "beforeShellExecution", "conversation_id": "c1", "command": BASH["command"], "cwd": "/srv"}
each_other_format = pytest.mark.parametrize(
    ("body", "field"),
    [(hook_input("BeforeTool", "run_shell_command"), "decision"), (SHELL, "permission"), (CURSOR_MCP, "permission")],
    ids=["Gemini", "Cursor's shell", "Cursor's MCP"],
)


@each_other_format
async def test_a_program_gets_the_decision_in_its_own_format(world, body, field):
    await world.with_slack().start()
    world.set(api_key=await world.add_key("editor", max_hold=0 if field == "permission" else None))
    for nth, label in enumerate(("Allow", "Deny")):
        call = asyncio.create_task(run_hook(world, body))
        card = await world.card(nth)
        await world.people.click(card, label)
        assert (await call)[1][field] == label.lower()
        assert BASH["command"] in rules.shown(card)


@each_other_format
async def test_a_server_that_is_down_is_a_denial_in_the_programs_own_format(world, body, field):
    code, answer = await run_hook(world.set(port=free_port()), body)
    assert code == 0
    assert answer[field] == "deny"
    assert "It may be down" in json.dumps(answer)


@pytest.mark.parametrize("event", ["beforeReadFile", "ToolWillRun", "pre_run_command"])
async def test_an_unknown_event_before_a_tool_is_blocked_by_name(world, event):
    code, said = await run_hook(world, {"hook_event_name": event})
    assert code == 2
    assert event in said


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "BeforeModel", "AfterTool", "PostToolUse"])
async def test_other_events_pass_in_silence_even_with_no_server(world, event):
    assert await run_hook(world, hook_input(event)) == (0, "")


async def test_the_hook_denies_by_itself_when_its_time_is_up(world):
    await world.with_slack().start()
    _, answer = await run_hook(world, hook_input(), "--wait", "2")
    reason = answer["hookSpecificOutput"]["permissionDecisionReason"]
    assert "Nobody has answered yet" in reason or "nobody answered within" in reason  # if the server was slow
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    await eventually(lambda: "stopped waiting" in rules.shown(world.slack.cards()[0]))


async def test_the_hook_denies_a_call_that_is_too_large(world):
    await world.start()
    _, answer = await run_hook(world, hook_input(tool="Write", given={"content": "x" * 5_000_000}))
    assert "over the limit" in answer["hookSpecificOutput"]["permissionDecisionReason"]


async def test_the_hook_stops_waiting_when_its_program_is_gone(world):
    await world.with_slack().start()
    reading, writing = os.pipe()
    streams = {"stdin": subprocess.PIPE, "stdout": writing, "stderr": subprocess.DEVNULL}
    hook = await asyncio.create_subprocess_exec(*ASKBRIDGE, "hook", env=clean_environment(**world.env), **streams)
    os.close(writing)
    ended = asyncio.create_task(hook.communicate(json.dumps(hook_input()).encode()))
    await world.card()
    os.close(reading)
    await asyncio.wait_for(ended, 30)
    assert hook.returncode != 0
