"""`askbridge run`, in a real process."""

import asyncio
import signal
import sys

import pytest

from tests.cli.gates import thread_says
from tests.fakes import slack_rules as rules
from tests.fakes.machine import free_port
from tests.world import eventually

TOUCH = ("run", "--", "touch", "ran")


async def test_the_command_runs_as_if_it_were_called_directly(world):
    await world.with_slack().start()
    script = "import sys; print(sys.argv[1:], sys.stdin.read()); sys.exit(7)"
    command = ("run", "--reason", "A test", "--", sys.executable, "-c", script, "$HOME; *", "--to")
    call = asyncio.create_task(world.command(*command, stdin="piped"))
    card = await world.card()
    assert all(words in rules.shown(card) for words in ("'$HOME; *' --to", str(world.folder), "A test"))
    await world.people.click(card, "Allow")
    assert (await call)[:2] == (7, "['$HOME; *', '--to'] piped\n")
    await thread_says(world, card, "The call failed. Exit code 7.")


async def test_a_signal_is_passed_on_to_the_command(world):
    await world.with_slack().start()
    running = await world.launch("run", "--", "sh", "-c", "echo started; exec sleep 60")
    await world.people.click(await world.card(), "Allow")
    await running.stdout.readuntil(b"started")
    running.terminate()
    assert await running.wait() == -signal.SIGTERM
    await thread_says(world, await world.card(), "ended by signal 15")


async def test_the_card_of_a_run_that_is_killed_settles(world):
    await world.with_slack().start()
    waiting = await world.launch("run", "--", "true")
    await eventually(lambda: world.events("park"))
    waiting.kill()
    await waiting.wait()

    async def is_withdrawn():
        await world.pass_time(11)
        return await world.events("cancelled")

    await eventually(is_withdrawn)
    assert "has gone, and nothing ran" in await world.settled(await world.card())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
async def test_killing_run_kills_its_command(world):
    await world.with_slack().start()
    running = await world.launch("run", "--", "sh", "-c", "echo started; exec sleep 600")
    await world.people.click(await world.card(), "Allow")
    await running.stdout.readuntil(b"started\n")
    running.kill()
    assert await running.stdout.read() == b""  # the pipe ends only when both have


async def test_a_denial_exits_with_125(world):
    await world.with_slack().start()
    denied = asyncio.create_task(world.command(*TOUCH))
    await world.people.click(await world.card(), "Deny")
    assert (await denied)[0] == 125
    assert not (world.folder / "ran").exists()


async def test_a_stop_while_waiting_withdraws_the_card(world):
    await world.with_slack().start()
    stopped = await world.launch(*TOUCH)
    await stopped.stdout.readuntil(b"Q-1")
    stopped.terminate()
    assert "Withdrawn" in await world.settled(await world.card())
    assert await stopped.wait() == 125
    assert not (world.folder / "ran").exists()


async def test_no_server_exits_with_125(world):
    away = await world.set(port=free_port()).command(*TOUCH)
    assert away[0] == 125
    assert not (world.folder / "ran").exists()


async def test_an_unknown_program_exits_with_127(world):
    await world.with_slack().start()
    assert (await world.command("run", "--", "no-such-program"))[0] == 127
