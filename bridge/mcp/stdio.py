"""MCP over standard input and output, forwarded to the running server."""

import sys
import time
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bridge import __version__
from bridge.mcp.client import connect, diagnose
from bridge.mcp.tools import INSTRUCTIONS, TOOLS, as_result, listing
from bridge.questions.tools import FORM_HOLD, REPEAT_HOLD
from channels.retry import SERVER_RESTART, Retry

RESTART_SECONDS = 120
_HOLDING = ("request_input", "wait_for_answer")


class Forwarder:
    """An MCP server on standard input and output that passes each call to the running server."""

    def __init__(self, url: str, key: str) -> None:
        self._url = url
        self._key = key

    async def run(self) -> None:
        if problem := await diagnose(self._url, self._key):
            print(f"askbridge: {problem}", file=sys.stderr)
        server: Server[Any] = Server(
            "askbridge",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list(self, _context: object, _params: object) -> types.ListToolsResult:
        try:
            async with connect(self._url, self._key) as client:
                return types.ListToolsResult(tools=(await client.list_tools()).tools)
        except Exception:  # the client still starts, and each call says what is wrong
            return types.ListToolsResult(tools=[listing(tool) for tool in TOOLS.values()])

    async def _call(
        self, context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return await _ForwardedCall(self._url, self._key, context, params).result()


class _Restarting(Exception):
    """The server has gone away from a call that can be sent again."""


class _ForwardedCall:
    """One tool call on its way to the server. A call that waits for an answer outlasts the server's restart."""

    def __init__(
        self, url: str, key: str, context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams
    ) -> None:
        self._url = url
        self._key = key
        self._session = context.session
        self._tool = params.name
        self._arguments = dict(params.arguments or {})
        meta: Mapping[str, Any] = context.meta or {}
        if meta.get("sessionId"):
            self._arguments["sessionId"] = meta["sessionId"]
        self._started = time.monotonic()
        self._until = self._started + _hold_of(self._tool, self._arguments)
        self._retry = Retry(SERVER_RESTART, on=_Restarting, patience=RESTART_SECONDS)
        self._was_reached = False
        self._pending: types.CallToolResult | None = None  # as the server gave it when it stopped

    async def result(self) -> types.CallToolResult:
        try:
            return await self._retry.run(self._attempt)
        except _Restarting:
            return await self._give_up()

    async def _attempt(self) -> types.CallToolResult:
        try:
            result = await self._send()
            content = result.structured_content or {}
            has_new_comment = any(comment["new"] for comment in content.get("comments", ()))
            if has_new_comment or not content.get("restarting"):  # a comment is new only once
                return result
            self._pending = result
        except Exception:
            if self._tool not in TOOLS:
                return _error("not_found", f"The tools are: {', '.join(TOOLS)}.")
        left = self._until - time.monotonic()
        # A repeat of a holding call is a wait, so it can be sent again until the server is back.
        can_repeat = self._was_reached and self._tool in _HOLDING and left > 0
        if not can_repeat:
            return await self._give_up()
        self._arguments["holdSeconds"] = left
        await self._report_progress("Waiting for askbridge to restart")
        raise _Restarting

    async def _send(self) -> types.CallToolResult:
        async with connect(self._url, self._key) as client:
            self._was_reached = True
            result = await client.call_tool(self._tool, self._arguments, progress_callback=self._on_progress)
        result.meta = None  # it describes the other connection
        return result

    async def _on_progress(self, progress: float, total: float | None, message: str | None) -> None:
        self._retry.reset()
        await self._report_progress(message)

    async def _report_progress(self, message: str | None) -> None:
        # Progress must rise, and two reports can arrive in one millisecond, so the time is not rounded.
        await self._session.report_progress(time.monotonic() - self._started, None, message)

    async def _give_up(self) -> types.CallToolResult:
        if self._pending:
            return self._pending
        problem = await diagnose(self._url, self._key)
        return _error("unavailable", problem or "The connection to askbridge broke. Repeat the call.")


def _error(code: str, message: str) -> types.CallToolResult:
    return as_result({"code": code, "message": message}, is_error=True)


def _hold_of(tool: str, arguments: dict[str, Any]) -> float:
    try:
        return float(arguments["holdSeconds"])
    except (KeyError, TypeError, ValueError):
        return FORM_HOLD if tool == "request_input" and arguments.get("channel") == "form" else REPEAT_HOLD
