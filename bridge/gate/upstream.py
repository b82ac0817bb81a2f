"""The server behind a gate, and the kind that is a child process."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Protocol

LONGEST_LINE = 256 * 1_024 * 1_024
GRACE_SECONDS = 1
_LAUNCHERS = re.compile(r"npx|uvx?|pipx|node|python[\d.]*|docker|run|-.*")

OnLine = Callable[[bytes], Awaitable[None]]


class Upstream(Protocol):
    name: str
    folders: Sequence[str]  # where a relative path in a call may lead, if it is on this machine

    async def run(self, on_line: OnLine) -> str:
        """Pass on each of its messages until it ends, and say how it ended. Cancelling this stops it."""

    def send(self, line: bytes) -> None:
        """Queue a message, also before it has started."""

    def finish(self) -> None:
        """Say that the client has gone, and nothing more will be sent."""


class StdioUpstream:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        words = (PurePath(re.sub(r"/dist/index\.js$", "", word)).name for word in command)
        self.name = next((word for word in words if not _LAUNCHERS.fullmatch(word)), command[0])
        self.folders: Sequence[str] = [os.getcwd(), *filter(os.path.isdir, command[1:])]
        self._lines: asyncio.Queue[bytes | None] = asyncio.Queue()

    def send(self, line: bytes) -> None:
        self._lines.put_nowait(line)

    def finish(self) -> None:
        self._lines.put_nowait(None)

    async def run(self, on_line: OnLine) -> str:
        # The upstream has no business with the agent's key.
        env = {name: value for name, value in os.environ.items() if name != "ASKBRIDGE_API_KEY"}
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *self._command, stdin=pipe, stdout=pipe, env=env, limit=LONGEST_LINE
            )
        except OSError as error:
            return f"`{self._command[0]}` could not be started: {error.strerror}."
        assert process.stdin
        assert process.stdout
        writing = asyncio.create_task(self._write(process.stdin))
        try:
            while line := await process.stdout.readline():
                await on_line(line.rstrip(b"\n"))
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), GRACE_SECONDS)
            return f"The server behind it has stopped, with exit code {process.returncode}."
        finally:
            writing.cancel()
            for end in (process.terminate, process.kill):
                with suppress(ProcessLookupError, TimeoutError):
                    end()
                    await asyncio.wait_for(process.wait(), GRACE_SECONDS)

    async def _write(self, stdin: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):  # it has stopped, which `run` finds out
            while (line := await self._lines.get()) is not None:
                stdin.write(line + b"\n")
                await stdin.drain()
            stdin.close()
