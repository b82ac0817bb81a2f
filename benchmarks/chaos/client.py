"""How the fault run calls the servers: as a patient client does, through any replica."""

import asyncio
import random
from typing import Any

import aiohttp

from tests.world import KEY

AS_AGENT = {"Authorization": f"Bearer {KEY}"}
RETRY_SECONDS = 0.3


class Client:
    def __init__(self, http: aiohttp.ClientSession, ports: list[int]) -> None:
        self.http = http
        self.refused = 0
        self._ports = ports
        self._chance = random.Random(3)

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self._chance.choice(self._ports)}{path}"

    async def request(
        self, method: str, path: str, *, expected: tuple[int, ...] = (200,), headers: Any = AS_AGENT, **request: Any
    ) -> Any:
        """Try either replica until one answers. Give its JSON, or else its text."""
        while True:
            try:
                async with self.http.request(method, self.url(path), headers=headers, **request) as response:
                    if response.status != 503:
                        assert response.status in expected, (path, response.status, await response.text())
                        if response.content_type == "application/json":
                            return await response.json()
                        return await response.text()
                    self.refused += 1
            except aiohttp.ClientError:
                pass
            await asyncio.sleep(RETRY_SECONDS)

    async def read(self, ref: str, wait: float = 0) -> Any:
        return await self.request("GET", f"/api/v1/questions/{ref}?wait={wait}")

    async def timeline(self, ref: str) -> Any:
        return await self.request("GET", f"/api/v1/questions/{ref}/timeline")
