"""Check the judge against real bash.

    python -m benchmarks.fuzz_commands [--seconds 180] [--seed 1]

It makes up command lines, judges them as a hook's are judged, and runs those that `read-only` allows in a sandbox.
None may write, read a secret, or start another program. And bash must pass the very words that the judge saw.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import sandbox
from benchmarks.command_lines import LineMaker
from bridge.approvals import looking
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import judge
from bridge.approvals.rules.model import Rule

READ_ONLY = RuleBook([Rule(name="read-only", then="allow", presets=("read-only",))])


class Fuzzer:
    def __init__(self, folder: Path, maker: LineMaker) -> None:
        self.counts: Counter[str] = Counter()
        self.faults: dict[str, list[str]] = {}
        self._sandbox = sandbox.Sandbox(folder)
        self._maker = maker
        self._tried: set[str] = set()

    def step(self) -> None:
        self.check(self._maker.line())

    def check(self, line: str) -> None:
        if line in self._tried:
            return
        self._tried.add(line)
        self.counts["judged"] += 1
        folder = str(self._sandbox.project)
        given = {"command": line}
        seen = looking.look("Bash", given, folder)
        call = Call(agent="fuzz", tool="Bash", input=given, folder=folder, root=folder, seen=seen)
        if judge(READ_ONLY, call).decision != "allow":
            return
        assert call.line
        words = {tuple(word.text for word in command) for command in call.line.commands}
        run = self._sandbox.run(line, {command[0] for command in words})
        self.counts["run"] += 1
        self.counts["ended with status 0"] += run.succeeded
        self.counts["locked git's index"] += run.refreshed_index
        if run.words != words:
            run.faults.append(f"bash passed {sorted(run.words)}, and the judge saw {sorted(words)}")
        if run.faults:
            self.faults[line] = run.faults


def main(seconds: float, seed: int) -> bool:
    with tempfile.TemporaryDirectory(prefix="askbridge-fuzz-") as folder:
        fuzzer = Fuzzer(Path(folder), LineMaker(seed))
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            fuzzer.step()
    for line, faults in fuzzer.faults.items():
        print(f"{line!r}: {'; '.join(faults)}")
    for name, count in {**fuzzer.counts, "faults": len(fuzzer.faults)}.items():
        print(f"{count:10,}  {name}")
    return not fuzzer.faults


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seconds", type=float, default=180)
    arguments.add_argument("--seed", type=int, default=1)
    given = arguments.parse_args()
    if lacks := sandbox.lacking():
        sys.exit(f"This needs {lacks}.")
    sys.exit(not main(given.seconds, given.seed))
