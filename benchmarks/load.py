"""Callers that keep a server busy, and how busy that keeps the cores."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.wire import Refused, Wire


@dataclass(frozen=True)
class Load:
    per_second: float
    seconds: float
    refused: int
    cores_busy: float  # percent of all the cores, whoever used them


def core_seconds(pids: Iterable[int]) -> float:
    """Give the CPU time of these processes, with that of their children who have ended."""
    ticks = 0
    for pid in pids:
        with suppress(OSError):
            stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, stat[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def family(parents: list[int]) -> list[int]:
    """Give these processes and their children."""
    lists = [path for pid in parents for path in Path(f"/proc/{pid}/task").glob("*/children")]
    return [*parents, *(int(child) for path in lists for child in path.read_text().split())]


def _machine_ticks() -> tuple[int, int]:
    """Give the ticks of all cores: those spent idle, and all."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


async def keep_busy(callers: list[tuple[str, str]], once: Callable[[Wire], Awaitable[Any]], seconds: float) -> Load:
    """Have each caller, which is a URL and a key, call again as soon as it is answered. Refusals count apart."""
    wires = [await Wire.open(url, key) for url, key in callers]
    done = refused = 0

    async def work(wire: Wire) -> None:
        nonlocal done, refused
        while time.perf_counter() - started < seconds:
            try:
                await once(wire)
                done += 1
            except Refused as error:
                if not error.is_unavailable:
                    raise
                refused += 1
        wire.close()

    idle_before, all_before = _machine_ticks()
    started = time.perf_counter()
    await asyncio.gather(*map(work, wires))
    elapsed = time.perf_counter() - started
    idle_after, all_after = _machine_ticks()
    idle = (idle_after - idle_before) / (all_after - all_before)
    return Load(done / elapsed, elapsed, refused, 100 * (1 - idle))
