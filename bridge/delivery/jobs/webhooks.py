"""Events out, signed as Standard Webhooks."""

import asyncio
import json
from contextlib import suppress
from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook

from channels.backoff import backoff
from channels.values import DeliveryError
from storage.models import Job

TIMEOUT = 15
LONGEST_PAUSE = 30
IDLE_SECONDS = 1  # less than receivers keep a connection open, so that none is used just as it closes
BODY_SECONDS = 0.2


class Webhooks:
    """Posts each event to the operator's URL."""

    def __init__(self, url: str, secret: str) -> None:
        self._url, self._signer = url, Webhook(secret)
        self._client = httpx.AsyncClient(timeout=TIMEOUT, limits=httpx.Limits(keepalive_expiry=IDLE_SECONDS))

    async def close(self) -> None:
        await self._client.aclose()

    async def send(self, job: Job) -> None:
        body, now, message_id = json.dumps(job.payload), datetime.now(UTC), f"evt_{job.payload['id']}"
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        # While the receiver is down the whole lane rests, so a backlog costs one attempt at a time.
        pause = backoff(job.attempts, first=1, longest=LONGEST_PAUSE)
        try:
            async with self._client.stream("POST", self._url, content=body, headers=headers) as response:
                status = response.status_code
                await _skip_body(response)
        except httpx.HTTPError as error:
            raise DeliveryError(f"Webhook: {type(error).__name__}", retry_after=pause) from None
        if not 200 <= status < 300:
            down = status in (429, 502, 503, 504)
            raise DeliveryError(f"Webhook: HTTP {status}", permanent=status == 410, retry_after=pause if down else None)


async def _skip_body(response: httpx.Response) -> None:
    """Read to the end, so that the next event needs no new connection. A body that is endless or broken is left."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(BODY_SECONDS):
            async for _ in response.aiter_raw():
                pass
