"""askbridge against a no-op tool on the same SDK (the floor) and against awaithumans (the peer), in one run.

    python -m benchmarks.speed [--peer PROGRAM] [--only PART ...]

askbridge runs as a real process with durable commits, and posts every card to the fake Slack. A shared machine's speed
drifts, so what is compared is measured in turns, and a figure is the median of its rounds.
"""

import argparse
import asyncio
import os
import random
import signal
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import distance, history, hook_start, peer, record, rules, sessions
from benchmarks.figures import Figures, print_figures, print_ratio, print_ratios
from benchmarks.restate import part as restate
from benchmarks.restate import turns as restate_turns
from benchmarks.rig import Bench, ask, askbridge, floor, holding, per_second, question, resident_kib, timed
from benchmarks.wire import Wire
from bridge.service import http_server
from tests.fakes.gate_client import LineClient, bank
from tests.fakes.postgres import Postgres
from tests.fakes.slack import SIGNING_SECRET
from tests.world import KEY, World

ROUNDS = 5
HELD, MANY_HELD = 2_000, 10_000
CLICK_ROUNDS, CLICKS_A_ROUND = 20, 20
CLICKS = CLICK_ROUNDS * CLICKS_A_ROUND
PAUSE_SECONDS = 0.005
COMMIT_BYTES = 40_960


async def noop(wire: Wire) -> None:
    await wire.call("noop", question())


async def median_ms(call: Callable[[Wire], Awaitable[Any]], wire: Wire, times: int) -> float:
    return statistics.median([await timed(call(wire)) for _ in range(times)])


async def after_pauses_ms(call: Callable[[], Awaitable[Any]]) -> float:
    """Time calls that are spaced as the clicks are. A core that has just slept is slower than one in a tight loop."""
    times = []
    for _ in range(CLICKS_A_ROUND):
        await asyncio.sleep(PAUSE_SECONDS)
        times.append(await timed(call()))
    return statistics.median(times)


async def sync_disk(folder: Path) -> None:
    """Overwrite and sync about as much as a commit does."""
    descriptor = os.open(folder / "synced", os.O_CREAT | os.O_WRONLY)
    os.write(descriptor, bytes(COMMIT_BYTES))
    os.fsync(descriptor)
    os.close(descriptor)


async def measure_wake(figures: Figures, program: str) -> None:
    async with floor() as (floor_url, _), askbridge() as bench, holding(bench.url, HELD + CLICKS) as held:
        await bench.sent_all()
        random.Random(1).shuffle(held)
        wire, times = await Wire.open(floor_url, KEY), []
        for start in range(0, CLICKS, CLICKS_A_ROUND):
            async with bench.paused():  # its held calls send progress, which would slow the floor
                figures["floor call, p50 ms"].append(await median_ms(noop, wire, 200))
                figures["floor call after a pause, p50 ms"].append(await after_pauses_ms(partial(noop, wire)))
                figures["a sync of the disk, p50 ms"].append(await after_pauses_ms(partial(sync_disk, bench.folder)))
            times += await bench.clicks_ms(held[start : start + CLICKS_A_ROUND])
            figures["click to wake, p50 ms"].append(statistics.median(times[start:]))
        figures["click to wake, p99 ms"].append(statistics.quantiles(times, n=100)[98])
        figures["SIGTERM to exit, ms"].append(await timed(bench.processes[0].end(signal.SIGTERM)))
        ended = await asyncio.gather(*(wire.result(head) for wire, head, _ in held[CLICKS:]), return_exceptions=True)
        figures["held calls that got `pending`"].append(sum(isinstance(result, dict) for result in ended))
    async with peer.running(program) as (url, _):
        times = [each for _ in range(8) for each in await asyncio.gather(*(peer.wake_ms(url) for _ in range(8)))]
        figures["peer answer to wake, p50 ms"].append(statistics.median(times))


async def measure_rates(figures: Figures, program: str) -> None:
    async with (
        floor() as (floor_url, _),
        peer.running(program) as (peer_url, _),
        askbridge(slack_posts_per_second=1) as paced,
        askbridge() as unpaced,
    ):
        for _ in range(ROUNDS):
            figures["floor calls a second"].append(await per_second(floor_url, noop))
            figures["asks a second"].append(await per_second(paced.url, ask))
            figures["asks a second, Slack unpaced"].append(await per_second(unpaced.url, ask))
            await unpaced.sent_all()
            figures["peer asks a second"].append(await peer.best_rate(peer_url, peer.ask))
            figures["cycles a second"].append(await per_second(unpaced.url, unpaced.cycle))
            figures["peer cycles a second"].append(await peer.best_rate(peer_url, peer.cycle))


async def measure_held(figures: Figures, _: str) -> None:
    async with floor() as (url, pid):
        await per_second(url, noop)
        before = resident_kib(pid)
        async with holding(url, MANY_HELD, "hold"):
            least = (resident_kib(pid) - before) * 1.024 / MANY_HELD
    async with askbridge(slack_posts_per_second=1) as bench:
        await bench.cycle(await Wire.open(bench.url, KEY))
        before = resident_kib(pid := bench.processes[0].process.pid)
        async with holding(bench.url, MANY_HELD) as held:
            ours = (resident_kib(pid) - before) * 1.024 / MANY_HELD
            assert await bench.wake_ms(*held[0])  # it is still alive
    figures["floor KB a held call"].append(least)
    figures["KB a held call over the floor"].append(ours - least)


async def measure_idle(figures: Figures, _: str) -> None:
    """Memory three seconds after a first start."""

    async def idle_mib(pid: int) -> float:
        await asyncio.sleep(3)
        return resident_kib(pid) / 1_024

    async with askbridge() as bench:
        figures["idle MiB, with Slack"].append(await idle_mib(bench.processes[0].process.pid))
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as folder:
        async with World(Path(folder)) as world:
            process = await world.spawn()
            figures["idle MiB"].append(await idle_mib(process.process.pid))
            await process.end()


async def measure_postgres(figures: Figures, _: str) -> None:
    async def wake_ms(bench: Bench) -> float:
        async with holding(bench.url, HELD + CLICKS) as held:
            await bench.sent_all()
            return statistics.median(await bench.clicks_ms(random.Random(1).sample(held, CLICKS)))

    postgres = Postgres(durable=True)
    try:
        async with askbridge(database_url=postgres.new_database(), slack_posts_per_second=1) as bench:
            figures["PostgreSQL: asks a second"] += [await per_second(bench.url, ask) for _ in range(ROUNDS)]
        async with askbridge(database_url=postgres.new_database()) as bench:
            figures["PostgreSQL: cycles a second"] += [await per_second(bench.url, bench.cycle) for _ in range(ROUNDS)]
            figures["PostgreSQL: click to wake, p50 ms"].append(await wake_ms(bench))
        async with askbridge(database_url=postgres.new_database()) as bench:
            # The second replica holds the calls. It has no socket, so every click goes to the first.
            await bench.spawn(port=0, SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET=SIGNING_SECRET)
            bench.people.request_url = None
            figures["PostgreSQL: click to wake on another replica, p50 ms"].append(await wake_ms(bench))
    finally:
        postgres.remove()


async def measure_gate(figures: Figures, _: str) -> None:
    """A call that passes through a gate, beside the direct call."""
    async with askbridge() as bench:
        clients = {"direct call, ms": await LineClient.start(bench, *bank(bench.folder))}
        clients["call through a gate, ms"] = await LineClient.gate(bench, "--pass", "balance")
        for _ in range(ROUNDS * 4):
            for name, client in clients.items():
                figures[name].append(statistics.median([await timed(client.call("balance")) for _ in range(100)]))
        for client in clients.values():
            await client.close()


async def with_history(bench: Bench, size: int) -> dict[str, Callable[[Wire], Awaitable[Any]]]:
    """Restart on a long history, and return the calls whose cost must not grow with it."""
    await bench.cycle(await Wire.open(bench.url, KEY))
    await bench.call("record_decision", title="A decision", outcome="Its outcome")
    await bench.processes[0].end()
    await asyncio.to_thread(history.fill, bench.folder / "data" / "askbridge.db", size, size // 10)
    await bench.spawn()
    signed_in = await bench.http.post((await bench.command("inbox"))[1].strip())
    cookie = f"Cookie: {signed_in.headers['set-cookie'].partition(';')[0]}\r\n"
    return {
        "ask": ask,
        "get_my_work": lambda wire: wire.call("get_my_work", {}),
        "get_context": lambda wire: wire.call("get_context", {}),
        "get_context, a query": lambda wire: wire.call(
            "get_context", {"query": " ".join(random.sample(history.WORDS[:500], 2))}
        ),
        "inbox": lambda wire: wire.request("GET", "/inbox", None, cookie),
        "inbox history": lambda wire: wire.request("GET", "/inbox/history", None, cookie),
    }


async def measure_history(figures: Figures, _: str) -> None:
    async with askbridge() as small, askbridge() as large:
        benches = {100_000: small, 1_000_000: large}
        calls = {size: await with_history(bench, size) for size, bench in benches.items()}
        for _ in range(ROUNDS):
            for size, bench in benches.items():
                wire = await Wire.open(bench.url, KEY)
                figures[f"{size:,}: wake"].append(statistics.median([await bench.cycle(wire) for _ in range(30)]))
                for name, call in calls[size].items():
                    figures[f"{size:,}: {name}"].append(await median_ms(call, wire, 30))
                    await bench.sent_all()


PARTS = {"wake": measure_wake, "rates": measure_rates, "held": measure_held, "idle": measure_idle}
PARTS |= {"postgres": measure_postgres, "history": measure_history, "gate": measure_gate, "rules": rules.measure}
PARTS |= {"sessions": sessions.measure, "distance": distance.measure, "restate": restate.measure}
PARTS |= {"hook": hook_start.measure, "sealing": record.measure_sealing, "record": record.measure_length}
# A machine's speed drifts, so these ratios are what two runs can be compared by.
NAMED_RATIOS = {
    "SQLite: click to wake, in floor calls": ("click to wake, p50 ms", "floor call, p50 ms"),
    "SQLite: asks against the floor": ("asks a second", "floor calls a second"),
}
RATIOS = [
    ("click to wake, p50 ms", "floor call after a pause, p50 ms"),
    ("click to wake, p99 ms", "floor call, p50 ms"),
    ("peer answer to wake, p50 ms", "click to wake, p50 ms"),
    ("asks a second", "peer asks a second"),
    ("cycles a second", "peer cycles a second"),
    ("hook before a tool, with --follow, ms", "bare Python, ms"),
    ("call through a gate, ms", "direct call, ms"),
    ("ruled call, 4 rules, ms", "granted call, ms"),
    ("ruled call, 1,000 rules, ms", "granted call, ms"),
    ("card for a line that is too long, ms", "card for a plain line, ms"),
    ("card for a line that nests too deep, ms", "card for a plain line, ms"),
    *hook_start.RATIOS,
    *record.RATIOS,
    *distance.RATIOS,
    *restate_turns.RATIOS,
]


async def main(parts: list[str], program: str) -> None:
    every: Figures = defaultdict(list)
    for part in parts:
        figures: Figures = defaultdict(list)
        await PARTS[part](figures, program)
        print_figures(figures)
        every |= figures
    growth = [(name, name.replace("1,000,000", "100,000")) for name in every if name.startswith("1,000,000")]
    print_ratios(every, [*RATIOS, *growth])
    for title, ratio in NAMED_RATIOS.items():
        print_ratio(every, ratio, title)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--peer", default=".tools/peer/bin/awaithumans", help="the awaithumans program")
    arguments.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    given = arguments.parse_args()
    http_server.run(main(given.only, given.peer))
