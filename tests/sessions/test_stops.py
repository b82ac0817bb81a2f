"""Stop and Resume."""

from dataclasses import replace

import pytest

from bridge.approvals.granting import grants
from bridge.core import agents
from channels.session_values import Resume, Stop
from channels.values import Sender
from tests.approvals.hooks import hook, hook_input
from tests.fakes import slack_rules as rules
from tests.sessions.hooks import ANA, BEN, act, idle, states, with_team


async def working(world):
    await world.with_slack().start()
    session = await idle(world, follow=True)
    await session.report("prompt")
    return session


async def granted(world):
    call = await world.held(hook(world))
    card = await world.card()
    await world.people.click(card, next(text for text in rules.labels(card) if "session" in text))
    await call


async def gate(world, event="PreToolUse"):
    return (await world.rest("POST", "/hooks/claude-code", json=hook_input(event))).json()


@pytest.mark.usefixtures("each_database")
async def test_a_stop_ends_the_waiters_request(world):
    waiter = await (await working(world)).waiter()
    await act(world, Stop())
    assert "has stopped this session" in (await waiter)["stopped"]


async def test_a_stop_is_requested_until_a_hook_confirms_it(world):
    session = await working(world)
    await act(world, Stop())
    await session.wait(stopped=True, holdSeconds=0)
    before = await states(world)
    await session.report("refused")
    assert (before, await states(world)) == (["stop_requested"], ["stopped"])


async def test_an_idle_sessions_waiter_confirms_a_stop(world):
    session = await working(world)
    await session.report("turn_end")
    await act(world, Stop())
    await session.wait(stopped=True, holdSeconds=0)
    assert await states(world) == ["stopped"]


async def test_a_granted_call_does_not_run_after_a_stop(world):
    await working(world)
    await granted(world)
    await act(world, Stop())
    answer = await gate(world)
    assert (answer["continue"], answer["hookSpecificOutput"]["permissionDecision"]) == (False, "deny")


async def test_a_grant_does_not_come_back_with_resume(world):
    await working(world)
    await granted(world)
    await act(world, Stop())
    await act(world, Resume())
    assert await world.core.read(grants.listed) == []


async def test_a_grant_ends_with_its_session(world):
    session = await working(world)
    await granted(world)
    await session.report("quit")
    assert await world.core.read(grants.listed) == []


async def test_a_stop_withdraws_a_waiting_approval(world):
    await working(world)
    call = await world.held(gate(world))
    card = await world.card()
    await act(world, Stop())
    assert ((await call)["continue"], "stopped its session" in await world.settled(card)) == (False, True)


async def test_a_stopped_session_cannot_ask(world):
    session = await working(world)
    await act(world, Stop())
    assert (await session.ask())["code"] == "session_stopped"


async def test_news_waits_for_resume(world):
    session = await working(world)
    await session.ask()
    await act(world, Stop())
    await world.people.click(await world.card(), "Staging")
    while_stopped = await session.collect()
    await act(world, Resume())
    assert (while_stopped, "Q-1" in await session.collect()) == (None, True)


async def test_resume_wakes_a_session_whose_run_was_stopped(world):
    session = await working(world)
    await act(world, Stop())
    await session.report("refused")
    await act(world, Resume())
    assert "Go on with your work" in await session.collect()


async def test_resume_does_not_wake_a_session_that_had_finished(world):
    session = await working(world)
    await session.report("turn_end")
    await act(world, Stop())
    await act(world, Resume())
    assert await session.collect() is None


async def test_typing_at_the_terminal_resumes(world):
    session = await working(world)
    await act(world, Stop())
    assert (await session.report("prompt"))["stopped"] is None


async def test_a_wake_does_not_resume(world):
    session = await working(world)
    await act(world, Stop())
    assert (await session.report("woken"))["stopped"]


async def test_a_second_stop_changes_nothing(world):
    await working(world)
    kinds = [(await act(world, Stop())).kind for _ in range(2)]
    assert (kinds, len(await world.events("session_stopped"))) == (["noted", "closed"], 1)


async def test_anyone_on_the_route_can_stop_it(world):
    await with_team(world)
    await idle(world, follow=True)
    assert (await act(world, Stop(), BEN)).kind == "noted"


async def test_a_stranger_cannot_stop_it(world):
    await with_team(world)
    await idle(world, follow=True)
    assert (await act(world, Stop(), Sender("slack", "USTRANGER"))).kind == "refused"


async def test_a_forwarded_mail_cannot_resume_it(world):
    await working(world)
    await act(world, Stop())
    assert (await act(world, Resume(), replace(ANA, unproven=True))).kind == "refused"


@pytest.mark.parametrize("by", ["Resume", "typing"])
async def test_news_whose_reading_was_refused_is_told_again(world, by):
    session = await working(world)
    await session.ask()
    await world.people.click(await world.card(), "Staging")
    await session.collect()
    await act(world, Stop())
    await session.report("refused")
    await (act(world, Resume()) if by == "Resume" else session.report("prompt"))
    assert "Q-1" in await session.collect()


async def test_a_stop_says_that_it_cannot_reach_a_revoked_key(world):
    await working(world)
    await world.core.write(agents.revoke, "default")
    assert "cannot reach it" in (await act(world, Stop())).message
