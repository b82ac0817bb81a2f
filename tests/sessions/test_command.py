"""`askbridge sessions`, and the gauge of sessions."""

import asyncio
import json

import pytest

from tests.sessions.hooks import idle, states


async def test_json_describes_each_session(world):
    await idle(await world.start(), follow=True)
    (listed,) = json.loads((await world.command("sessions", "--json"))[1])
    assert {"ref": "S-1", "state": "idle", "folder": "/srv/shop", "followed": True}.items() <= listed.items()


async def test_the_list_spells_out_control_characters(world):
    await idle(await world.start(), folder="/srv/\x1b]0;shop\x07", host="desk\x9b")
    _, listed, _ = await world.command("sessions")
    assert ("⟨U+001B⟩" in listed, set(listed) & set("\x1b\x07\x9b")) == (True, set())


@pytest.mark.usefixtures("each_database")
async def test_a_stop_from_another_process_reaches_a_waiter(world):
    session = await idle(await world.start(), follow=True)
    waiter = await session.waiter()
    assert (await world.command_process("sessions", "--stop", "S-1"))[0] == 0
    done, _ = await asyncio.wait([waiter], timeout=15)  # its hold is longer
    assert "the operator" in done.pop().result()["stopped"]


async def test_resume_lifts_a_stop(world):
    await idle(await world.start(), follow=True)
    await world.command("sessions", "--stop", "s-1")
    await world.command("sessions", "--resume", "S-1")
    assert await states(world) == ["idle"]


async def test_an_unknown_ref_is_a_usage_error(world):
    await world.start()
    code, _, told = await world.command("sessions", "--stop", "S-9")
    assert (code, "S-9 is no session" in told) == (2, True)


async def test_the_metrics_count_sessions_by_state(world):
    await idle(await world.start())
    assert 'askbridge_sessions{state="idle"} 1.0' in (await world.rest("GET", "/metrics")).text
