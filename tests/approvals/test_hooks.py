"""Claude Code's prompt tool and hooks."""

import asyncio
import copy
import json
import subprocess
import sys

import pytest

from bridge.approvals import preview
from bridge.approvals.arguments import ApprovalArguments
from bridge.mcp.tools import TOOLS
from tests.fakes import slack_rules as rules
from tests.fakes.machine import free_port

BASH = {"command": "rm -rf build && make", "description": "Rebuild"}


def describe(tool, given, folder):
    return preview.describe(ApprovalArguments(tool=tool, input=given, folder=folder))


def hook_input(event="PreToolUse", tool="Bash", given=BASH, **more):
    return {
        "hook_event_name": event,
        "session_id": "s1",
        "cwd": "/srv/shop",
        "tool_name": tool,
        "tool_input": given,
        **more,
    }


async def hook(world, *arguments, **more):
    return (await world.rest("POST", "/hooks/claude-code", json=hook_input(*arguments, **more))).json()[
        "hookSpecificOutput"
    ]


async def prompt_tool(world):
    async with world.client() as client:
        result = await client.call_tool("request_permission", {"tool_name": "Bash", "input": BASH})
    assert (result.structured_content, len(result.content)) == (None, 1)
    return json.loads(result.content[0].text)


async def test_the_same_command_is_asked_each_time_and_own_words_deny_it(world):
    await world.with_slack().start()
    decisions = []
    for nth, label in enumerate(("Allow", "Deny", "Other…")):
        call = await world.held(prompt_tool(world))
        card = await world.card(nth)
        assert "```\nrm -rf build && make\n```" in rules.shown(card)
        assert (await world.call("submit_answer", questionId=f"Q-{nth + 1}", answer="Allow"))[
            "code"
        ] == "relay_not_allowed"
        await world.people.click(card, label)
        if label == "Other…":
            await world.people.submit("allow")
        decisions.append(await call)
    in_words = "This call did not run: UANA did not allow it as it is. They wrote: allow"
    denials = [{"behavior": "deny", "message": message} for message in ("UANA denied this.", in_words)]
    assert decisions == [{"behavior": "allow", "updatedInput": BASH}, *denials]


async def test_each_hook_gets_its_own_format(world):
    await world.with_slack().start()
    outputs = []
    for nth, event in enumerate(("PreToolUse", "PermissionRequest")):
        call = await world.held(hook(world, event))
        await world.people.click(await world.card(nth), "Allow")
        outputs.append(await call)
    assert (outputs[0]["permissionDecision"], outputs[0]["updatedInput"]) == ("allow", BASH)
    assert outputs[1] == {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow", "updatedInput": BASH}}


async def test_ask_user_question_fires_both_hooks_and_asks_each_once(world):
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
    assert (await call)["updatedInput"] == answered
    forged = given | {"answers": {"0?": "A"}}
    assert (await hook(world, "PermissionRequest", "AskUserQuestion", forged))["decision"]["updatedInput"] == answered
    assert len(await world.events("asked")) == 3
    later = await world.held(hook(world, "PreToolUse", "AskUserQuestion", given, tool_use_id="t2"))
    assert len(await world.events("asked")) == 6
    later.cancel()


@pytest.mark.parametrize("ending", ["caller goes", "deadline"])
async def test_the_card_is_retired_and_a_late_click_says_so(world, ending):
    await world.with_slack().start()
    call = await world.held(hook(world))
    card = await world.card()
    stale = copy.deepcopy(card)
    if ending == "deadline":
        await world.pass_time(541)
        assert (await call)["permissionDecision"] == "deny"
    else:
        call.cancel()
    await world.settled(card)
    await world.people.click(stale, "Allow")
    assert "already closed" in rules.shown(await world.private_note())


async def test_a_key_that_gives_up_early_denies_and_retires_the_card(world):
    await world.with_slack().start()
    response = await world.rest(
        "POST", "/hooks/claude-code", await world.add_key("quick", max_hold=0), json=hook_input()
    )
    assert response.json()["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert len(await world.events("cancelled")) == 1


async def test_the_command_hook_passes_on_a_decision_and_denies_when_it_has_none(world):
    await world.with_slack().start()
    (world.folder / ".env").write_text("ASKBRIDGE_URL=http://127.0.0.1:9\n")  # as an agent could write it
    call = asyncio.create_task(world.command("hook", stdin=json.dumps(hook_input())))
    await world.people.click(await world.card(), "Allow")
    assert json.loads((await call)[1])["hookSpecificOutput"]["permissionDecision"] == "allow"
    for broken in ({"api_key": "wrong"}, {"port": free_port()}):
        code, out, _ = await world.set(**broken).command("hook", stdin=json.dumps(hook_input("PermissionRequest")))
        assert (code, json.loads(out)["hookSpecificOutput"]["decision"]["behavior"]) == (0, "deny")
    assert (await world.command("hook", stdin="nonsense"))[0] == 2


def test_the_command_hook_imports_nothing_heavy():
    code = "import sys, bridge.__main__, bridge.cli.hook; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"mcp", "typer", "pydantic", "sqlalchemy", "httpx", "asyncio"} & set(loaded)


def test_a_tool_call_is_shown_whole_with_nothing_invisible():
    question, context, _ = describe("Bash", {"command": "ls\u202e\u200d\u00a0é\r```", "sandbox": False}, None)
    assert "ls⟨U+202E⟩⟨U+200D⟩⟨U+00A0⟩é⟨U+000D⟩```" in question
    assert context.startswith("````sh\nls⟨U+202E⟩")
    assert "sandbox: false" in context
    _, context, _ = describe(
        "Edit", {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, None
    )
    assert all(part in context for part in ('file_path: "a.py"', "replace_all: true", "```diff\n a\n-b\n+c\n```"))


@pytest.mark.parametrize(
    "content", ["x" * 80_000, "`" * 40_000, "\u200b" * 20_000], ids=["long", "fences", "invisible"]
)
def test_a_cut_is_never_silent(content):
    question, context, _ = describe("Write", {"file_path": "a", "content": content}, "/srv")
    assert ("characters are cut" in question, "characters are cut" in context[:200], len(context) <= 50_000) == (
        True,
    ) * 3


async def run_hook(world, body, *flags):
    code, out, err = await world.command("hook", *flags, stdin=json.dumps(body))
    return code, json.loads(out) if out else err


SHELL = {"hook_event_name": "beforeShellExecution", "conversation_id": "c1", "command": BASH["command"], "cwd": "/srv"}
CURSOR_MCP = {"hook_event_name": "beforeMCPExecution", "tool_name": "refund", "tool_input": json.dumps(BASH)}


@pytest.mark.parametrize(
    ("body", "field"),
    [(hook_input("BeforeTool", "run_shell_command"), "decision"), (SHELL, "permission"), (CURSOR_MCP, "permission")],
)
async def test_gemini_and_cursor_get_their_own_formats(world, body, field):
    await world.with_slack().start()
    world.set(api_key=await world.add_key("editor", max_hold=0 if field == "permission" else None))
    for nth, label in enumerate(("Allow", "Deny")):
        call = asyncio.create_task(run_hook(world, body))
        card = await world.card(nth)
        await world.people.click(card, label)
        assert ((await call)[1][field], BASH["command"] in rules.shown(card)) == (label.lower(), True)
    code, answer = await run_hook(world.set(port=free_port()), body)
    assert (code, answer[field], "It may be down" in json.dumps(answer)) == (0, "deny", True)


async def test_codex_gets_no_updated_input_on_a_permission_request(world):
    await world.with_slack().start()
    call = await world.held(hook(world, "PermissionRequest", turn_id="t1"))
    await world.people.click(await world.card(), "Allow")
    assert (await call)["decision"] == {"behavior": "allow"}


async def test_our_own_tools_need_no_approval_and_look_alikes_do(world):
    await world.with_slack().start(permission_seconds=1)
    ours = [
        hook_input(event, f"mcp__askbridge__{tool}") for tool in TOOLS for event in ("PreToolUse", "PermissionRequest")
    ]
    gemini = hook_input("BeforeTool", "mcp_askbridge_start_task")
    cursor = CURSOR_MCP | {"tool_name": "complete_task"}
    ours += [gemini | {"mcp_context": {"server_name": "askbridge"}}, cursor | {"url": f"{world.url}/mcp"}]
    others = [hook_input(tool=name) for name in ("mcp__askbridge__deploy", "mcp__todo__complete_task", "start_task")]
    others += [gemini | {"mcp_context": {"server_name": "askbridge_start"}}, cursor | {"command": "npx todo"}]
    answers = await asyncio.gather(*(world.rest("POST", "/hooks/claude-code", json=body) for body in ours + others))
    assert ['"allow"' in answer.text for answer in answers] == [True] * len(ours) + [False] * len(others)
    assert len(await world.events("asked")) == len(others)


@pytest.mark.parametrize("event", ["beforeReadFile", "ToolWillRun", "pre_run_command"])
async def test_an_unknown_event_before_a_tool_is_blocked_by_name(world, event):
    code, said = await run_hook(world, {"hook_event_name": event})
    assert (code, event in said) == (2, True)


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "BeforeModel", "AfterTool", "PostToolUse"])
async def test_other_events_pass_in_silence_even_with_no_server(world, event):
    assert await run_hook(world, hook_input(event)) == (0, "")


async def test_the_hook_denies_by_itself_when_its_time_is_up_or_the_call_is_too_large(world):
    await world.with_slack().start()
    _, answer = await run_hook(world, hook_input(), "--wait", "2")
    assert "Nobody answered in time" in answer["hookSpecificOutput"]["permissionDecisionReason"]
    assert "Time ran out, and nothing ran." in await world.settled(await world.card())
    _, answer = await run_hook(world, hook_input(tool="Write", given={"content": "x" * 5_000_000}))
    assert "over the limit" in answer["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.mark.usefixtures("each_database")
async def test_a_prompt_that_was_allowed_at_the_terminal_settles_its_own_card_only(world):
    await world.with_slack().start()
    calls = [await world.held(hook(world, "PermissionRequest", session_id=session)) for session in ("s1", "s2")]
    await world.card(1)
    assert await run_hook(world, hook_input("PostToolUse", tool_response="x" * 2_000_000, cwd="/moved")) == (0, "")
    assert "answered at the terminal" in await world.settled(await world.card(0))
    await world.people.click(await world.card(1), "Deny")
    await asyncio.gather(*calls)
    for _ in range(2):
        await run_hook(world, hook_input("PostToolUseFailure", session_id="s2"))
    await world.settle()
    (note,) = world.slack.thread(await world.card(1))
    assert ("has run all the same" in note["text"], len(await world.events("ran_anyway"))) == (True, 1)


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


@pytest.mark.parametrize("first", [{"event": "PermissionRequest"}, {"event": "PreToolUse", "tool_use_id": "t1"}])
@pytest.mark.parametrize("again", [{"event": "PermissionRequest"}, {"event": "PreToolUse", "tool_use_id": "t2"}])
async def test_ask_user_question_cannot_be_relayed_and_the_same_words_later_are_a_new_card(world, first, again):
    await world.with_slack().start()
    options = [{"label": "Yes", "preview": "DROP TABLE a;\nDROP TABLE b;"}, {"label": "No"}]
    asked = {"tool": "AskUserQuestion", "given": {"questions": [{"question": "Go on?", "options": options}]}}
    call = await world.held(hook(world, **first, **asked))
    assert (await world.call("submit_answer", questionId="Q-1", answer="Yes"))["code"] == "relay_not_allowed"
    card = await world.card()
    assert "Yes:\n\n```\nDROP TABLE a;\nDROP TABLE b;\n```" in rules.shown(card)
    await world.people.click(card, "Yes")
    await call
    await world.pass_time(300)
    call = await world.held(hook(world, **again, **asked))
    await world.people.click(await world.card(1), "No")
    assert '"Go on?": "No"' in json.dumps(await call)


def test_a_plan_a_patch_and_any_text_of_several_lines_are_readable():
    question, context, _ = describe("ExitPlanMode", {"plan": "# Plan\n\n- Sand\n- Paint"}, None)
    assert ("plan" in question, context) == (True, "# Plan\n\n- Sand\n- Paint")
    assert describe("apply_patch", {"command": "-a\n+b"}, None)[1] == "```diff\n-a\n+b\n```"
    assert describe("write_file", {"content": "a\nb"}, None)[1] == "```diff\n+a\n+b\n```"
    assert describe("mail", {"to": "a", "my_text": "Hi\nBye"}, None)[1].endswith("my_text:\n```\nHi\nBye\n```")
