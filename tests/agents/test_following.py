"""`--follow` in the real programs: the last message, an instruction, Stop and Resume."""

import asyncio
import json

import pytest

from bridge.hooks.session.presence import QUEUE_SECONDS
from channels.session_values import Instruct, Resume, Stop
from tests.agents.model import DONE, SUBAGENT_PROMPT
from tests.agents.programs import ClaudeCode, Codex, Gemini
from tests.agents.terminal import Terminal
from tests.agents.test_sessions import EVERY, busy, has_states, is_busy, read
from tests.fakes import slack_rules as rules
from tests.sessions.hooks import BEN, TEAM, act, states
from tests.sessions.programs import FOLLOW
from tests.world import eventually

pytestmark = pytest.mark.agents

PASSING = "The tests pass now."
MORE = "Open a pull request too"


async def stop_while_busy(world, program):
    await is_busy(program)
    await act(world, Stop())
    await eventually(lambda: list(program.home.glob(".local/state/askbridge/hooks/*/sessions/*/stopped")))
    (program.project / "go").touch()


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
async def test_the_owners_reply_to_the_last_message_is_carried_out(world, program):
    (world.folder / "team.toml").write_text(TEAM)
    await world.with_email().restart(team_file=world.folder / "team.toml")
    await program.connect("--follow", "--owner", "ana")
    steps = [PASSING, read(program), program.shell("touch pull-request"), "The pull request is open."]
    with Terminal(program, steps, *program.at_terminal) as terminal:
        await terminal.shows(PASSING)
        await has_states(world, "idle")
        await world.pass_time(61)
        card = await world.card()
        assert PASSING in rules.shown(card)
        assert (await act(world, Instruct("Delete the branch"), BEN)).kind == "refused"
        await world.people.reply(card, MORE)
        await terminal.shows("The pull request is open.")
        assert "The pull request is open." in rules.shown(await world.card(1))
    assert (MORE in program.model.results[0], (program.project / "pull-request").exists()) == (True, True)
    assert "Delete the branch" not in json.dumps(program.model.requests)


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_a_long_last_message_is_cut_on_its_card_with_the_whole_attached(world, program):
    await program.connect(*FOLLOW, "--delay", "0")
    message = "<!channel> " + "All is well. " * 16_000 + "The end."
    await program.run([message])
    card = await world.card()
    assert "<!channel>" not in json.dumps([card["text"], [b for b in card["blocks"] if "mrkdwn" in json.dumps(b)]])
    assert f"{len(message):,} characters" in rules.shown(card)


@pytest.mark.parametrize("kind", EVERY)
async def test_no_tool_of_an_unattended_run_starts_after_a_stop(world, program):
    await program.connect(*FOLLOW)
    program.model.steps = [busy(program), program.shell("touch ran")]
    *start, last = program.unattended
    run = asyncio.create_task(program.start(*start, *program.permissive, last, "Follow the script."))
    await stop_while_busy(world, program)
    await run
    assert (len(program.model.requests) >= 2, (program.project / "ran").exists()) == (True, False)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
async def test_resume_wakes_a_session_that_a_stop_has_interrupted(world, program):
    await program.connect(*FOLLOW)
    steps = [busy(program), program.shell("touch refused"), program.shell("touch resumed")]
    if isinstance(program, Codex):  # its turn goes on after a refusal
        steps.insert(2, "I am stopped.")
    with Terminal(program, steps, *program.at_terminal) as terminal:
        await stop_while_busy(world, program)
        await terminal.shows("stopped")
        await has_states(world, "stopped")
        await act(world, Resume())
        await terminal.shows(DONE)
    assert [(program.project / name).exists() for name in ("refused", "resumed")] == [False, True]


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_a_stop_holds_for_a_subagents_granted_tool_until_the_user_types(world, program):
    await program.connect(*FOLLOW, "--gate", "Bash")
    granted = program.shell("echo x >> ran")
    program.model.subagent_steps = [granted, busy(program), granted]
    subagent = ("Agent", {"description": "Work", "prompt": SUBAGENT_PROMPT})
    look = ("Read", {"file_path": str(program.project / "ran")})
    # The subagent's end begins a turn that nobody has typed, in which the main agent tries the command too.
    with Terminal(program, [subagent, "It works in the background.", granted, look], *program.at_terminal) as terminal:
        await world.people.click(await world.card(), "Allow for this session")
        await world.people.click(await world.card(1), "Allow")
        await stop_while_busy(world, program)
        await terminal.shows("stopped")
        await has_states(world, "stopped")
        assert (program.project / "ran").read_text() == "x\n"
        await terminal.enter("Go on.")
        await terminal.shows(DONE)
        await has_states(world, "idle")
    assert "stopped" not in program.model.results[2]


@pytest.mark.parametrize("kind", [ClaudeCode])
@pytest.mark.parametrize("recurring", [True, False])
async def test_a_scheduled_prompt_lifts_no_stop(world, program, recurring):
    await program.connect(*FOLLOW)
    schedule = ("CronCreate", {"cron": "* * * * *", "prompt": "Check the build.", "recurring": recurring})
    steps = [schedule, busy(program), "It is scheduled.", program.shell("touch ran")]
    with Terminal(program, steps, *program.at_terminal) as terminal:
        await stop_while_busy(world, program)
        await eventually(lambda: "has stopped" in terminal.screen or DONE in terminal.screen, 120)
    assert not (program.project / "ran").exists()


@pytest.mark.parametrize(("kind", "key"), [(ClaudeCode, "Enter"), (Codex, "Tab"), (Codex, "Enter"), (Gemini, "Enter")])
async def test_only_a_prompt_typed_after_a_stop_lifts_it(world, program, key):
    await program.connect(*FOLLOW)
    program.write(".claude/commands/ship.md", "Ship it.")
    early = "/ship" if isinstance(program, ClaudeCode) else "Ship it."
    with Terminal(program, [busy(program), *[program.shell("touch ran")] * 2], *program.at_terminal) as terminal:
        await is_busy(program)
        await terminal.enter(early, key)
        await asyncio.sleep(1.5)  # Codex's history has whole seconds
        await stop_while_busy(world, program)
        await eventually(lambda: program.model.times_told("Ship it."), 60)
        await asyncio.sleep(QUEUE_SECONDS + 3)  # the turn ends, and then a prompt no longer looks queued
        assert (await states(world), (program.project / "ran").exists()) == (["stopped"], False)
        await terminal.enter("Go on.")
        await has_states(world, "idle")


@pytest.mark.parametrize(
    ("kind", "resuming"), [(ClaudeCode, ["--continue", "-p"]), (Codex, ["resume", "--last"])], ids=["claude", "codex"]
)
async def test_a_script_that_continues_a_session_lifts_no_stop(world, program, resuming):
    await program.connect(*FOLLOW)
    run = asyncio.create_task(program.run([busy(program), PASSING], *program.permissive))
    await stop_while_busy(world, program)
    await run
    program.model.steps.append(program.shell("touch ran"))
    await program.start(*program.unattended, *program.permissive, *resuming, "Go on.")
    assert (program.model.times_told("Go on."), (program.project / "ran").exists()) == (1, False)


@pytest.mark.parametrize("kind", [Codex])
async def test_codex_is_told_of_a_stop_after_its_present_tool(world, program):
    """Its next call may be `write_stdin`, which no hook can refuse."""
    await program.connect(*FOLLOW)
    run = asyncio.create_task(program.run([busy(program)], *program.permissive))
    await stop_while_busy(world, program)
    await run
    assert program.model.times_told("has stopped this session") == 1


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_the_owner_is_told_of_a_turn_that_has_failed(world, program):
    await program.connect(*FOLLOW, "--delay", "0")
    program.env["ANTHROPIC_BASE_URL"] = f"{program.model.url}/missing"
    with Terminal(program, [], *program.at_terminal):
        assert "The turn has failed" in rules.shown(await world.card())
