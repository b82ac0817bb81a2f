"""The part `restate` of `benchmarks.speed`, which runs in a process of its own since it needs a namespace."""

import asyncio
import json
import sys

from benchmarks.figures import Figures


async def measure(figures: Figures, _: str) -> None:
    command = [sys.executable, "-m", "benchmarks.restate", "--with-cards", "--json"]
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    printed, _ = await process.communicate()
    if process.returncode:
        raise SystemExit("The part `restate` has failed.")
    figures.update(json.loads(printed))
