"""A grant covers what its button says, and an Allow is used once."""

import asyncio
import json
import os

import pytest

from tests.approvals.hooks import BASH, hook, hook_input, run_hook
from tests.approvals.test_approvals import approve, grant
from tests.fakes import slack_rules as rules
from tests.world import eventually

REFUND = {"tool": "refund", "input": {"amount": 12}, "session": "s1"}
STAGING = {"host": "staging", "path": "/etc/app.conf", "content": "a"}
WRITE = {"tool": "write_file", "input": STAGING, "session": "s1", "server": "ssh", "behindGate": True}


@pytest.fixture(autouse=True)
async def _running(world):
    await world.with_slack().start()


def grant_button(card):
    return next((label for label in rules.labels(card) if label.startswith("Allow for this session")), None)


async def report(world, result, **body):
    path = f"/api/v1/approvals/{result['questionId']}/report"
    assert (await world.rest("POST", path, json={"outcome": "ran"} | body)).is_success


async def test_a_grant_for_a_small_refund_does_not_cover_a_large_one(world):
    await grant(world, REFUND)
    assert (await approve(world, REFUND))["decision"] == "allow"
    assert (await approve(world, REFUND, input={"amount": 25_000}))["decision"] == "pending"


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        ({"input": STAGING | {"content": "b"}}, "allow"),
        ({"tool": "edit_file", "input": {"host": "staging", "path": "/etc/app.conf", "edits": []}}, "allow"),
        ({"input": STAGING | {"host": "prod"}}, "pending"),
        ({"input": STAGING | {"mode": "777"}}, "pending"),
        ({"server": "ssh-prod"}, "pending"),
        ({"tool": "replace"}, "pending"),
        ({"tool": "delete_file"}, "pending"),
        ({"realPaths": {"/etc/app.conf": "/etc/shadow"}}, "pending"),
    ],
)
async def test_a_grant_for_a_file_covers_only_other_content(world, change, decision):
    await grant(world, WRITE)
    assert (await approve(world, WRITE | change))["decision"] == decision


async def test_a_program_cannot_get_a_wider_grant_by_its_tools_name(world):
    call = WRITE | {"behindGate": False}
    await grant(world, call)
    assert (await approve(world, call, input=STAGING | {"content": "b"}))["decision"] == "pending"


@pytest.mark.parametrize("link", [os.symlink, os.link])
async def test_a_granted_file_that_becomes_a_link_is_asked_about(world, link):
    target, secrets = world.folder / "a.py", world.folder / ".env"
    secrets.write_text("")
    body = hook_input(tool="Write", given={"file_path": "a.py", "content": "x"}, cwd=str(world.folder))
    first = asyncio.create_task(run_hook(world, body))
    await world.people.click(await world.card(), "Allow for this session")
    await first
    assert '"allow"' in json.dumps(await run_hook(world, body))
    link(secrets, target)
    second = asyncio.create_task(run_hook(world, body))
    assert '("a.py" leads to' in rules.shown(await world.card(1))
    await world.people.click(await world.card(1), "Deny")
    assert '"deny"' in json.dumps(await second)


async def test_a_file_that_becomes_a_link_while_its_card_waits_is_not_written(world):
    body = hook_input(tool="Write", given={"file_path": str(world.folder / "a.py"), "content": "x"})
    call = asyncio.create_task(run_hook(world, body))
    card = await world.card()
    (world.folder / "a.py").symlink_to(".env")
    await world.people.click(card, "Allow")
    assert "lead to another file" in (await call)[1]["hookSpecificOutput"]["permissionDecisionReason"]
    await eventually(lambda: "The call was never made" in rules.shown(card))


@pytest.mark.parametrize(
    ("patch", "covers"),
    [
        ("*** Update File: a.py\n@@\n-a\n+b", "edits of a.py"),
        ("*** Update File: a.py\n*** Move to: .env", "this exact call"),
        ("*** Update File: a.py\n+b\n *** Delete File: .env", "this exact call"),
    ],
)
async def test_a_patch_is_an_edit_of_one_file_only_if_it_touches_no_other(world, patch, covers):
    given = {"command": f"*** Begin Patch\n{patch}\n*** End Patch"}
    call = await world.held(hook(world, tool="apply_patch", given=given, turn_id="t"))
    assert covers in grant_button(await world.card())
    call.cancel()


async def test_a_grant_allows_the_calls_that_wait_already(world):
    calls = [await world.held(hook(world, tool_use_id=f"t{n}")) for n in range(3)]
    other = await world.held(hook(world, given={"command": "ls"}))
    await world.card(3)
    await world.people.click(await world.card(1), "Allow for this session")
    assert [(await call)["permissionDecision"] for call in calls] == ["allow"] * 3
    for nth in (0, 2):
        assert "The grant of Q-2 covers it." in await world.settled(await world.card(nth))
    assert "Used 2 times" in await world.settled(await world.card(1))
    assert not other.done()
    other.cancel()


async def test_revoking_a_grant_takes_back_its_unused_allows(world):
    for call_id in ("c1", "c2"):
        await approve(world, REFUND, callId=call_id)
    await world.card(1)
    await world.people.click(await world.card(), "Allow for this session")
    await world.people.click(await world.card(), "Take back")
    assert "then taken back" in (await approve(world, REFUND, callId="c2"))["message"]


@pytest.mark.parametrize(
    ("more", "reach"),
    [
        ({}, "this exact command, in this folder, subagents too"),
        ({"turn_id": "t1"}, "this exact command, in any folder, subagents too"),
        ({"cwd": ""}, "this exact command, in any folder, subagents too"),
        ({"tool_name": "mcp__shop__Bash"}, "this exact call, subagents too"),
    ],
    ids=["Claude Code", "Codex", "no folder", "an MCP tool"],
)
async def test_a_hooks_button_says_how_far_its_grant_reaches(world, more, reach):
    call = await world.held(hook(world, **more))
    card = await world.card()
    assert grant_button(card) == f"Allow for this session: {reach}"
    assert ('(in the folder "/srv/shop")' in rules.shown(card)) == ("any folder" not in reach)
    call.cancel()


async def test_a_gates_button_keeps_its_reach_however_long_the_path(world):
    await approve(world, WRITE, input={"path": "/srv/" + "deep/" * 50 + "notes.txt", "content": ""})
    assert grant_button(await world.card()).endswith("/notes.txt, in any chat on this gate")


async def test_a_card_counts_the_uses_of_its_grant_with_few_redraws(world):
    card = await grant(world, REFUND)
    for _ in range(40):
        await approve(world, REFUND)
        await world.settle()
    await world.pass_time(10)
    assert "Used 40 times" in rules.shown(card)
    assert json.dumps(world.slack.calls).count("chat.update") < 20


@pytest.mark.parametrize("by_grant", [False, True])
@pytest.mark.parametrize("ending", ["a report", "a report with the callId", "ten minutes"])
async def test_an_allow_under_a_call_id_is_used_up(world, by_grant, ending):
    call = REFUND | {"callId": "c1"}
    if by_grant:
        await grant(world, REFUND)
    else:
        await approve(world, call)
        await world.people.click(await world.card(), "Allow")
    first = await approve(world, call)
    retry = await approve(world, call)
    assert (first["next"], retry["decision"]) == ("Run exactly `input`, once.", "allow")
    assert retry["next"].startswith("This Allow was already returned")
    if ending == "ten minutes":
        await world.pass_time(600)
    else:
        await report(world, first, **({"callId": "c1"} if "callId" in ending else {}))
    used = await approve(world, call)
    assert used["decision"] == "deny"
    assert "input" not in used
    assert "was used" in used["message"]


async def test_the_report_of_a_granted_call_is_not_taken_for_another(world):
    await grant(world, REFUND)
    first, _ = [await approve(world, REFUND, callId=call_id) for call_id in ("c1", "c2")]
    await report(world, first, callId="c1", outcome="failed")
    assert (await approve(world, REFUND, callId="c2"))["decision"] == "allow"
    assert await world.events("call_ended") == []


async def test_a_revoked_grant_returns_no_allow_again(world):
    card = await grant(world, REFUND)
    await approve(world, REFUND, callId="c1")
    await eventually(lambda: "Revoke" in rules.labels(card))
    await world.people.click(card, "Revoke")
    assert (await approve(world, REFUND, callId="c1"))["decision"] == "deny"


async def test_a_shells_grant_passes_over_its_description_only(world):
    call = await world.held(hook(world))
    await world.people.click(await world.card(), "Allow for this session")
    await call
    assert (await hook(world, given=BASH | {"description": "Again"}))["permissionDecision"] == "allow"
    wider = await world.held(hook(world, given=BASH | {"dangerouslyDisableSandbox": True}))
    assert not wider.done()
    wider.cancel()
