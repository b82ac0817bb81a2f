"""The same three steps on each server, over plain HTTP: create an approval, answer it, and wait for its result."""

import asyncio
import json
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol

from benchmarks.restate import server
from benchmarks.rig import Bench, question
from benchmarks.wire import Wire
from tests.world import eventually


class Side(Protocol):
    url: str

    async def create(self, wire: Wire, *, is_old: bool = False) -> str:
        """Give the approval's name, once it is durable. An old one is as if it had waited for minutes."""

    async def answerable(self, name: str) -> None: ...

    async def answer(self, wire: Wire, name: str) -> None: ...

    def send_wait(self, wire: Wire, name: str) -> None: ...

    def value_in(self, result: Any) -> str: ...

    async def settle(self) -> None:
        """Wait for the work that was left to the background."""


class Askbridge:
    """The answer is relayed with the agent's key, which is the nearest thing to resolving an awakeable by its id."""

    def __init__(self, bench: Bench, *, posts_every_card: bool) -> None:
        self.url = bench.url
        self._bench = bench
        self._posts_every_card = posts_every_card

    async def create(self, wire: Wire, *, is_old: bool = False) -> str:
        return str(json.loads(await wire.request("POST", "/api/v1/questions", question()))["questionId"])

    async def answerable(self, name: str) -> None:
        pass

    async def answer(self, wire: Wire, name: str) -> None:
        await wire.request("POST", f"/api/v1/questions/{name}/answer", {"answer": "Staging", "value": "staging"})

    def send_wait(self, wire: Wire, name: str) -> None:
        wire.send("GET", f"/api/v1/questions/{name}?wait=3600")

    def value_in(self, result: Any) -> str:
        return str(result["answer"]["value"])

    async def settle(self) -> None:
        if self._posts_every_card:
            await self._bench.sent_all()


class Restate:
    url = server.INGRESS

    def __init__(self) -> None:
        self._awakeables: dict[str, asyncio.Future[str]] = defaultdict(asyncio.get_running_loop().create_future)
        self._unannounced: set[str] = set()

    async def create(self, wire: Wire, *, is_old: bool = False) -> str:
        key = uuid.uuid4().hex
        name = f"old/{key}" if is_old else f"fresh/{key}"
        self._unannounced.add(key)
        await wire.request("POST", f"/{name}/run/send", question())
        return name

    async def answerable(self, name: str) -> None:
        await self._awakeable(name)

    async def answer(self, wire: Wire, name: str) -> None:
        path = f"/restate/awakeables/{await self._awakeable(name)}/resolve"
        await wire.request("POST", path, {"answer": "Staging", "value": "staging"})

    def send_wait(self, wire: Wire, name: str) -> None:
        wire.send("GET", f"/restate/workflow/{name}/attach")

    def value_in(self, result: Any) -> str:
        return str(result["value"])

    async def settle(self) -> None:
        await eventually(lambda: not self._unannounced, 120)

    def _awakeable(self, name: str) -> asyncio.Future[str]:
        return self._awakeables[name.partition("/")[2]]

    async def hear(self, reader: asyncio.StreamReader, _: asyncio.StreamWriter) -> None:
        """Take the ids of awakeables from the workflow. One that is replayed says its id again."""
        async for line in reader:
            key, awakeable = line.decode().split()
            if key in self._unannounced:
                self._unannounced.remove(key)
                self._awakeables[key].set_result(awakeable)


@asynccontextmanager
async def restate() -> AsyncIterator[Restate]:
    side = Restate()
    person = await asyncio.start_server(side.hear, "127.0.0.1", 0)
    try:
        async with server.running(person.sockets[0].getsockname()[1]):
            yield side
    finally:
        person.close()
