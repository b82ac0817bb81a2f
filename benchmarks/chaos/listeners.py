"""Those who follow the events during the fault run, and the check of what they got against the whole log."""

import asyncio
import itertools
import json
import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp

from benchmarks.chaos.client import AS_AGENT, Client
from tests.fakes.webhook import Receiver
from tests.world import World

Event = dict[str, Any]
LONGEST_SILENCE = 60


async def whole_log(world: World) -> list[Event]:
    with tempfile.TemporaryDirectory(prefix="askbridge-chaos-") as folder:
        code, _, errors = await world.command("export", folder)
        assert code == 0, errors
        return [json.loads(line) for line in Path(folder, "events.jsonl").read_text().splitlines()]


class Listeners:
    def __init__(self, client: Client, receiver: Receiver) -> None:
        self._client = client
        self._receiver = receiver
        self._chance = random.Random(4)
        self.streamed: list[Event] = []
        self.connections = 0

    async def read_stream(self) -> None:
        """Read for ever. Every few seconds, hang up and resume on any replica."""
        while True:
            with suppress(aiohttp.ClientError, TimeoutError):
                async with asyncio.timeout(self._chance.uniform(0.5, 4)):
                    await self._read_once()
            await asyncio.sleep(self._chance.uniform(0, 0.2))

    async def _read_once(self) -> None:
        last_id = self.streamed[-1]["id"] if self.streamed else 0
        headers = AS_AGENT | {"Last-Event-ID": str(last_id)}
        async with self._client.http.get(self._client.url("/api/v1/events"), headers=headers) as response:
            if response.status == 503:
                return
            assert response.status == 200, await response.text()
            self.connections += 1
            async for line in response.content:
                if line.startswith(b"data:") and line.endswith(b"\n"):
                    self.streamed.append(json.loads(line.removeprefix(b"data:")))

    async def problems(self, log: list[Event]) -> Counter[str]:
        own = [event for event in log if event["agent"] == "default"]
        await self._catch_up(own, log)
        streamed = [event for event in self.streamed if event["id"] <= log[-1]["id"]]
        steps = itertools.pairwise(event["id"] for event in self.streamed)
        problems: Counter[str] = Counter()
        problems["events missing from the stream"] = _count_missing(own, streamed)
        problems["events repeated or out of order in the stream"] = sum(later <= earlier for earlier, later in steps)
        problems["streamed events that the log lacks"] = _count_missing(streamed, own)
        problems["events missing from the webhook"] = _count_missing(log, self._receiver.events)
        return problems

    async def _catch_up(self, own: list[Event], log: list[Event]) -> None:
        """Wait for as long as events keep coming. Webhooks go one at a time, so a busy machine leaves a backlog."""
        received, deadline = -1, 0.0
        while self._is_behind(own, log):
            if (so_far := sum(event["id"] <= log[-1]["id"] for event in self._receiver.events)) > received:
                received, deadline = so_far, time.monotonic() + LONGEST_SILENCE
            elif time.monotonic() > deadline:
                return
            await asyncio.sleep(1)

    def _is_behind(self, own: list[Event], log: list[Event]) -> bool:
        if not self.streamed or self.streamed[-1]["id"] < own[-1]["id"]:
            return True
        return _count_missing(log, self._receiver.events) > 0

    def repeated_webhooks(self) -> int:
        return len(self._receiver.events) - len({event["id"] for event in self._receiver.events})


def _count_missing(wanted: list[Event], got: list[Event]) -> int:
    return len(set(map(_identity, wanted)) - set(map(_identity, got)))


def _identity(event: Event) -> tuple[object, ...]:
    return event["id"], event["type"], event["at"], event.get("questionId")
