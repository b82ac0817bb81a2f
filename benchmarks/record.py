"""What the record costs: sealing on each ask, and the memory of exporting and verifying a long one."""

import asyncio
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack, closing
from pathlib import Path
from unittest.mock import patch

from benchmarks.figures import Figures, Ratio
from benchmarks.load import keep_busy
from benchmarks.rig import WORKERS, ask, askbridge
from bridge.audit import upkeep
from bridge.service.open_core import open_core
from bridge.settings.model import load_settings
from tests import world
from tests.fakes.machine import clean_environment

ROUNDS, SECONDS = 30, 0.5
SIZES = (10_000, 1_000_000)
SEALED, UNSEALED = "asks a second, sealed", "asks a second, unsealed"
COMMANDS = {"export": ("export", "record.jsonl"), "verify a file": ("verify", "record.jsonl"), "verify": ("verify",)}
RATIOS: list[Ratio] = [(SEALED, UNSEALED)]
_FILL = """
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
INSERT INTO events (type, at, agent, question_id, details) SELECT 'asked', 1.7e9 + i, 'default', 'q' || i, ? FROM n
"""
_DETAILS = {"ref": "Q-1", "question": "Deploy to production?", "kind": "question", "route": "default", "people": ["a"]}


async def measure_sealing(figures: Figures, _: str) -> None:
    without = [world.ASKBRIDGE[0], "-P", str(Path(__file__).with_name("unsealed.py"))]
    async with askbridge(slack_posts_per_second=1) as sealed, AsyncExitStack() as stack:
        with patch.object(world, "ASKBRIDGE", without):
            unsealed = await stack.enter_async_context(askbridge(slack_posts_per_second=1))
        for _turn in range(ROUNDS):
            for name, bench in {SEALED: sealed, UNSEALED: unsealed}.items():
                figures[name].append((await keep_busy([(bench.url, world.KEY)] * WORKERS, ask, SECONDS)).per_second)


async def measure_length(figures: Figures, _: str) -> None:
    for size in SIZES:
        with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as folder:
            await asyncio.to_thread(_measure_length, figures, Path(folder), size)


def _measure_length(figures: Figures, folder: Path, size: int) -> None:
    settings = {"ASKBRIDGE_DATA_DIR": str(folder), "HOME": str(folder)}
    core = open_core(load_settings(settings))
    with closing(core.db):
        with closing(sqlite3.connect(folder / "askbridge.db")) as db, db:
            db.execute(_FILL, (size, json.dumps(_DETAILS)))
        started = time.perf_counter()
        with core.writing() as tx:
            upkeep.take_up(tx, may_have_new_key=False)
        figures[f"record of {size:,}: seconds to seal at an upgrade"].append(time.perf_counter() - started)
    for name, arguments in COMMANDS.items():
        started = time.perf_counter()
        command = [*world.ASKBRIDGE, "audit", *arguments]
        with subprocess.Popen(command, env=clean_environment(**settings), cwd=folder, stdout=subprocess.DEVNULL) as run:
            peak = _peak_mib(run)
        assert run.returncode == 0
        figures[f"record of {size:,}: {name}, seconds"].append(time.perf_counter() - started)
        figures[f"record of {size:,}: {name}, MiB"].append(peak)


def _peak_mib(run: subprocess.Popen[bytes]) -> float:
    """Read the process's own high-water mark. What `wait4` gives would include its parent's."""
    peak = 0
    while run.poll() is None:
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text()))])
        time.sleep(0.05)
    return peak / 1_024
