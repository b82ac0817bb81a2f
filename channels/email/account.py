"""What a provider allows one sending account: so many mails a minute, and none while its quota is used up."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from channels.values import DeliveryError

MINUTE = 60
QUOTA_REST_SECONDS = 300


class Account:
    """Keeps one process within an account's limits."""

    def __init__(self, mails_per_minute: int | None, clock: Callable[[], float]) -> None:
        self._clock, self._line = clock, asyncio.Lock()
        self._most = mails_per_minute
        self._sent_at: deque[float] = deque()
        self._rests_until = 0.0
        self.problem: str | None = None  # until a mail goes through again

    async def wait_in_line(self) -> None:
        """Take the turn of a card or a reminder. They leave a fifth of the allowance to mail that is waited for."""
        async with self._line:
            await self._take(self._most and max(1, self._most * 4 // 5))

    async def go_first(self) -> None:
        await self._take(self._most)

    async def _take(self, most: int | None) -> None:
        if self.problem and self._clock() < self._rests_until:
            raise DeliveryError(self.problem)
        while most:
            while self._sent_at and time.monotonic() - self._sent_at[0] >= MINUTE:
                self._sent_at.popleft()
            if len(self._sent_at) < most:
                self._sent_at.append(time.monotonic())
                return
            await asyncio.sleep(self._sent_at[0] + MINUTE - time.monotonic())

    def rest(self, problem: str) -> None:
        self.problem, self._rests_until = problem, self._clock() + QUOTA_REST_SECONDS
