"""The session hooks' requests to the server. Each is bounded as a whole."""

import _socket
import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

from bridge.hooks.exchange import Connection, Pending, Response

REPORT_PATH = "/hooks/session"
WAIT_PATH = "/hooks/session/wait"
POLL_SECONDS = 0.5
SLEPT_SECONDS = 10  # a gap between two polls that shows that the machine was asleep
_KEEP_ALIVE = {"TCP_KEEPIDLE": 20, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}


class Away(Exception):
    """There is no answer that can be used."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_key_refused(self) -> bool:
        return self.status == 401


class Interrupted(Exception):
    """The caller no longer wants the answer."""


class Settings(NamedTuple):
    """The part of `connect`'s file that the session hooks use."""

    url: str
    key: str
    wake: bool
    follow: bool
    follow_delay: float
    linger: float


def read_settings(path: str) -> Settings:
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        return Settings(*(stored[name] for name in Settings._fields))
    except (OSError, ValueError, KeyError, TypeError):
        raise Away(f"{path} is missing or damaged.") from None


def post(
    settings: Settings, path: str, body: dict[str, Any], seconds: float, unless: Callable[[], bool] = bool
) -> dict[str, Any]:
    """Give the session's standing, as the server answers it. Raises Interrupted once `unless` is true."""
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        connection = Connection(settings.url)
        pending = Pending(partial(_request, connection, path, settings.key, content))
        try:
            return _standing_in(_wait(pending, seconds, unless))
        finally:
            connection.hang_up()
    except (Away, Interrupted):
        raise
    except Exception as error:
        raise Away(f"the server at {settings.url} did not answer ({error}). It may be down.") from None


def _request(connection: Connection, path: str, key: str, content: bytes) -> Response:
    with closing(connection):
        _keep_alive(connection.connect())
        return connection.request("POST", path, key, content)


def _wait(pending: Pending, seconds: float, unless: Callable[[], bool]) -> Response:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        polled_at = time.time()  # the monotonic clock stands still while the machine sleeps
        if response := pending.wait(min(left, POLL_SECONDS)):
            return response
        if unless():
            raise Interrupted
        if time.time() - polled_at > SLEPT_SECONDS:
            break
    raise Away("the server did not answer in time. It may be down.")


def _standing_in(response: Response) -> dict[str, Any]:
    if response.status != 200:
        raise Away(f"the server answered HTTP {response.status}. It may be down.", response.status)
    answer = dict(json.loads(response.body))
    if not answer.keys() >= {"news", "stopped", "blocked"}:
        raise Away("what answers at its address is not askbridge.")
    return answer


def _keep_alive(connected: _socket.socket) -> None:
    """Have the system notice a connection whose other end is gone, as after a change of network."""
    with suppress(OSError):
        connected.setsockopt(_socket.SOL_SOCKET, _socket.SO_KEEPALIVE, 1)
        for name, value in _KEEP_ALIVE.items():
            if hasattr(_socket, name):
                connected.setsockopt(_socket.IPPROTO_TCP, getattr(_socket, name), value)


def retry_pause(away_seconds: float) -> float:
    """Give the pause before the next try. It is short over a restart, and random so that waiters spread out."""
    import random

    return min(max(away_seconds / 10, 1), 15) * random.uniform(0.3, 1)
