"""What the routes share: reading an agent's call, and holding it."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

from fastapi import Response
from starlette.requests import ClientDisconnect, Request

from bridge.core import exact_json
from bridge.core.agents import Agent
from bridge.core.errors import invalid

T = TypeVar("T")

LARGEST_ID = 2**62


async def json_body(request: Request) -> dict[str, Any]:
    return _object_in(await request.body(), json.loads)


async def exact_json_body(request: Request) -> dict[str, Any]:
    """Read a body that holds a tool's input."""
    return _object_in(await request.body(), exact_json.loads)


def _object_in(content: bytes, loads: Callable[[bytes], Any]) -> dict[str, Any]:
    try:
        body = loads(content or b"{}")
    except (ValueError, RecursionError):
        raise invalid("The body is not valid JSON.") from None
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object.")
    return body


def in_session(agent: Agent, body: dict[str, Any]) -> Agent:
    """Take `sessionId` out of a call's body, and tie the call to that session."""
    return agent.in_session(body.pop("sessionId", None))


def ascii_json(content: Mapping[str, object]) -> Response:
    """Answer with JSON that is escaped to ASCII, since a tool's input may hold half a surrogate pair."""
    return Response(exact_json.dumps(content), media_type="application/json")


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
