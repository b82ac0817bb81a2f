"""`/mcp`: stateless Streamable HTTP, for every protocol revision that the SDK speaks.

It is built on the SDK's low-level server, because the high-level one drops unknown arguments without a word.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any
from urllib.parse import urlsplit

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from bridge import __version__
from bridge.core import agents, connections
from bridge.core.arguments import parse
from bridge.core.errors import Refusal, unavailable
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core
from bridge.mcp import forms
from bridge.mcp.tools import INSTRUCTIONS, TOOLS, as_result, listed_for
from bridge.questions import results, routing
from bridge.questions.arguments import AskArguments
from bridge.questions.waiting import Caller
from bridge.settings.environment import LOOPBACK
from bridge.settings.model import Settings
from storage.engine.database import StorageError

log = logging.getLogger(__name__)

Context = ServerRequestContext[Any, Request]


class McpEndpoint:
    """The ASGI application at `/mcp`. It authenticates each request, and runs the tools of `tools.TOOLS`."""

    def __init__(self, core: Core, settings: Settings) -> None:
        self._core, self._settings = core, settings
        self._calls: dict[tuple[object, ...], set[Caller]] = defaultdict(set)
        self._known: dict[str, agents.Agent] = {}
        server: Server[Any] = Server(
            "askbridge",
            version=__version__,
            instructions=INSTRUCTIONS,
            get_tool_input_schema=lambda _: None,  # no argument travels in a header, so there is none to check
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.clear()  # it only makes traces, which nothing here exports
        self._manager = StreamableHTTPSessionManager(server, stateless=True, security_settings=_security(settings))

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._authenticate(scope)
        scope["state"][agents.HAS_KEY] = True
        # A browser never sends a key by itself, so a request that has one may come from any site.
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"origin"]

        async def watching() -> Message:
            message = await receive()
            if b"notifications/cancelled" in message.get("body", b"")[:200]:
                self._cancel(scope, message["body"])
            return message

        await self._manager.handle_request(scope, watching, send)

    async def _authenticate(self, scope: Scope) -> None:
        """Find the agent. While the database is away, a key that worked before is let in only to be told so.

        A client shows its model a tool's result, and not the body of a 503.
        """
        authorization = Headers(scope=scope).get("authorization", "")
        name = hash_secret(authorization.partition(" ")[2].strip())
        try:
            scope["agent"] = self._known[name] = await self._agent_of(authorization)
        except Refusal:
            if self._settings.mcp_oauth:
                scope["resource_metadata"] = f"{self._settings.base_url}/.well-known/oauth-protected-resource/mcp"
            self._known.pop(name, None)
            raise
        except StorageError:
            if name not in self._known:
                raise
            scope["agent"], scope["unavailable"] = self._known[name], True

    async def _agent_of(self, authorization: str) -> agents.Agent:
        scheme, _, token = authorization.partition(" ")
        if self._settings.mcp_oauth and scheme.lower() == "bearer" and token.startswith(connections.ACCESS_PREFIX):
            agent = await self._core.read_by_key(connections.authenticate, token.strip(), self._settings.mcp_url)
            if agent:
                return agent
            with suppress(Refusal):  # ASKBRIDGE_API_KEY may begin in any way
                return await agents.by_bearer(self._core, authorization)
            raise Refusal("unauthorized", "This token has run out or was revoked. Refresh it, or connect again.")
        return await agents.by_bearer(self._core, authorization)

    def _cancel(self, scope: Scope, body: bytes) -> None:
        """End the wait of a call that its client has cancelled.

        A legacy client that gives up says so in another request, which a stateless server would not connect. Two
        conversations on one key may use the same request id. Then the other only gets `pending` early.
        """
        with suppress(ValueError, KeyError, TypeError):
            for caller in self._calls.get(_call_key(scope, json.loads(body)["params"]["requestId"]), ()):
                caller.give_up()

    async def _list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        assert context.request
        agent = context.request.scope["agent"]
        names = ", ".join(routing.names_for(self._core.team, agent))
        return types.ListToolsResult(tools=listed_for(agent, names))

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        assert context.request
        tool = TOOLS.get(params.name)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are: {', '.join(TOOLS)}.")

        async def progress(waited: float, prompt: str) -> None:
            await context.session.report_progress(round(waited, 3), None, prompt)

        wants_progress = context.meta is not None and context.meta.get("progress_token") is not None
        caller = Caller(context.request.scope["agent"], tool.name, progress if wants_progress else None)
        key = _call_key(context.request.scope, context.request_id)
        self._calls[key].add(caller)
        try:
            if context.request.scope.get("unavailable"):
                raise unavailable()
            given = dict(params.arguments or {})
            caller.agent = caller.agent.in_session(_session_named(context, given))
            arguments = parse(tool.arguments, given)
            if self._settings.client_forms and isinstance(arguments, AskArguments) and arguments.channel == "form":
                form = await forms.step(self._core, caller, arguments, params) if forms.is_supported(context) else None
                if form:
                    return form
            result = await tool.call(self._core, caller, arguments)
            return as_result(result, is_error=results.is_error(result), structured=tool.structured)
        except Refusal as refusal:
            return as_result(refusal.as_json(), is_error=True)
        except StorageError as error:
            log.warning("call.storage_failed", extra={"tool": tool.name, "error": str(error)})
            return as_result(unavailable().as_json(), is_error=True)
        finally:
            self._calls[key].remove(caller)
            if not self._calls[key]:
                del self._calls[key]


def _session_named(context: Context, arguments: dict[str, Any]) -> object:
    """Take `sessionId` out of a call's arguments. The program's own word, in `_meta`, outranks it."""
    by_a_hook = arguments.pop("sessionId", None)
    meta: Mapping[str, Any] = context.meta or {}
    return meta.get("sessionId") or by_a_hook


def _call_key(scope: Scope, request_id: object) -> tuple[object, ...]:
    return scope["agent"].name, (scope.get("client") or [None])[0], str(request_id)


def _security(settings: Settings) -> TransportSecuritySettings:
    """Guard against DNS rebinding.

    On loopback the names of this server are known. Elsewhere they are not, and the key guards it alone.
    """
    names = [f"[{host}]" if ":" in host else host for host in LOOPBACK]
    names += [urlsplit(url).netloc for url in (settings.local_url, settings.base_url)]
    hosts = [host for name in names for host in (name, f"{name}:*")]
    return TransportSecuritySettings(allowed_hosts=hosts, validate_host=settings.host in LOOPBACK)
