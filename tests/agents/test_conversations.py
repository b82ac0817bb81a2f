"""A person asks back, and the model replies, in the real programs."""

import asyncio

import pytest

from tests.agents.programs import ClaudeCode, Codex, Gemini
from tests.agents.terminal import Terminal
from tests.agents.test_gates import DIALOG, GATED, MANUAL
from tests.approvals.comments import WHY, comment
from tests.fakes import slack_rules as rules
from tests.world import DEPLOY, eventually

pytestmark = pytest.mark.agents

BECAUSE = "The tests need it."


def reply(program):
    return program.own("send_message", questionId="Q-1", text=BECAUSE)


async def ask_back(world):
    """Comment on the first card, and give it once the agent has replied in its thread and waits again."""
    card = await comment(world)
    await eventually(lambda: any(BECAUSE in rules.shown(note) for note in world.slack.thread(card)), 120)
    await eventually(lambda: world.core.signals.watches, 120)
    return card


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
async def test_a_question_is_answered_after_the_models_reply(world, program):
    await program.connect()
    ask = program.own("request_input", **DEPLOY, channel="form", holdSeconds=600)
    wait = program.own("wait_for_answer", questionId="Q-1", holdSeconds=600)
    run = asyncio.create_task(program.run([ask, reply(program), wait]))
    await program.card(run)
    await world.people.click(await ask_back(world), "Staging")
    commented, _, answered = await run
    assert (WHY in commented, '"pending"' in commented, '"answered"' in answered) == (True, True, True)


@pytest.mark.parametrize("kind", GATED)
async def test_a_gated_command_runs_once_after_the_models_reply(world, program):
    await program.connect("--gate", "*")
    command = program.shell("echo x >> ran")
    run = asyncio.create_task(program.run([command, reply(program), command], *program.permissive))
    await program.card(run)
    card = await ask_back(world)
    assert not (program.project / "ran").exists()
    await world.people.click(card, "Allow")
    told = (await run)[0]
    assert ("This call did not run" in told, WHY in told) == (True, True), told
    assert ((program.project / "ran").read_text(), len(await world.events("asked"))) == ("x\n", 1)


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_the_terminals_dialog_comes_back_after_a_comment(world, program):
    await program.connect("--approvals", "--delay", "0")
    command = program.shell("echo x >> ran")
    with Terminal(program, [command, reply(program), command], *MANUAL) as terminal:
        await terminal.shows(DIALOG)
        card = await ask_back(world)
        await terminal.shows(DIALOG)
        await terminal.shows("UANA")
        await terminal.press("Enter", until_gone=DIALOG)
        assert "No longer needed" in await world.settled(card)
        await terminal.shows("All done.")
    assert ((program.project / "ran").read_text(), len(await world.events("asked"))) == ("x\n", 1)


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_ask_user_question_is_answered_after_the_models_reply(world, program):
    await program.connect("--approvals", "--delay", "0")
    options = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}]
    asked = {"questions": [{"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": options}]}
    step = ("AskUserQuestion", asked)
    with Terminal(program, [step, reply(program), step], *MANUAL) as terminal:
        await terminal.shows("Which colour?")
        await world.people.click(await ask_back(world), "Blue")
        await terminal.shows("All done.")
    commented, _, answered = program.model.results
    assert (WHY in commented, "Blue" in answered, len(await world.events("asked"))) == (True, True, 1)
