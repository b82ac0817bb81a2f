"""The peer: awaithumans, the nearest durable service of this kind, run from an environment of its own."""

import asyncio
import base64
import json
import os
import random
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks.rig import WORKERS, other_server, per_second, timed
from benchmarks.wire import Wire
from tests.world import KEY


@asynccontextmanager
async def running(program: str) -> AsyncIterator[tuple[str, int]]:
    with tempfile.TemporaryDirectory(prefix="askbridge-peer-") as home:
        settings = {"HOME": home, "AWAITHUMANS_DB_PATH": f"{home}/db", "AWAITHUMANS_ADMIN_API_TOKEN": KEY}
        settings["AWAITHUMANS_PAYLOAD_KEY"] = base64.urlsafe_b64encode(os.urandom(32)).decode()
        command = [str(Path(program).absolute()), "serve", "--host", "127.0.0.1", "--port"]
        async with other_server(command, **settings) as server:
            yield server


async def ask(wire: Wire) -> str:
    task = {"task": "Deploy?", "payload": {}, "payload_schema": {}, "response_schema": {}, "timeout_seconds": 3_600}
    return str(json.loads(await wire.request("POST", "/api/tasks", task | {"idempotency_key": uuid.uuid4().hex}))["id"])


async def answer(wire: Wire, task: str) -> None:
    await wire.request("POST", f"/api/tasks/{task}/complete", {"response": {}})


async def cycle(wire: Wire) -> None:
    await answer(wire, await ask(wire))


async def wake_ms(url: str) -> float:
    waiter, person = await Wire.open(url, KEY), await Wire.open(url, KEY)
    task = await ask(person)
    waiting = asyncio.ensure_future(waiter.request("GET", f"/api/tasks/{task}/poll"))
    await asyncio.sleep(random.uniform(1, 2))  # it polls each second
    elapsed = await timed(asyncio.gather(answer(person, task), waiting))
    waiter.close()
    person.close()
    return elapsed


async def best_rate(url: str, once: Callable[[Wire], Awaitable[Any]]) -> float:
    """It can answer 500 to concurrent writers, so it gets the best of the levels that it survives."""
    rates = []
    for workers in (1, 4, WORKERS):
        with suppress(RuntimeError):
            rates.append(await per_second(url, once, workers))
    return max(rates)
