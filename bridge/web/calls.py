"""What the routes share: reading an agent's call, and holding it."""

import asyncio
import json
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends
from starlette.requests import ClientDisconnect, Request

from bridge.core.errors import invalid

T = TypeVar("T")

LARGEST_ID = 2**62


async def json_body(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError):
        raise invalid("The body is not valid JSON.") from None
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object.")
    return body


JsonBody = Annotated[dict[str, Any], Depends(json_body)]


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
