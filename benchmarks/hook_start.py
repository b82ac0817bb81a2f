"""What `askbridge hook` adds to a call that a grant allows at once, from the start of its process to its end.

python -m benchmarks.hook_start
"""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.rig import Bench, askbridge
from bridge.connect.base import Connection
from tests.fakes.machine import clean_environment
from tests.world import KEY

TURNS = 100
BARE = "python -c pass, ms"
WRITTEN = "granted hook, as connect writes it, ms"
PLAIN = "granted hook, as plain askbridge hook, ms"
RATIOS = [(WRITTEN, BARE), (PLAIN, BARE)]
Figures = defaultdict[str, list[float]]


async def measure(figures: Figures, _: str = "") -> None:
    """Time both forms of the hook in turns with a bare Python."""
    async with askbridge() as bench:
        call = _call(bench.folder)
        commands = _commands(bench)
        environment = clean_environment(HOME=str(bench.folder), ASKBRIDGE_URL=bench.url, ASKBRIDGE_API_KEY=KEY)
        first = asyncio.create_task(asyncio.to_thread(_run, commands[PLAIN], call, environment))
        await bench.people.click(await bench.card(), "Allow for this session")
        await first
        for _turn in range(TURNS):
            for name, command in commands.items():
                milliseconds, output = await asyncio.to_thread(_run, command, call, environment)
                assert name == BARE or json.loads(output)["hookSpecificOutput"]["permissionDecision"] == "allow"
                figures[name].append(milliseconds)


def _call(folder: Path) -> bytes:
    call = {
        "session_id": "s",
        "hook_event_name": "PreToolUse",
        "cwd": str(folder),
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }
    return json.dumps(call).encode()


def _commands(bench: Bench) -> dict[str, list[str]]:
    file = bench.folder / "connection.json"
    file.write_text(json.dumps({"url": bench.url, "key": KEY}))
    written = Connection(url=bench.url, key=KEY, file=file).hook_command()
    return {
        BARE: [sys.executable, "-c", "pass"],
        WRITTEN: ["sh", "-c", written],
        PLAIN: [str(Path(sys.executable).with_name("askbridge")), "hook"],
    }


def _run(command: list[str], call: bytes, environment: dict[str, str]) -> tuple[float, bytes]:
    started = time.perf_counter()
    ended = subprocess.run(command, input=call, env=environment, stdout=subprocess.PIPE, check=True)
    return (time.perf_counter() - started) * 1_000, ended.stdout


def main() -> None:
    figures: Figures = defaultdict(list)
    asyncio.run(measure(figures))
    for name, turns in figures.items():
        print(f"{statistics.median(turns):10.2f}  {name} (at least {min(turns):.2f})")
    for name, other in RATIOS:
        of_medians = statistics.median(figures[name]) / statistics.median(figures[other])
        of_minimums = min(figures[name]) / min(figures[other])
        print(f"{of_medians:10.2f}  = {name} / {other} ({of_minimums:.2f} by the minimums)")


if __name__ == "__main__":
    main()
