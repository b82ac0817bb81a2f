"""A lean HTTP client for the benchmark. A full MCP client costs more per call than the servers being measured."""

import asyncio
import json
from typing import Any
from urllib.parse import urlsplit

MODERN = "2026-07-28"
_META = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}


class Refused(RuntimeError):
    """The server answered with an error."""

    def __init__(self, said: object, *, is_unavailable: bool) -> None:
        super().__init__(said)
        self.is_unavailable = is_unavailable


class Wire:
    """One keep-alive connection."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, common: str) -> None:
        self._reader, self._writer, self._common = reader, writer, common

    @classmethod
    async def open(cls, url: str, key: str) -> "Wire":
        address = urlsplit(url)
        common = f"Host: {address.netloc}\r\nAuthorization: Bearer {key}\r\nContent-Type: application/json\r\n"
        streams = await asyncio.open_connection(address.hostname, address.port)
        return cls(*streams, common + "Accept: application/json, text/event-stream\r\n")

    def close(self) -> None:
        self._writer.close()

    def send(self, method: str, path: str, body: Any = None, headers: str = "") -> None:
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} {path} HTTP/1.1\r\n{self._common}{headers}Content-Length: {len(content)}\r\n\r\n"
        self._writer.write(head.encode() + content)

    async def head(self) -> bytes:
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        if head[9:10] != b"2":
            raise Refused(f"{head[:15]!r}: {await self.body(head)!r}", is_unavailable=head[9:12] == b"503")
        return head

    async def body(self, head: bytes) -> bytes:
        if b"content-length:" in head:
            return await self._reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        chunks = []
        while size := int(await self._reader.readline(), 16):
            chunks.append((await self._reader.readexactly(size + 2))[:-2])
        await self._reader.readline()
        return b"".join(chunks)

    async def request(self, method: str, path: str, body: Any = None, headers: str = "") -> bytes:
        self.send(method, path, body, headers)
        return await self.body(await self.head())

    def send_call(self, tool: str, arguments: dict[str, Any], *, progress: bool = False) -> None:
        params = {"name": tool, "arguments": arguments, "_meta": _META | ({"progressToken": 1} if progress else {})}
        headers = f"MCP-Protocol-Version: {MODERN}\r\nMcp-Method: tools/call\r\nMcp-Name: {tool}\r\n"
        self.send("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, headers)

    async def result(self, head: bytes) -> dict[str, Any]:
        body = await self.body(head)
        result = json.loads(body.rpartition(b"\ndata: ")[2] if b"event-stream" in head else body)["result"]
        if result.get("isError"):
            raise Refused(result["content"], is_unavailable="unavailable" in str(result["content"]))
        return dict(result["structuredContent"])

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        self.send_call(tool, arguments)
        return await self.result(await self.head())

    async def hold(self, tool: str, arguments: dict[str, Any]) -> bytes:
        """Returns once the server holds the call, which its first progress shows. Pass it to `result`."""
        self.send_call(tool, arguments, progress=True)
        return await self.head()
