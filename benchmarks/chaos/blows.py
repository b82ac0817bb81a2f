"""What the fault run does to the servers and to all that they depend on."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

from benchmarks.disk import Disk
from tests.fakes import stalls
from tests.fakes.distant import Distant
from tests.fakes.machine import free_port
from tests.fakes.postgres import Postgres
from tests.world import World, eventually

ROUND_TRIP_MS = 2  # to PostgreSQL
FAULT_RATE = 0.02
POST_FAULTS = ["took+drop", "took+500", "took+internal_error", "drop", 503, "service_unavailable"]
LONG_STALLS = 0.06  # the share that outlast a lease, and the server's patience with its database


class Blows:
    """Starts the servers, and then kills and stalls them."""

    def __init__(self, world: World, postgres: Postgres | None) -> None:
        self.world, self.postgres = world, postgres
        self.relay: stalls.Relay | None = None
        self.chance = random.Random(2)
        self.ports = [free_port() for _ in range(2 if postgres else 1)]
        self.url = postgres and postgres.new_database()
        self.faults: Counter[str] = Counter()

    async def start(self, stack: AsyncExitStack) -> None:
        if self.url:
            distant = stack.enter_context(Distant(self.url, ROUND_TRIP_MS))
            self.relay = await stack.enter_async_context(stalls.Relay(distant.port))
            self.world.set(database_url=distant.url.replace(f":{distant.port}/", f":{self.relay.port}/"))
        self.world.slack.fault_for = self._slack_fault
        self.servers = [await self.world.spawn(port=port) for port in self.ports]

    async def deal(self, number: int) -> None:
        """Deal one blow. Any ten in a row hold every kind but the two rare ones, which the first ten hold too."""
        if number % 10 == 1:
            if number % 100 == 1:
                await self._crash_database()
            await self._kill()
        elif number % 10 == 4:
            self.world.slack.silence_sockets()
            self.faults["silent Slack sockets"] += 1
        elif number % 50 == 7 and self.relay:
            self.relay.silence()
            self.faults["silent database connections"] += 1
        else:
            await self._stall(pause=number % 2 == 0)
        if number % 10 == 0:
            self.world.smtp.rcpt_replies.extend(["451 try again"] * 2)
            self.world.smtp.data_replies.append("452 no room")
            self.faults["SMTP 4xx"] += 3

    async def fill(self, disk: Disk, refused: Callable[[], int], *, crash: bool) -> None:
        """Until calls are refused. A crash at that point would show an acknowledgement that was only in memory."""
        before = refused()
        await asyncio.to_thread(disk.fill)
        await eventually(lambda: refused() > before, 60)
        await asyncio.sleep(2)
        self.faults["full disks"] += 1
        if crash and not self.postgres:
            await self._kill(meanwhile=disk.free)
            return
        disk.free()
        if crash or (self.postgres and not self.postgres.is_running()):  # PostgreSQL stops when its log cannot grow
            await self._crash_database()

    async def _stall(self, *, pause: bool) -> None:
        seconds = self.chance.uniform(5, 12) if self.chance.random() < LONG_STALLS else self.chance.uniform(0.2, 1.2)
        server = self.chance.choice(self.servers)
        async with stalls.paused(server) if pause else stalls.write_lock_held(self.world, self.url):
            await asyncio.sleep(seconds)
        self.faults["paused servers" if pause else "held locks"] += 1

    async def _kill(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        index = self.chance.randrange(len(self.ports))
        await self.servers[index].end()
        meanwhile()
        self.servers[index] = await self.world.spawn(port=self.ports[index])
        self.faults["kill -9"] += 1

    async def _crash_database(self) -> None:
        if self.postgres:
            await asyncio.to_thread(self.postgres.stop)
            await asyncio.to_thread(self.postgres.start)
            self.faults["database crashes"] += 1

    def _slack_fault(self, method: str) -> Any:
        if method.startswith(("chat.", "conversations.")) and self.chance.random() < FAULT_RATE:
            fault = 429 if self.chance.random() < 0.1 else self.chance.choice(POST_FAULTS)
            self.faults["Slack " + str(fault).removeprefix("took+")] += 1
            return fault
        return None
