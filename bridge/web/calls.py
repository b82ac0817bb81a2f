"""What the routes share: an agent's call, and streams."""

import asyncio
import json
from collections.abc import AsyncIterator, Coroutine
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse

from bridge.core import bearer
from bridge.core.errors import invalid
from bridge.core.transaction import Core
from bridge.questions.waiting import Caller

T = TypeVar("T")

KEEP_ALIVE_SECONDS = 15
LARGEST_ID = 2**62


async def caller_of(core: Core, request: Request, tool: str) -> Caller:
    return Caller(await bearer.authenticate(core, request.headers.get("authorization")), tool)


async def json_body(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError):
        raise invalid("The body is not valid JSON.") from None
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object.")
    return body


async def while_connected(request: Request, call: Coroutine[Any, Any, T]) -> T:
    """Cancel a held call when its client goes, so that no outcome counts as returned to nobody."""

    async def disconnect() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    work, gone = asyncio.create_task(call), asyncio.create_task(disconnect())
    try:
        await asyncio.wait((work, gone), return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        gone.cancel()


def event_stream(events: AsyncIterator[str]) -> StreamingResponse:
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events, media_type="text/event-stream", headers=headers)
