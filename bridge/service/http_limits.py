"""Limits on connections that have not yet brought a whole request. A call that is held has, so none touches it.

uvicorn limits neither headers nor the time to read a request, and its cap on connections counts held calls. So these
go in the protocol class that it takes.
"""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bridge.core.agents import HAS_KEY
from bridge.web.root_app import BODY_LIMIT
from channels.values import MEGABYTE

HEADER_BYTES = 64 * 1_024
# A request has so many seconds to arrive, and one more for each so many bytes of its body, up to the last limit.
READ_SECONDS, SLOWEST_BYTES_A_SECOND, LONGEST_READ_SECONDS = 30, 8 * 1_024, 3_600
MOST_WAITING = 5_000  # connections that are idle or part-way through a request
MOST_UNFINISHED_BYTES = 32 * MEGABYTE  # in all such requests that have shown no key


class Waiting:
    """The connections that are idle or being read, oldest first. The oldest give way to a newcomer."""

    def __init__(self) -> None:
        self._connections: dict[LimitedProtocol, None] = {}
        self._sizes: dict[LimitedProtocol, int] = {}
        self._size = 0

    def note(self, connection: "LimitedProtocol") -> None:
        self._connections.setdefault(connection)
        self._resize(connection, connection.unfinished_bytes)
        if len(self._connections) > MOST_WAITING:
            next(iter(self._connections)).turn_away(HTTPStatus.SERVICE_UNAVAILABLE)
        while self._size > MOST_UNFINISHED_BYTES:
            oldest = next(iter(self._sizes))
            self._resize(oldest, 0)
            if oldest.unfinished_bytes:  # or it has shown a key meanwhile
                oldest.turn_away(HTTPStatus.SERVICE_UNAVAILABLE)

    def forget(self, connection: "LimitedProtocol") -> None:
        self._connections.pop(connection, None)
        self._resize(connection, 0)

    def _resize(self, connection: "LimitedProtocol", size: int) -> None:
        self._size += size - self._sizes.get(connection, 0)
        if size:
            self._sizes[connection] = size
        else:
            self._sizes.pop(connection, None)


class LimitedProtocol(HttpToolsProtocol):
    """One connection."""

    def __init__(self, waiting: Waiting, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._waiting = waiting
        self._began_at: float | None = None  # while a request is arriving
        self._timer: asyncio.TimerHandle | None = None
        self._all_bytes = self._body_bytes = self._bytes_since_body = 0

    @property
    def unfinished_bytes(self) -> int:
        """How much a request that is arriving may have put in memory. Only a secret lifts the limit on its body."""
        if self._began_at is None or (self.scope and self.scope["state"].get(HAS_KEY)):
            return 0
        return min(self._all_bytes, BODY_LIMIT)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.timeout_keep_alive_task = self.loop.call_later(self.timeout_keep_alive, self.timeout_keep_alive_handler)
        self._waiting.note(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_reading()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_idle():  # blank lines begin no message, and must not keep a connection open
            self._begin_reading()
        self._all_bytes += len(data)
        self._bytes_since_body += len(data)
        super().data_received(data)
        if self._began_at is None or self.transport.is_closing():
            return
        if self._bytes_since_body > HEADER_BYTES:
            self.turn_away(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
            return
        self._timer = self._timer or self.loop.call_later(READ_SECONDS, self._check_time)
        self._waiting.note(self)

    def on_message_begin(self) -> None:
        self._begin_reading()
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._bytes_since_body = 0
        if len(self.url) + sum(len(name) + len(value) for name, value in self.headers) > HEADER_BYTES:
            self.turn_away(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._body_bytes, self._bytes_since_body = self._body_bytes + len(body), 0
        if not self.transport.is_closing():
            super().on_body(body)

    def on_message_complete(self) -> None:
        self._end_reading()
        if self.transport.is_closing():
            return
        super().on_message_complete()
        if self._is_idle():  # it was answered before it had all arrived
            self._unset_keepalive_if_required()
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )
            self._waiting.note(self)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self._is_idle() and not self.transport.is_closing():
            self._waiting.note(self)

    def turn_away(self, status: HTTPStatus) -> None:
        """Close the connection, and say why if a request is owed an answer."""
        is_answered = self.cycle is not None and self.cycle.scope is self.scope and self.cycle.response_started
        if self._began_at is not None and not is_answered and not self.transport.is_closing():
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
            self.transport.write(head.encode())
        self._end_reading()
        self.transport.close()

    def _is_idle(self) -> bool:
        return self._began_at is None and (self.cycle is None or self.cycle.response_complete)

    def _begin_reading(self) -> None:
        if self._began_at is None:
            self._waiting.forget(self)
            self._began_at = self.loop.time()

    def _end_reading(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._began_at = self._timer = None
        self._all_bytes = self._body_bytes = self._bytes_since_body = 0
        self._waiting.forget(self)

    def _check_time(self) -> None:
        allowed = min(READ_SECONDS + self._body_bytes / SLOWEST_BYTES_A_SECOND, LONGEST_READ_SECONDS)
        left = (self._began_at or 0) + allowed - self.loop.time()
        if left > 0:
            self._timer = self.loop.call_later(max(left, 0.01), self._check_time)
        else:
            self.turn_away(HTTPStatus.REQUEST_TIMEOUT)
