"""Work that is repeated while the service runs. It goes by elapsed time, so setting the clock stops nothing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from storage.engine.database import StorageError

log = logging.getLogger(__name__)

Sweep = Callable[[], Awaitable[None]]


class Sweeps:
    """Runs each sweep at once, and again after each pause. A failure is logged, and the sweep goes on."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def every(self, seconds: float, name: str, sweep: Sweep) -> None:
        self._tasks[name] = asyncio.create_task(_repeat(seconds, name, sweep))

    def end(self, name: str) -> None:
        self._tasks[name].cancel()

    async def stop(self) -> None:
        for name in self._tasks:
            self.end(name)
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)


async def _repeat(seconds: float, name: str, sweep: Sweep) -> None:
    while True:
        try:
            await sweep()
        except StorageError as error:
            log.warning("sweep.storage_failed", extra={"sweep": name, "error": str(error)})
        except Exception:
            log.exception("sweep.failed", extra={"sweep": name})
        await asyncio.sleep(seconds)
