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
from channels.retry import SERVER_RESTART, Retry

Json = dict[str, Any]

HOLD_SECONDS = 25  # of one request, which a proxy will let last
RESTART_SECONDS = 600
POLL_SECONDS = 0.5  # the least time from one held request to the next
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
        """Give the result, whose `decision` is `pending` only after so many seconds, or if it is `interrupted`.

        A server that is away from the start is a denial at once. One that goes away later is waited for.
        """
        call = {**call, "waiterId": uuid.uuid4().hex}
        until = time.monotonic() + seconds
        retry = Retry(SERVER_RESTART, on=_Away, patience=RESTART_SECONDS)
        try:
            result = await self._request(call, until, retry)
            while _goes_on(result):
                on_pending(result)
                if time.monotonic() >= until:
                    break
                result = await retry.run(self._hold, call, until, result)
        except _Away as error:
            return _denial(str(error))
        return result

    async def _request(self, call: Json, until: float, retry: Retry) -> Json:
        """Make the first request. It is not held, so that it is soon known whether a card is out."""
        was_reached = False

        async def attempt() -> Json:
            nonlocal was_reached
            is_last_attempt = time.monotonic() >= until
            try:
                return await self._post("/approvals", {**call, "holdSeconds": 0})
            except _Away as error:
                was_reached = was_reached or error.was_reached
                if is_last_attempt or not was_reached:
                    return _denial(str(error))
                raise

        return await retry.run(attempt)

    async def _hold(self, call: Json, until: float, pending: Json) -> Json:
        """Make one held request. If the server is away when the time is up, the approval is still `pending`."""
        started = time.monotonic()
        hold = max(0, min(HOLD_SECONDS, until - started))
        try:
            result = await self._post("/approvals", {**call, "holdSeconds": hold})
        except _Away:
            if time.monotonic() >= until:
                return pending
            raise
        if _goes_on(result):  # a key's --max-hold, a comment or a restart may end a request early
            next_request_at = min(started + POLL_SECONDS, until)
            await asyncio.sleep(max(0, next_request_at - time.monotonic()))
        return result

    async def report(self, result: Json, outcome: str, detail: str = "", *, seconds: float = REPORT_SECONDS) -> None:
        """Say what became of an allowed call. One that a grant or a rule allowed had no card to say it on."""
        if "grantId" in result or "rule" in result:
            return
        path = f"/approvals/{result['questionId']}/report"
        body = {"outcome": outcome, "detail": detail[:500]}
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await Retry(SERVER_RESTART, on=_Away).run(self._post, path, body)

    async def withdraw(self, result: Json, reason: str) -> None:
        with suppress(_Away):
            await self._post(f"/questions/{result['questionId']}/cancel", {"reason": reason})

    async def _post(self, path: str, body: Json) -> Json:
        try:
            response = await self._http.post(path, content=exact_json.dumps(body))
        except httpx.HTTPError as error:
            is_down = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            cause = str(error) or type(error).__name__
            problem = f"the server at {self._url} did not answer ({cause}). It may be down."
            raise _Away(problem, was_reached=not is_down) from None
        answer: Json = {}
        with suppress(ValueError, TypeError):
            answer = dict(exact_json.loads(response.content))
        not_ours = f"what answers at {self._url} is not askbridge (HTTP {response.status_code})."
        problem = answer.get("message") or not_ours
        if response.status_code >= 500:
            raise _Away(problem, was_reached=False)
        if response.status_code == 404:  # the address may be wrong, so it is shown
            problem = f"{problem} (404 from {response.url})"
        if response.is_success and "decision" in answer:
            return answer
        return _denial(problem)


def _goes_on(result: Json) -> bool:
    return result["decision"] == "pending" and not result.get("interrupted")


def _denial(problem: str) -> Json:
    return {"decision": "deny", "message": f"askbridge gave no decision, so this is denied: {problem}"}
