"""`askbridge rules check`, with no server."""

import json

import pytest

from tests.approvals.rules.judging import EVERYDAY, FINANCE, NO_PUBLISHING, REFUNDS

FOR_ONE_AGENT = EVERYDAY + 'agent = "claude-code"\n'
LS = ("--command", "ls")


async def check(world, text, *arguments):
    (world.folder / "team.toml").write_text(text)
    return await world.set(team_file="team.toml").command("rules", "check", *arguments)


async def decided(world, text, *arguments):
    _, out, _ = await check(world, text, "--json", *arguments)
    return json.loads(out)["decision"]


async def test_json_has_the_rules_own_route(world):
    _, out, _ = await check(world, FINANCE + REFUNDS, "--json", "--tool", "refund", "--input", '{"amount": 900}')
    assert json.loads(out) == {"decision": "ask", "rule": "large refunds", "route": "finance"}


async def test_a_denial_is_no_failure_of_the_command(world):
    code, out, _ = await check(world, NO_PUBLISHING, "--tool", "Bash", "--command", "make dist && npm publish")
    assert (code, out.splitlines()[:2]) == (0, ["deny", "Rule: no publishing"])


async def test_with_no_agent_it_says_for_whom_the_rule_holds(world):
    _, out, _ = await check(world, FOR_ONE_AGENT, *LS)
    assert out.splitlines()[:4] == ["allow", "Rule: everyday coding", "Agent: claude-code", "For any other agent: ask"]


async def test_another_agent_does_not_get_the_rule(world):
    assert await decided(world, FOR_ONE_AGENT, "--agent", "codex", *LS) == "ask"


async def test_with_no_team_file_it_names_the_preset(world):
    _, out, _ = await world.command("rules", "check", "--command", "git status")
    assert "Preset that would cover it: read-only\n" in out


@pytest.mark.parametrize(
    ("line", "missed"),
    [
        ("ruff check --fix src && pytest", ["ruff check --fix src (one would without “--fix”)"]),
        ("cd src && pytest --junitxml out.xml -q", ["pytest --junitxml out.xml -q (one would without “--junitxml”)"]),
        ("timeout 60 pytest", ["timeout 60 pytest (one would without “timeout 60”)"]),
        ("cat README.md .secret | head", ["cat README.md .secret (one would without “.secret”)"]),
        ("git push; rm 'a b' *.py", ["git push", "rm 'a b' *.py"]),
        ("cd .cache && ls", ["cd .cache"]),
        ("git remote add origin x; awk 1 a.py", ["git remote add origin x", "awk 1 a.py"]),
        ("docker ps && curl a", ["curl a"]),
        ("rm 'a\u202eb'", ["rm 'a⟨U+202E⟩b'"]),
    ],
)
async def test_it_says_what_no_preset_covers(world, line, missed):
    containers = '[[rules]]\nname = "containers"\ncommand = "docker ps"\nthen = "allow"\n'
    _, out, _ = await check(world, EVERYDAY + containers, "--command", line)
    said = [each.removeprefix("No preset covers: ") for each in out.splitlines() if "No preset" in each]
    assert (out.split()[0], said) == ("ask", missed)


async def test_it_says_what_a_plain_line_is(world):
    _, out, _ = await check(world, EVERYDAY, "--command", "CI=1 npm test")
    assert "A plain line is only commands" in out


async def test_it_makes_no_data_folder(world):
    await check(world, EVERYDAY, *LS)
    assert not (world.folder / "data").exists()


async def test_it_looks_where_a_link_leads(world):
    (world.folder / "notes").symlink_to(world.folder.parent)
    assert await decided(world, EVERYDAY, "--command", "ls notes") == "ask"


async def test_the_servers_own_files_are_protected(world):
    assert await decided(world, EVERYDAY, "--tool", "Write", "--input", '{"file_path": "data/api-key"}') == "ask"


async def test_a_projects_strict_route_counts(world):
    strict = FINANCE + 'projects = ["bank"]\nirreversible = true\n'
    assert await decided(world, strict + EVERYDAY, "--project", "bank", *LS) == "ask"


async def test_a_named_file_takes_the_place_of_the_settings(world):
    (world.folder / "draft.toml").write_text(EVERYDAY)
    assert await decided(world, "not TOML", "--file", "draft.toml", *LS) == "allow"


async def test_a_bad_file_is_refused_with_its_mistake(world):
    code, _, err = await check(world, EVERYDAY.replace("checks", "cheques"), *LS)
    assert (code, "everyday coding" in err) == (2, True)


@pytest.mark.parametrize("arguments", [(), ("--tool", "refund", "--input", "{"), ("--tool", "refund", "--input", "[]")])
async def test_bad_usage_exits_with_2(world, arguments):
    code, out, _ = await check(world, EVERYDAY, *arguments)
    assert (code, out) == (2, "")


async def test_a_file_as_windows_saves_it_reads_like_any_other(world):
    assert await decided(world, "\ufeff" + EVERYDAY.replace("\n", "\r\n"), *LS) == "allow"


async def test_doctor_counts_the_rules(world):
    (world.folder / "team.toml").write_text(EVERYDAY + NO_PUBLISHING)
    _, out, _ = await world.set(team_file="team.toml").command("doctor")
    assert "Rules: 2 in force" in out
