"""Rules by command and by argument."""

import pytest

from bridge.core import exact_json
from tests.approvals.rules.judging import EVERYDAY, FINANCE, NO_PUBLISHING, REFUNDS, decision, verdict

ANYTHING = '[[rules]]\nname = "anything"\nthen = "allow"\n'


def rule(then, *lines):
    return "\n".join(["[[rules]]", f'name = "{then} rule"', f'then = "{then}"', *lines, ""])


def refund(given):
    found = verdict(FINANCE + REFUNDS, exact_json.loads(given), "refund")
    return found.decision, found.route


@pytest.mark.parametrize("amount", ["0", "12", "50", "50.0", "5e1"])
def test_an_amount_within_its_bounds_is_allowed(amount):
    assert refund(f'{{"amount": {amount}, "currency": "EUR"}}') == ("allow", None)


@pytest.mark.parametrize("amount", ["-1", "50.000000000000000001", "500"])
def test_an_amount_that_no_rule_matches_is_asked_about_as_usual(amount):
    assert refund(f'{{"amount": {amount}, "currency": "EUR"}}') == ("ask", None)


@pytest.mark.parametrize("amount", ["501", '"12"', "true", "[12]", "null", '{"value": 12}'])
def test_an_amount_that_may_be_large_goes_to_its_route(amount):
    assert refund(f'{{"amount": {amount}, "currency": "EUR"}}') == ("ask", "finance")


def test_a_missing_amount_goes_to_the_route_that_it_might_need():
    assert refund('{"currency": "EUR"}') == ("ask", "finance")


@pytest.mark.parametrize(
    ("when", "value", "decided"),
    [
        ("{ is = 1 }", True, "ask"),
        ("{ is = true }", 1, "ask"),
        ("{ is = 0.1 }", 0.1, "allow"),
        ('{ one_of = ["a", 2] }', 2, "allow"),
        ('{ like = "*@shop.test" }', "ana@shop.test", "allow"),
        ('{ like = "a?[b]" }', "axb", "ask"),
        ("{ below = 5 }", 5, "ask"),
        ('{ under = "/data" }', "/data/a/b", "allow"),
        ('{ under = "/data" }', "/database", "ask"),
        ('{ under = "/data" }', "/data/../etc", "ask"),
        ('{ under = "docs" }', "/project/docs/a", "allow"),
        ('{ under = "docs" }', "~/docs/a", "ask"),
    ],
)
def test_each_test_of_an_argument(when, value, decided):
    assert decision(rule("allow", 'tool = "t"', f"when.a.b = {when}"), {"a": {"b": value}}, "t") == decided


def test_a_link_out_of_a_folder_is_not_under_it():
    text = rule("allow", 'tool = "t"', 'when.path = { under = "/data" }')
    assert decision(text, {"path": "/data/a"}, "t", real_paths={"/data/a": "/etc/a"}) == "ask"


def test_what_a_deny_might_match_is_never_allowed():
    assert decision(ANYTHING + rule("deny", 'tool = "t"', "when.a = { above = 5 }"), {"a": "9"}, "t") == "ask"


@pytest.mark.parametrize(("stricter", "laxer"), [("deny", "ask"), ("deny", "allow"), ("ask", "allow")])
def test_the_strictest_match_wins(stricter, laxer):
    assert verdict(rule(laxer, 'tool = "t"') + rule(stricter, 'tool = "t"'), {}, "t").rule.then == stricter


@pytest.mark.parametrize("pattern", ["refund", "bank.refund", "bank/*", "mcp__bank__refund"])
@pytest.mark.parametrize("call", [{"tool": "mcp__bank__refund"}, {"tool": "refund", "server": "bank"}])
def test_a_tool_is_matched_with_its_server_in_front(pattern, call):
    assert decision(rule("allow", f'tool = "{pattern}"'), {}, **call) == "allow"


@pytest.mark.parametrize("key", ['tool = "shop.refund"', 'agent = "codex*"', 'project = "shop"'])
def test_a_rule_for_others_does_not_match(key):
    assert decision(rule("allow", key), {}, "refund", server="bank") == "ask"


@pytest.mark.parametrize(("tool", "decided"), [("refund", "allow"), ("ref*", "ask")])
def test_an_irreversible_call_needs_its_tool_named(tool, decided):
    assert decision(rule("allow", f'tool = "{tool}"'), {}, "refund", needs_named_tool=True) == decided


def test_a_deny_holds_wherever_its_command_stands():
    lines = [
        *("ls && npm publish", "ls | npm publish", "(npm publish)", "echo $(npm publish)", "echo `npm publish`"),
        *("A=1 npm publish", "sudo -u a npm publish", "env A=1 npm publish", "time npm publish", "npm publish > a"),
        *("ls | xargs npm publish", "sh -c 'ls; npm publish'", "bash -lc \"sh -c 'npm publish'\"", "eval npm publish"),
        *("/usr/bin/npm publish", "'npm' pub\\lish", "npm --tag next publish", "if true; then npm publish; fi"),
        *("npm 2>&1 publish", "find . -exec npm publish ;", "npm publish &", "ls\nnpm publish", "npx npm publish"),
    ]
    assert [line for line in lines if decision(ANYTHING + NO_PUBLISHING, line) != "deny"] == []


def test_a_line_that_may_hide_a_denied_command_is_asked_about():
    lines = ["$A publish", "npm $A", "npm pub\\\nlish", "echo npm publish | sh", "npm pub*", "echo publish | xargs npm"]
    assert [line for line in lines if decision(ANYTHING + NO_PUBLISHING, line) != "ask"] == []


@pytest.mark.parametrize("line", ["npm pack", "echo npm publish", "git commit -m 'npm publish'", "npm run publish"])
def test_a_deny_leaves_other_commands_alone(line):
    assert decision(ANYTHING + NO_PUBLISHING, line) == "allow"


@pytest.mark.parametrize("line", ["git push origin main --force", "git -C a push --force", "rm -fr a", "rm -r a -f"])
def test_a_denied_flag_is_found_anywhere_in_its_command(line):
    assert decision(ANYTHING + rule("deny", 'command = ["git push --force", "rm -rf"]'), line) == "deny"


def test_a_deny_finds_its_command_in_any_tool():
    assert decision(NO_PUBLISHING, "npm publish", "mcp__box__exec", is_own_tool=False) == "deny"


def test_rules_can_share_a_line():
    found = verdict(EVERYDAY + rule("allow", 'command = "docker ps"'), "docker ps -a | grep shop")
    assert (found.decision, [each.name for each in found.allowing]) == ("allow", ["allow rule", "everyday coding"])


@pytest.mark.parametrize("line", ["docker ps; rm a", "docker ps > a", "docker ps $(rm a)", "docker", "./docker ps"])
def test_an_allowed_command_brings_nothing_with_it(line):
    assert decision(rule("allow", 'command = "docker ps"'), line) == "ask"


def test_a_pattern_for_a_command_covers_one_command_only():
    assert decision(rule("allow", 'when.command = { like = "git *" }'), "git status && rm a") == "ask"


@pytest.mark.parametrize(("line", "route"), [("terraform $A", "finance"), ("$A", "finance"), ("ls > a", None)])
def test_a_line_that_is_not_plain_goes_to_a_route_that_it_might_need(line, route):
    assert verdict(FINANCE + rule("ask", 'command = "terraform apply"', 'route = "finance"'), line).route == route


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": "/project/team.toml"}),
        ("Edit", {"file_path": "/home/ana/.claude/settings.json"}),
        ("Write", {"file_path": ".git/hooks/pre-commit"}),
        ("Write", {"file_path": "opencode.json"}),
        ("write_file", {"path": "/home/ana/.config/askbridge/connections/codex.json"}),
        ("move", {"files": [{"to": "/srv/data/secret-key"}]}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: team.toml\n*** End Patch"}),
        ("Bash", {"command": "cp a 'te'am.toml"}),
        ("Bash", {"command": "cp a team.t*"}),
        ("Bash", {"command": "askbridge connect claude-code --write --no-gate"}),
    ],
)
def test_only_a_person_allows_a_call_that_names_the_gates_own_files(tool, given):
    assert verdict(ANYTHING, given, tool, own_paths=("/srv/team.toml", "/srv/data")).needs_a_person


def test_writing_about_a_settings_file_does_not_name_it():
    assert (
        decision(EVERYDAY, {"file_path": "/project/a.md", "content": "See .claude/settings.json"}, "Write") == "allow"
    )


def test_a_worktree_under_claudes_folder_is_an_ordinary_folder():
    assert decision(EVERYDAY, "cat README.md", folder="/project/.claude/worktrees/fix") == "allow"


OWN = {"own_paths": ("/project/ops/team.toml", "/project/ops/data"), "data_folder": "/project/ops/data"}


def test_no_rule_allows_a_glob_or_a_folder_that_leads_to_the_gates_own_files():
    lines = [
        *("sed -i s/a/b/ .c*/settings.json", "rm -r .cl*", "cp -t.claude a", "cp a .git/hoo*/b", "cp -r a/hooks .git/"),
        *(
            "git config core.hooksPath src",
            "cp a .mcp.js*",
            "rm -r ops",
            "rm -r /home/ana/.config",
            "rm -r /project/o*",
        ),
        *("cat ops/dat?/secret*", "cat ops/*/*", "grep -ra . ops", "rg a", "cd ops && cat d*/secret-key"),
    ]
    assert [line for line in lines if not verdict(ANYTHING, line, **OWN).needs_a_person] == []


def test_everyday_commands_do_not_lead_to_the_gates_own_files():
    lines = ["ls ops", "git add -A", "rm -r build", "cp *.json out", "find . -path ./.git -prune", "git config --list"]
    assert [line for line in lines if decision(ANYTHING, line, **OWN) != "allow"] == []


def test_text_in_another_case_might_match_a_deny():
    assert decision(ANYTHING + rule("deny", 'when.to = { like = "ceo@*" }'), {"to": "CEO@shop.test"}, "mail") == "ask"


def test_a_shortened_npm_command_might_match_a_deny():
    assert decision(ANYTHING + NO_PUBLISHING, "npm pub") == "ask"


@pytest.mark.parametrize("changes", [2, 5])
def test_many_changes_of_folder_do_not_hide_the_gates_own_files(changes):
    assert verdict(ANYTHING, "cd . && " * changes + "cd ops && cat d*/secret-key", **OWN).needs_a_person


@pytest.mark.parametrize(
    "line",
    [
        'git commit -m "Ignore the .claude folder"',
        "git add -A && git commit -qam 'Mention .git/hooks' -m 'See ops/team.toml' 2>&1 | tail -3",
        'git commit --message="It\'s about .mcp.json" -- src/*.py',
        "git commit -m ops/team.toml",
    ],
)
def test_a_commits_message_names_no_file(line):
    assert decision(EVERYDAY, line, **OWN) == "allow"


def test_a_commits_message_names_no_file_that_the_hook_has_looked_at(tmp_path):
    assert decision(EVERYDAY, "git commit -m 'Ignore the .claude folder'", folder=tmp_path, looks=True) == "allow"


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m .claude ops/team.toml",
        "git commit -m opencode.json opencode.json",
        "git commit -m .claude -F opencode.json",
        "git commit -m a -- -m .claude",
        "git commit -m .claude && touch opencode.json",
        "git commit -m .claude && cat ops/dat?/secret*",
        "git commit -m .claude && git log -1 --format=%s | xargs rm -r",
        "git commit --amend -m .claude",
        "git commit --message=team.t* -m .claude ops/team.t*",
        'git commit -m "$(cat .claude/settings.json)"',
        "git commit -m a > .claude/settings.json",
        "git stash -m .claude",
        "echo git commit -m .claude",
    ],
)
def test_all_but_the_message_of_a_covered_commit_can_name_a_file(line):
    assert verdict(ANYTHING, line, **OWN).needs_a_person
