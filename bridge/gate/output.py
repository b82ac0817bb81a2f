"""Writing to a pipe whose reader may have stopped reading. The event loop must stay free, to act on SIGTERM."""

import asyncio
import os
import queue
import select
import threading
from collections.abc import Callable
from contextlib import suppress

MOST_WAITING_BYTES = 16 * 1_024 * 1_024


class Output:
    """Writes lines in a thread of its own."""

    def __init__(self, descriptor: int, on_broken: Callable[[], None] = lambda: None) -> None:
        self._descriptor = descriptor
        self._on_broken = on_broken
        self._loop = asyncio.get_running_loop()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._waiting_bytes = 0
        self._progress = asyncio.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def write(self, line: bytes) -> None:
        self._waiting_bytes += len(line) + 1
        self._lines.put(line + b"\n")

    async def drain(self, down_to: int = MOST_WAITING_BYTES) -> None:
        """Wait until the reader is no more than so many bytes behind."""
        while self._waiting_bytes > down_to:
            self._progress.clear()
            await self._progress.wait()

    def _run(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            while True:
                line = self._lines.get()
                try:
                    self._write_all(memoryview(line))
                except OSError:
                    self._loop.call_soon_threadsafe(self._on_broken)
                self._loop.call_soon_threadsafe(self._written, len(line))

    def _write_all(self, rest: memoryview) -> None:
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:  # a child that shares the pipe has made it non-blocking
                select.select([], [self._descriptor], [])

    def _written(self, size: int) -> None:
        self._waiting_bytes -= size
        self._progress.set()
