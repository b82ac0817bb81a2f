"""Requests to the server. Each is bounded as a whole, which a socket's time-out would not do."""

import http.client
import json
import queue
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

REPORT_PATH = "/hooks/session"
WAIT_PATH = "/hooks/session/wait"
CONNECT_SECONDS = 5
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
    url = urlsplit(settings.url)
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    connection = connect(url.netloc, timeout=CONNECT_SECONDS)
    ended: queue.SimpleQueue[dict[str, Any] | Away] = queue.SimpleQueue()

    def run() -> None:
        try:
            ended.put(_exchange(connection, url.path + path, settings.key, body))
        except Away as error:
            ended.put(error)
        except Exception as error:
            ended.put(Away(f"the server at {settings.url} did not answer ({error}). It may be down."))
        finally:
            connection.close()

    threading.Thread(target=run, daemon=True).start()
    try:
        return _result(ended, seconds, unless)
    finally:
        with suppress(OSError, AttributeError):
            connection.sock.shutdown(socket.SHUT_RDWR)


def _result(
    ended: queue.SimpleQueue[dict[str, Any] | Away], seconds: float, unless: Callable[[], bool]
) -> dict[str, Any]:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        polled_at = time.time()  # the monotonic clock stands still while the machine sleeps
        with suppress(queue.Empty):
            result = ended.get(timeout=min(left, POLL_SECONDS))
            if isinstance(result, Away):
                raise result
            return result
        if unless():
            raise Interrupted
        if time.time() - polled_at > SLEPT_SECONDS:
            break
    raise Away("the server did not answer in time. It may be down.")


def _exchange(connection: http.client.HTTPConnection, path: str, key: str, body: dict[str, Any]) -> dict[str, Any]:
    connection.connect()
    _keep_alive(connection.sock)
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    connection.request("POST", path, content, {"Authorization": f"Bearer {key}", "Content-Type": "application/json"})
    connection.sock.settimeout(None)
    response = connection.getresponse()
    if response.status != 200:
        raise Away(f"the server answered HTTP {response.status}. It may be down.", response.status)
    answer = dict(json.loads(response.read()))
    if not answer.keys() >= {"news", "stopped", "blocked"}:
        raise Away("what answers at its address is not askbridge.")
    return answer


def _keep_alive(connected: socket.socket) -> None:
    """Have the system notice a connection whose other end is gone, as after a change of network."""
    with suppress(OSError):
        connected.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEP_ALIVE.items():
            if hasattr(socket, name):
                connected.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def retry_pause(away_seconds: float) -> float:
    """Give the pause before the next try. It is short over a restart, and random so that waiters spread out."""
    import random

    return min(max(away_seconds / 10, 1), 15) * random.uniform(0.3, 1)
