"""What happens to every request first: the size limit, and refusals as JSON."""

import logging
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.core.errors import Refusal, unavailable
from storage.engine.database import StorageError

log = logging.getLogger(__name__)

MEGABYTE = 1_024 * 1_024
BODY_LIMIT = MEGABYTE
_STATUS = {
    "unauthorized": 401,
    "relay_not_allowed": 403,
    "not_found": 404,
    "key_conflict": 409,
    "lease_lost": 409,
    "task_claimed": 409,
    "too_large": 413,
    "invalid_argument": 422,
    "rate_limited": 429,
    "attention_limit": 429,
    "unavailable": 503,
}


def refused(refusal: Refusal) -> JSONResponse:
    headers = {"WWW-Authenticate": 'Bearer realm="askbridge"'} if refusal.code == "unauthorized" else None
    return JSONResponse(refusal.as_json(), _STATUS[refusal.code], headers)


def too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"The body is over the limit of {limit // MEGABYTE} MB ({limit:,} bytes).")


def limited(scope: Scope, receive: Receive, limit: int) -> Receive:
    """Refuse a declared length at once, and an undeclared one as soon as it passes the limit."""
    declared = Headers(scope=scope).get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large(limit)
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large(limit)
        return message

    return counting


class RootApp:
    def __init__(self, site: ASGIApp, mcp: ASGIApp, limits: dict[str, int]) -> None:
        """`limits` has the paths that take more than `BODY_LIMIT`."""
        self._site, self._mcp, self._limits = site, mcp, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Agents' calls skip the web framework: it would add to the time and the memory of every held call.
        app = self._mcp if scope["path"] in ("/mcp", "/mcp/") else self._site
        try:
            with suppress(ClientDisconnect):
                await app(scope, limited(scope, receive, self._limits.get(scope["path"], BODY_LIMIT)), send)
        except Refusal as refusal:
            await refused(refusal)(scope, receive, send)
        except StorageError as error:
            await storage_failed(error)(scope, receive, send)


def storage_failed(error: Exception) -> JSONResponse:
    log.warning("request.storage_failed", extra={"error": str(error)})
    return refused(unavailable())
