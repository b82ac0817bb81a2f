"""A moment as people write it on the command line."""

import time
from datetime import datetime

from bridge.cli.support import fail

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def moment_of(written: str, flag: str) -> float:
    count, unit = written[:-1], written[-1:]
    try:
        if count.isdecimal() and unit in _SECONDS:
            return max(0, time.time() - int(count) * _SECONDS[unit])
        return max(0, datetime.fromisoformat(written).timestamp())
    except (ValueError, OverflowError):
        fail(f"{flag} takes a time ago, such as 30m, 12h or 7d, or a date, such as 2026-12-01.")
