"""Socket Mode, under a watchdog.

The SDK retries a refused URL for ever, so whenever the connection is not up, the whole handler is built anew.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp

from channels.retry import SOCKET, Retry
from channels.slack.api import Json, SlackApi, sdk_log
from channels.values import DeliveryError

CONNECT_SECONDS = 5
CHECK_SECONDS = 0.25
REFRESH_SECONDS = 2  # for the SDK's own reconnection, when Slack asks for one
PONG_SECONDS = 3


class _Dropped(Exception):
    """The connection was up, and has ended."""


def _state_after(error: Exception) -> str:
    if isinstance(error, _Dropped):
        return "reconnecting"
    if isinstance(error, DeliveryError):
        return str(error)
    return f"reconnecting after {type(error).__name__}"


class Socket:
    """Keeps one Socket Mode connection up."""

    def __init__(self, api: SlackApi, app: AsyncApp, app_token: str, on_hello: Callable[[], None]) -> None:
        self._api = api
        self._app = app
        self._app_token = app_token
        self._on_hello = on_hello
        self._retry = Retry(SOCKET, log_as="slack.socket_down", explain=_state_after)
        self.state = "connecting"
        self.greeted = asyncio.Event()
        self._client: Any = None  # while it is connected

    async def is_alive(self) -> bool:
        """Send a ping and wait for its pong, which comes behind all that Slack sent before. Silence drops the line."""
        client = self._client
        sent_at = time.time()
        if client is None or self.state != "ok":
            return False
        try:
            async with asyncio.timeout(PONG_SECONDS):
                await client.current_session.ping(f"sdk-ping-pong:{sent_at}".encode())  # the SDK records its pong
                while (client.last_ping_pong_time or 0) < sent_at or not client.message_queue.empty():
                    await asyncio.sleep(0.02)
        except (OSError, aiohttp.ClientError):
            if self._client is client:
                self._mark_down()
            return False
        await asyncio.sleep(0.02)  # for the last message to reach its listener
        return True

    async def run(self) -> None:
        await self._retry.run(self._stay_connected)

    async def _stay_connected(self) -> NoReturn:
        self.greeted.clear()
        try:
            await self._connect_and_watch()
            raise _Dropped
        except Exception as error:
            self.state = _state_after(error)
            raise

    async def _connect_and_watch(self) -> None:
        url = (await self._api.call("apps.connections.open", as_app=True))["url"]
        handler = AsyncSocketModeHandler(self._app, self._app_token, sdk_log, self._api.client(None))
        client = handler.client
        client.wss_uri = url
        client.default_auto_reconnect_enabled = False
        client.message_listeners.append(self._on_message)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await client.connect()  # type: ignore[no-untyped-call]
                await self.greeted.wait()
            self._client = client
            await self._watch(client)
        finally:
            self._mark_down()
            with suppress(Exception):
                async with asyncio.timeout(1):
                    await client.close()  # type: ignore[no-untyped-call]
            # A peer that never answers the closing handshake cuts `close` short of these.
            for task in (client.message_processor, client.message_receiver, client.current_session_monitor):
                if task:
                    task.cancel()
            await client.aiohttp_client_session.close()

    async def _watch(self, client: Any) -> None:
        """Return when the connection has been dropped, or has been down for longer than a refresh takes."""
        down_for = 0.0
        while down_for < REFRESH_SECONDS and self._client:
            await asyncio.sleep(CHECK_SECONDS)
            if self._client and await client.is_connected():
                down_for = 0
                self.state = "ok"
            else:
                down_for += CHECK_SECONDS
                self.state = "reconnecting"

    def _mark_down(self) -> None:
        self._client = None
        self.state = "reconnecting"

    async def _on_message(self, _client: Any, message: Json, _raw: str | None) -> None:
        if message.get("type") == "hello":
            self.state = "ok"
            self._retry.reset()
            self.greeted.set()
            self._on_hello()
