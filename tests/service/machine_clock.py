"""The machine's clock, for a test to set. Elapsed time goes on as it is, as it does when a real clock is set."""

import time
from datetime import datetime

from apscheduler.schedulers import base


class MachineClock:
    def __init__(self, monkeypatch):
        self._real_time = time.time
        self._ahead = 0
        monkeypatch.setattr(time, "time", lambda: self._real_time() + self._ahead)
        monkeypatch.setattr(base, "datetime", _Datetime)

    def set(self, moment):
        self._ahead = at(moment) - self._real_time()

    def step(self, seconds):
        self._ahead += seconds


class _Datetime(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.fromtimestamp(time.time(), tz)


def at(moment):
    return datetime.fromisoformat(moment).timestamp()
