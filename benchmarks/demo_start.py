"""How long `make demo` takes in a fresh clone, with empty caches, until it has asked its question.

    python -m benchmarks.demo_start [--rounds N] [COMMIT ...]

Several commits are timed in turns. It downloads the dependencies each time, from wherever pip gets them.
"""

import argparse
import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.fakes.machine import clean_environment, free_port

REPOSITORY = Path(__file__).parent.parent
ASKED = "Waiting for your answer."


def seconds_to_first_question(commit: str) -> float:
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as scratch:
        clone = f"{scratch}/clone"
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", REPOSITORY, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
        environment = clean_environment(
            PIP_CACHE_DIR=f"{scratch}/pip",
            UV_CACHE_DIR=f"{scratch}/uv",
            ASKBRIDGE_PORT=str(free_port()),
        )
        return _time_demo(clone, environment)


def _time_demo(clone: str, environment: dict[str, str]) -> float:
    started = time.perf_counter()
    with subprocess.Popen(
        ["make", "demo"],
        cwd=clone,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as make:
        assert make.stdout
        printed = ""
        try:
            for line in make.stdout:
                if line.startswith(ASKED):
                    return time.perf_counter() - started
                printed += line
        finally:
            os.killpg(make.pid, signal.SIGKILL)
    raise SystemExit(f"{printed}\nThe demo ended without a question.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commits", nargs="*", default=["HEAD"])
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    times: dict[str, list[float]] = {commit: [] for commit in given.commits}
    for _ in range(given.rounds):
        for commit, rounds in times.items():
            rounds.append(seconds_to_first_question(commit))
    for commit, rounds in times.items():
        spread = f"{min(rounds):.1f} to {max(rounds):.1f}"
        print(f"{statistics.median(rounds):10.1f}  make demo at {commit}, s ({spread})")


if __name__ == "__main__":
    main()
