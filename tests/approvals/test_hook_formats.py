"""Programs that run a hook which was written for another, or that say more than Claude Code does."""

import asyncio
import json

import pytest

from bridge.connect.base import Connection
from bridge.connect.clients import CLIENTS
from bridge.core.errors import invalid
from bridge.hooks import server_names
from bridge.hooks.tool_names import is_gated
from tests.approvals.hooks import BASH, hook, hook_input, run_hook
from tests.approvals.test_grants import grant_button
from tests.fakes import slack_rules as rules

CURSOR = {"conversation_id": "c1", "cursor_version": "2.4", "cwd": "/srv"}
VS_CODE = {"hookEventName": "PreToolUse", "timestamp": "2026-12-01T10:00:00Z", "sessionId": "s1", "cwd": "/srv"}
PATCH = "*** Begin Patch\n*** Add File: a.py\n+a\n*** End Patch"


def written_hooks(client, *gates):
    files = CLIENTS[client].files(Connection(url="http://127.0.0.1:9", key="k", gates=gates))
    return {edit.keys[1]: edit.wanted for edit in files[-1].edits if edit.keys[0] == "hooks" and edit.wanted}


def matcher_for(*gates):
    (group,) = written_hooks("claude-code", *gates)["PreToolUse"]
    assert f"--match '{group['matcher']}'" in group["hooks"][0]["command"]
    return group["matcher"]


async def post(world, body):
    return (await world.rest("POST", "/hooks/claude-code", json=body)).json()


@pytest.mark.parametrize(
    ("gate", "client", "gated", "free"),
    [
        ("Bash", "claude-code", ["Bash", "Monitor", "PowerShell"], ["Read", "Shell"]),
        ("Bash", "cursor", ["Shell"], ["Read", "Write", "MCP:refund"]),
        ("Bash", "vscode", ["run_in_terminal"], ["read_file", "mcp_bank_refund"]),
        ("Edit", "cursor", ["Write", "Delete"], ["Shell"]),
        ("Edit", "vscode", ["replace_string_in_file"], ["run_in_terminal"]),
        ("mcp__bank__*", "cursor", ["MCP:refund"], ["Shell"]),
        ("mcp__bank__*", "claude-code", ["mcp__bank__refund"], ["mcp__docs__search"]),
    ],
)
def test_claude_codes_gate_holds_for_the_tools_that_do_the_same(gate, client, gated, free):
    assert [tool for tool in [*gated, *free] if is_gated(matcher_for(gate), client, tool)] == gated


@pytest.mark.parametrize(
    ("common", "shell", "reader"),
    [(CURSOR | {"hook_event_name": "preToolUse"}, "Shell", "Read"), (VS_CODE, "run_in_terminal", "read_file")],
    ids=["Cursor", "VS Code"],
)
async def test_an_editor_that_runs_claude_codes_hook_is_asked_only_about_its_shell(world, common, shell, reader):
    await world.with_slack().start()
    flags = ("--match", matcher_for("Bash"))
    assert await run_hook(world, common | {"tool_name": reader, "tool_input": {"path": "a"}}, *flags) == (0, {})
    call = asyncio.create_task(run_hook(world, common | {"tool_name": shell, "tool_input": BASH}, *flags))
    await world.people.click(await world.card(), "Deny")
    code, answer = await call
    decision = answer["permission"] if shell == "Shell" else answer["hookSpecificOutput"]["permissionDecision"]
    assert (code, decision, len(world.slack.cards())) == (0, "deny", 1)


async def test_what_vs_code_sends_after_a_tool_blocks_nothing(world):
    assert await run_hook(world, VS_CODE | {"hookEventName": "PostToolUse", "tool_name": "a"}) == (0, "")


def test_each_of_cursors_tools_has_one_hook():
    assert list(written_hooks("cursor", "Write")) == ["preToolUse"]
    everything = written_hooks("cursor", "*")
    assert everything["preToolUse"][0]["matcher"] == "^(Write|Delete|Read|Grep|Task)$"
    assert len(everything) == 3


async def test_an_edit_of_cursors_write_goes_back_in_its_format(world):
    await world.with_slack().start()
    given = {"file_path": "/srv/a.py", "content": "a"}
    body = CURSOR | {"hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": given}
    call = await world.held(post(world, body))
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"content": "b"})
    assert (await call)["updated_input"] == given | {"content": "b"}


@pytest.mark.parametrize("field", ["url", "command", "mcp_server_name"])
async def test_two_of_cursors_servers_with_one_tool_name_are_two_calls(world, field):
    await world.with_slack().start()
    body = CURSOR | {"hook_event_name": "beforeMCPExecution", "tool_name": "refund", "tool_input": '{"amount": 12}'}
    first = await world.held(post(world, body | {field: "bank-test"}))
    await world.people.click(await world.card(), "Allow for this session")
    await first
    second = await world.held(post(world, body | {field: "bank-live"}))
    assert "Allow refund on bank-live?" in rules.shown(await world.card(1))
    second.cancel()


async def test_a_tool_whose_server_cursor_does_not_name_gets_no_grant(world):
    await world.with_slack().start()
    body = CURSOR | {"hook_event_name": "preToolUse", "tool_name": "MCP:complete_task", "tool_input": {}}
    call = await world.held(post(world, body))
    assert grant_button(await world.card()) is None
    assert (await post(world, body | {"tool_name": "MCP:request_input"}))["permission"] == "allow"
    call.cancel()


@pytest.mark.parametrize(
    "address",
    [
        "https://bank.test/mcp?key={}",
        "https://me:{}@bank.test/mcp",
        "https://bank.test/s/0123456789abcdef{}/mcp",
        "npx bank.test --api-key={}",
        "npx bank.test --token {} --verbose",
        "npx bank.test --header Authorization: Bearer {}",
        "docker run bank.test -e BANK_SECRET={}",
    ],
)
def test_a_servers_name_holds_no_secret_yet_differs_with_it(address):
    names = [server_names.shown(address.format(secret)) for secret in ("hunter", "swordfish")]
    assert "hunter" not in names[0]
    assert "bank.test" in names[0]
    assert names[0] != names[1]


async def test_a_review_of_codexs_sends_no_card(world):
    await world.with_slack().start()
    body = hook_input(turn_id="t", review_only=True)
    assert await run_hook(world, body) == (0, {})
    assert await post(world, body) == {}
    assert await world.events("asked") == []


async def test_a_patch_inside_an_allowed_command_needs_no_second_card(world):
    await world.with_slack().start()
    shell = await world.held(
        hook(world, given={"command": f"apply_patch <<E\n{PATCH}\nE"}, turn_id="t", tool_use_id="1")
    )
    await world.people.click(await world.card(), "Allow")
    await shell
    inner = await hook(world, tool="apply_patch", given={"command": PATCH}, turn_id="t", parent_tool_use_id="1")
    assert (inner["permissionDecision"], len(await world.events("asked"))) == ("allow", 1)


async def test_a_patch_inside_a_command_that_nobody_saw_is_asked_about(world):
    await world.with_slack().start()
    call = await world.held(
        hook(world, tool="apply_patch", given={"command": PATCH}, turn_id="t", parent_tool_use_id="1")
    )
    assert "in any folder" in grant_button(await world.card())
    call.cancel()


async def test_a_number_keeps_every_digit_through_the_hook(world):
    await world.with_slack().start()
    text = json.dumps(hook_input(tool="mcp__bank__pay", given={"amount": 0})).replace(": 0", ": 1.000000000000000001")
    call = asyncio.create_task(world.command("hook", stdin=text))
    assert "amount: 1.000000000000000001" in rules.shown(await world.card())
    await world.people.click(await world.card(), "Allow")
    assert '"updatedInput": {"amount": 1.000000000000000001}' in (await call)[1]


async def test_ask_user_question_whose_write_is_run_twice_is_one_set_of_cards(world, monkeypatch):
    await world.with_slack().start()
    write = world.core.db.write

    def refuse(_):
        raise invalid("Another call's mistake.")

    async def beside_a_refusal(work, **options):
        """Share the commit with a write that fails, after which each of them is run again."""
        result, _ = await asyncio.gather(write(work, **options), write(refuse), return_exceptions=True)
        return result

    monkeypatch.setattr(world.core.db, "write", beside_a_refusal)
    given = {"questions": [{"question": f"{n}?", "options": [{"label": "A"}, {"label": "B"}]} for n in range(2)]}
    call = await world.held(hook(world, "PermissionRequest", "AskUserQuestion", given))
    for nth in range(2):
        await world.people.click(await world.card(nth), "B")
    assert (await call)["decision"]["updatedInput"]["answers"] == {"0?": "B", "1?": "B"}
    assert len(world.slack.cards()) == 2
