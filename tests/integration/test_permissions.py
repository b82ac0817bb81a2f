"""Claude Code's prompt tool and hooks."""

import asyncio
import copy
import json
import subprocess
import sys

import pytest

from bridge.core.tool_calls import describe
from tests.fakes import slack_rules as rules
from tests.fakes.machine import free_port

BASH = {"command": "rm -rf build && make", "description": "Rebuild"}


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
    denials = [{"behavior": "deny", "message": message} for message in ("UANA denied this.", "allow")]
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
    question, context = describe("Bash", {"command": "ls\u202e\u200d\u00a0é\r```", "sandbox": False}, None)
    assert "ls⟨U+202E⟩⟨U+200D⟩⟨U+00A0⟩é⟨U+000D⟩```" in question
    assert context.startswith("````sh\nls⟨U+202E⟩")
    assert "sandbox: false" in context
    _, context = describe(
        "Edit", {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, None
    )
    assert all(part in context for part in ('file_path: "a.py"', "replace_all: true", "```diff\n a\n-b\n+c\n```"))


@pytest.mark.parametrize(
    "content", ["x" * 80_000, "`" * 40_000, "\u200b" * 20_000], ids=["long", "fences", "invisible"]
)
def test_a_cut_is_never_silent(content):
    question, context = describe("Write", {"file_path": "a", "content": content}, "/srv")
    assert ("characters are cut" in question, "characters are cut" in context[:200], len(context) <= 50_000) == (
        True,
    ) * 3
