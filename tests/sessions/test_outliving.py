"""An approval outlives a gate's hook, and a time-out leaves the program's own dialog alone."""

import pytest

from channels.session_values import Resume, Stop
from tests.approvals.hooks import hook, hook_input
from tests.sessions.hooks import act, idle


async def run_out(world, event="PreToolUse", **more):
    body = hook_input(event, **more)
    return (await world.rest("POST", "/hooks/claude-code?wait=0.05", json=body)).json()


async def allowed_in_the_morning(world):
    await world.with_slack().start()
    session = await idle(world, follow=True)
    await run_out(world, tool_use_id="first")
    await world.pass_time(10 * 3_600)
    await world.people.click(await world.card(), "Allow")
    return session


async def test_the_call_is_denied_while_its_card_stays_open(world):
    await world.with_slack().start()
    session = await idle(world)
    told = (await run_out(world))["hookSpecificOutput"]
    assert (told["permissionDecision"], "stays open" in told["permissionDecisionReason"]) == ("deny", True)
    assert (await session.read())["status"] == "pending"


@pytest.mark.usefixtures("each_database")
async def test_a_later_allow_wakes_the_session(world):
    session = await allowed_in_the_morning(world)
    assert "Q-1" in await session.collect()


async def test_the_model_is_sent_back_to_its_call(world):
    session = await allowed_in_the_morning(world)
    assert "make exactly the same call again" in (await session.read())["next"]


async def test_the_repeat_runs_once(world):
    await allowed_in_the_morning(world)
    await world.pass_time(60)
    first = await hook(world, tool_use_id="second")
    second = (await run_out(world, tool_use_id="third"))["hookSpecificOutput"]
    assert (first["permissionDecision"], second["permissionDecision"]) == ("allow", "deny")


async def test_another_session_does_not_get_the_allow(world):
    await allowed_in_the_morning(world)
    assert (await run_out(world, session_id="s2"))["hookSpecificOutput"]["permissionDecision"] == "deny"


async def test_an_allow_that_nobody_came_back_for_wakes_nobody(world):
    session = await allowed_in_the_morning(world)
    await world.pass_time(4)
    await world.pass_time(601)
    assert await session.collect("start") is None


async def test_a_stop_takes_back_the_allow(world):
    await allowed_in_the_morning(world)
    await act(world, Stop())
    await act(world, Resume())
    assert (await run_out(world, tool_use_id="second"))["hookSpecificOutput"]["permissionDecision"] == "deny"


async def test_a_repeat_before_the_answer_waits_on_the_same_card(world):
    await world.with_slack().start()
    await run_out(world, tool_use_id="first")
    await run_out(world, tool_use_id="second")
    assert len(await world.events("asked")) == 1


async def test_the_card_expires_after_a_day(world):
    await world.with_slack().start()
    await run_out(world)
    await world.pass_time(86_401)
    assert len(await world.events("expired")) == 1


async def test_a_time_out_gives_a_dialog_no_decision(world):
    await world.with_slack().start()
    assert await run_out(world, "PermissionRequest") == {}


async def test_the_card_of_a_dialog_says_where_to_answer(world):
    await world.with_slack().start()
    await run_out(world, "PermissionRequest")
    assert "at the terminal" in (await world.events("cancelled"))[0]["text"]


async def test_after_a_stop_the_same_call_gets_a_new_card(world):
    await allowed_in_the_morning(world)
    await act(world, Stop())
    await act(world, Resume())
    await run_out(world, tool_use_id="second")
    assert len(await world.events("asked")) == 2
