"""`connect`'s flags for sessions, and what `doctor --client` says of the session hooks."""

import json
import re
import subprocess
import sys

import pytest

from bridge.sessions import owners
from tests.cli.test_connect import CLAUDE, CODEX, connect, everything, fails, put, trust_codexs_hooks
from tests.sessions.hooks import states, with_team
from tests.sessions.programs import FILES, FOLLOW, written_hooks

pytestmark = pytest.mark.slow
each_client = pytest.mark.parametrize("client", FILES)


@pytest.fixture
def home(world):
    world.set(HOME=world.folder / "home")
    (world.folder / "home").mkdir()
    return world.folder / "home"


def roles(home, client):
    return set(re.findall(r"bridge\.hooks\.session (\S+)", (home / FILES[client]).read_text()))


def connection_file(home, client="claude-code"):
    return home / f".config/askbridge/connections/{client}.json"


def remembered(home, *names):
    stored = json.loads(connection_file(home).read_text())
    return [stored[name] for name in names]


@each_client
async def test_only_a_followed_session_has_a_hook_before_every_tool(world, home, client):
    await world.with_slack().start()
    await connect(world, client)
    plain = roles(home, client)
    await connect(world, client, *FOLLOW)
    assert ({"start", "prompt", "news", "turn-end", "end"} <= plain, roles(home, client) - plain) == (True, {"guard"})


@each_client
async def test_no_wake_holds_until_wake_is_given(world, home, client):
    has_hooks = []
    for flags in ([], ["--no-wake"], [], ["--wake"]):
        assert (await connect(world, client, *flags))[0] == 0
        has_hooks.append(bool(roles(home, client)))
    assert has_hooks == [True, False, False, True]


async def test_the_flags_are_remembered(world, home):
    await world.with_slack().start()
    await connect(world, "claude-code", *FOLLOW, "--linger", "30m", "--delay", "9", "--tools", "questions")
    before = everything(home)
    await connect(world, "claude-code")
    assert (remembered(home, "follow", "linger", "follow_delay"), everything(home)) == ([True, 1_800, 9], before)
    assert "lists 12 tools" not in (await world.command("doctor", "--client", "claude-code"))[1]


async def test_an_earlier_set_up_is_upgraded_beside_the_users_own_hooks(world, home):
    await world.with_slack().start()
    mine = {"hooks": [{"type": "command", "command": "say done"}]}
    put(home / CLAUDE, json.dumps({"hooks": {"Stop": [mine]}}))
    await connect(world, "claude-code", "--no-wake", "--gate", "Bash")
    stored = json.loads(connection_file(home).read_text())
    earlier = {name: stored[name] for name in ("url", "key", "name", "approvals", "delay", "gates", "wait")}
    put(connection_file(home), json.dumps(earlier))
    assert await fails(world, "claude-code", "lacks part")
    await connect(world, "claude-code")
    assert (written_hooks(home, "claude-code")["Stop"][0], "wait" in roles(home, "claude-code")) == (mine, True)
    assert remembered(home, "key", "gates", "delay", "follow_delay") == [stored["key"], ["Bash"], 5, 60]


async def test_follow_with_no_owner_names_the_fix(world, home):
    await with_team(world)
    code, _, said = await connect(world, "claude-code", "--follow")
    assert (code, "--owner PERSON" in said, everything(home)) == (2, True, {})
    assert "claude-code" not in (await world.command("keys", "list"))[1]


async def test_the_successor_of_a_revoked_key_keeps_its_owner(world, home):
    await with_team(world)
    await connect(world, "codex", "--follow", "--owner", "ben")
    await world.command("keys", "revoke", "codex")
    assert (await connect(world, "codex"))[0] == 0
    assert [person.name for person in await world.core.read(owners.owners_of, "codex")] == ["ben"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["codex", "--write", "--follow", "--no-wake"], "which --no-wake removes"),
        (["codex", "--write", "--linger", "soon"], "like 30m"),
        (["codex", "--write", "--linger", "2d"], "up to a day"),
        (["codex", "--linger", "5m"], "Add --write"),
        (["cursor", "--write", "--follow"], "which Cursor does not have"),
        (["codex", "--write", "--owner", "nobody"], "must be on the team"),
        (["codex", "--write", "--key", "abk_x", "--tools", "questions"], "belong to the key"),
    ],
)
async def test_flags_that_cannot_work_are_refused(world, home, arguments, said):
    code, _, err = await world.command("connect", *arguments)
    assert (code, said in err, everything(home)) == (2, True, {}), err


async def test_a_printed_set_up_says_that_it_wakes_nobody(world, home):
    assert "--write adds them" in (await world.command("connect", "claude-code"))[2]


async def test_doctor_tries_the_session_hooks_without_making_a_session(world, home):
    await world.start()
    await connect(world, "claude-code")
    code, out, _ = await world.command("doctor", "--client", "claude-code")
    assert (code, "ok   Session hook" in out, await states(world)) == (0, True, []), out


async def test_doctor_finds_a_state_folder_that_cannot_be_written(world, home):
    await world.start()
    await connect(world, "gemini")
    put(home / ".local/state/askbridge", "A file is in the way.")
    assert await fails(world, "gemini", "cannot be written")


async def test_doctor_does_not_call_codexs_session_hooks_a_gate(world, home):
    await world.start()
    await connect(world, "codex")
    assert await fails(world, "codex", "may not wake")
    assert not await fails(world, "codex", "gated")


async def test_codex_still_trusts_a_gate_once_session_hooks_are_added(world, home):
    await world.with_slack().start()
    await connect(world, "codex", "--gate", "Bash", "--no-wake")
    trust_codexs_hooks(home)
    await connect(world, "codex", *FOLLOW)
    assert not await fails(world, "codex", "Trust in the PreToolUse hook")


async def test_codexs_trust_moves_with_a_gate(world, home):
    await world.with_slack().start()
    await connect(world, "codex", *FOLLOW)
    await connect(world, "codex", "--gate", "Bash")
    trust_codexs_hooks(home)
    await connect(world, "codex", "--no-follow")
    assert (await world.command("doctor", "--client", "codex"))[0] == 0
    assert ':pre_tool_use:0:0"]\ntrusted_hash = "sha256:1"' in (home / CODEX).read_text()


async def test_a_prompts_hook_that_cannot_start_gives_no_decision(world, home):
    await connect(world, "claude-code", "--approvals")
    command = written_hooks(home, "claude-code")["PermissionRequest"][0]["hooks"][0]["command"]
    ran = subprocess.run(command.replace(sys.executable, "/moved/python"), shell=True, capture_output=True)
    assert (ran.returncode, ran.stdout) == (0, b"")
