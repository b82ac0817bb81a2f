"""Serving the bridge over HTTP, and stopping without cutting anyone off."""

import asyncio
import ctypes
import os
import signal
import socket
import threading
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import uvicorn
from sse_starlette.sse import AppStatus

from bridge.service.app import Bridge
from bridge.service.http_limits import LimitedProtocol, Waiting
from bridge.settings.environment import ConfigError
from bridge.settings.model import Settings
from channels.values import MEGABYTE

T = TypeVar("T")

DRAIN_SECONDS = 2
BACKLOG = 4_096
M_MMAP_THRESHOLD = -3


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # whoever runs the server decides when it stops


def listen(settings: Settings) -> tuple[socket.socket, Settings]:
    """Bind first, so that a second server stops before it touches anything. Port 0 becomes a real one."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise ConfigError(
            f"Cannot listen on {settings.host}:{settings.port}: {(error.strerror or '').partition(' (while')[0]}. "
            "If askbridge is running already, use that one; otherwise set ASKBRIDGE_PORT or ASKBRIDGE_HOST."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, settings.model_copy(update={"port": listener.getsockname()[1]})


@asynccontextmanager
async def serving(bridge: Bridge, listener: socket.socket) -> AsyncIterator[None]:
    # Left on, it would end a legacy client's stream at shutdown with no result.
    AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
    async with bridge.running() as app:
        config = uvicorn.Config(
            app,
            http=partial(LimitedProtocol, Waiting()),  # type: ignore[arg-type]
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # paths hold tokens
            server_header=False,
            proxy_headers=False,
            backlog=BACKLOG,
            timeout_keep_alive=75,  # longer than a proxy's, so that it never reuses a connection that we have closed
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        server = _Server(config)
        task = asyncio.create_task(server.serve([listener]))
        try:
            while not (server.started or task.done()):
                await asyncio.sleep(0.005)
            yield
        finally:
            bridge.core.signals.close()  # held calls return `pending`
            server.should_exit = True
            await task


def stop_signal() -> asyncio.Event:
    """Set on SIGTERM or Ctrl-C."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C raises KeyboardInterrupt instead
            loop.add_signal_handler(number, stop.set)
    return stop


def exit_within(seconds: float) -> None:
    """End the process by then, even if a thread still waits for the database. All that was acknowledged is stored."""
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()


def run(main: Coroutine[Any, Any, T]) -> T:
    with suppress(ImportError, ValueError, OSError):
        import resource

        # Each held call is a socket, and the usual soft limit is 1,024.
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if hard == resource.RLIM_INFINITY else hard, hard))
    with suppress(OSError, AttributeError, TypeError):
        # glibc would keep the memory of a large file, once for each thread that has held one.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, MEGABYTE)
    try:
        import uvloop
    except ImportError:
        return asyncio.run(main)
    return uvloop.run(main)
