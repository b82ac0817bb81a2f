"""A project that holds the team file and the data folder, with real files and a real repository."""

import subprocess

import pytest

from tests.approvals.rules.judging import EVERYDAY, verdict

BROAD = '[[rules]]\nname = "broad"\ntool = ["Bash"]\nthen = "allow"\n'


def write(shop, name, text="text"):
    (shop / name).parent.mkdir(parents=True, exist_ok=True)
    (shop / name).write_text(text)


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "shop"
    for name in ("src/app.py", "ops/conf/team.toml", "var/state/api-key"):
        write(folder, name)
    write(folder, "var/state/.gitignore", "*\n")
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def decided(shop, rules, given, tool="Bash", data="var/state"):
    own = (str(shop / "ops/conf/team.toml"), str(shop / data))
    return verdict(rules, given, tool, shop, looks=True, own_paths=own, data_folder=own[1]).decision


def allowed(shop, rules, lines):
    return [line for line in lines if decided(shop, rules, line) == "allow"]


STAGING_ALL = ["git add -A", "git add . && git diff --cached", "git add -N . && git diff", "cd src && git add -A"]


def test_staging_is_everyday_where_git_ignores_the_secrets(shop):
    write(shop, ".env")
    write(shop, ".gitignore", ".env\n")
    assert allowed(shop, EVERYDAY, STAGING_ALL) == STAGING_ALL


@pytest.mark.parametrize("name", [".env", "web/.env.local", ".aws/credentials", "other/secret-key"])
def test_staging_a_private_file_is_asked_about(shop, name):
    write(shop, name)
    assert allowed(shop, EVERYDAY, [*STAGING_ALL, "git -C src add --all", "git add '*[a-z]'"]) == []


def test_staging_beside_a_private_file_is_everyday(shop):
    write(shop, ".env")
    lines = ["git add src", "git add src/app.py", "git add -u"]
    assert allowed(shop, EVERYDAY, lines) == lines


def test_staging_a_data_folder_that_git_does_not_ignore_is_asked_about(shop):
    (shop / "var/state/.gitignore").unlink()
    assert allowed(shop, EVERYDAY, ["git add var && git diff --cached", *STAGING_ALL]) == []


def test_staging_is_asked_about_if_git_cannot_list_its_files(shop):
    write(shop, ".git/index", "damaged")
    assert allowed(shop, EVERYDAY, ["git add src"]) == []


def test_looking_starts_no_program_of_the_repositorys(shop):
    subprocess.run(["git", "-C", shop, "add", "src"], check=True)
    subprocess.run(["git", "-C", shop, "config", "core.fsmonitor", "touch started; false"], check=True)
    decided(shop, EVERYDAY, "git add -A")
    assert not (shop / "started").exists()


ASKED = {
    "git's settings": [
        *("git -C src config core.hooksPath h", "git --no-pager config a.b c", "git -c a.b=c config a.b c"),
        *("/usr/bin/git config a.b c", "git config core.hooksPath list", "git -c alias.x=config x a.b c"),
    ],
    "the session's folder": [
        *("rm -rf .", "rm -rf ../shop", "find . -delete", "chmod -R a+w .", "tar czf /tmp/a.tgz .", "rm -rf /"),
        *("find . -name api-key -exec cat '{}' +", "git rm '*.toml'", "git checkout -- .", "git rm -r :/"),
    ],
    "a wrapper": [
        *("sh -c 'rm -rf .git'", "sh -c 'rm -rf .cl*'", "sh -c 'git config core.hooksPath h'", "sudo git config a.b c"),
        *("bash -lc 'rm -r ops/conf'", "ls ops/conf | xargs rm", "sh -c 'cd ops && rm -r conf'", "sh -c 'rg key'"),
        *("sh -c 'echo a > var/state/api-key; ls'", "echo 'rm -r ops' | sh", "sh -c 'cat var/state/api-key; ls'"),
    ],
    "askbridge itself": ["python -m bridge keys add x", "python3 -Imbridge inbox", "uv run python -m bridge keys"],
    "a search": [
        *("rg key", "rg key var", "rg key src var", "rg -e key var", "rg src", "grep -r key var", "rg key v*"),
        *("cd var && rg key", "cd src; rg key", "cd src || rg key", "cd src | rg key", "cd a && ls || rg key"),
        *("ls | cd src && rg key", "rg -g '*.py' src"),
    ],
}


@pytest.mark.parametrize("kind", ASKED)
def test_a_broad_rule_does_not_reach_the_gate_through(shop, kind):
    assert allowed(shop, BROAD, ASKED[kind]) == []


def test_no_preset_searches_the_data_folder(shop):
    assert allowed(shop, EVERYDAY, [*ASKED["a search"], "git diff var src"]) == []


def test_a_search_through_a_link_to_the_data_is_asked_about(shop):
    (shop / "link").symlink_to("var")
    assert allowed(shop, EVERYDAY, ["rg key link", "cd link && rg key"]) == []


def test_a_broad_rule_does_not_search_a_hidden_data_folder(shop):
    assert decided(shop, BROAD, "rg -uu key", data=".askbridge") == "ask"


def test_a_broad_rule_allows_what_leaves_the_gate_alone(shop):
    lines = [
        *("rm -r build", "sh -c 'rm -r build'", "ls src | xargs wc", "git -C src config --global --get user.name"),
        *("uv run pytest .", "find . -name '*.toml'", "python -m bridge ask Why", "python -m pytest bridge"),
    ]
    assert allowed(shop, BROAD, lines) == lines


def test_a_search_that_cannot_reach_the_data_is_everyday(shop):
    lines = ["rg key src", "grep -rn foo src", "cd src && rg foo", "rg var src | head", "rg allow ops"]
    assert allowed(shop, EVERYDAY, lines) == lines


@pytest.mark.parametrize(("path", "expected"), [("src", "allow"), ("var", "ask"), (".", "ask"), (None, "ask")])
def test_a_search_tool_is_judged_by_its_path(shop, path, expected):
    assert decided(shop, EVERYDAY, {"pattern": "a", "path": path}, "Grep") == expected


def test_a_to_do_list_names_no_file(shop):
    assert decided(shop, EVERYDAY, {"todos": [{"content": "Read .claude/settings.json"}]}, "TodoWrite") == "allow"
