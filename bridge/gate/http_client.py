"""The HTTP client under the SDK's transport, which mends two things that the transport loses.

It reads each number as a float, so a number passes through it as a marked string. And it makes one opaque error of
every failed request, so it is handed an error that names the cause.
"""

import json
import re
import secrets
from collections.abc import AsyncIterator
from http.client import responses
from typing import Any

import httpx2

from bridge.core import exact_json
from bridge.gate import messages

_MARK = secrets.token_hex(16).encode()
_STRING_OR_NUMBER = re.compile(rb'"(?:[^"\\]++|\\.)*+"|(-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)')
_MARKED = re.compile(rb'"' + _MARK + rb'([-+.\deE]+)"')
_FIXES = {
    401: "It wants a credential, or another one: check --header.",
    403: "Its credential may not do this: check --header.",
    429: "It has had too many requests.",
}


def mark_numbers(line: bytes) -> bytes:
    """Turn each number that a float would change into a marked string."""

    def mark(token: re.Match[bytes]) -> bytes:
        is_at_risk = token[1] and not exact_json.survives_a_float(token[1].decode())
        return b'"' + _MARK + token[1] + b'"' if is_at_risk else token[0]

    return _STRING_OR_NUMBER.sub(mark, line)


def unmark_numbers(line: bytes) -> bytes:
    return _MARKED.sub(rb"\1", line)


class UpstreamClient(httpx2.AsyncClient):
    def build_request(self, *arguments: Any, **options: Any) -> httpx2.Request:
        if (message := options.pop("json", None)) is not None:
            options["content"] = unmark_numbers(json.dumps(message).encode())
        return super().build_request(*arguments, **options)

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        host = request.url.host
        try:
            response = await super().send(request, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            if request.method != "POST":
                raise
            return _not_delivered(request, f"{host} could not be reached ({str(error) or 'it did not answer'}).")
        status = response.status_code
        if request.method == "POST" and status in _FIXES:
            await response.aclose()
            return _not_delivered(request, f"{host} refused it: HTTP {status} {responses[status]}. {_FIXES[status]}")
        if request.method == "POST" and status >= 500:
            await response.aclose()
            failure = messages.error(None, messages.UPSTREAM_ERROR, f"{host} answered with HTTP {status}.")
            return httpx2.Response(status, json=failure, request=request)
        if not response.is_success:
            return response
        headers = {name: value for name, value in response.headers.items() if name != "content-encoding"}
        return httpx2.Response(status, headers=headers, stream=_MarkedBody(response), request=request)


def _not_delivered(request: httpx2.Request, cause: str) -> httpx2.Response:
    return httpx2.Response(502, json=messages.not_delivered(cause), request=request)


class _MarkedBody(httpx2.AsyncByteStream):
    """A response's body, with its numbers marked. No token of JSON spans two lines, so it goes a line at a time."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response
        self._is_events = response.headers.get("content-type", "").lower().startswith("text/event-stream")

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pending = bytearray()
        async for chunk in self._response.aiter_bytes():
            whole, line_break, rest = chunk.rpartition(b"\n")
            if line_break:
                yield b"".join(self._marked(line) + b"\n" for line in bytes(pending + whole).split(b"\n"))
                pending.clear()
            pending += rest
        yield self._marked(bytes(pending))

    async def aclose(self) -> None:
        await self._response.aclose()

    def _marked(self, line: bytes) -> bytes:
        return line if self._is_events and not line.startswith(b"data:") else mark_numbers(line)
