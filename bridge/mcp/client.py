"""An MCP client of askbridge itself, for `demo` and `stdio`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

READ_SECONDS = 60  # a held call sends a keep-alive every 15


@asynccontextmanager
async def connect(url: str, key: str, mode: str = "auto") -> AsyncIterator[Client]:
    local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {key}"},
        timeout=httpx2.Timeout(10, read=READ_SECONDS),
        trust_env=not local,  # a proxy cannot reach this machine's loopback
    )
    async with http, Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client:
        yield client
