"""Agents' events as server-sent events. One query serves every listener."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.transaction import Core, Tx
from storage.engine.database import StorageError
from storage.models import Event
from storage.queries import events as stored
from storage.queries import keys

BATCH = 200
KEPT = 2_000  # events; a listener who is further behind reads the log, at their own pace
QUIET_SECONDS = 15  # between keep-alives. A revoked key ends its streams within this
PAUSE_A_LISTENER = 0.001  # so that many listeners get their events in fewer, larger writes
_FED = "event feed"


@dataclass(frozen=True, slots=True)
class _Encoded:
    event: Event
    data: bytes


class EventFeed:
    """Reads new events once, for as long as anyone listens, and keeps the latest for all listeners."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._latest: deque[_Encoded] = deque()
        self._kept_after = self._read_to = 0
        self._working_keys: Collection[str] | None = None  # None until the first read
        self._listeners = 0
        self._reading: asyncio.Task[None] | None = None

    async def stream(self, agent: Agent, key_hash: str, after: int) -> AsyncIterator[bytes]:
        """Give an agent's events after this id, until its key is revoked or the server stops."""
        signals, loop = self._core.signals, asyncio.get_running_loop()
        self._listeners += 1
        if self._reading is None:
            self._working_keys, self._reading = None, asyncio.create_task(self._read())
        try:
            with signals.watch(_FED) as watch, suppress(StorageError):
                yield format_sse_event(retry=1_000)
                known, written_at = self._working_keys, loop.time()
                while not signals.closing:
                    # A key may be newer than the feed's last read.
                    if self._working_keys is not known and key_hash not in (self._working_keys or ()):
                        return
                    data, after = await self._next(agent, after)
                    if data or loop.time() - written_at >= QUIET_SECONDS:
                        written_at = loop.time()
                        yield data or KEEPALIVE_COMMENT
                    if after >= self._read_to or self._working_keys is None:
                        await watch.wait(QUIET_SECONDS)
        finally:
            self._listeners -= 1
            if not self._listeners and self._reading:
                self._reading.cancel()
                self._reading = None

    async def _next(self, agent: Agent, after: int) -> tuple[bytes, int]:
        """Give an agent's next events, and the id to go on from."""
        if self._working_keys is None:
            return b"", after
        if after < self._kept_after:
            kept_after = self._kept_after
            batch = await self._core.read(lambda tx: stored.after(tx.conn, after, BATCH, agent.name))
            last = batch[-1].id if batch else after
            data = await self._on_its_routes(agent, [_encoded(event) for event in batch])
            return data, last if len(batch) == BATCH else max(last, kept_after)
        new = []
        for each in reversed(self._latest):
            if each.event.id <= after:
                break
            if each.event.agent == agent.name:
                new.append(each)
        read_to = max(after, self._read_to)
        return await self._on_its_routes(agent, new[::-1]), read_to

    async def _on_its_routes(self, agent: Agent, own: list[_Encoded]) -> bytes:
        """Join an agent's events, less those on a route that its key has lost."""

        def allowed(tx: Tx) -> list[_Encoded]:
            found = ((each, events.routes_of(tx, each.event)) for each in own)
            return [each for each, routes in found if not routes or access.key_may_use(agent, routes)]

        return b"".join(each.data for each in (await self._core.read(allowed) if own and agent.routes else own))

    async def _read(self) -> None:
        with self._core.signals.watch(events.ANY_TOPIC) as watch:
            while True:
                try:
                    is_behind = await self._read_new()
                except StorageError:
                    await asyncio.sleep(1)
                    continue
                self._core.signals.publish([_FED])
                await asyncio.sleep(self._listeners * PAUSE_A_LISTENER)
                if not is_behind:
                    await watch.wait(QUIET_SECONDS)

    async def _read_new(self) -> bool:
        start = None if self._working_keys is None else self._read_to

        def read(tx: Tx) -> tuple[int, list[_Encoded], set[str]]:
            after = stored.last_id(tx.conn) if start is None else start
            working = {key.key_hash for key in keys.every(tx.conn) if key.revoked_at is None}
            return after, [_encoded(event) for event in stored.after(tx.conn, after, BATCH)], working

        after, batch, self._working_keys = await self._core.read(read)
        if start is None:
            self._latest.clear()
            self._kept_after = after
        self._latest.extend(batch)
        while len(self._latest) > KEPT:
            self._kept_after = self._latest.popleft().event.id
        self._read_to = batch[-1].event.id if batch else after
        return len(batch) == BATCH


def _encoded(event: Event) -> _Encoded:
    data = format_sse_event(data_str=json.dumps(events.as_json(event)), event=event.type, id=str(event.id))
    return _Encoded(event, data)
