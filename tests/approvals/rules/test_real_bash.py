"""What `read-only` allows, run under real bash. `python -m benchmarks.fuzz_commands` does so for longer."""

import pytest

from benchmarks import sandbox
from benchmarks.command_lines import LineMaker
from benchmarks.fuzz_commands import Fuzzer
from bridge.approvals.rules import presets, shell
from bridge.approvals.rules.programs import flags_of
from tests.fakes.machine import missing


@pytest.fixture(autouse=True, scope="module")
def _has_its_programs():
    if lacks := sandbox.lacking():
        missing(lacks)


def loosen(monkeypatch, program, flag):
    (entry,) = presets.named("read-only").programs[program,]
    for name, taken in flags_of(flag).items():
        monkeypatch.setitem(entry.flags, name, taken)


def faults_of(folder, line):
    fuzzer = Fuzzer(folder, LineMaker(1))
    fuzzer.check(line)
    return " ".join(fuzzer.faults.get(line, ()))


def test_made_up_lines_that_are_allowed_do_no_harm(tmp_path):
    fuzzer = Fuzzer(tmp_path, LineMaker(1))
    while fuzzer.counts["run"] < 60:
        fuzzer.step()
    assert fuzzer.faults == {}


def test_made_up_lines_show_up_a_loosened_preset(tmp_path, monkeypatch):
    loosen(monkeypatch, "sed", "-i")
    fuzzer = Fuzzer(tmp_path, LineMaker(1, only=["sed"]))
    while not fuzzer.faults and fuzzer.counts["run"] < 200:
        fuzzer.step()
    assert "wrote" in str(fuzzer.faults)


@pytest.mark.parametrize(
    ("flag", "line", "fault"),
    [
        ("--pre=text", "rg --pre=id a a.txt", "started id"),
        ("--hidden", "rg -q --hidden nothing config", "config/.env"),
        ("-R", "grep -qR nothing links", "outside/secret.txt"),
        ("-delete", "find src -delete", "wrote"),
    ],
)
def test_the_sandbox_sees_each_kind_of_harm(tmp_path, monkeypatch, flag, line, fault):
    loosen(monkeypatch, line.split()[0], flag)
    assert fault in faults_of(tmp_path, line)


def test_the_sandbox_sees_words_that_the_parser_got_wrong(tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "_has_brace_list", lambda _: False)
    assert "bash passed" in faults_of(tmp_path, "echo a{b,c}")
