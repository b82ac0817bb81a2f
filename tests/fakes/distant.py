"""A port on loopback as if it were far away: a relay that adds a round trip's delay, and records the round trips.

    with Distant(database_url, round_trip_ms=2) as distant:
        ...  # connect to distant.url
        trips = distant.take_trips()

The relay runs in a process of its own, so that a busy caller cannot hold its packets up.
To make connections go silent, use `stalls.Relay`.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

PROGRAM = Path(__file__).with_name("delay_line.py")


class Trip(NamedTuple):
    """A client's turn to speak: its first bytes on a connection, or its first since the server's reached it."""

    at: float  # by time.monotonic()
    connection: int
    opening: str  # the first bytes, as Latin-1


class Distant:
    def __init__(self, url: str, round_trip_ms: float = 0) -> None:
        port = urlsplit(url).port
        command = [sys.executable, "-I", "-S", str(PROGRAM), str(port)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self._process.pid
        self.port: int = self._order("port")
        self.url = url.replace(f":{port}", f":{self.port}", 1)
        self.set_round_trip(round_trip_ms)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()  # it ends with its input

    def set_round_trip(self, milliseconds: float) -> None:
        """Change the delay, for open connections too."""
        self._order("delay", milliseconds / 2_000)

    def take_trips(self) -> list[Trip]:
        """Give the round trips since the last call, or the latest 10,000 of them."""
        return [Trip(*trip) for trip in self._order("trips")]

    def _order(self, name: str, value: float | None = None) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(json.dumps([name, value]).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline())
