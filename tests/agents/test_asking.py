"""The main job in each real program, set up by `connect --write` and nothing else."""

import asyncio
import json
import re
from pathlib import Path

import pytest

from tests.agents.model import ScriptedModel
from tests.agents.programs import INSTALLED, ClaudeCode, Codex, Gemini, Opencode
from tests.agents.terminal import Terminal
from tests.fakes.stalls import paused
from tests.world import DEPLOY, World

pytestmark = pytest.mark.agents

ROOT = Path(__file__).parents[2]
EVERY = [ClaudeCode, Codex, Gemini, Opencode]
HOLD = DEPLOY | {"channel": "form", "holdSeconds": 600}


def readme_example():
    return json.loads(re.search(r'```json\n(\{\s*"question".*?)```', (ROOT / "README.md").read_text(), re.DOTALL)[1])


@pytest.mark.parametrize("kind", EVERY)
async def test_an_unattended_run_gets_the_answer_to_the_readmes_question(world, program):
    await program.connect()
    run = asyncio.create_task(program.run([program.own("request_input", **readme_example())]))
    await world.people.click(await program.card(run), "Production")
    (told,) = await run
    assert ('"answered"' in told, "Production" in told, len(world.slack.cards())) == (True, True, 1)
    _, said, _ = await world.command("doctor", "--client", program.client)
    lacks_trust = ["Trust"] if isinstance(program, Codex) else []  # which the user gives at a terminal
    assert re.findall(r"FAIL +(\w+)", said) == lacks_trust


async def test_codex_waits_for_a_server_that_is_slow_to_list_its_tools(tmp_path):
    async with World(tmp_path) as world, ScriptedModel() as own_model:
        program = Codex(world, own_model)
        await world.with_slack().spawn()
        await program.connect()
        async with paused(world.processes[0]):
            run = asyncio.create_task(program.run([program.own("request_input", **HOLD)]))
            await asyncio.wait([run], timeout=5)
        await world.people.click(await program.card(run), "Staging")
        assert '"answered"' in (await run)[0]


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        (ClaudeCode, ["--approvals", "--delay", "0", "--gate", "*"]),
        (Codex, ["--approvals", "--gate", "*"]),
        (Gemini, ["--approvals", "--gate", "*"]),
        (Opencode, ["--approvals"]),
    ],
)
async def test_five_of_our_tools_make_one_card_whatever_is_gated(world, program, flags):
    if isinstance(program, Opencode):
        path = program.home / ".config/opencode/opencode.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"permission": "ask"}))
    await program.connect(*flags)
    steps = [
        program.own("get_my_work"),
        program.own("get_context"),
        program.own("start_task", title="Release 2.4"),
        program.own("request_input", **HOLD),
        program.own("record_decision", title="Where releases go", outcome="To staging first."),
    ]
    run = asyncio.create_task(program.run(steps, *program.trusting))
    await world.people.click(await program.card(run), "Staging")
    told = await run
    assert ("leaseToken" in told[2], '"answered"' in told[3], "Where releases go" in told[4]) == (True, True, True)
    assert len(await world.events("asked")) == 1


@pytest.mark.parametrize("kind", EVERY)
async def test_the_docs_name_the_version_that_is_run(program):
    version = re.search(r"\d+\.\d+\.\d+", await program.start("--version"))[0]
    assert version in json.loads((INSTALLED / "package.json").read_text())["dependencies"].values()
    assert version in (ROOT / "docs/reference/tested.md").read_text()


async def test_a_hold_goes_on_past_two_minutes_in_every_program(tmp_path):
    """Claude Code is at a terminal, where it would move the call to the background. They wait together."""

    async def hold(kind):
        (tmp_path / kind.client).mkdir()
        async with World(tmp_path / kind.client) as world, ScriptedModel() as own_model:
            program = kind(world, own_model)
            await world.with_slack().start()
            await program.connect()
            steps = [program.own("request_input", **HOLD)]

            async def at_a_terminal():
                with Terminal(program, steps, "--permission-mode", "manual"):
                    while not own_model.results:
                        await asyncio.sleep(0.1)
                return own_model.results

            run = asyncio.create_task(at_a_terminal() if kind is ClaudeCode else program.run(steps))
            card = await program.card(run)
            await asyncio.wait([run], timeout=130)
            assert own_model.results == [], kind.client
            await world.people.click(card, "Staging")
            return '"answered"' in (await run)[0]

    assert await asyncio.gather(*map(hold, EVERY)) == [True] * len(EVERY)
