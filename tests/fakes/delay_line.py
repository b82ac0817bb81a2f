"""The process behind `distant.Distant`. It passes bytes on to a port on loopback, each after the same delay.

It takes orders as lines of JSON on standard input. It does without asyncio, whose timers round up to a millisecond.
"""

import ctypes
import itertools
import json
import os
import select
import selectors
import socket
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

PR_SET_TIMERSLACK = 29
KEPT_TRIPS = 10_000
OPENING_BYTES = 200
READ_BYTES = 65_536


@dataclass(eq=False)
class End:
    """The relay's socket to a client, or to the server on that client's behalf."""

    line: socket.socket
    connection: int
    is_client: bool
    other: "End" = field(init=False)
    has_heard: bool = True  # since it last spoke
    has_ended: bool = False
    is_blocked: bool = False
    unsent: bytes = b""


class DelayLine:
    def __init__(self, to_port: int) -> None:
        self._to_port = to_port
        self._delay = 0.0
        self._numbers = itertools.count(1)
        self._on_the_way: deque[tuple[float, End, bytes]] = deque()
        self._trips: deque[tuple[float, int, bytes]] = deque(maxlen=KEPT_TRIPS)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1_024)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._selector.register(sys.stdin, selectors.EVENT_READ)

    def run(self) -> None:
        while True:
            for key, events in self._wait():
                if key.fileobj is self._listener:
                    self._accept()
                elif key.fileobj is sys.stdin:
                    self._obey(os.read(key.fd, READ_BYTES))
                elif events & selectors.EVENT_READ:
                    self._receive(key.data)
                else:
                    self._send(key.data, b"")
            self._deliver_due()

    def _wait(self) -> list[tuple[selectors.SelectorKey, int]]:
        if not self._on_the_way:
            return self._selector.select()
        # Only select() takes its time-out in microseconds.
        left = max(0, self._on_the_way[0][0] - time.monotonic())
        if select.select([self._selector], [], [], left)[0]:
            return self._selector.select(0)
        return []

    def _obey(self, line: bytes) -> None:
        if not line:
            sys.exit()
        name, value = json.loads(line)
        reply: object = None
        if name == "port":
            reply = self._listener.getsockname()[1]
        elif name == "delay":
            self._delay = value
        elif name == "trips":
            reply = [(at, connection, opening.decode("latin-1")) for at, connection, opening in self._trips]
            self._trips.clear()
        print(json.dumps(reply), flush=True)

    def _accept(self) -> None:
        near, _ = self._listener.accept()
        try:
            far = socket.create_connection(("127.0.0.1", self._to_port))
        except OSError:
            near.close()
            return
        number = next(self._numbers)
        client = End(near, number, is_client=True)
        server = End(far, number, is_client=False)
        client.other = server
        server.other = client
        for end in (client, server):
            end.line.setblocking(False)
            end.line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._selector.register(end.line, selectors.EVENT_READ, end)

    def _receive(self, end: End) -> None:
        try:
            data = end.line.recv(READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        now = time.monotonic()
        if not data:
            end.has_ended = True
            self._selector.unregister(end.line)
        elif end.is_client and end.has_heard:
            end.has_heard = False
            self._trips.append((now, end.connection, data[:OPENING_BYTES]))
        self._on_the_way.append((now + self._delay, end.other, data))

    def _deliver_due(self) -> None:
        while self._on_the_way and self._on_the_way[0][0] <= time.monotonic():
            _, end, data = self._on_the_way.popleft()
            end.has_heard = True
            if data:
                self._send(end, data)
            else:
                self._hang_up(end)

    def _send(self, end: End, data: bytes) -> None:
        if end.has_ended:
            return
        end.unsent += data
        try:
            end.unsent = end.unsent[end.line.send(end.unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            end.unsent = b""
        if end.is_blocked != bool(end.unsent):
            end.is_blocked = bool(end.unsent)
            writing = selectors.EVENT_WRITE if end.is_blocked else 0
            self._selector.modify(end.line, selectors.EVENT_READ | writing, end)

    def _hang_up(self, end: End) -> None:
        """Pass on that the other end has closed, once this one has taken all that came before."""
        if end.unsent and not end.has_ended:
            self._on_the_way.append((time.monotonic() + max(self._delay, 0.001), end, b""))
            return
        if not end.has_ended:
            end.has_ended = True
            self._selector.unregister(end.line)
        end.line.close()
        end.other.line.close()


def keep_time_closely() -> None:
    """Have Linux wake this process on time, and ahead of busy ones if it may. A network does not wait for a core."""
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).prctl(PR_SET_TIMERSLACK, 1, 0, 0, 0)
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))


if __name__ == "__main__":
    keep_time_closely()
    DelayLine(int(sys.argv[1])).run()
