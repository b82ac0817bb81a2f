"""Waiting for an approval from the running server, for `gate` and `run`. Whatever goes wrong is a denial."""

import asyncio
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from bridge.core import exact_json
from bridge.settings.environment import may_use_proxy

Json = dict[str, Any]

HOLD_SECONDS = 25  # of one request, which a proxy will let last
RESTART_SECONDS = 600
RETRY_SECONDS = 0.5
REPORT_SECONDS = 30


class _Away(Exception):
    """The server gave no answer. `was_reached` says that it may have the request all the same."""

    def __init__(self, message: str, *, was_reached: bool) -> None:
        super().__init__(message)
        self.was_reached = was_reached


class Approvals:
    """Asks the running server for approvals, and reports what became of them."""

    def __init__(self, url: str, key: str) -> None:
        self._url = url
        self._http = httpx.AsyncClient(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
            timeout=httpx.Timeout(5, read=HOLD_SECONDS + 15),
            limits=httpx.Limits(max_connections=None),
            trust_env=may_use_proxy(url),
            verify=url.startswith("https"),  # plain HTTP has no use for the certificates, which are slow to load
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def wait(self, call: Json, seconds: float, on_pending: Callable[[Json], None] = lambda _: None) -> Json:
        """Give the result, whose `decision` is `pending` only after so many seconds.

        A server that is away from the start is a denial at once. One that goes away later is waited for.
        """
        call, until = {**call, "waiterId": uuid.uuid4().hex}, time.monotonic() + seconds
        last: Json | None = None
        was_reached, away_since = False, None
        while True:
            # The first request returns at once, so that it is known whether a card is out.
            started, hold = time.monotonic(), max(0, min(HOLD_SECONDS, until - time.monotonic())) if last else 0
            try:
                last = await self._post("/approvals", {**call, "holdSeconds": hold})
                was_reached, away_since = True, None
                if last["decision"] != "pending":
                    return last
                on_pending(last)
            except _Away as error:
                was_reached, away_since = was_reached or error.was_reached, away_since or time.monotonic()
                if (
                    not was_reached
                    or time.monotonic() - away_since > RESTART_SECONDS
                    or (not last and started >= until)
                ):
                    return _denial(str(error))
            if last and time.monotonic() >= until:
                return last
            if hold or away_since:  # a key's --max-hold, a comment or a restart may end a request early
                await asyncio.sleep(max(0, min(RETRY_SECONDS - (time.monotonic() - started), until - time.monotonic())))

    async def report(self, result: Json, outcome: str, detail: str = "", *, seconds: float = REPORT_SECONDS) -> None:
        """Say what became of an allowed call. A granted one had no card to say it on."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while "grantId" not in result:
                    with suppress(_Away):
                        await self._post(
                            f"/approvals/{result['questionId']}/report", {"outcome": outcome, "detail": detail[:500]}
                        )
                        return
                    await asyncio.sleep(RETRY_SECONDS)

    async def withdraw(self, result: Json, reason: str) -> None:
        with suppress(_Away):
            await self._post(f"/questions/{result['questionId']}/cancel", {"reason": reason})

    async def _post(self, path: str, body: Json) -> Json:
        try:
            response = await self._http.post(path, content=exact_json.dumps(body))
        except httpx.HTTPError as error:
            is_down = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            problem = (
                f"the server at {self._url} did not answer ({str(error) or type(error).__name__}). It may be down."
            )
            raise _Away(problem, was_reached=not is_down) from None
        answer: Json = {}
        with suppress(ValueError, TypeError):
            answer = dict(exact_json.loads(response.content))
        problem = (
            answer.get("message") or f"what answers at {self._url} is not askbridge (HTTP {response.status_code})."
        )
        if response.status_code >= 500:
            raise _Away(problem, was_reached=False)
        if response.status_code == 404:  # the address may be wrong, so it is shown
            problem = f"{problem} (404 from {response.url})"
        return answer if response.is_success and "decision" in answer else _denial(problem)


def _denial(problem: str) -> Json:
    return {"decision": "deny", "message": f"askbridge gave no decision, so this is denied: {problem}"}
