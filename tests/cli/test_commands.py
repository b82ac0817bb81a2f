"""The commands that read a server's questions and settings."""

import re

import pytest

from tests.approvals.test_approvals import grant
from tests.fakes.machine import free_port
from tests.world import eventually


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("command", [["list"], ["show", "Q-1"]], ids=" ".join)
async def test_escape_codes_are_printed_as_text(world, command, remote):
    await world.start()
    await world.ask(question="Safe?\x1b[2J\x9b\u202e[red]", options=["\x1b]0;x\x07"])
    await world.call("submit_answer", questionId="Q-1", answer="ok\x1b[1A")
    code, out, _ = await world.set(url=world.url if remote else None).command(*command)
    assert (code, re.findall("[\x1b\x9b\x07\u202e]", out)) == (0, [])
    assert "Safe?⟨U+001B⟩[2J⟨U+009B⟩⟨U+202E⟩[red]" in out


@pytest.mark.parametrize("remote", [False, True])
async def test_show_refuses_an_unknown_ref(world, remote):
    await world.start()
    world.set(url=world.url if remote else None)
    assert (await world.command("show", "Q-9"))[0] == 2


@pytest.mark.parametrize(
    ("command", "settings", "said"),
    [
        ("ask", {"url": "http://127.0.0.1:port"}, "Check ASKBRIDGE_URL"),
        ("ask", {"port": "http"}, "Check ASKBRIDGE_HOST and ASKBRIDGE_PORT"),
        ("ask", {"api_key": "“abk_key”"}, "ASKBRIDGE_API_KEY has a character"),
        ("show", {"database_url": "sqlite:///a.db?timeout=long"}, "an option after its `?`"),
        ("show", {"database_url": "postgresql://127.0.0.1:{port}/x?sslmod=require"}, 'option "sslmod"'),
    ],
)
async def test_a_malformed_setting_ends_a_command_with_one_sentence(world, command, settings, said):
    world.set(**{name: value.format(port=free_port()) for name, value in settings.items()})
    code, _, err = await world.command(command, "Q-1")
    assert (code, said in err, err.count("\n")) == (2, True, 1)


async def test_a_tilde_in_the_database_url_is_the_home_folder(world):
    world.set(database_url="sqlite:///~/a.db", HOME=world.folder / "home")
    await world.command("keys", "add", "kept")
    assert sorted(world.folder.glob("*/a.db")) == [world.folder / "home/a.db"]


async def test_a_tilde_in_the_database_url_is_a_folder_so_named_if_the_file_is_there(world):
    world.set(database_url="sqlite:///~/a.db", HOME=world.folder / "home")
    await world.command("keys", "add", "kept")
    (world.folder / "home").rename(world.folder / "~")
    assert "kept" in (await world.command("keys", "list"))[1]


async def test_doctor_says_when_nothing_is_set_up(world):
    code, out, _ = await world.set(port=free_port()).command("doctor")
    assert (code, f"no .env in {world.folder}" in out, "none is running" in out) == (0, True, True)


async def start_elsewhere(world):
    """Start a server with Slack, and give its settings. The test's commands do not have them."""
    ours = dict(world.set(port=free_port()).env)
    await world.with_slack().start()
    theirs = world.env
    world.env = ours
    return theirs


async def test_doctor_notices_that_the_server_has_other_settings(world):
    await start_elsewhere(world)
    code, out, _ = await world.command("doctor")
    assert (code, "the running server has Slack" in out) == (1, True)


async def test_doctor_names_its_env_file(world):
    theirs = await start_elsewhere(world)
    (world.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in theirs.items()))
    await eventually(lambda: world.slack.sockets)
    code, out, _ = await world.command("doctor")
    assert (code, str(world.folder / ".env") in out, f"running at {world.url}" in out) == (0, True, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "printed"),
    [
        (("doctor",), "running at"),
        (("list",), "Q-1"),
        (("show", "Q-1"), "npm test"),
        (("grants",), "Q-1"),
        (("upload", "a.txt"), ""),
        (("inbox", "UANA"), "/inbox/sign-in/"),
        (("export",), ""),
        (("backup", "copy.db"), "copy.db"),
        (("slack-manifest",), "chat:write"),
        (("signatures",), ""),
    ],
    ids=str,
)
async def test_a_command_works_in_a_new_process(world, command, printed):
    """Only there has nothing been imported for it. The other commands have such a run among their own tests."""
    await world.with_slack().start()
    await grant(world)
    (world.folder / "a.txt").write_text("A line")
    code, out, err = await world.command_process(*command)
    assert code == 0, err
    assert printed in out
