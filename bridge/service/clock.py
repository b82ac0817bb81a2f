"""The service's time."""

import time

from bridge.core.transaction import Clock

SLOWEST = 0.95


class SteadyClock:
    """Follows the machine's clock, but never steps back.

    Deadlines, leases and retries are stored as times, so a step back would stop them all for as long. After one, this
    runs a twentieth slow until the machine's clock has caught up.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last = (time.monotonic(), clock())

    def __call__(self) -> float:
        (read_at, before), elapsed = self._last, time.monotonic()
        now = max(self._clock(), before + (elapsed - read_at) * SLOWEST)
        self._last = (elapsed, now)
        return now
