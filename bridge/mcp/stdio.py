"""MCP over standard input and output, forwarded to the running server."""

import asyncio
import sys
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bridge import __version__
from bridge.mcp.client import connect, diagnose
from bridge.mcp.tools import INSTRUCTIONS, TOOLS, as_result, listing
from bridge.questions.tools import FORM_HOLD, REPEAT_HOLD

RESTART_SECONDS = 120
RETRY_SECONDS = 0.5
_HOLDING = ("request_input", "wait_for_answer")


class Forwarder:
    """An MCP server on standard input and output that passes each call to the running server."""

    def __init__(self, url: str, key: str) -> None:
        self._url, self._key = url, key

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
        loop = asyncio.get_running_loop()
        started, away_since = loop.time(), None
        arguments = dict(params.arguments or {})
        hold = _hold_of(params.name, arguments)

        async def forward(progress: float, total: float | None, message: str | None) -> None:
            nonlocal away_since
            away_since = None
            # Progress must rise, and two reports can arrive in one millisecond, so the time is not rounded.
            await context.session.report_progress(loop.time() - started, None, message)

        reached, pending = False, None
        while True:
            try:
                async with connect(self._url, self._key) as client:
                    reached = True
                    result = await client.call_tool(params.name, arguments, progress_callback=forward)
                result.meta = None  # it describes the other connection
                if not (result.structured_content or {}).get("restarting"):
                    return result
                pending = result
            except Exception:
                if params.name not in TOOLS:
                    return as_result(
                        {"code": "not_found", "message": f"The tools are: {', '.join(TOOLS)}."}, is_error=True
                    )
            away_since = away_since or loop.time()
            left = hold - (loop.time() - started)
            # A repeat is a wait, so these two can be sent again until the server is back.
            if not (reached and params.name in _HOLDING and left > 0 and loop.time() - away_since < RESTART_SECONDS):
                problem = await diagnose(self._url, self._key) or "The connection to askbridge broke. Repeat the call."
                return pending or as_result({"code": "unavailable", "message": problem}, is_error=True)
            arguments["holdSeconds"] = left
            await context.session.report_progress(loop.time() - started, None, "Waiting for askbridge to restart")
            await asyncio.sleep(RETRY_SECONDS)


def _hold_of(tool: str, arguments: dict[str, Any]) -> float:
    try:
        return float(arguments["holdSeconds"])
    except (KeyError, TypeError, ValueError):
        return FORM_HOLD if tool == "request_input" and arguments.get("channel") == "form" else REPEAT_HOLD
