"""An upstream that speaks Streamable HTTP, through the SDK's transport."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import jsonrpc_message_adapter

from bridge.gate import messages
from bridge.gate.http_client import UpstreamClient, mark_numbers, unmark_numbers
from bridge.gate.messages import Json
from bridge.gate.upstream import OnLine
from bridge.settings.environment import may_use_proxy


class HttpUpstream:
    """The transport leaves a request's headers to a client session. With none here, this makes them."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url, self._headers = url, headers
        self.name = urlsplit(url).netloc.rpartition("@")[2] or url
        self.folders: Sequence[str] = ()
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._version: str | None = None  # as `initialize` agreed it
        self._mirrored: dict[str, Any] = {}  # by tool: the arguments that go in headers too

    def send(self, line: bytes) -> None:
        self._lines.put_nowait(line)

    def finish(self) -> None:
        pass

    async def run(self, on_line: OnLine) -> str:
        http = UpstreamClient(
            headers=dict(self._headers), timeout=httpx2.Timeout(10, read=None), trust_env=may_use_proxy(self._url)
        )
        transport = streamable_http_client(
            self._url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
        )
        async with http, transport as (incoming, outgoing):
            writing = asyncio.create_task(self._write(outgoing.send, on_line))
            try:
                async for item in incoming:
                    if isinstance(item, SessionMessage):
                        message = item.message.model_dump(by_alias=True, mode="json", exclude_unset=True)
                        self._learn(message.get("result") or {})
                        await on_line(unmark_numbers(messages.encoded(message)))
            finally:
                writing.cancel()
        return f"The connection to {self.name} has ended."

    async def _write(self, send: Callable[[SessionMessage], Any], on_line: OnLine) -> None:
        while True:
            for message in messages.from_upstream(await self._lines.get()):
                try:
                    marked = json.loads(mark_numbers(messages.encoded(message)))
                    valid = jsonrpc_message_adapter.validate_python(marked, by_name=False)
                except ValueError:
                    refusal = messages.error(message.get("id"), messages.INVALID_REQUEST, "That is not JSON-RPC 2.0.")
                    await on_line(messages.encoded(refusal))
                else:
                    await send(SessionMessage(valid, ClientMessageMetadata(headers=self._headers_for(message))))

    def _learn(self, result: Json) -> None:
        if "serverInfo" in result and isinstance(result.get("protocolVersion"), str):
            self._version = result["protocolVersion"]
        with suppress(KeyError, TypeError):
            self._mirrored |= {tool["name"]: inbound.x_mcp_header_map(tool["inputSchema"]) for tool in result["tools"]}

    def _headers_for(self, message: Json) -> dict[str, str]:
        version, params, method = messages.version_of(message), messages.params_of(message), message.get("method", "")
        if version is None:
            is_agreed = self._version and method != "initialize"
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version or ""} if is_agreed else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}
        named_by = "taskId" if method.startswith("tasks/") else inbound.NAME_BEARING_METHODS.get(method, "")
        if isinstance(name := params.get(named_by), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            if messages.is_tool_call(message):
                headers |= inbound.mcp_param_headers(self._mirrored.get(name, {}), params.get("arguments") or {})
        return headers
