"""Wake-ups inside one process. A signal says "look again"; the database says what happened."""

import asyncio
from collections.abc import Collection
from typing import Any


class Watch:
    """One listener. It costs no thread, connection or poll."""

    __slots__ = ("_future", "_signals", "_topic", "_woken", "key_hash", "result")

    def __init__(self, signals: "Signals", topic: str, key_hash: str | None) -> None:
        self._signals, self._topic = signals, topic
        self.key_hash = key_hash  # of the key with which an agent's call waits
        self._woken = False
        self.result: Any = None  # what `Signals.hand` gave it
        self._future: asyncio.Future[None] | None = None

    def __enter__(self) -> "Watch":
        self._signals.watches.setdefault(self._topic, []).append(self)
        return self

    def __exit__(self, *_: object) -> None:
        watches = self._signals.watches[self._topic]
        watches.remove(self)
        if not watches:
            del self._signals.watches[self._topic]

    def wake(self) -> None:
        self._woken = True
        self._resume()

    async def wait(self, seconds: float) -> bool:
        """Whether a signal came since the last wait, or comes within this time."""
        if not self._woken:
            loop = asyncio.get_running_loop()
            self._future = loop.create_future()
            timer = loop.call_later(seconds, self._resume)
            try:
                await self._future
            finally:
                timer.cancel()
        woken, self._woken = self._woken, False
        return woken

    def _resume(self) -> None:
        if self._future and not self._future.done():
            self._future.set_result(None)


class Signals:
    """The listeners in this process, by topic."""

    def __init__(self) -> None:
        self.watches: dict[str, list[Watch]] = {}
        self.closing = False

    def watch(self, topic: str, key_hash: str | None = None) -> Watch:
        return Watch(self, topic, key_hash)

    def publish(self, topics: Collection[str]) -> None:
        for topic in topics:
            for watch in self.watches.get(topic, ()):
                watch.wake()

    def hand(self, topic: str, result: object) -> None:
        """Wake the first listener with the outcome itself, which saves looking. Any other must look."""
        for watch in self.watches.get(topic, ())[:1]:
            watch.result = result
        self.publish([topic])

    def close(self) -> None:
        """Release everyone, for a shutdown."""
        self.closing = True
        self.publish(list(self.watches))
