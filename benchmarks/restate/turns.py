"""Measuring each side in turns, while 2,000 approvals wait on each, every one with an HTTP call held for it."""

import asyncio
import json
import random
import statistics
import time
from contextlib import AsyncExitStack, closing
from functools import partial
from typing import NamedTuple

from benchmarks.figures import Figures, Ratio
from benchmarks.load import keep_busy
from benchmarks.restate.sides import Askbridge, Side, restate
from benchmarks.rig import WORKERS, askbridge
from benchmarks.wire import Wire
from tests.world import KEY

WAITING = 2_000
WAKES_A_ROUND = 30
PAUSE_SECONDS = 0.01
OURS, OURS_POSTING, THEIRS = "askbridge", "askbridge, posting every card", "Restate"
WAKE, OLD_WAKE = "REST wake of a new approval, p50 ms", "REST wake of an old approval, p50 ms"
CYCLES, CREATES = "REST cycles a second", "REST creates a second"
ANSWERABLE = "REST creates a second, until all can be answered"
RATIOS: list[Ratio] = [(f"{name}: {OURS}", f"{name}: {THEIRS}") for name in (WAKE, OLD_WAKE, CYCLES, CREATES)]


class Waiter(NamedTuple):
    wire: Wire
    name: str


async def start_waiting(side: Side, *, is_old: bool) -> Waiter:
    wire = await Wire.open(side.url, KEY)
    name = await side.create(wire, is_old=is_old)
    await side.answerable(name)
    side.send_wait(wire, name)
    return Waiter(wire, name)


async def fill(side: Side, count: int) -> list[Waiter]:
    waiters = []
    numbers = iter(range(count))

    async def work() -> None:
        for _ in numbers:
            waiters.append(await start_waiting(side, is_old=True))

    await asyncio.gather(*(work() for _ in range(WORKERS)))
    await side.settle()
    random.Random(1).shuffle(waiters)
    return waiters


async def take_result(side: Side, wire: Wire) -> None:
    assert side.value_in(json.loads(await wire.body(await wire.head()))) == "staging"


async def wake_ms(side: Side, person: Wire, waiter: Waiter) -> float:
    """From sending the answer to the held call returning."""
    await asyncio.sleep(PAUSE_SECONDS)
    started = time.perf_counter()
    answering = asyncio.create_task(side.answer(person, waiter.name))
    await take_result(side, waiter.wire)
    elapsed = (time.perf_counter() - started) * 1_000
    await answering
    waiter.wire.close()
    return elapsed


async def cycle(side: Side, wire: Wire) -> None:
    name = await side.create(wire)
    await side.answer(wire, name)
    side.send_wait(wire, name)
    await take_result(side, wire)


async def measure_wakes(figures: Figures, label: str, side: Side, old: list[Waiter]) -> None:
    new = [await start_waiting(side, is_old=False) for _ in range(WAKES_A_ROUND)]
    await side.settle()
    with closing(await Wire.open(side.url, KEY)) as person:
        for name, waiters in {WAKE: new, OLD_WAKE: old}.items():
            times = [await wake_ms(side, person, waiters.pop()) for _ in range(WAKES_A_ROUND)]
            figures[f"{name}: {label}"].append(statistics.median(times))
    await side.settle()


async def measure_cycles(figures: Figures, label: str, side: Side, seconds: float) -> None:
    load = await keep_busy([(side.url, KEY)] * WORKERS, partial(cycle, side), seconds)
    figures[f"{CYCLES}: {label}"].append(load.per_second)
    await side.settle()


async def measure_creates(figures: Figures, label: str, side: Side, seconds: float) -> None:
    """Restate takes a create before its handler has run, so there is a second figure that waits for the handlers."""
    names = []

    async def create(wire: Wire) -> None:
        names.append(await side.create(wire))

    started = time.perf_counter()
    load = await keep_busy([(side.url, KEY)] * WORKERS, create, seconds)
    for name in names:
        await side.answerable(name)
    figures[f"{CREATES}: {label}"].append(load.per_second)
    figures[f"{ANSWERABLE}: {label}"].append(len(names) / (time.perf_counter() - started))
    await side.settle()


async def measure(figures: Figures, rounds: int, seconds: float, *, with_cards: bool) -> None:
    async with AsyncExitStack() as stack:
        paced = await stack.enter_async_context(askbridge(slack_posts_per_second=1))
        sides: dict[str, Side] = {OURS: Askbridge(paced, posts_every_card=False)}
        sides[THEIRS] = await stack.enter_async_context(restate())
        if with_cards:
            sides[OURS_POSTING] = Askbridge(await stack.enter_async_context(askbridge()), posts_every_card=True)
        waiting = {label: await fill(side, WAITING + rounds * WAKES_A_ROUND) for label, side in sides.items()}
        await asyncio.sleep(1)
        for _ in range(rounds):
            for label, side in sides.items():
                await measure_wakes(figures, label, side, waiting[label])
        for measure_rate in (measure_cycles, measure_creates):
            for _ in range(rounds):
                for label, side in sides.items():
                    await measure_rate(figures, label, side, seconds)
        for waiters in waiting.values():
            for waiter in waiters:
                waiter.wire.close()
