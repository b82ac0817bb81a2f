"""Two calls that differ in anything that reaches the tool share no card's text, no Allow and no exact grant.

tests/client/test_frameworks.py checks the same of the frameworks' adapters.
"""

import asyncio
import json
from collections import defaultdict

import pytest
from askbridge_client import AsyncClient

from bridge.approvals import preview, scopes
from bridge.approvals.arguments import ApprovalArguments
from bridge.core.arguments import parse
from channels.slack.mrkdwn import markdown_sections
from tests.approvals import near_misses
from tests.fakes import slack_rules as rules
from tests.fakes.gate_client import LineClient
from tests.world import KEY

pytestmark = pytest.mark.slow

COUNT = 24
HOOKS = {
    "Claude Code": {"hook_event_name": "PreToolUse", "tool_name": "Bash"},
    "Claude Code's prompt": {"hook_event_name": "PermissionRequest", "tool_name": "mcp__bank__refund"},
    "Codex": {"hook_event_name": "PreToolUse", "tool_name": "Bash", "turn_id": "t"},
    "Gemini": {"hook_event_name": "BeforeTool", "tool_name": "mcp_a_b_c", "mcp_context": {"server_name": "a"}},
    "Cursor": {"hook_event_name": "beforeMCPExecution", "tool_name": "refund", "url": "https://bank.test/?k=1"},
    "Cursor's preToolUse": {"hook_event_name": "preToolUse", "tool_name": "Shell"},
    "VS Code": {"hookEventName": "PreToolUse", "tool_name": "run_in_terminal"},
}
OTHER_SERVERS = {"mcp_context": {"server_name": "a_b"}, "url": "https://bank.test/?k=2"}


@pytest.fixture
async def running(world):
    return await world.with_slack().start()


def with_input(body, name, text):
    """Put an input in a body as it was written."""
    return f'{json.dumps(body)[:-1]}, "{name}": {text}}}'


@pytest.mark.parametrize("program", HOOKS)
async def test_through_a_hook(running, program):
    body = HOOKS[program] | {"session_id": "s", "cwd": "/srv"}
    inputs = near_misses.inputs(list(HOOKS).index(program), COUNT)
    bodies = [with_input(body, "tool_input", text) for text in inputs]
    others = [{"cwd": "/srv "}, *({name: value} for name, value in OTHER_SERVERS.items() if name in body)]
    bodies += [with_input(body | other, "tool_input", inputs[0]) for other in others]
    calls = asyncio.gather(*(running.rest("POST", "/hooks/claude-code", content=each) for each in bodies))
    await near_misses.assert_nothing_is_shared(running, len(bodies))
    assert all('"allow"' in response.text for response in await calls)


async def test_over_rest(running):
    body, inputs = {"tool": "Bash", "session": "s", "holdSeconds": 0}, near_misses.inputs(10, COUNT)
    others = [{"tool": "Bash "}, {"server": "a"}, {"receiver": "a"}, {"tool": "Bash on a"}, {"folder": "a"}]
    bodies = [with_input(body, "input", text) for text in inputs]
    bodies += [with_input(body | other, "input", inputs[0]) for other in others]
    for each in bodies:
        await running.rest("POST", "/api/v1/approvals", content=each)
    await near_misses.assert_nothing_is_shared(running, len(bodies))


async def test_through_a_gate(running):
    client = await LineClient.gate(running)
    inputs = near_misses.inputs(11, COUNT)
    for number, text in enumerate(inputs):
        params = with_input({"name": "refund"}, "arguments", text)
        client.send(with_input({"jsonrpc": "2.0", "id": f"c{number}", "method": "tools/call"}, "params", params))
    await near_misses.assert_nothing_is_shared(running, COUNT)
    await asyncio.gather(*(client.reply_to(f"c{number}") for number in range(COUNT)))
    await client.close()


async def test_through_the_clients_decorator(running):
    class Account:
        @AsyncClient(running.url, KEY).require_approval(session="s")
        async def act(self, **given):
            return given

    accounts = [Account(), Account()]
    inputs = [*map(json.loads, near_misses.inputs(12, COUNT // 2, exact_numbers=False))]
    calls = asyncio.gather(*(account.act(**given) for account in accounts for given in inputs))
    await near_misses.assert_nothing_is_shared(running, COUNT)
    assert await calls == inputs * 2


@pytest.mark.parametrize("tool", ["Bash", "Edit", "Write", "MultiEdit", "apply_patch", "run", "refund"])
def test_thousands_of_near_misses_are_told_apart(tool):
    by_text, by_grant = defaultdict(list), defaultdict(list)
    for text in near_misses.inputs(len(tool), 1_500):
        call = parse(ApprovalArguments, {"tool": tool, "input": text})
        question, context, _ = preview.describe(call)
        drawn = rules.shown({"blocks": list(markdown_sections(context))})
        by_text[near_misses.as_seen(f"{question}\n{drawn}")].append(text)
        by_grant[repr(scopes.of(call, None).key)].append(text)
    assert [alike for alike in (*by_text.values(), *by_grant.values()) if alike[1:]] == []


def test_two_calls_that_differ_only_where_they_are_cut_are_drawn_apart():
    calls = [ApprovalArguments(tool="sql", input={"query": "SELECT 1;\n" * 9_000 + end}) for end in "ab"]
    assert len({preview.describe(call).context for call in calls}) == 2
