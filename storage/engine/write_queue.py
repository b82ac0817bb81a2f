"""The order in which one process's writes run.

Each line is worked off in order, in batches that share a commit, and lines run side by side. A write that has no line
runs after all that came before it, and before all that come after.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from storage.engine.scope import Scope

BATCH_SIZE = 32


@dataclass(frozen=True, slots=True)
class Write:
    work: Callable[[Any], Any]
    scope: Scope | None
    ends_batch: bool
    future: asyncio.Future[Any]


_Stage = dict[str | None, deque[Write]]  # by line. It has lines, or else only the writes that have none


class WriteQueue:
    def __init__(self, commit: Callable[[list[Write]], Awaitable[None]]) -> None:
        self._commit = commit
        self._stages: deque[_Stage] = deque()  # only the first one runs
        self._workers: set[asyncio.Task[None]] = set()

    def put(self, write: Write) -> None:
        line = write.scope.line if write.scope else None
        if not self._stages or (None in self._stages[-1]) != (line is None):
            self._stages.append({})
        stage = self._stages[-1]
        if line in stage:
            stage[line].append(write)
            return
        stage[line] = deque([write])
        if len(self._stages) == 1:
            self._start(line)

    async def drain(self) -> None:
        while self._workers:
            await asyncio.wait(self._workers)

    def _start(self, line: str | None) -> None:
        worker = asyncio.create_task(self._work_off(line))
        self._workers.add(worker)
        worker.add_done_callback(self._workers.discard)

    async def _work_off(self, line: str | None) -> None:
        """It is a task of its own, so a commit is announced even if its caller was cancelled meanwhile."""
        stage = self._stages[0]
        try:
            while stage[line]:
                if batch := _next_batch(stage[line]):
                    await self._commit(batch)
        finally:
            del stage[line]
            if not stage:
                self._start_next_stage()

    def _start_next_stage(self) -> None:
        self._stages.popleft()
        for line in self._stages[0] if self._stages else ():
            self._start(line)


def _next_batch(waiting: deque[Write]) -> list[Write]:
    batch = [waiting.popleft()]
    while waiting and len(batch) < BATCH_SIZE and not batch[-1].ends_batch:
        batch.append(waiting.popleft())
    return [write for write in batch if not write.future.done()]
