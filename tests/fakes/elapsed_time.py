"""Elapsed time that passes only when the code sleeps, and then at once."""

import asyncio


class ElapsedTime:
    """Stands for `time.monotonic` in the named modules, and for `asyncio.sleep`."""

    def __init__(self, monkeypatch, *modules):
        self.now = 0.0
        self.sleeps = []
        self._real_sleep = asyncio.sleep
        monkeypatch.setattr(asyncio, "sleep", self._sleep_async)
        for module in modules:
            monkeypatch.setattr(f"{module}.time", self)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds

    async def _sleep_async(self, seconds):
        if seconds:
            self.sleep(seconds)
        await self._real_sleep(0)
