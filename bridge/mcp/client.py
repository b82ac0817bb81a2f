"""An MCP client of askbridge itself, for `demo` and `stdio`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bridge.settings.environment import may_use_proxy

READ_SECONDS = 60  # a held call sends a keep-alive every 15


def _http(url: str, key: str) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {key}"},
        timeout=httpx2.Timeout(10, read=READ_SECONDS),
        trust_env=may_use_proxy(url),
        verify=url.startswith("https"),  # plain HTTP has no use for the certificates, which are slow to load
    )


@asynccontextmanager
async def connect(url: str, key: str, mode: str = "auto", **options: Any) -> AsyncIterator[Client]:
    async with (
        _http(url, key) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode, **options) as client,
    ):
        yield client


async def diagnose(url: str, key: str) -> str | None:
    """What stands in the way, in plain words."""
    try:
        async with _http(url, key) as http:
            status = (await http.get(f"{url}/api/v1/questions?limit=1", timeout=5)).status_code
    except httpx2.HTTPError:
        return f"No askbridge server is running at {url}. Start it with `askbridge serve`, or set ASKBRIDGE_URL."
    if status == 401:
        return f"The server at {url} refused the key. Check ASKBRIDGE_API_KEY."
    return None if status == 200 else f"The server at {url} answers HTTP {status}."
