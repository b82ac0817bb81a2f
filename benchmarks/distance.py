"""askbridge on a PostgreSQL that is a round trip away, with `fsync` on.

    python -m benchmarks.distance [--only PART ...] [--rounds N] [--seconds S] [--far MS] [--trace]

Rates are of MCP asks, with Slack paced at a card a second. What is compared is measured in turns.
"""

import argparse
import asyncio
import itertools
import os
import re
import statistics
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any

import psycopg

from benchmarks.figures import Figures, Ratio, print_figures, print_ratios
from benchmarks.load import core_seconds, family, keep_busy
from benchmarks.rig import SECONDS, Bench, ask, askbridge, question
from benchmarks.wire import Refused, Wire
from bridge.core import agents
from bridge.service import http_server
from bridge.service.open_core import open_core
from bridge.settings.model import load_settings
from tests.fakes.distant import Distant, Trip
from tests.fakes.postgres import Postgres
from tests.world import KEY

NEAR_MS = 2
TRIPS_MS = 20  # further off, the sweeps would leave no pause that shows a call's background work to be over
CALLERS = 32
BURST = 500
NEAR_CALLS, FAR_CALLS = 8, 3  # lone calls in a round
QUIET_TRIPS = 5  # a call's background work is over once the database has heard nothing for as long as these take
ONE_KEY, OWN_KEYS = "one key", "a key each"
Call = Callable[[], Awaitable[Any]]


@dataclass(frozen=True)
class Plan:
    rounds: int = 5
    seconds: float = SECONDS
    far_ms: float = 50
    trace: bool = False


@asynccontextmanager
async def behind_relay(postgres: Postgres, **settings: Any) -> AsyncIterator[tuple[Bench, Distant]]:
    """Start a server on a new database. The relay adds no delay yet."""
    with Distant(postgres.new_database()) as distant:
        async with askbridge(database_url=distant.url, **settings) as bench:
            yield bench, distant
            distant.set_round_trip(0)


async def add_keys(bench: Bench, count: int) -> list[str]:
    core = open_core(load_settings(bench.env))
    with closing(core.db):
        keys = [await core.write(agents.add, f"caller-{number}") for number in range(count)]
        await core.db.finish()
    return keys


def callers_of(bench: Bench, keys: list[str]) -> list[tuple[str, str]]:
    """Spread a caller for each key over the replicas."""
    return list(zip(itertools.cycle(process.url for process in bench.processes), keys))


def select_ms(url: str) -> float:
    times = []
    with psycopg.connect(url, autocommit=True) as conn:
        for _ in range(25):
            started = time.perf_counter()
            conn.execute("SELECT 1", prepare=False)
            times.append((time.perf_counter() - started) * 1_000)
    return statistics.median(times)


async def measure_asks(figures: Figures, postgres: Postgres, plan: Plan) -> None:
    async with (
        askbridge(database_url=postgres.new_database(), slack_posts_per_second=1) as direct,
        behind_relay(postgres, slack_posts_per_second=1) as (relayed, distant),
    ):
        keys = {bench: await add_keys(bench, CALLERS) for bench in (direct, relayed)}
        for bench, own in keys.items():
            await keep_busy(callers_of(bench, own), ask, 0.5)
        ways = {"direct": (direct, 0), "no delay": (relayed, 0), "2 ms": (relayed, NEAR_MS)}
        turns = itertools.product(range(plan.rounds), (ONE_KEY, OWN_KEYS), ways.items())
        for _, sharing, (way, (bench, delay)) in turns:
            distant.set_round_trip(delay)
            used = [KEY] * CALLERS if sharing == ONE_KEY else keys[bench]
            load = await keep_busy(callers_of(bench, used), ask, plan.seconds)
            figures[f"asks a second, {sharing}, {way}"].append(load.per_second)
            if load.refused:
                figures[f"asks refused, {sharing}, {way}"].append(load.refused)
        await measure_relay(figures, relayed, distant)


async def measure_approvals(figures: Figures, postgres: Postgres, plan: Plan) -> None:
    """Ask for approvals over REST at 2 ms. Unlike plain asks, those of one key take turns."""
    numbers = itertools.count()

    async def approve(wire: Wire) -> None:
        call = {"tool": f"deploy_{next(numbers)}", "input": {"to": "staging"}, "holdSeconds": 0}
        await wire.request("POST", "/api/v1/approvals", call)

    async with behind_relay(postgres, slack_posts_per_second=1) as (bench, distant):
        ways = {ONE_KEY: [KEY] * CALLERS, OWN_KEYS: await add_keys(bench, CALLERS)}
        await keep_busy(callers_of(bench, ways[OWN_KEYS]), approve, 0.5)
        distant.set_round_trip(NEAR_MS)
        for _, (sharing, keys) in itertools.product(range(plan.rounds), ways.items()):
            load = await keep_busy(callers_of(bench, keys), approve, plan.seconds)
            figures[f"approvals a second, {sharing}, 2 ms"].append(load.per_second)


async def measure_relay(figures: Figures, bench: Bench, distant: Distant) -> None:
    """Measure what the relay really adds, and what it costs."""
    for name, delay in {"no delay": 0, "2 ms": NEAR_MS}.items():
        distant.set_round_trip(delay)
        figures[f"SELECT 1, {name}, ms"].append(await asyncio.to_thread(select_ms, distant.url))
    before = core_seconds([distant.pid])
    started = time.perf_counter()
    loading = asyncio.create_task(keep_busy(callers_of(bench, [KEY] * CALLERS), ask, 1))
    figures["SELECT 1, 2 ms, under load, ms"].append(await asyncio.to_thread(select_ms, distant.url))
    await loading
    used = core_seconds([distant.pid]) - before
    figures["the relay under load, % of a core"].append(100 * used / (time.perf_counter() - started))


@dataclass(frozen=True)
class Traced:
    started: float
    returned: float
    trips: list[Trip]  # with those of the background work that followed

    @property
    def ms(self) -> float:
        return (self.returned - self.started) * 1_000

    @property
    def trips_until_return(self) -> int:
        return sum(trip.at < self.returned for trip in self.trips)

    def show(self, name: str) -> None:
        print(f"{name}, which returned after {self.ms:.1f} ms:")
        for trip in self.trips:
            words = re.sub(r"[^!-~]+", " ", trip.opening)[:100]
            print(f"{(trip.at - self.started) * 1_000:10.1f} ms  connection {trip.connection:<3} {words}")


async def until_quiet(distant: Distant, seconds: float) -> list[Trip]:
    """Wait for a pause in the round trips, or for 100 such pauses' time, and give the trips before it."""
    trips = distant.take_trips()
    for _ in range(100):
        await asyncio.sleep(seconds)
        if not (more := distant.take_trips()):
            break
        trips += more
    return trips


async def traced(call: Call, distant: Distant, delay_ms: float) -> Traced:
    quiet = max(0.08, QUIET_TRIPS * delay_ms / 1_000)
    await until_quiet(distant, quiet)
    started = time.monotonic()
    await call()
    returned = time.monotonic()
    return Traced(started, returned, await until_quiet(distant, quiet))


async def measure_trips(figures: Figures, postgres: Postgres, plan: Plan) -> None:
    """Count a lone call's round trips. Sweeps only ever add to a count or a time, so the least of each is taken."""
    async with behind_relay(postgres) as (bench, distant):
        wire = await Wire.open(bench.url, KEY)

        async def lone_ask() -> Call:
            return lambda: ask(wire)

        async def click() -> Call:
            given = question(channel="form", holdSeconds=600)
            head = await wire.hold("request_input", given)
            await bench.posted[given["question"]]
            await asyncio.sleep(0.02)
            return lambda: bench.woken(wire, head, given["question"])

        async def sample(prepare: Callable[[], Awaitable[Call]], delay_ms: float) -> Traced:
            distant.set_round_trip(0)
            call = await prepare()
            distant.set_round_trip(delay_ms)
            return await traced(call, distant, delay_ms)

        for _ in range(40):  # until each connection has prepared its statements
            await bench.cycle(wire)
            await ask(wire)
        await bench.sent_all()
        for name, prepare in {"a lone ask": lone_ask, "click to wake": click}.items():
            near = [await sample(prepare, NEAR_MS) for _ in range(plan.rounds * NEAR_CALLS)]
            far = [await sample(prepare, TRIPS_MS) for _ in range(plan.rounds * FAR_CALLS)]
            added_ms = min(each.ms for each in far) - min(each.ms for each in near)
            figures[f"{name}: round trips, by latency"].append(added_ms / (TRIPS_MS - NEAR_MS))
            until_return = min(each.trips_until_return for each in near + far)
            figures[f"{name}: round trips begun before it returns"].append(until_return)
            in_all = min(len(each.trips) for each in near + far)
            figures[f"{name}: round trips with its background work"].append(in_all)
            figures[f"{name}: at 2 ms, p50 ms"].append(statistics.median(each.ms for each in near))
            if plan.trace:
                min(near + far, key=lambda each: len(each.trips)).show(name)
        distant.set_round_trip(NEAR_MS)
        await until_quiet(distant, 0.02)
        await asyncio.sleep(plan.seconds)
        figures["round trips a second of an idle server"].append(len(distant.take_trips()) / plan.seconds)


async def measure_burst(figures: Figures, postgres: Postgres, plan: Plan) -> None:
    """Send asks over REST, with one key, all at once."""

    async def is_refused(wire: Wire) -> bool:
        try:
            await wire.request("POST", "/api/v1/questions", question())
        except Refused as error:
            if not error.is_unavailable:
                raise
            return True
        finally:
            wire.close()
        return False

    async with behind_relay(postgres, slack_posts_per_second=1) as (bench, distant):
        await is_refused(await Wire.open(bench.url, KEY))
        distant.set_round_trip(NEAR_MS)
        refused = 0
        for _ in range(plan.rounds):
            wires = [await Wire.open(bench.url, KEY) for _ in range(BURST)]
            started = time.perf_counter()
            refused = max(refused, sum(await asyncio.gather(*map(is_refused, wires))))
            figures["a burst of 500 at 2 ms: seconds"].append(time.perf_counter() - started)
        figures["a burst of 500 at 2 ms: most that got 503"].append(refused)


async def measure_replicas(figures: Figures, postgres: Postgres, plan: Plan) -> None:
    async with (
        behind_relay(postgres, slack_posts_per_second=1) as (one, to_one),
        behind_relay(postgres, slack_posts_per_second=1) as (two, to_two),
    ):
        await two.spawn(port=0)
        keys = {one: await add_keys(one, CALLERS), two: await add_keys(two, 2 * CALLERS)}
        for bench, distant in ((one, to_one), (two, to_two)):
            await keep_busy(callers_of(bench, keys[bench]), ask, 1)
            distant.set_round_trip(plan.far_ms)
        ours = [os.getpid(), postgres.pid()]
        ways = {
            "one replica, 32 callers": (one, CALLERS),
            "two replicas, 32 callers": (two, CALLERS),
            "two replicas, 64 callers": (two, 2 * CALLERS),
        }
        turns = itertools.product(range(plan.rounds), (ONE_KEY, OWN_KEYS), ways.items())
        for _, sharing, (way, (bench, count)) in turns:
            used = [KEY] * count if sharing == ONE_KEY else keys[bench][:count]
            before = core_seconds(family(ours))
            load = await keep_busy(callers_of(bench, used), ask, plan.seconds)
            cores = (core_seconds(family(ours)) - before) / load.seconds
            figures[f"far asks a second, {sharing}, {way}"].append(load.per_second)
            figures[f"cores used by the benchmark, {sharing}, {way}"].append(cores)
            figures["% of the machine busy, with all else that runs on it"].append(load.cores_busy)
            if load.refused:
                figures[f"far asks refused, {sharing}, {way}"].append(load.refused)


PARTS = {
    "asks": measure_asks,
    "approvals": measure_approvals,
    "trips": measure_trips,
    "burst": measure_burst,
    "replicas": measure_replicas,
}
RATIOS: list[Ratio] = [
    (f"asks a second, {sharing}, 2 ms", f"asks a second, {sharing}, {way}")
    for sharing in (ONE_KEY, OWN_KEYS)
    for way in ("no delay", "direct")
]
RATIOS += [
    (
        f"far asks a second, {sharing}, two replicas, {count} callers",
        f"far asks a second, {sharing}, one replica, 32 callers",
    )
    for sharing in (ONE_KEY, OWN_KEYS)
    for count in (CALLERS, 2 * CALLERS)
]


async def measure_parts(figures: Figures, parts: list[str], plan: Plan) -> None:
    postgres = Postgres(durable=True, connections=300)
    try:
        for part in parts:
            await PARTS[part](figures, postgres, plan)
    finally:
        postgres.remove()


async def measure(figures: Figures, _: str) -> None:
    await measure_parts(figures, list(PARTS), Plan())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments.add_argument("--rounds", type=int, default=Plan.rounds)
    arguments.add_argument("--seconds", type=float, default=Plan.seconds, help="of each round of a rate")
    arguments.add_argument("--far", type=float, default=Plan.far_ms, help="the round trip of replicas, in ms")
    arguments.add_argument("--trace", action="store_true", help="list the round trips of an ask and of a click")
    given = arguments.parse_args()
    figures: Figures = defaultdict(list)
    http_server.run(measure_parts(figures, given.only, Plan(given.rounds, given.seconds, given.far, given.trace)))
    print_figures(figures)
    print_ratios(figures, RATIOS)


if __name__ == "__main__":
    main()
