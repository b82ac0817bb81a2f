"""Parts of `benchmarks.bounds`: what a job costs the server's process at its usual size, and at ten times that."""

import asyncio
import re
import statistics
import tempfile
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.rig import askbridge, question, resident_kib, timed
from benchmarks.wire import Wire
from tests.fakes.slack import TEAM
from tests.world import KEY, World

FILE = bytes(range(256)) * 40_000  # just under 10 MB
ROUNDS, REMIND_SECONDS = 5, 12


def cpu_seconds(world: World) -> float:
    threads = Path(f"/proc/{world.processes[0].process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


@asynccontextmanager
async def more_memory(world: World, label: str) -> AsyncIterator[None]:
    """Print by how much the process's resident memory has risen at its highest."""
    pid = world.processes[0].process.pid
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    before = resident_kib(pid)
    yield
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
    print(f"{label}: {(peak - before) / 1_024:.0f} MB more")


async def sent_all(world: World) -> None:
    while "askbridge_outbox_size 0.0" not in (await world.rest("GET", "/metrics")).text:
        await asyncio.sleep(0.5)


@asynccontextmanager
async def team_of(people: int, **settings: Any) -> AsyncIterator[World]:
    """A server whose one route asks so many people, each by direct message and by mail."""
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            names = [f"p{n}" for n in range(people)]
            lines = [f'people.{name} = {{slack = "U{name.upper()}", email = "{name}@example.test"}}' for name in names]
            lines.append(f"routes.default = {{ask = {names}}}")
            lines.append(f"routes.reminded = {{ask = {names}, remind_every = {REMIND_SECONDS}, max_reminders = 1}}")
            (world.folder / "team.toml").write_text("\n".join(lines))
            world.slack.users |= {f"U{n.upper()}": {"id": f"U{n.upper()}", "name": n, "team_id": TEAM} for n in names}
            world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
            await world.spawn(team_file=world.folder / "team.toml", **settings)
            yield world


async def routes() -> None:
    for people in (8, 80):
        async with team_of(people) as world:
            costs = await _route_costs(world, people)
        print(
            f"{people} people, in ms of CPU: " + "; ".join(f"{name} {cost * 1e3:.0f}" for name, cost in costs.items())
        )


async def _route_costs(world: World, people: int) -> dict[str, float]:
    """Give each step's median CPU time, less what the idle server uses in as long."""

    async def cost_of(step: Any) -> float:
        used, began = cpu_seconds(world), time.perf_counter()
        await step()
        await sent_all(world)
        return cpu_seconds(world) - used - idle * (time.perf_counter() - began)

    async def ask(**more: Any) -> None:
        await world.rest("POST", "/api/v1/questions", json=question(**more))

    async def vote(nth: int) -> None:
        await world.people.click(world.slack.cards(f"DUP{nth}")[-1], "Staging", f"UP{nth}")

    async def reminded(count: int) -> None:
        while len(world.smtp.mails) < count:
            await asyncio.sleep(0.1)

    idle = 0.0
    await cost_of(ask)
    idle = await cost_of(partial(asyncio.sleep, 4)) / 4
    steps = {"a question": partial(ask, quorum=2), "a vote": partial(vote, 0), "the closing vote": partial(vote, 1)}
    rounds = [{name: await cost_of(step) for name, step in steps.items()} for _ in range(ROUNDS)]
    await cost_of(partial(ask, to="reminded"))
    reminder = await cost_of(partial(reminded, len(world.smtp.mails) + people))
    return {name: statistics.median(each[name] for each in rounds) for name in steps} | {"a reminder": reminder}


async def upload(world: World, name: str) -> dict[str, Any]:
    return dict((await world.rest("POST", "/api/v1/files", params={"name": name}, content=FILE)).json())


async def files() -> None:
    for people in (8, 80):
        async with team_of(people) as world:
            world.smtp.mails = deque(maxlen=1)  # or it would keep gigabytes
            file = await upload(world, "build.log")
            async with more_memory(world, f"A file of 10 MB to {people} people, by mail and in Slack"):
                await world.rest("POST", "/api/v1/questions", json=question(attachments=[file["id"]]))
                await sent_all(world)


async def uploads() -> None:
    for count in (4, 40):
        async with askbridge(file_quota_mb=1_000) as bench, more_memory(bench, f"{count} uploads of 10 MB at once"):
            assert all(
                "id" in each for each in await asyncio.gather(*(upload(bench, f"{n}.log") for n in range(count)))
            )


async def connections() -> None:
    async def open_one(port: int, data: bytes) -> asyncio.StreamWriter:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
        with suppress(ConnectionError):
            writer.write(data)
            await writer.drain()
        return writer

    form = b"POST /inbox/sign-in HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n"
    kinds = {
        "idle connections": (b"", 1_000),
        "half-sent bodies of 1 MB": (form + b"Content-Length: 1000000\r\n\r\na=" + b"a" * 900_000, 30),
        "headers that never end": (b"GET / HTTP/1.1\r\nX-A: " + b"a" * 2_000_000, 30),
    }
    for name, (data, usual) in kinds.items():
        for count in (usual, usual * 10):
            async with askbridge() as bench, more_memory(bench, f"{count} {name}"):
                writers = [await open_one(int(bench.env["ASKBRIDGE_PORT"]), data) for _ in range(count)]
                await asyncio.sleep(1)
                assert (await bench.http.get(f"{bench.url}/healthz")).is_success
                for writer in writers:
                    writer.transport.abort()


async def grants() -> None:
    for count in (200, 2_000):
        async with askbridge() as bench:
            for n in range(count):
                body = {"tool": "Bash", "input": {"command": f"make {n}"}, "session": "s", "holdSeconds": 0}
                await bench.rest("POST", "/api/v1/approvals", json=body)
            await bench.sent_all()
            for card in bench.slack.cards():
                await bench.people.click(card, "Allow for this session")
            await asyncio.sleep(4)  # until each card has been told that no call took its Allow
            await bench.sent_all()
            await bench.http.post((await bench.command("inbox", "UANA"))[1].strip())
            page = [await timed(bench.http.get(f"{bench.url}/inbox/grants")) for _ in range(ROUNDS)]
            wire, revoking, asks = await Wire.open(bench.url, KEY), bench.command("grants", "--revoke", "all"), []
            revoked = asyncio.create_task(revoking)
            while not revoked.done():
                asks.append(await timed(wire.call("request_input", question())))
                await asyncio.sleep(0.05)
            assert revoked.result()[2].count("is revoked") == count
            print(f"{count} grants: the tab {statistics.median(page):.0f} ms; the slowest ask {max(asks):.0f} ms")


PARTS = (routes, files, uploads, connections, grants)
