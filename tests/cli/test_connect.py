"""`connect --write` and `doctor --client`, on a scratch home."""

import ast
import asyncio
import json
import re
import subprocess
import sys
import tomllib

import pytest

from bridge.connect.clients import CLIENTS
from tests.fakes.machine import free_port

pytestmark = pytest.mark.slow
CLAUDE, CODEX, GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
THEIRS = {
    "claude-code": (".claude.json", '{\n\t"mcpServers": {\n\t\t"other": {"command": "é"}\n\t},\n\t"n": 1.50\n}'),
    "codex": (CODEX, '# Mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "é"\n\n[tui]\na = 1\n'),
    "gemini": (
        GEMINI,
        '// Mine\r\n{\r\n  "mcpServers": {\r\n    "other": {"url": "http://a//b"} // why\r\n  }\r\n}\r\n',
    ),
    "opencode": (".config/opencode/opencode.jsonc", '{\n  /* Mine */\n  "mcp": {\n    "other": {},\n  },\n}\n'),
    "cursor": (".cursor/mcp.json", '{\n  "mcpServers": {\n    "other": {}\n  }\n}\n'),
}


@pytest.fixture
def home(world):
    world.set(HOME=world.folder / "home")
    (world.folder / "home").mkdir()
    return world.folder / "home"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def agents(world):
    return re.findall(r"^(\S+) +added", (await world.command("keys", "list"))[1], re.MULTILINE)


async def connect(world, client, *flags):
    return await world.command("connect", client, "--write", *flags)


def trust_codexs_hooks(home):
    """Note the user's trust in every hook, as Codex does."""
    text = (home / CODEX).read_text()
    for event, groups in tomllib.loads(text)["hooks"].items():
        name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        for index in range(len(groups)):
            text += f'\n[hooks.state."{home / CODEX}:{name}:{index}:0"]\ntrusted_hash = "sha256:{index}"\n'
    put(home / CODEX, text)


async def fails(world, client, said):
    code, out, _ = await world.command("doctor", "--client", client)
    return code == 1 and re.search(f"FAIL .*{said}", out)


@pytest.mark.parametrize("name", CLIENTS)
async def test_connect_prints_a_working_key_in_each_clients_format(world, name):
    await world.start()
    code, out, _ = await world.command("connect", name)
    {"codex": tomllib.loads, "openai-agents": ast.parse}.get(name, json.loads)(out)
    assert (code, world.url in out) == (0, True)
    assert (await world.ask(key=re.search(r"abk_[\w-]+", out)[0]))["status"] == "pending"


async def test_a_second_printed_set_up_gets_a_key_of_its_own(world):
    await world.start()
    for _ in range(2):
        code, out, _ = await world.command("connect", "cursor")
        assert (code, world.url in out) == (0, True)
        assert (await world.ask(key=re.search(r"abk_[\w-]+", out)[0]))["status"] == "pending"
    assert re.search(r"cursor-2 .* max hold 50 s", (await world.command("keys", "list"))[1])


each_client = pytest.mark.parametrize("client", [name for name in CLIENTS if name != "openai-agents"])


@each_client
async def test_doctor_fails_before_the_set_up(world, home, client):
    await world.start()
    assert (await world.command("doctor", "--client", client))[0] == 1


@each_client
async def test_doctor_passes_after_the_set_up(world, home, client):
    await world.start()
    await connect(world, client)
    if client == "codex":
        trust_codexs_hooks(home)
    code, out, _ = await world.command("doctor", "--client", client)
    assert (code, "lists 12 tools" in out) == (0, True), out


@each_client
async def test_a_rerun_changes_nothing(world, home, client):
    await world.start()
    twice = await asyncio.gather(*(world.command_process("connect", client, "--write") for _ in range(2)))
    written = everything(home)
    code, _, said = await world.command("connect", client, "--write")
    assert ([code for code, _, _ in twice], code, "nothing was changed" in said) == ([0, 0], 0, True)
    assert (everything(home), await agents(world)) == (written, sorted([client, "default"]))


@each_client
async def test_a_file_with_a_key_is_private(world, home, client):
    await world.start()
    await connect(world, client)
    written = everything(home)
    assert {path.stat().st_mode & 0o777 for path, text in written.items() if b"abk_" in text} == {0o600}


@pytest.mark.parametrize("client", THEIRS)
async def test_a_broken_file_is_left_alone(world, home, client):
    name, text = THEIRS[client]
    put(home / name, text + "\n}=")
    before = everything(home)
    code, _, said = await world.command("connect", client, "--write")
    assert (code, f"{home / name} has a syntax error" in said) == (2, True)
    assert (everything(home), await agents(world)) == (before, [])


@pytest.mark.parametrize("client", THEIRS)
async def test_the_rest_of_a_file_is_kept(world, home, client):
    name, text = THEIRS[client]
    put(home / name, text)
    assert (await world.command("connect", client, "--write"))[0] == 0
    after = (home / name).read_bytes().decode()
    remaining = iter(after)
    assert all(character in remaining for character in text)
    assert ("abk_" in after, after.count("\n") - after.count("\r\n") if "\r" in text else 0) == (True, 0)


@pytest.mark.parametrize("client", THEIRS)
async def test_a_changed_file_is_copied_first(world, home, client):
    name, text = THEIRS[client]
    put(home / name, text)
    await connect(world, client)
    assert [copy.read_bytes().decode() for copy in home.rglob("*.bak")] == [text]


async def test_codex_waits_longer_for_its_servers_unless_the_user_has_said_how_long(world, home):
    for theirs, expected in (("", 15_000), ("mcp_optional_startup_grace_ms = 0\n", 0)):
        put(home / CODEX, f"{theirs}[tui]\na = 1\n")
        assert (await world.command("connect", "codex", "--write"))[0] == 0
        written = tomllib.loads((home / CODEX).read_text())
        assert (written["mcp_optional_startup_grace_ms"], written["tui"]) == (expected, {"a": 1})


async def test_a_broken_second_file_stops_the_first_from_being_written(world, home):
    for text in ("{", '{"permissions": {"allow": "Bash"}}', '{"hooks": []}', "[]"):
        put(home / CLAUDE, text)
        code, _, said = await world.command("connect", "claude-code", "--write")
        assert (code, str(home / CLAUDE) in said, list(everything(home))) == (2, True, [home / CLAUDE])
    assert await agents(world) == []


async def test_gates_add_up_beside_other_hooks_until_they_are_removed(world, home):
    mine = {"matcher": "Read", "hooks": [{"type": "command", "command": "askbridge hook"}]}
    put(home / "dotfiles.json", json.dumps({"hooks": {"PreToolUse": [mine]}}))
    (home / CLAUDE).parent.mkdir()
    (home / CLAUDE).symlink_to(home / "dotfiles.json")

    async def hooks(*flags):
        assert (await world.command("connect", "claude-code", "--write", *flags))[0] == 0
        return json.loads((home / "dotfiles.json").read_text())["hooks"]

    await hooks("--gate", "bash", "--approvals", "--no-wake")
    await hooks("--gate", "mcp__pay__.*")
    found = await hooks()
    assert [entry["matcher"] for entry in found["PreToolUse"]] == ["Read", "^(Bash|mcp__pay__.*|PowerShell|Monitor)$"]
    assert ("PermissionRequest" in found, "abk_" in json.dumps(found)) == (True, False)
    assert await hooks("--no-gate", "--no-approvals") == {"PreToolUse": [mine]}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["opencode", "--gate", "bash"], "cannot be gated"),
        (["claude-code", "--gate", "Bash(git push:*)"], "does not look at a call's arguments"),
        (["openai-agents"], "in your own code"),
    ],
)
async def test_what_cannot_be_gated_is_refused(world, home, arguments, said):
    code, _, err = await world.command("connect", *arguments, "--write")
    assert (code, said in err, everything(home)) == (2, True, {})


async def test_flags_that_would_do_nothing_are_named(world, home):
    _, _, err = await world.command("connect", "gemini", "--write", "--approvals", "--gate", "run_shel")
    assert ("--approvals does nothing" in err, "`run_shel` matches no tool" in err) == (True, True)


async def test_a_gate_in_cursor_is_called_untried(world, home):
    assert "untried" in (await world.command("connect", "cursor", "--write", "--gate", "*"))[2]


async def test_cursors_hooks_fail_closed(world, home):
    await connect(world, "cursor", "--gate", "*")
    hooks = json.loads((home / ".cursor/hooks.json").read_text())["hooks"]
    assert {event: entry["failClosed"] for event, (entry,) in hooks.items()} == dict.fromkeys(
        ("beforeShellExecution", "beforeMCPExecution", "preToolUse"), True
    )


async def paste_printed_set_up(world, home):
    await world.start()
    _, out, err = await world.command("connect", "claude-code", "--gate", "Bash")
    assert everything(home) == {}
    put(home / ".claude.json", out)
    put(home / CLAUDE, re.search(r"^\{$.*^\}$", err, re.MULTILINE | re.DOTALL)[0])


async def test_a_printed_set_up_is_whole(world, home):
    await paste_printed_set_up(world, home)
    code, out, _ = await world.command("doctor", "--client", "claude-code")
    assert (code, "ok   PreToolUse hook" in out) == (0, True), out


async def test_write_takes_over_the_key_of_a_printed_set_up(world, home):
    await paste_printed_set_up(world, home)
    assert "may send two cards" in (await world.command("connect", "claude-code", "--write", "--gate", "Bash"))[2]
    assert await agents(world) == ["claude-code", "default"]


@pytest.fixture
async def claude_settings(world, home):
    """The text of Claude Code's settings, with a gate on Bash."""
    await world.start()
    await connect(world, "claude-code", "--gate", "Bash")
    return (home / CLAUDE).read_text()


async def test_doctor_finds_a_hook_whose_python_has_moved(world, home, claude_settings):
    put(home / CLAUDE, claude_settings.replace(sys.executable, "/moved/python"))
    assert await fails(world, "claude-code", "/moved/python")


async def test_doctor_finds_that_the_hooks_were_deleted(world, home, claude_settings):
    put(home / CLAUDE, json.dumps(json.loads(claude_settings) | {"hooks": {}}))
    assert await fails(world, "claude-code", "lacks part")


async def test_doctor_finds_a_project_that_turns_hooks_off(world, claude_settings):
    put(world.folder / ".claude/settings.local.json", '{"disableAllHooks": true}')
    assert await fails(world, "claude-code", "turns every hook off")


@pytest.fixture
async def gated_codex(world, home):
    await world.start()
    await connect(world, "codex", "--gate", "Bash")


@pytest.fixture
def trusted_gate(home, gated_codex):
    trust_codexs_hooks(home)


async def test_doctor_finds_a_gate_that_codex_does_not_trust(world, gated_codex):
    assert await fails(world, "codex", "Codex skips it")


async def test_codexs_trust_in_one_hook_does_not_cover_another(world, trusted_gate):
    await world.command("connect", "codex", "--write", "--approvals")
    assert await fails(world, "codex", "PermissionRequest hook")
    assert not await fails(world, "codex", "PreToolUse")


async def test_codexs_trust_in_a_gate_outlasts_another_hook(world, trusted_gate):
    await world.command("connect", "codex", "--write", "--approvals")
    await world.command("connect", "codex", "--write", "--no-approvals")
    assert (await world.command("doctor", "--client", "codex"))[0] == 0


async def test_a_changed_gate_loses_codexs_trust(world, trusted_gate):
    await world.command("connect", "codex", "--write", "--gate", "Edit")
    assert await fails(world, "codex", "Codex skips it")


async def test_doctor_finds_a_revoked_key(world, gated_codex):
    await world.command("keys", "revoke", "codex")
    assert await fails(world, "codex", "refused the key")


async def test_connecting_again_replaces_a_revoked_key(world, gated_codex):
    await world.command("keys", "revoke", "codex")
    await world.command("connect", "codex", "--write")
    assert not await fails(world, "codex", "refused the key")
    assert await agents(world) == ["codex", "default"]


@pytest.fixture
async def key(world, home):
    """A key of a server elsewhere. The test's commands have no setting of that server's."""
    await world.with_slack().start()
    key = await world.add_key("laptop")
    world.env = {"HOME": str(home)}
    return key


async def gate_codex_with(world, key):
    given = ("--url", world.url, "--key", "-")
    assert (await world.command("connect", "codex", "--write", *given, stdin=key + "\n"))[0] == 0
    assert (await world.command("connect", "codex", "--write", "--gate", "Bash"))[0] == 0


def codex_hook(home):
    (hook,) = tomllib.loads((home / CODEX).read_text())["hooks"]["PreToolUse"][0]["hooks"]
    return hook


async def test_a_wrong_key_or_address_writes_nothing(world, home, key):
    for wrong in (
        ["--url", world.url, "--key", "abk_wrong"],
        ["--url", f"http://127.0.0.1:{free_port()}", "--key", key],
    ):
        assert ((await world.command("connect", "codex", "--write", *wrong))[0], everything(home)) == (2, {})


async def test_a_key_from_a_server_elsewhere_needs_no_database(world, home, key):
    await gate_codex_with(world, key)
    assert not list(home.rglob("*.db"))


async def test_a_hook_gives_up_before_its_program_does(world, home, key):
    await gate_codex_with(world, key)
    hook = codex_hook(home)
    assert float(re.search(r"--wait (\d+)", hook["command"])[1]) < hook["timeout"]


async def test_a_hook_takes_no_server_from_its_environment(world, home, key):
    await gate_codex_with(world, key)
    hook = codex_hook(home)
    body = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    misleading = {"ASKBRIDGE_URL": f"http://127.0.0.1:{free_port()}"}
    ran = asyncio.create_task(
        asyncio.to_thread(subprocess.check_output, hook["command"], shell=True, input=body.encode(), env=misleading)
    )
    await world.people.click(await world.card(), "Allow")
    assert (b'"allow"' in await ran, (await world.events("asked"))[0]["agent"]) == (True, "laptop")


@pytest.mark.parametrize(
    ("client", "name", "text", "said"),
    [
        ("claude-code", CLAUDE, '{"disableAllHooks": true}', "nothing is gated"),
        ("claude-code", CLAUDE, '{"permissions": {"deny": ["mcp__askbridge"]}}', "cannot ask"),
        ("codex", CODEX, "[features]\nhooks = false\n", "turns every hook off"),
        ("gemini", ".gemini/trustedFolders.json", '{"/": "TRUST_FOLDER", "HERE": "DO_NOT_TRUST"}', "does not trust"),
    ],
)
async def test_a_setting_that_undoes_the_set_up_is_named(world, home, client, name, text, said):
    await world.start()
    put(home / name, text.replace("HERE", str(world.folder)))
    assert said in (await world.command("connect", client, "--write", "--gate", "Bash"))[2]
    code, out, _ = await world.command("doctor", "--client", client)
    assert (code, bool(re.search(f"FAIL .*{said}", out))) == (1, True)
