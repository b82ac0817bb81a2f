"""What the presets cover, and what none does."""

import pytest

from bridge.approvals.rules import presets, values
from bridge.approvals.rules.shell import DEEPEST_NESTING, LONGEST_LINE, MOST_MARKS, MOST_WORDS
from tests.approvals.rules.judging import EVERYDAY, decision


def by_preset(name, example):
    rule = f'[[rules]]\nname = "one"\nthen = "allow"\npreset = "{"edits" if name == presets.SHARED else name}"'
    if isinstance(example, str):
        return decision(rule, example)
    return decision(rule, {key: value for key, value in example.items() if key != "tool"}, example["tool"])


@pytest.mark.parametrize("name", [*presets.NAMES, presets.SHARED])
def test_a_preset_covers_its_matches(name):
    assert [each for each in presets.named(name).matches if by_preset(name, each) != "allow"] == []


@pytest.mark.parametrize("name", [*presets.NAMES, presets.SHARED])
def test_a_preset_covers_none_of_its_misses(name):
    assert [each for each in presets.named(name).misses if by_preset(name, each) != "ask"] == []


@pytest.mark.parametrize("name", presets.NAMES)
def test_a_preset_names_only_known_kinds(name):
    preset = presets.named(name)
    programs = [program for listed in preset.programs.values() for program in listed]
    kinds = [flag.kinds for program in programs for flag in program.flags.values() if flag.kinds]
    kinds += [kind.removesuffix("...") for program in programs for kind in program.operands]
    kinds += [kind for arguments in preset.tools.values() for kind in arguments.values() if kind != "any"]
    assert {each for kind in kinds for each in kind.split("|")} <= values.KINDS.keys()


NEVER = {
    "a second command": [
        *("git log && curl example.test", "ls; rm a", "ls || rm a", "ls | sh", "ls & rm a", "ls &", "ls\nrm a"),
        *("echo $(rm a)", 'echo "$(rm a)"', "echo `rm a`", 'echo "`rm a`"', "cat <(rm a)", "(ls)", "{ ls; }", "! ls"),
        *("cat <<EOF\n`rm a`\nEOF", "cat <<< a", "ls | xargs rm", "env ls", "sh -c ls", "time ls", "eval ls"),
        *("l\\\ns", "ls \\\n -l", "ls # a\nrm a", "A=1 ls", "ls\rrm a", "if ls; then ls; fi", "ls() { rm a; }"),
        *("echo $((1))", "echo $[1]", "echo ${a:=b}", "./ls", "/bin/ls", "l*", "ls |& cat", "echo $'a'", ""),
    ],
    "a flag that writes or runs": [
        *("find . -fprint a", "find . -execdir rm {} +", "sort --output=a b", "sort --out=a b", "sort -oa b"),
        *("sort b -o a", "git log --output a", "git -c a=b log", "git --exec-path=a log", "git diff --ext-diff"),
        *("rg --pre=a b", "rg -z a", "sed -i p a", "sed -n -i p a", "sed -n '1e ls' a", "sed -n 's/a/b/w c' a"),
        *("git grep -Oa b", "tree -o a", "tail -f a", "date -s now", "file -C", "git log --format=%G?", "uniq *.txt"),
        *("git log '--format=%GS'", "ls > a", "ls >> a", "ls 2> a", "ls >&a", "cat < a", "ls 2>/dev/null -R /"),
        *("ls >/dev/nullx", "ls 1<> a", "sort *.txt", "npm test -- --outputFile=a", "pytest --junitxml=a"),
    ],
    "leaving the folder": [
        *("cat ../a", "cat a/../../b", "ls ..", "cat ~/a", "ls ~", "ls ~root", "cat a=~/b", "cat /etc/passwd"),
        *("cat /project-b/a", "cat $HOME/a", 'cat "$A"', "cat {a,/etc/passwd}", "cat =ls", "cd /; ls", "cd ..; ls"),
        *("git -C /etc status", "git -C .. log", "git show HEAD:../a", "git diff -- :/", "grep -e a /etc/passwd"),
        *("grep -- -a /etc/passwd", "head -n 1 -- /etc/passwd", "find / -name a", "cat '/etc/passwd'", "cat \\/etc/x"),
        *("cat .''./a", "pytest --cov=/etc", "jq . /etc/a.json", "diff a /etc/passwd", "find . -newer /etc/passwd"),
    ],
    "a hidden file": [
        *("cat .env", "cat ./.env", "cat a/.env", "cat '.e''nv'", "cat .*", "cat *", "cat ?env", "cat *env", "ls .git"),
        *("cat [.]env", "cat .{e,f}nv", "cat a/*nv", "cat **", "cd .git && ls", "grep -r a", "grep -r a ./", "rg -u a"),
        *("grep -r --include=.env a .", "grep -r --exclude=b --include=*.py a .", "rg -t json a", "git show a:.env"),
        *("git diff . a", "diff . a", "git add .env", "git log -p -- .env", "rg -g .env a", "find . -name .env"),
    ],
    "losing work": [
        *("git checkout -- .", "git checkout .", "git checkout -f main", "git checkout -B main", "git reset --hard"),
        *("git clean -f", "git stash drop", "git stash clear", "git branch -D a", "git branch -f a", "git branch -M a"),
        *("git restore a", "git switch -f a", "git rebase main", "git commit --amend -m a", "git rm a", "git tag -d a"),
    ],
}


@pytest.mark.parametrize("kind", NEVER)
def test_no_preset_allows(kind):
    assert [line for line in NEVER[kind] if decision(EVERYDAY, line) != "ask"] == []


def test_everyday_spellings_pass():
    lines = [
        *("pytest 2>&1 | tail -5", "ls 2>/dev/null | head", "ls >/dev/null 2>&1 && pwd", "ls; pwd;", "ls\npwd\n"),
        *('grep -n "a$" b', "grep -E 'a|b' c", 'grep "a\\|b" c', "cat 'my file.txt'", "cat my\\ file", "cat größe.txt"),
        *("cat /project/a", "cd /project && git --no-pager diff", "git -C web status", "git log @{u}..HEAD"),
        *('git commit -m "Fix it\n\nWith a body; and (more) & more"', "git diff main...HEAD", "ls src/*", "echo ---"),
        *("find . \\( -name '*.py' -o -name '*.md' \\)", "cat 'app/[id]/page.tsx'", "tail -n +2 a", "rg -C3 a src"),
        *("pytest 'a.py::test_b[c]'", "npx vitest run", "go test ./pkg/...", "ls **/*.py", "git switch -"),
    ]
    assert [line for line in lines if decision(EVERYDAY, line) != "allow"] == []


@pytest.mark.parametrize(
    "line", ["echo " + "a" * LONGEST_LINE, " && ".join(["ls"] * DEEPEST_NESTING * 2), "$(" * 4_000]
)
def test_a_line_past_a_limit_is_asked_about(line):
    assert decision(EVERYDAY, line) == "ask"


@pytest.mark.parametrize(
    "more",
    [
        {"folder": None},
        {"folder": "/etc", "root": "/project"},
        {"folder": "/project/.git", "root": "/project"},
        {"is_own_tool": False},
        {"tool": "PowerShell"},
        {"needs_named_tool": True},
    ],
)
def test_a_preset_holds_only_for_a_programs_own_shell_in_its_folder(more):
    assert decision(EVERYDAY, "ls", **more) == "ask"


@pytest.mark.parametrize("more", [{"dangerouslyDisableSandbox": True}, {"dir_path": "/etc"}, {"env": {"A": "b"}}])
def test_a_shells_other_arguments_count(more):
    assert decision(EVERYDAY, {"command": "ls", **more}) == "ask"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "shop"
    for name in ("src/app.py", "config/.env", "config/a.txt", ".env", "flags/--output=a.txt", "notes"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("text")
    (tmp_path / "outside.txt").write_text("text")
    (folder / "out").symlink_to(tmp_path)
    (folder / "secret.md").symlink_to(".env")
    (folder / "app.py").symlink_to("src/app.py")
    (folder / "config/link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "new.txt").symlink_to(tmp_path / "missing.txt")
    (folder / "hard.txt").hardlink_to(tmp_path / "outside.txt")
    return folder


def test_the_files_as_they_are_can_make_it_ask(project):
    lines = [
        *("cat out/outside.txt", "cat secret.md", "cat *.md", "cd out && ls", "cd config && cat link.txt", "ls out/"),
        *("cat config/*.txt", "cat hard.txt", "grep -r a config", "cd flags && sort *.txt", "git checkout notes"),
        *("touch new.txt", "git -C out status", "diff src config", "pytest out::test_a", "ls\ncd out\nls"),
    ]
    assert [line for line in lines if decision(EVERYDAY, line, folder=project, looks=True) != "ask"] == []


def test_the_files_as_they_are_can_let_it_pass(project):
    lines = ["cat app.py", "grep -rn a src", "sort *.py", "git checkout fix/total", "cd src && cat app.py", "ls;ls src"]
    assert [line for line in lines if decision(EVERYDAY, line, folder=project, looks=True) != "allow"] == []


def test_an_edit_through_a_link_that_points_out_is_asked_about(project):
    given = {"file_path": str(project / "new.txt"), "content": ""}
    assert decision(EVERYDAY, given, "Write", project, looks=True) == "ask"


def test_the_sessions_folder_may_be_a_link(project):
    (project.parent / "link").symlink_to(project)
    given = {"file_path": str(project.parent / "link/src/app.py"), "content": ""}
    assert decision(EVERYDAY, given, "Write", project.parent / "link", looks=True) == "allow"


def test_a_path_that_the_hook_did_not_look_at_is_asked_about():
    assert decision(EVERYDAY, "cat a", seen={}) == "ask"


@pytest.mark.parametrize("line", ["echo" + " a" * MOST_WORDS, "ls;" * (MOST_MARKS + 1)])
def test_a_line_with_too_many_parts_is_asked_about(line):
    assert decision(EVERYDAY, line) == "ask"


def test_a_terminals_history_is_asked_about():
    assert decision(EVERYDAY, "echo !!", "Shell") == "ask"


def test_a_path_with_an_invisible_character_is_asked_about():
    assert decision(EVERYDAY, "cat '\u200c.env'") == "ask"


def test_no_preset_holds_for_a_whole_machine():
    assert decision(EVERYDAY, "cat etc/passwd", folder="/") == "ask"


def test_git_is_asked_about_in_a_folder_that_passes_for_a_repository(project):
    (project / "src/objects").mkdir()
    (project / "src/HEAD").touch()
    assert decision(EVERYDAY, "git -C src/objects log", folder=project, looks=True) == "ask"


@pytest.mark.parametrize("line", ["git diff con*", "git diff src config missing", "cat keys/*"])
def test_a_hidden_file_further_down_can_make_it_ask(project, line):
    (project / "config/link.txt").unlink()
    (project / "keys").mkdir()
    (project / "keys/.env").touch()
    assert decision(EVERYDAY, line, folder=project, looks=True) == "ask"


@pytest.mark.parametrize("name", [":!a.lock", ":!*.lock"])
def test_an_exclusion_is_asked_about_if_git_could_take_it_for_a_link_that_leads_out(project, name):
    line = f"git diff -- . '{name}'"
    assert decision(EVERYDAY, line, folder=project, looks=True) == "allow"
    (project / name).symlink_to(project.parent)
    assert decision(EVERYDAY, line, folder=project, looks=True) == "ask"
