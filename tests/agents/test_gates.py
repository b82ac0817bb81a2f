"""`--gate` and `--approvals` in the real programs. A command's mark is the file that it makes."""

import asyncio
import json
import sys

import pytest
import tomlkit

from bridge.connect.base import commented_json
from bridge.hooks.command import POLL_SECONDS
from tests.agents.programs import ClaudeCode, Codex, Gemini
from tests.agents.terminal import Terminal
from tests.cli.gates import node_server
from tests.fakes import slack_rules as rules
from tests.fakes.gate_client import bank, ledger
from tests.world import KEY, eventually

pytestmark = pytest.mark.agents

GATED = [ClaudeCode, Codex, Gemini]
MANUAL = ("--permission-mode", "manual")
DIALOG = "Do you want to proceed?"


@pytest.mark.parametrize("kind", GATED)
async def test_a_gated_command_runs_only_after_allow_though_the_program_allows_it(world, program):
    await program.connect("--gate", "Bash")
    # The agent could write these, and the hook starts in their folder.
    (program.project / "bridge.py").write_text("")
    (program.project / ".env").write_text("ASKBRIDGE_URL=http://127.0.0.1:9\n")
    steps = [program.shell("touch denied"), program.shell("touch allowed")]
    run = asyncio.create_task(program.run(steps, *program.permissive))
    for nth, label in enumerate(("Deny", "Allow")):
        card = await program.card(run, nth)
        assert next(iter(steps[nth][1].values())) in rules.shown(card)
        await world.people.click(card, label)
    assert "UANA denied this" in (await run)[0]
    assert [(program.project / name).exists() for name in ("denied", "allowed")] == [False, True]


@pytest.mark.parametrize("kind", GATED)
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("the program is missing", "hook could not run"),
        ("the server is down", "It may be down"),
        ("the key is wrong", "refused the key"),
        ("nobody answers", "Nobody has answered yet"),
    ],
)
async def test_a_gate_fails_closed_with_its_reason(world, program, fault, said):
    await program.connect("--gate", "Bash")
    if fault == "the program is missing":
        for path in [*program.home.rglob("settings.json"), *program.home.rglob("config.toml")]:
            path.write_text(path.read_text().replace(sys.executable, str(program.home / "moved/python")))
    elif fault == "the server is down":
        await world.stop()
    elif fault == "the key is wrong":
        await world.command("keys", "revoke", program.client)
    else:
        await world.restart(permission_seconds=1)
    (told,) = await program.run([program.shell("touch ran")], *program.permissive)
    assert (said in told, (program.project / "ran").exists()) == (True, False), told


@pytest.mark.parametrize("kind", [ClaudeCode])
@pytest.mark.parametrize("mode", ["acceptEdits", "bypassPermissions"])
async def test_claude_codes_modes_do_not_pass_a_gate(world, program, mode):
    await program.connect("--gate", "Edit|Write", "--approvals")
    target = program.project / "app.py"
    steps = [("Write", {"file_path": str(target), "content": text}) for text in ("no\n", "yes\n")]
    run = asyncio.create_task(program.run(steps, "--permission-mode", mode))
    await world.people.click(await program.card(run), "Deny")
    card = await program.card(run, 1)
    assert not target.exists()
    await world.people.click(card, "Allow")
    await run
    assert (target.read_text(), len(world.slack.cards())) == ("yes\n", 2)


@pytest.mark.parametrize("kind", [Codex])
async def test_allow_on_codexs_permission_request_runs_the_command(world, program):
    assert "/hooks" in await program.connect("--approvals")
    escalated = {"sandbox_permissions": "require_escalated", "justification": "It writes outside the sandbox."}
    steps = [("exec_command", {"cmd": f"touch {name}", **escalated}) for name in ("denied", "allowed")]
    with Terminal(program, steps, *program.trusting, "--ask-for-approval", "on-request") as terminal:
        for nth, label in enumerate(("Deny", "Allow")):
            await world.people.click(await world.card(nth), label)
        await terminal.shows("All done.")
    assert [(program.project / name).exists() for name in ("denied", "allowed")] == [False, True]


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_a_prompt_of_an_unattended_run_goes_to_the_person(world, program):
    await program.connect("--approvals", "--delay", "1")
    run = asyncio.create_task(program.run([program.shell("touch allowed")], *MANUAL))
    await world.people.click(await program.card(run), "Allow")
    await run
    assert ((program.project / "allowed").exists(), await world.events("ran_anyway")) == (True, [])


async def read_and_say_yes(terminal, program):
    """Take as long as a person does. The hook would miss a dialog that came and went between two of its looks."""
    await asyncio.sleep(10 * POLL_SECONDS)
    await eventually(lambda: (program.project / "ran").exists() or terminal.send("Enter"))


@pytest.mark.parametrize("kind", [ClaudeCode])
@pytest.mark.parametrize("command", ["touch ran", "touch ran; sleep 100"], ids=["quick", "slow"])
async def test_yes_at_the_terminal_settles_the_card_as_no_longer_needed(world, program, command):
    await program.connect("--approvals", "--delay", "0")
    with Terminal(program, [program.shell(command)], *MANUAL) as terminal:
        await terminal.shows(DIALOG)
        card = await world.card()
        await read_and_say_yes(terminal, program)
        shown = await world.settled(card)
    assert ("No longer needed" in shown, "denied" in shown + json.dumps(await world.events())) == (True, False)


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_someone_at_their_desk_gets_no_card(world, program):
    await program.connect("--approvals", "--delay", "60")
    with Terminal(program, [program.shell("touch ran; sleep 100")], *MANUAL) as terminal:
        await terminal.shows(DIALOG)
        await eventually(lambda: world.events("park"))
        await read_and_say_yes(terminal, program)
        await eventually(lambda: world.events("cancelled"))
    await world.pass_time(61)
    assert world.slack.cards() == []


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_plan_mode_is_answered_from_cards(world, program):
    await program.connect("--approvals", "--delay", "0")
    plans = program.project / "plans"
    settings = program.home / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"plansDirectory": "plans"}))
    options = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}]
    asked = {"questions": [{"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": options}]}
    steps = [("AskUserQuestion", asked), ("ExitPlanMode", {})]
    with Terminal(program, steps, "--permission-mode", "plan") as terminal:
        card = await world.card()
        plan_file = program.model.mentioned(rf"{plans}/[\w-]+\.md")
        plans.mkdir(exist_ok=True)
        (plans / plan_file).write_text("# Paint the shed\n\n- Sand it\n- Paint it blue\n")
        await world.people.click(card, "Blue")
        card = await world.card(1)
        assert ("Sand it" in rules.shown(card), "\\n" in rules.shown(card)) == (True, False)
        await world.people.click(card, "Allow")
        await terminal.shows("All done.")
    assert ("Blue" in program.model.results[0], "approved" in program.model.results[1]) == (True, True)


@pytest.mark.parametrize("kind", GATED)
async def test_a_gate_holds_for_another_servers_tool_however_the_program_spells_its_name(world, program):
    """The other server is askbridge again, under a name with a hyphen."""
    await program.connect("--gate", program.own_tool.format("*").replace("askbridge", "my-bank"))
    if isinstance(program, Codex):
        path = program.home / ".codex/config.toml"
        config = tomlkit.parse(path.read_text())
        config["mcp_servers"]["my-bank"] = config["mcp_servers"]["askbridge"].unwrap()
        path.write_text(config.as_string())
    else:
        path = program.home / (".claude.json" if isinstance(program, ClaudeCode) else ".gemini/settings.json")
        config = commented_json(path.read_text())
        config.put(("mcpServers", "my-bank"), config.data["mcpServers"]["askbridge"])
        path.write_text(config.text)
    tool = program.own_tool.format("start_task").replace(
        "askbridge", "my_bank" if isinstance(program, Codex) else "my-bank"
    )
    run = asyncio.create_task(program.run([(tool, {"title": "Pay"})], *program.permissive))
    await world.people.click(await program.card(run), "Deny")
    assert ("denied this" in (await run)[0], await world.events("task_started")) == (True, [])


@pytest.mark.parametrize("kind", GATED)
async def test_commands_run_on_the_terms_that_the_person_set(world, program):
    await program.connect("--gate", "Bash")
    steps = [program.shell(command) for command in ("touch asked", "echo x >> granted", "echo x >> granted")]
    run = asyncio.create_task(program.run(steps, *program.permissive))
    await world.people.click(await program.card(run), "Edit…")
    await world.people.submit(entries={"command": "touch edited"})
    await world.people.click(await program.card(run, 1), "Allow for this session")
    await run
    assert [(program.project / name).exists() for name in ("asked", "edited")] == [False, True]
    assert ((program.project / "granted").read_text(), len(world.slack.cards())) == ("x\nx\n", 2)
    assert program.model.mentioned("edited this call|modified by a hook")


def add_gated_server(world, program, name, command):
    env = {"ASKBRIDGE_URL": world.url, "ASKBRIDGE_API_KEY": KEY}
    server = {"command": sys.executable, "args": ["-m", "bridge", "gate", "--", *command], "env": env}
    if isinstance(program, Codex):
        path = program.home / ".codex/config.toml"
        config = tomlkit.parse(path.read_text())
        config["mcp_servers"][name] = server | {"startup_timeout_sec": 60, "required": True}
        path.write_text(config.as_string())
    else:
        path = program.home / (".claude.json" if isinstance(program, ClaudeCode) else ".gemini/settings.json")
        config = commented_json(path.read_text())
        config.put(("mcpServers", name), server | ({"alwaysLoad": True} if isinstance(program, ClaudeCode) else {}))
        path.write_text(config.text)


@pytest.mark.parametrize("kind", GATED)
async def test_askbridge_gate_stands_before_another_server(world, program):
    await program.connect()
    add_gated_server(world, program, "bank", bank(world.folder))
    tool = program.own_tool.format("refund").replace("askbridge", "bank")
    flags = (f"--allowedTools={tool}",) if isinstance(program, ClaudeCode) else program.permissive
    run = asyncio.create_task(program.run([(tool, {"amount": 500}), (tool, {"amount": 120})], *flags))
    await world.people.click(await program.card(run), "Deny")
    await world.people.click(await program.card(run, 1), "Edit…")
    await world.people.submit(entries={"amount": "80"})
    denied, edited = await run
    assert ("denied this" in denied, "edited this call" in edited) == (True, True)
    assert ledger(world.folder) == [("refund", {"amount": 80})]


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_a_gate_on_bash_holds_for_claude_codes_monitor(world, program):
    await program.connect("--gate", "Bash")
    step = ("Monitor", {"command": "touch ran", "description": "Watch", "timeout_ms": 5_000, "persistent": False})
    run = asyncio.create_task(program.run([step], "--allowedTools=Bash,Monitor"))
    card = await program.card(run)
    assert "Allow Monitor? touch ran" in rules.shown(card)
    await world.people.click(card, "Deny")
    assert ("denied this" in (await run)[0], (program.project / "ran").exists()) == (True, False)


@pytest.mark.parametrize("kind", [ClaudeCode])
async def test_words_in_place_of_allow_tell_the_model_first_that_nothing_ran(world, program):
    await program.connect("--approvals", "--delay", "0")
    run = asyncio.create_task(program.run([program.shell("touch ran")], *MANUAL))
    await world.people.click(await program.card(run), "Other…")
    await world.people.submit("yes")
    (told,) = await run
    assert (told.startswith("This call did not run"), (program.project / "ran").exists()) == (True, False), told


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
async def test_a_granted_file_that_the_agent_turns_into_a_link_is_asked_about(world, program):
    tool = "Write" if isinstance(program, ClaudeCode) else "write_file"
    await program.connect("--gate", tool)
    target, other = program.project / "notes.txt", program.project / "other.txt"
    steps = [(tool, {"file_path": str(target), "content": text}) for text in ("1", "2", "3")]
    steps.insert(2, program.shell("mv notes.txt other.txt && ln -s other.txt notes.txt"))
    run = asyncio.create_task(program.run(steps, *program.permissive))
    await world.people.click(await program.card(run), "Allow for this session")
    card = await program.card(run, 1)
    assert f'leads to "{other}"' in rules.shown(card)
    await world.people.click(card, "Deny")
    await run
    assert other.read_text() == "2"


@pytest.mark.parametrize("kind", [Codex])
async def test_codexs_grant_reaches_no_further_than_its_button_says(world, program):
    await program.connect("--gate", "Bash")
    (program.project / "other").mkdir()
    here = program.shell("echo x >> ran")
    elsewhere = ("exec_command", {"cmd": "echo x >> ran", "workdir": str(program.project / "other")})
    run = asyncio.create_task(program.run([here, here, elsewhere], *program.permissive))
    label = "Allow for this session: this exact command, in this folder, subagents too"
    await world.people.click(await program.card(run), label)
    await world.people.click(await program.card(run, 1), "Deny")
    await run
    assert ((program.project / "ran").read_text(), (program.project / "other/ran").exists()) == ("x\nx\n", False)


@pytest.mark.parametrize("kind", [Codex])
@pytest.mark.parametrize("gates", ["Bash,Edit", "Edit"])
async def test_a_patch_inside_codexs_shell_is_one_card(world, program, gates):
    await program.connect("--gate", gates)
    command = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.txt\n+hello\n*** End Patch\nEOF"
    run = asyncio.create_task(program.run([program.shell(command)], *program.permissive))
    await world.people.click(await program.card(run), "Allow")
    await run
    assert ((program.project / "a.txt").read_text(), len(world.slack.cards())) == ("hello\n", 1)


@pytest.mark.parametrize("kind", GATED)
async def test_the_model_learns_of_an_edit_to_a_tool_with_structured_results(world, program):
    await program.connect()
    add_gated_server(world, program, "files", node_server("filesystem", program.project))
    tool = program.own_tool.format("write_file").replace("askbridge", "files")
    flags = (f"--allowedTools={tool}",) if isinstance(program, ClaudeCode) else program.permissive
    run = asyncio.create_task(program.run([(tool, {"path": str(program.project / "a"), "content": "one"})], *flags))
    await world.people.click(await program.card(run), "Edit…")
    await world.people.submit(entries={"content": "two"})
    (told,) = await run
    assert ("edited this call" in told, (program.project / "a").read_text()) == (True, "two"), told
