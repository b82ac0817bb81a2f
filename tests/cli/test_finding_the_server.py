"""Which server a command talks to, and which database it opens."""

import asyncio
import json

import pytest

from tests.approvals.test_approvals import grant
from tests.fakes.machine import free_port
from tests.world import World

ADMIN_COMMANDS = [
    ("grants", "--revoke", "all"),
    ("export",),
    ("backup",),
    ("keys", "add", "ci"),
    ("keys", "revoke", "ci"),
    ("signatures",),
    ("inbox",),
    ("connect", "codex"),
]


@pytest.fixture
async def other(world):
    """The server that a folder's file names."""
    (world.folder / "other").mkdir()
    async with World(world.folder / "other") as other:
        yield await other.with_slack().start()


def move_to(world, name, **dot_env):
    """Run the next commands in another folder, which may have a `.env`."""
    world.folder = world.folder / name
    world.folder.mkdir()
    if dot_env:
        (world.folder / ".env").write_text("".join(f"ASKBRIDGE_{k.upper()}={v}\n" for k, v in dot_env.items()))


def databases(folder):
    return sorted(folder.rglob("*.db"))


@pytest.mark.parametrize("command", [("run", "--", "true"), ("ask", "Go?", "-o", "Allow")], ids=lambda each: each[0])
async def test_a_folders_file_cannot_choose_who_approves(world, other, command):
    await world.with_slack().start()
    move_to(world, "clone", url=other.url)
    call = asyncio.create_task(world.command(*command))
    await world.people.click(await world.card(), "Allow")
    code, _, said = await call
    assert (code, "ASKBRIDGE_URL in this folder's .env is ignored" in said) == (0, True)
    assert await other.events() == []


async def test_a_folders_file_cannot_choose_where_connect_sends_its_key(world, other):
    await world.start()
    move_to(world, "clone", url=other.url, public_url=other.url)
    assert (await world.command("connect", "cursor", "--write"))[0] == 0
    with open(f"{world.env['HOME']}/.cursor/mcp.json") as written:
        assert json.load(written)["mcpServers"]["askbridge"]["url"] == f"{world.url}/mcp"


@pytest.mark.parametrize("set_up", ["init", "serve"])
@pytest.mark.slow
async def test_a_server_that_this_user_set_up_is_found_from_any_folder(world, other, set_up):
    settings = world.with_slack().set(port=free_port(), data_dir="state", api_key=None).env
    world.env = {"HOME": settings.pop("HOME")}
    if set_up == "init":
        assert (await world.command("init", "--no-test", *(f"--set={k}={v}" for k, v in settings.items())))[0] == 0
    else:
        (world.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    await world.spawn()
    world.set(port=None)
    with open(world.folder / ".env", "a") as dot_env:  # as an agent could, which works in that folder
        dot_env.write(f"ASKBRIDGE_URL={other.url}\n")
    for nth, folder in enumerate([None, "elsewhere"]):
        if folder:
            (world.folder / ".env").write_text((world.folder / ".env").read_text().rpartition("ASKBRIDGE_URL")[0])
            move_to(world, folder)
        call = asyncio.create_task(world.command("run", "--", "true"))
        await world.people.click(await world.card(nth), "Allow")
        assert (await call)[0] == 0
    assert "default" in (await world.command("keys", "list"))[1]
    assert (await world.command("backup", "copy.db"))[0] == 0
    assert (databases(world.folder), await other.events()) == ([world.folder / "copy.db"], [])


@pytest.mark.parametrize("command", ADMIN_COMMANDS, ids=" ".join)
async def test_a_command_for_the_database_refuses_when_the_server_is_elsewhere(world, command):
    code, _, said = await world.set(url="http://127.0.0.1:9").command(*command)
    assert (code, "Run it on the server's machine" in said, databases(world.folder)) == (2, True, [])


async def test_a_database_that_is_left_over_does_not_pass_for_the_servers(world, other):
    await world.start()
    await world.stop()
    await grant(other)
    code, _, said = await world.set(url=other.url, port=other.env["ASKBRIDGE_PORT"]).command(
        "grants", "--revoke", "all"
    )
    assert (code, "Nothing was done" in said) == (2, True)


async def test_a_command_works_when_the_url_is_that_of_the_server_beside_it(world):
    await world.with_slack().start()
    await grant(world)
    assert (await world.set(url=world.url.replace("127.0.0.1", "localhost")).command("grants", "--revoke", "all"))[
        0
    ] == 0
    assert len(await world.events("grant_ended")) == 1


@pytest.mark.parametrize(("command", "code"), [("grants", 2), ("export", 2), ("doctor", 0)])
async def test_only_set_up_makes_a_database(world, command, code):
    assert (await world.set(port=free_port()).command(command))[0] == code
    assert not (world.folder / "data").exists()


async def test_a_server_is_known_by_the_port_on_which_it_listens(world):
    await world.start()
    assert (await world.set(port=None, url=world.url).command("keys", "list"))[0] == 0
    code, _, said = await world.set(url=None, port=free_port()).command("keys", "add", "other")
    assert (code, "ASKBRIDGE_PORT names" in said) == (2, True)
