"""Trying again after a failure: how long to wait, when to give up, and what is logged.

The channels and the commands all retry through `Retry`. A send is not retried here, since the outbox does that.
"""

import logging
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from tenacity import AsyncRetrying, RetryCallState, Retrying, retry_if_exception_type

from channels.backoff import backoff
from channels.values import DeliveryError

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Waits:
    """The seconds between attempts. They double from `first` to `longest`, with jitter."""

    first: float
    longest: float
    if_permanent: float | None = None  # after an error that only the operator can mend

    def after(self, error: BaseException, failures: int) -> float:
        """Give the wait after this many failures in a row. A provider's Retry-After takes its place."""
        if isinstance(error, DeliveryError):
            if error.permanent and self.if_permanent:
                return self.if_permanent
            if error.retry_after:
                return error.retry_after
        return backoff(failures, first=self.first, longest=self.longest)


SOCKET = Waits(first=0.25, longest=30, if_permanent=30)  # quick at first, since clicks are lost while it is down
MAILBOX = Waits(first=0.5, longest=60)
PROVIDER_CALL = Waits(first=5, longest=5, if_permanent=60)
PRIVATE_NOTE = Waits(first=0.5, longest=30)  # someone is looking at the thread
SERVER_RESTART = Waits(first=0.5, longest=0.5)


class Retry:
    """Calls a function until it returns. One instance serves one call at a time.

    Only errors of the type `on` are retried, and a cancellation never is. Once failures have gone on for `patience`
    seconds, the last is raised. With `log_as`, each is logged as that event, in the words of `explain`.
    """

    def __init__(
        self,
        waits: Waits,
        *,
        on: type[Exception] = Exception,
        patience: float = math.inf,
        log_as: str | None = None,
        explain: Callable[[Exception], str] = str,
    ) -> None:
        self._waits = waits
        self._patience = patience
        self._log_as = log_as
        self._explain = explain
        self._failures = 0
        self._failing_since = 0.0
        self._policy: dict[str, Any] = {
            "retry": retry_if_exception_type(on),
            "after": self._record_failure,
            "wait": self._next_wait,
            "stop": self._is_out_of_patience,
            "reraise": True,
        }

    async def run(self, work: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        async def attempt() -> T:  # tenacity awaits only what is declared with `async def`
            return await work(*args, **kwargs)

        self.reset()
        return await AsyncRetrying(**self._policy)(attempt)

    def run_blocking(self, work: Callable[[], T], *, sleep: Callable[[float], Any] = time.sleep) -> T:
        self.reset()
        return Retrying(sleep=sleep, **self._policy)(work)

    def reset(self) -> None:
        """Start the waits and the patience afresh. A long attempt calls this once its connection is healthy."""
        self._failures = 0

    def _record_failure(self, state: RetryCallState) -> None:
        if self._failures == 0:
            self._failing_since = time.monotonic()
        self._failures += 1
        if self._log_as:
            log.warning(self._log_as, extra={"error": self._explain(_error_of(state))})

    def _next_wait(self, state: RetryCallState) -> float:
        return self._waits.after(_error_of(state), self._failures)

    def _is_out_of_patience(self, _state: RetryCallState) -> bool:
        # tenacity's own limit counts from the start of the first attempt, which may have been a long, healthy wait.
        return time.monotonic() - self._failing_since >= self._patience


def _error_of(state: RetryCallState) -> Exception:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Exception)
    return error
