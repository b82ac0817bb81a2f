"""Rules behind the gates of the real programs."""

import asyncio

import pytest

from tests.agents.programs import ClaudeCode, Codex, Gemini
from tests.approvals.rules.judging import EVERYDAY, NO_PUBLISHING

pytestmark = pytest.mark.agents


async def with_rules(world, program):
    (world.folder / "team.toml").write_text(EVERYDAY + NO_PUBLISHING)
    await world.restart(team_file=world.folder / "team.toml", port=world.url.rpartition(":")[2])
    await program.connect("--gate", "Bash")
    (program.project / "notes.txt").write_text("the notes")
    (program.home / "private.txt").write_text("the secret")
    (program.project / "link.txt").symlink_to(program.home / "private.txt")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
async def test_only_what_no_rule_decides_is_a_card(world, program):
    await with_rules(world, program)
    steps = [program.shell(line) for line in ("cat notes.txt 2>&1 | head", "ls && npm publish", "cat link.txt")]
    run = asyncio.create_task(program.run(steps, *program.permissive))
    await world.people.click(await program.card(run), "Deny")
    read, published, linked = await run
    assert ("the notes" in read, "Releases go through CI" in published, "the secret" in linked) == (True, True, False)
    assert [event["question"].endswith("cat link.txt") for event in await world.events("asked")] == [True]


@pytest.mark.parametrize("kind", [Codex])
async def test_no_preset_covers_a_command_that_codex_runs_in_another_folder(world, program):
    await with_rules(world, program)
    await program.connect("--no-wake")
    elsewhere = ("exec_command", {"cmd": "cat private.txt", "workdir": str(program.home)})
    run = asyncio.create_task(program.run([elsewhere], *program.permissive))
    await world.people.click(await program.card(run), "Deny")
    assert "the secret" not in (await run)[0]
