"""What the people of the fault run see in Slack, and what they do there and in the inbox."""

import asyncio
import copy
import re
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from benchmarks.chaos.client import RETRY_SECONDS, Client
from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BOT_ID, BOT_USER
from tests.world import World

T = TypeVar("T")
UNACKNOWLEDGED = (TimeoutError, IndexError, ConnectionError)
PATIENCE = 240  # seconds, after which what has not come counts as lost


class Lost(Exception):
    """Something did not come. The argument is the rule that this breaks."""


async def comes(condition: Callable[[], T | None], rule: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Lost(rule)
        await asyncio.sleep(0.1)
    return value


class People:
    def __init__(self, world: World, client: Client) -> None:
        self._world = world
        self._client = client
        self._read = 0
        self.cards: dict[str, list[Any]] = defaultdict(list)  # by ref: each as it is, and as it was first drawn
        self._threads: dict[str, list[Any]] = defaultdict(list)  # the bot's messages, by their card's ts
        self._in_folder: dict[str, list[str]] = defaultdict(list)

    def look(self) -> None:
        """Read what has come to Slack since the last look."""
        for message in self._world.slack.messages[self._read :]:
            if "thread_ts" not in message:
                ref, folder = re.findall(r"^(Q-\d+)(?: in ([\w-]+))?", message["text"])[0]
                self.cards[ref].append((message, copy.copy(message)))
                self._in_folder[folder].append(ref)
            elif message.get("bot_id") == BOT_ID:
                self._threads[message["thread_ts"]].append(message)
        self._read = len(self._world.slack.messages)

    def card(self, ref: str) -> Any:
        """Give a card as it was first drawn, if it has come."""
        self.look()
        return self.cards[ref][0][1] if self.cards[ref] else None

    def refs_in(self, folder: str) -> list[str]:
        self.look()
        return self._in_folder[folder]

    def copies_under(self, ref: str, text: str) -> int:
        """Count the bot's messages with this text in a question's threads."""
        self.look()
        messages = [message for card, _ in self.cards[ref] for message in self._threads[card["ts"]]]
        return sum(text in rules.shown(message) for message in messages)

    async def click(self, ref: str, card: Any, label: str, user: str = ANA) -> dict[str, Any]:
        """Click until Slack shows it as acknowledged, and give the question as it then is."""
        while True:
            payload = self._world.people.click_payload(card, label, user)
            payload["response_url"] = f"{self._world.slack.url}/respond/{ref}"
            with suppress(*UNACKNOWLEDGED):
                await self._world.people.deliver("interactive", payload)
                return await self._client.timeline(ref)
            await asyncio.sleep(RETRY_SECONDS)

    async def answer(self, ref: str, card: Any) -> None:
        while (await self.click(ref, card, "Staging"))["status"] == "pending":
            await asyncio.sleep(1)

    async def write(self, card: Any, text: str) -> None:
        """Write to the agent in a card's thread. Slack sends the event twice at once, each until it is acknowledged."""
        if card["channel"].startswith("C"):
            text = f"<@{BOT_USER}> {text}"
        event = self._world.people.write(card, text)
        await asyncio.gather(self._send(event, retry=0), self._send(event, retry=1))

    async def _send(self, event: Any, retry: int) -> None:
        while True:
            with suppress(*UNACKNOWLEDGED):
                await self._world.people.event(event, retry)
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def sign_in(self) -> None:
        link = (await self._world.command("inbox", "ana"))[1].strip()
        async with self._client.http.post(self._client.url(urlsplit(link).path), allow_redirects=False) as response:
            self._cookie = {"Cookie": response.headers["Set-Cookie"].partition(";")[0]}
        page = await self._client.request("GET", "/inbox", headers=self._cookie)
        self._csrf = re.findall(r'name="csrf" value="(\w+)"', page)[0]

    async def press_on_session(self, session_ref: str, action: str) -> None:
        """Stop or resume in the inbox. A press in Slack could be held up, and arrive after the next one."""
        await self._client.request(
            "POST",
            f"/inbox/sessions/{session_ref}",
            expected=(200, 303),  # the first says that it was done already
            headers=self._cookie,
            data={"csrf": self._csrf, "do": action},
            allow_redirects=False,
        )
