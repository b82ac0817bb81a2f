"""askbridge against a no-op tool on the same SDK (the floor) and against awaithumans (the peer), in one run.

    python -m benchmarks.speed [--peer PROGRAM] [--only PART ...]

askbridge runs as a real process on SQLite with durable commits, and posts every card to the fake Slack.
"""

import argparse
import asyncio
import base64
import itertools
import json
import os
import random
import re
import signal
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks import history
from benchmarks.wire import Wire
from bridge import server
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment, free_port
from tests.world import DEPLOY, KEY, World, eventually

SECONDS, WORKERS = 5, 16
HELD, MANY_HELD, CLICKS = 2_000, 10_000, 300
_serial = itertools.count()
Figures = dict[str, float]


def question(**more: Any) -> dict[str, Any]:
    return DEPLOY | {"question": f"Deploy {next(_serial)}?"} | more


def resident_kib(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


async def timed(call: Awaitable[Any]) -> float:
    started = time.perf_counter()
    await call
    return (time.perf_counter() - started) * 1_000


async def per_second(url: str, once: Callable[[Wire], Awaitable[Any]], workers: int = WORKERS) -> float:
    wires = [await Wire.open(url, KEY) for _ in range(workers)]
    await asyncio.gather(*map(once, wires))
    started, done = time.perf_counter(), 0

    async def work(wire: Wire) -> None:
        nonlocal done
        while time.perf_counter() - started < SECONDS:
            await once(wire)
            done += 1
        wire.close()

    for outcome in await asyncio.gather(*map(work, wires), return_exceptions=True):
        if outcome:
            raise outcome
    return done / (time.perf_counter() - started)


async def hold_many(
    url: str, count: int, tool: str, arguments: Callable[[], dict[str, Any]]
) -> list[tuple[Wire, bytes, str]]:
    held = []

    async def work() -> None:
        for _ in range(count // 20):
            wire, given = await Wire.open(url, KEY), arguments()
            held.append((wire, await wire.hold(tool, given), given["question"]))

    await asyncio.gather(*(work() for _ in range(20)))
    return held


@asynccontextmanager
async def other_server(command: list[str], **settings: str) -> AsyncIterator[tuple[str, int]]:
    port = free_port()
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*command, str(port), env=clean_environment(**settings), **quiet)

    async def listening() -> bool:
        with suppress(OSError):
            (await Wire.open(f"http://127.0.0.1:{port}", KEY)).close()
            return True
        return False

    try:
        await eventually(listening, 90)
        yield f"http://127.0.0.1:{port}", process.pid
    finally:
        process.kill()
        await process.wait()


class Bench(World):
    """Knows each card by its question, as soon as Slack has it."""

    async def __aenter__(self) -> "Bench":
        await super().__aenter__()
        self.posted: dict[str, asyncio.Future[Any]] = defaultdict(asyncio.get_running_loop().create_future)
        add_message = self.slack.add_message

        def adding(channel: str, **fields: Any) -> Any:
            message = add_message(channel, **fields)
            self.posted[message["text"].partition(": ")[2]].set_result(message)
            return message

        self.slack.add_message = adding
        self.with_slack(max_open=1_000_000, slack_posts_per_second=1_000_000)
        return self

    async def wake_ms(self, wire: Wire, head: bytes, words: str) -> float:
        """From the click leaving Slack to the result reaching the agent."""
        payload = self.people.click_payload(await self.posted[words], "Staging")
        started = time.perf_counter()
        click = asyncio.ensure_future(self.people.deliver("interactive", payload))
        assert (await wire.result(head))["answer"]["value"] == "staging"
        elapsed = (time.perf_counter() - started) * 1_000
        await click
        return elapsed

    async def cycle(self, wire: Wire) -> float:
        given = question(channel="form")
        return await self.wake_ms(wire, await wire.hold("request_input", given), given["question"])


@asynccontextmanager
async def askbridge(**settings: Any) -> AsyncIterator[tuple[Bench, int]]:
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as folder:
        async with Bench(Path(folder)) as bench:
            yield bench, (await bench.spawn(**settings)).process.pid


async def measure_floor(figures: Figures, _: str | None) -> None:
    async with other_server([sys.executable, "-m", "benchmarks.floor"]) as (url, pid):
        wire = await Wire.open(url, KEY)
        figures["floor call, p50 ms"] = statistics.median(
            [await timed(wire.call("noop", question())) for _ in range(2_000)]
        )
        figures["floor calls a second"] = await per_second(url, lambda wire: wire.call("noop", question()))
        before = resident_kib(pid)
        held = await hold_many(url, MANY_HELD, "hold", question)
        figures["floor KB a held call"] = (resident_kib(pid) - before) * 1.024 / len(held)
    for wire, _head, _words in held:
        wire.close()


async def measure_wake(figures: Figures, _: str | None) -> None:
    async with askbridge() as (bench, _pid):
        held = await hold_many(
            bench.url, HELD + CLICKS, "request_input", lambda: question(channel="form", holdSeconds=3_600)
        )
        await asyncio.gather(*(bench.posted[words] for _, _, words in held))
        times = []
        random.Random(1).shuffle(held)
        for call in held[:CLICKS]:
            times.append(await bench.wake_ms(*call))
            while rules.labels(bench.posted[call[2]].result()):  # the next click comes once this card has settled
                await asyncio.sleep(0.002)
            await asyncio.sleep(0.003)
        figures["click to wake, p50 ms"] = statistics.median(times)
        figures["click to wake, p99 ms"] = statistics.quantiles(times, n=100)[98]
        figures["SIGTERM to exit, ms"] = await timed(bench.processes[0].end(signal.SIGTERM))
        ended = await asyncio.gather(*(wire.result(head) for wire, head, _ in held[CLICKS:]), return_exceptions=True)
        figures["held calls that got `pending`"] = sum(isinstance(result, dict) for result in ended)
    for wire, _head, _words in held:
        wire.close()


async def measure_rates(figures: Figures, _: str | None) -> None:
    for name, pace in (("asks a second", 1), ("asks a second, Slack unpaced", 1_000_000)):
        async with askbridge(slack_posts_per_second=pace) as (bench, _pid):
            figures[name] = await per_second(bench.url, lambda wire: wire.call("request_input", question()))
    async with askbridge() as (bench, _pid):
        figures["cycles a second"] = await per_second(bench.url, bench.cycle)


async def measure_memory(figures: Figures, _: str | None) -> None:
    async with askbridge(slack_posts_per_second=1) as (bench, pid):
        await bench.cycle(await Wire.open(bench.url, KEY))
        before = resident_kib(pid)
        held = await hold_many(
            bench.url, MANY_HELD, "request_input", lambda: question(channel="form", holdSeconds=3_600)
        )
        figures["KB a held call"] = (resident_kib(pid) - before) * 1.024 / len(held)
        assert await bench.wake_ms(*held[0])  # it is still alive
    for wire, _head, _words in held:
        wire.close()


async def measure_idle(figures: Figures, _: str | None) -> None:
    """On a database that exists: the start that migrates one also loads Alembic."""
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as folder:
        async with World(Path(folder)) as world:
            await world.command("keys", "list")
            for name, set_up in (("idle MiB", world.set), ("idle MiB, with Slack", world.with_slack)):
                process = await set_up().spawn()
                await asyncio.sleep(3)
                figures[name] = resident_kib(process.process.pid) / 1_024
                await process.end()
            hook = json.dumps({"hook_event_name": "PreToolUse"})  # with no server, so this is start-up and a denial
            figures["askbridge hook, ms"] = statistics.median(
                [await timed(world.command("hook", stdin=hook)) for _ in range(20)]
            )


async def measure_history(figures: Figures, _: str | None) -> None:
    for size in (100_000, 1_000_000):
        async with askbridge() as (bench, _pid):
            await bench.cycle(await Wire.open(bench.url, KEY))
            await bench.call("record_decision", title="A decision", outcome="Its outcome")
            await bench.processes[0].end()
            await asyncio.to_thread(history.fill, bench.folder / "data" / "askbridge.db", size, size // 10)
            await bench.spawn()
            cookie = (
                (await bench.http.post((await bench.command("inbox"))[1].strip()))
                .headers["set-cookie"]
                .partition(";")[0]
            )
            wire = await Wire.open(bench.url, KEY)
            calls: dict[str, Callable[[Wire], Awaitable[Any]]] = {
                "get_my_work": lambda w: w.call("get_my_work", {}),
                "get_context": lambda w: w.call("get_context", {}),
                "get_context, a query": lambda w: w.call(
                    "get_context", {"query": " ".join(random.sample(history.WORDS[:500], 2))}
                ),
                "inbox": lambda w, c=cookie: w.request("GET", "/inbox", None, f"Cookie: {c}\r\n"),
                "inbox history": lambda w, c=cookie: w.request("GET", "/inbox/history", None, f"Cookie: {c}\r\n"),
                "ask": lambda w: w.call("request_input", question()),
            }
            figures[f"{size:,}: wake"] = statistics.median([await bench.cycle(wire) for _ in range(150)])
            for name, call in calls.items():
                figures[f"{size:,}: {name}"] = statistics.median([await timed(call(wire)) for _ in range(150)])


async def measure_peer(figures: Figures, program: str | None) -> None:
    if program is None:
        return

    async def ask(wire: Wire) -> str:
        task = {"task": "Deploy?", "payload": {}, "payload_schema": {}, "response_schema": {}, "timeout_seconds": 3_600}
        return str(
            json.loads(await wire.request("POST", "/api/tasks", task | {"idempotency_key": str(next(_serial))}))["id"]
        )

    async def cycle(wire: Wire) -> None:
        await wire.request("POST", f"/api/tasks/{await ask(wire)}/complete", {"response": {}})

    async def wake_ms(url: str) -> float:
        waiter, person = await Wire.open(url, KEY), await Wire.open(url, KEY)
        task = await ask(person)
        waiting = asyncio.ensure_future(waiter.request("GET", f"/api/tasks/{task}/poll"))
        await asyncio.sleep(random.uniform(1, 2))  # it polls each second
        return await timed(
            asyncio.gather(person.request("POST", f"/api/tasks/{task}/complete", {"response": {}}), waiting)
        )

    with tempfile.TemporaryDirectory(prefix="askbridge-peer-") as home:
        settings = {"HOME": home, "AWAITHUMANS_DB_PATH": f"{home}/db", "AWAITHUMANS_ADMIN_API_TOKEN": KEY}
        settings["AWAITHUMANS_PAYLOAD_KEY"] = base64.urlsafe_b64encode(os.urandom(32)).decode()
        async with other_server(
            [str(Path(program).absolute()), "serve", "--host", "127.0.0.1", "--port"], **settings
        ) as (url, pid):
            await asyncio.sleep(3)
            figures["peer idle MiB"] = resident_kib(pid) / 1_024
            times = [each for _ in range(8) for each in await asyncio.gather(*(wake_ms(url) for _ in range(8)))]
            figures["peer answer to wake, p50 ms"] = statistics.median(times)
            for name, once in (("peer asks a second", ask), ("peer cycles a second", cycle)):
                # It can answer 500 to concurrent writers, so it gets the best of the levels that it survives.
                for workers in (1, 4, WORKERS):
                    with suppress(RuntimeError):
                        figures[name] = max(figures.get(name, 0), await per_second(url, once, workers))


PARTS = {"floor": measure_floor, "wake": measure_wake, "rates": measure_rates, "memory": measure_memory}
PARTS |= {"idle": measure_idle, "peer": measure_peer, "history": measure_history}
# (figure, compared with, at least, at most)
TARGETS: list[tuple[str, str, float, float]] = [
    ("click to wake, p50 ms", "floor call, p50 ms", 0, 5),
    ("click to wake, p99 ms", "floor call, p50 ms", 0, 25),
    ("peer answer to wake, p50 ms", "click to wake, p50 ms", 50, 1e9),
    ("asks a second", "floor calls a second", 0.35, 1e9),
    ("asks a second", "peer asks a second", 5, 1e9),
    ("cycles a second", "peer cycles a second", 3, 1e9),
    ("idle MiB", "peer idle MiB", 0, 1),
    ("idle MiB, with Slack", "peer idle MiB", 0, 1),
]


async def main(parts: list[str], peer: str | None) -> None:
    figures: Figures = {}
    for part in parts:
        known = len(figures)
        await PARTS[part](figures, peer)
        for name, value in list(figures.items())[known:]:
            print(f"{value:10.2f}  {name}", flush=True)
    growth = [
        (name, name.replace("1,000,000", "100,000"), 0.0, 1.5) for name in figures if name.startswith("1,000,000")
    ]
    for name, other, least, most in TARGETS + growth:
        if {name, other} <= figures.keys():
            ratio = figures[name] / figures[other]
            target = f"at least {least}" if least else f"at most {most}"
            print(f"{'met   ' if least <= ratio <= most else 'MISSED'} {ratio:7.2f} = {name} / {other} ({target})")
    if {"KB a held call", "floor KB a held call"} <= figures.keys():
        over = figures["KB a held call"] - figures["floor KB a held call"]
        print(f"{'met   ' if over <= 15 else 'MISSED'} {over:7.2f} KB a held call over the floor (at most 15)")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--peer", help="the awaithumans program, in its own environment")
    arguments.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    given = arguments.parse_args()
    server.run(main(given.only, given.peer))
