"""Ways to make things stall without failing: a paused process, a held lock, a connection that goes silent."""

import asyncio
import signal
import sqlite3
import threading
from concurrent.futures import Future
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

import psycopg

from storage.engine.postgres_steps import WRITE_LOCK


@asynccontextmanager
async def paused(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@asynccontextmanager
async def write_lock_held(world, postgres_url=None):
    if postgres_url:
        async with await psycopg.AsyncConnection.connect(postgres_url) as conn:
            await conn.execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
            yield
    else:
        with closing(sqlite3.connect(world.folder / "data" / "askbridge.db", 60, check_same_thread=False)) as conn:
            await asyncio.to_thread(conn.execute, "BEGIN IMMEDIATE")
            yield


class Relay:
    """Passes TCP connections on to a port on loopback. It can delay them, or let them go silent with no FIN."""

    def __init__(self, port, delay=0):
        self._to, self._delay = port, delay
        self._open, self._silent = set(), set()
        self.connections = 0
        self.is_frozen = False  # new connections are silent too
        self.bytes_a_second = None
        self.silence_at = None  # bytes at which the one connection that carries them goes silent

    async def __aenter__(self):
        # In a thread of its own, since the test's loop may block on what goes through it.
        started = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)))
        self._thread.start()
        self._stop = await asyncio.wrap_future(started)
        return self

    async def __aexit__(self, *_):
        self._stop()
        await asyncio.to_thread(self._thread.join)

    async def _serve(self, started):
        server, done = await asyncio.start_server(self._connected, "127.0.0.1", 0), asyncio.Event()
        self.port = server.sockets[0].getsockname()[1]
        started.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, done.set))
        await done.wait()
        server.close()
        for writer in self._open:
            writer.transport.abort()
        await asyncio.sleep(0.05)

    def silence(self):
        """Drop, from now on, all that the present connections carry."""
        self._silent |= self._open

    async def _connected(self, reader, writer):
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._to)
        except OSError:
            writer.close()
            return
        ends = {writer, far_writer}
        self.connections += 1
        self._open |= ends
        self._silent |= ends if self.is_frozen else set()
        await asyncio.gather(self._pass(reader, far_writer, ends), self._pass(far_reader, writer, ends))
        self._open -= ends
        self._silent -= ends
        for end in ends:
            end.close()

    async def _pass(self, reader, writer, ends):
        loop = asyncio.get_running_loop()
        with suppress(OSError):
            while data := await reader.read(20_000 if self.bytes_a_second else 1_000_000):
                if self.silence_at and self.silence_at in data:
                    self.silence_at, self._silent = None, self._silent | ends
                if writer in self._silent:
                    continue
                await asyncio.sleep(len(data) / self.bytes_a_second if self.bytes_a_second else 0)
                loop.call_later(self._delay, writer.write, data) if self._delay else writer.write(data)
        if writer in self._silent:
            loop.call_later(20, writer.close)  # as keep-alives would find out in the end
        else:
            loop.call_later(self._delay, writer.close)
