"""The servers that the benchmark starts, and the load that it puts on them."""

import asyncio
import itertools
import re
import signal
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks.wire import Wire
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment, free_port
from tests.world import DEPLOY, KEY, World, eventually

SECONDS, WORKERS = 3, 16
UNPACED = 1_000_000
Held = tuple[Wire, bytes, str]  # the connection, the head of its response, and the question
_serial = itertools.count()


def question(**more: Any) -> dict[str, Any]:
    return DEPLOY | {"question": f"Deploy {next(_serial)}?"} | more


async def ask(wire: Wire) -> None:
    await wire.call("request_input", question())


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


@asynccontextmanager
async def holding(url: str, count: int, tool: str = "request_input") -> AsyncIterator[list[Held]]:
    held: list[Held] = []

    async def work() -> None:
        for _ in range(count // 20):
            wire, given = await Wire.open(url, KEY), question(channel="form", holdSeconds=3_600)
            held.append((wire, await wire.hold(tool, given), given["question"]))

    try:
        await asyncio.gather(*(work() for _ in range(20)))
        yield held
    finally:
        for wire, _, _ in held:
            wire.close()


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


def floor() -> AbstractAsyncContextManager[tuple[str, int]]:
    return other_server([sys.executable, "-m", "benchmarks.floor"])


class Bench(World):
    """Knows each card by its question, as soon as Slack has it."""

    async def __aenter__(self) -> "Bench":
        await super().__aenter__()
        self.posted: dict[str, asyncio.Future[Any]] = defaultdict(asyncio.get_running_loop().create_future)
        add_message = self.slack.add_message

        def adding(channel: str, **fields: Any) -> Any:
            message = add_message(channel, **fields)
            if "thread_ts" not in message:
                self.posted[message["text"].partition(": ")[2]].set_result(message)
            return message

        self.slack.add_message = adding
        self.with_slack(max_open=1_000_000, slack_posts_per_second=UNPACED)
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

    async def woken(self, wire: Wire, head: bytes, words: str) -> None:
        """Click, and return with the agent's result, which may come before Slack's acknowledgement."""
        click = asyncio.ensure_future(self.people.click(await self.posted[words], "Staging"))
        self._running.push_async_callback(lambda: click)
        assert (await wire.result(head))["answer"]["value"] == "staging"

    async def cycle(self, wire: Wire) -> float:
        given = question(channel="form")
        return await self.wake_ms(wire, await wire.hold("request_input", given), given["question"])

    async def clicks_ms(self, held: list[Held]) -> list[float]:
        """One at a time, each once the card before it has settled."""
        times = []
        for call in held:
            times.append(await self.wake_ms(*call))
            while rules.labels(self.posted[call[2]].result()):
                await asyncio.sleep(0.002)
            await asyncio.sleep(0.003)
        return times

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        self.processes[0].process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.processes[0].process.send_signal(signal.SIGCONT)
        await asyncio.sleep(0.3)  # for what fell due meanwhile

    async def sent_all(self) -> None:
        async def is_empty() -> bool:
            return "askbridge_outbox_size 0.0" in (await self.rest("GET", "/metrics")).text

        while not await is_empty():
            await asyncio.sleep(0.25)


@asynccontextmanager
async def askbridge(**settings: Any) -> AsyncIterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as folder:
        async with Bench(Path(folder)) as bench:
            await bench.spawn(**settings)
            yield bench
