"""Commands that stand where a `deny` could miss them."""

import pytest

from tests.approvals.rules.judging import NO_PUBLISHING, decision, verdict

ANY_COMMAND = '[[rules]]\nname = "all"\ntool = "Bash"\nthen = "allow"\n'


def test_a_deny_holds_behind_other_programs():
    lines = [
        *("ssh host npm publish", "watch -n 5 npm publish", "strace -f npm publish", "noglob npm publish"),
        *("mise exec -- npm publish", "docker run node npm publish", "npx npm@10 publish", "npm.cmd publish"),
        *("env '-Snpm publish'", "su '--command=npm publish'", "flock a -c 'npm publish'", "npx -c 'npm publish'"),
        *("git rebase -x 'npm publish' main", "git submodule foreach npm publish", 'sh -c "npm publish $TAG"'),
        *("ls && npm 2>/dev/null publish", "eval npm --tag next publish", "tmux new 'npm publish'"),
    ]
    assert [line for line in lines if decision(ANY_COMMAND + NO_PUBLISHING, line) != "deny"] == []


def test_a_deny_sees_the_flags_behind_eval():
    assert (
        decision('[[rules]]\nname = "a"\ncommand = "git push --force"\nthen = "deny"', "eval git push --force")
        == "deny"
    )


def test_a_deny_holds_for_a_list_of_words():
    assert decision(NO_PUBLISHING, {"command": ["bash", "-lc", "npm publish"]}) == "deny"


@pytest.mark.parametrize("shell", ["bash -s a", "sh /dev/stdin", "source /dev/stdin"])
def test_a_script_from_a_pipe_is_asked_about(shell):
    assert decision(ANY_COMMAND + NO_PUBLISHING, f"cat a | {shell}") == "ask"


@pytest.mark.parametrize("line", ["git commit -m 'npm publish'", "grep -x 'npm publish' a", "echo npm publish"])
def test_a_command_that_is_only_spoken_of_is_not_denied(line):
    assert decision(ANY_COMMAND + NO_PUBLISHING, line) == "allow"


def test_askbridge_behind_another_program_needs_a_person():
    assert verdict(ANY_COMMAND, "uv run askbridge keys add a").needs_a_person


def test_a_setting_among_a_great_many_texts_needs_a_person():
    assert verdict(ANY_COMMAND, {"files": [*map(str, range(6_000)), ".claude/settings.json"]}, "copy").needs_a_person


def test_a_deny_holds_after_a_wrapper_with_a_great_many_words():
    assert decision(NO_PUBLISHING, "sudo" + " a" * 900 + "; npm publish") == "deny"
