"""The session hooks as `connect` writes them, in real processes."""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from channels.session_values import Resume, Stop
from tests.fakes import slack_rules as rules
from tests.sessions.hooks import Session, act, states
from tests.sessions.programs import FILES, FOLLOW, StandIn, waiters_under
from tests.world import eventually

pytestmark = pytest.mark.slow

TOOL = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
EVERY_HOOK = [
    ("start", "SessionStart", {}),
    ("prompt", "UserPromptSubmit", {"prompt": "Go"}),
    ("guard", "PreToolUse", TOOL),
    ("news", "PostToolBatch", {}),
    ("turn-end", "Stop", {}),
    ("turn-failed", "StopFailure", {}),
    ("end", "SessionEnd", {}),
]


@pytest.fixture
async def program(world):
    async with StandIn(world) as program:
        await world.with_slack().start()
        await program.connect(*FOLLOW, "--delay", "0")
        yield program


async def answer(world, program, **arguments):
    await program.ask(**arguments)
    await world.people.click(await world.card(), "Staging")


async def has_state(world, state):
    async def has():
        return await states(world) == [state]

    await eventually(has)


async def stopped(world, program):
    await program.idle()
    await act(world, Stop())
    await eventually((program.state / "sessions/s1/stopped").exists)


async def every_output(program, **more):
    return [await program.run(role, event, **fields, **more) for role, event, fields in EVERY_HOOK]


async def test_the_waiter_wakes_its_session_by_naming_the_question(world, program):
    waiter = await program.idle()
    await answer(world, program)
    code, out, err = await waiter
    assert (code, out, "Q-1" in err, "Staging" in err) == (2, "", True, False)


async def test_a_second_waiter_ends_at_once(program):
    await program.idle()
    assert await program.run("wait", "Stop") is None


async def test_the_waiter_outlasts_a_restart(world, program):
    waiter = await program.idle()
    await world.restart()
    await answer(world, program)
    assert (await waiter)[0] == 2


async def test_the_waiter_ends_with_its_session(program):
    waiter = await program.idle()
    await program.run("end", "SessionEnd", reason="clear")
    assert await waiter == (0, "", "")


async def test_an_ended_session_leaves_no_files(program):
    await program.idle()
    await program.run("end", "SessionEnd")
    assert list((program.state / "sessions").iterdir()) == []


async def test_the_waiter_reports_that_its_program_was_killed(world, program):
    waiter = await program.idle()
    program.process.kill()
    assert (await waiter, await states(world)) == ((0, "", ""), ["ended"])


async def test_no_hook_waits_in_an_unattended_run(program):
    program.is_attended = False
    assert await program.run("wait", "Stop") is None


async def test_an_unattended_run_has_one_detached_waiter(program):
    program.is_attended = False
    await program.run("start", "SessionStart")
    await program.run("prompt", "UserPromptSubmit", prompt="Go")
    assert len(waiters_under(program.home)) == 1


async def test_a_hook_that_has_outlived_its_program_starts_no_waiter(program):
    program.is_attended = False
    reading, writing = os.pipe()
    os.close(reading)
    await program.run("turn-end", "Stop", output=writing)
    os.close(writing)
    assert waiters_under(program.home) == []


async def test_a_start_at_a_terminal_is_woken_for_what_was_missed(world, program):
    await answer(world, program)
    assert await program.run("start", "SessionStart") is None
    assert "Q-1" in (await (await program.start("wait", "SessionStart")))[2]


async def test_a_resumed_session_is_woken_once_for_what_it_never_read(world, program):
    waiter = await program.idle()
    await answer(world, program)
    await waiter
    await program.run("end", "SessionEnd")
    await program.run("start", "SessionStart", source="resume")
    assert "Q-1" in (await (await program.start("wait", "SessionStart")))[2]
    assert await program.run("prompt", "UserPromptSubmit", prompt="<task-notification>") is None


async def test_an_unattended_start_is_told_what_was_missed(world, program):
    program.is_attended = False
    await answer(world, program)
    assert "Q-1" in (await program.run("start", "SessionStart"))["hookSpecificOutput"]["additionalContext"]


async def test_news_whose_response_was_lost_is_collected_again(world, program):
    await program.run("start", "SessionStart")
    await answer(world, program)
    await Session(world, key=program.key).report("start", collect="lost")
    (program.state / "sessions/s1/collection").write_text("lost")
    assert "Q-1" in (await (await program.start("wait", "SessionStart")))[2]


async def test_a_compaction_is_no_return_to_idle(world, program):
    await program.run("prompt", "UserPromptSubmit", prompt="Go")
    await program.run("start", "SessionStart", source="compact")
    assert await states(world) == ["working"]


async def test_a_subagent_is_not_given_the_sessions_news(world, program):
    program.is_attended = False
    await program.run("start", "SessionStart")
    await answer(world, program)
    await eventually((program.state / "news/s1").exists)
    outputs = [await program.run("news", "PostToolBatch", **fields) for fields in ({"agent_id": "a1"}, {}, {})]
    assert [bool(output) for output in outputs] == [False, True, False]


async def test_a_call_is_tied_to_its_session_whatever_the_model_wrote(program):
    given = {"question": "Deploy?", "sessionId": "another"}
    output = await program.run("tie", "PreToolUse", tool_name="mcp__askbridge__request_input", tool_input=given)
    tied = {"hookEventName": "PreToolUse", "updatedInput": given | {"sessionId": "s1"}}
    assert output == {"hookSpecificOutput": tied}


async def test_an_ordinary_tool_call_does_not_reach_the_server(world, program):
    await program.idle()
    async with stand_in_server(program, 404) as paths:
        await program.guard()
        await program.run("news", "PostToolBatch")
    assert paths == []


async def test_the_guards_usual_answer_loads_no_json():
    code = "import sys, bridge.hooks.session.__main__; print(*sys.modules)"
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=asyncio.subprocess.PIPE)
    assert not {"json", "re", "typing"} & set((await process.communicate())[0].decode().split())


async def test_a_guard_with_no_waiter_asks_the_server(world, program):
    await program.run("start", "SessionStart")
    await act(world, Stop())
    assert ((await program.guard())["continue"], await states(world)) == (False, ["stopped"])


async def test_a_known_stop_holds_while_the_server_is_away(world, program):
    await stopped(world, program)
    await world.stop()
    assert (await program.guard())["hookSpecificOutput"]["permissionDecision"] == "deny"


async def test_typing_lifts_a_stop_while_the_server_is_away(world, program):
    await stopped(world, program)
    await world.stop()
    await program.run("prompt", "UserPromptSubmit", prompt="Go on")
    assert await program.guard() is None
    await world.start()
    await has_state(world, "working")


@pytest.mark.parametrize("prompt", ["<task-notification>A task has ended", "askbridge: There is an outcome"])
async def test_a_prompt_that_nobody_typed_lifts_no_stop(world, program, prompt):
    await stopped(world, program)
    await program.run("prompt", "UserPromptSubmit", prompt=prompt)
    assert await program.guard() is not None


async def test_a_scheduled_prompt_lifts_no_stop(world, program):
    await stopped(world, program)
    program.write_status(promptedAt=1, cronRuns=[{"ranAt": time.time() * 1_000}])
    await program.run("prompt", "UserPromptSubmit", prompt="Check the build")
    assert await program.guard() is not None


async def test_a_scripts_prompt_is_told_how_to_resume(world, program):
    await stopped(world, program)
    program.is_attended = False
    await program.run("prompt", "UserPromptSubmit", prompt="Go on")
    assert "askbridge sessions --resume" in (await program.guard())["stopReason"]


async def test_an_interrupted_turn_is_reported_as_idle(world, program):
    await program.idle()
    await program.run("prompt", "UserPromptSubmit", prompt="Go")
    program.write_status(status="idle", statusUpdatedAt=time.time() * 1_000)
    await has_state(world, "idle")


async def test_a_waiter_whose_key_is_refused_asks_again_only_with_new_settings(world, program):
    await program.run("start", "SessionStart")
    settings = program.connection.read_text()
    async with stand_in_server(program, 401) as paths:
        await program.start("wait", "SessionStart")
        await eventually(lambda: paths)
        await asyncio.sleep(1.5)  # in which it would try a server that is away again
        program.connection.write_text(settings)
        await program.is_watched()
    assert len(paths) == 1


async def test_resume_lets_tools_run(world, program):
    await stopped(world, program)
    await act(world, Resume())
    assert await program.guard() is None


async def test_a_last_message_that_the_server_missed_is_sent_later(world, program):
    await program.idle()
    await world.stop()
    await program.run("turn-end", "Stop", last_assistant_message="The tests pass now.")
    await world.start()
    assert "The tests pass now." in rules.shown(await world.card())


async def test_an_enormous_last_message_says_that_it_was_cut(world, program):
    await program.run("turn-end", "Stop", last_assistant_message='"\n' * 1_000_000)
    await world.card()
    assert "This message had 2,000,000 characters" in json.dumps(world.slack.cards())


async def test_lingering_ends_when_its_time_is_over(world, program):
    await program.connect("--linger", "1s")
    program.is_attended = False
    await program.ask()
    assert await program.run("turn-end", "Stop") is None


async def test_a_run_with_nothing_open_does_not_linger(program):
    await program.connect("--linger", "1h")
    program.is_attended = False
    assert await program.run("turn-end", "Stop") is None


@pytest.mark.parametrize("field", ["cursor_version", "timestamp"])
async def test_the_hooks_do_nothing_in_another_program(world, program, field):
    outputs = [*await every_output(program, **{field: "1"}), await program.run("wait", "Stop", **{field: "1"})]
    assert (any(outputs), await states(world)) == (False, [])


@pytest.mark.parametrize("fault", ["server down", "damaged connection", "no state folder", "no Python"])
async def test_the_hooks_fail_in_silence(world, program, fault):
    if fault == "server down":
        await world.stop()
    elif fault == "damaged connection":
        program.connection.write_text("{")
    elif fault == "no state folder":
        program.state.parent.mkdir(parents=True)
        program.state.write_text("A file is in the way.")
    else:
        settings = program.home / FILES["claude-code"]
        settings.write_text(settings.read_text().replace(sys.executable, "/moved/python"))
    assert not any(await every_output(program))


@pytest.mark.parametrize("status", [404, None], ids=["old", "hung"])
async def test_the_hooks_are_silent_about_a_server_that_gives_no_standing(program, status):
    async with stand_in_server(program, status):
        assert not any(await every_output(program))


@asynccontextmanager
async def stand_in_server(program, status):
    """Point new hooks at a server that answers with this status, or never. Gives the paths that were asked for."""
    paths = []

    async def handle(request):
        paths.append(request.path)
        if status is None:
            await asyncio.Event().wait()
        return web.Response(status=status)

    runner = web.ServerRunner(web.Server(handle), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    stored = json.loads(program.connection.read_text())
    program.connection.write_text(json.dumps(stored | {"url": f"http://127.0.0.1:{runner.addresses[0][1]}"}))
    try:
        yield paths
    finally:
        await runner.cleanup()
