"""A followed session, as its hooks and its waiter speak for it, and its owner who leads it from afar."""

import asyncio
import re
import uuid
from collections import Counter
from typing import Any

from benchmarks.chaos.client import Client
from benchmarks.chaos.people import Lost, People, comes
from tests.fakes import slack_rules as rules
from tests.world import DEPLOY

NEWS, INSTRUCTIONS, STOPS = "news lost or doubled", "instructions lost or doubled", "stops lost or doubled"
RULES = (NEWS, INSTRUCTIONS, STOPS)
RESUMED = "resumed"
# Longer than the patience of the people, so that a wait which nothing wakes shows as lost news.
HOLD_SECONDS = 280


class Session:
    """It asks and ends its turn. The owner answers late, instructs it, stops it, instructs it again and resumes it."""

    def __init__(self, number: int, client: Client, people: People) -> None:
        self._number = number
        self._client = client
        self._people = people
        self._folder = f"shop-{number}"
        self._about = {"sessionId": f"s{number}", "client": "claude-code", "folder": f"/srv/{self._folder}"}
        self._about |= {"canWake": True, "follow": True}
        self._instructions = [f"Open a pull request for {number}", f"Then tidy up after {number}"]
        self._told: Counter[str] = Counter()  # by ref, and RESUMED
        self._read: dict[str, Any] = {}  # the latest result, by ref
        self._is_stopped = False
        self._session_ref = self._notice = self.ref = ""

    def refs(self) -> list[str]:
        return self._people.refs_in(self._folder)

    async def play(self) -> None:
        await self._report("start")
        self.ref = (await self._ask("first"))["ref"]
        await self._report("turn_end", lastMessage=f"Number {self._number} is ready.", delay=0)
        tasks = [asyncio.create_task(self._waiter()), asyncio.create_task(self._owner())]
        ended, going = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in going:
            task.cancel()
        for task in ended:
            task.result()

    async def _ask(self, key: str, status: int = 200) -> Any:
        given = DEPLOY | {"question": f"Deploy {self._number}?", "holdSeconds": 0, "idempotencyKey": key}
        given["sessionId"] = self._about["sessionId"]
        return await self._client.request("POST", "/api/v1/questions", json=given, expected=(status,))

    async def _report(self, event: str, **more: Any) -> Any:
        return await self._client.request("POST", "/hooks/session", json=self._about | {"event": event} | more)

    async def _waiter(self) -> None:
        while True:
            known = {"news": False, "stopped": self._is_stopped, "holdSeconds": HOLD_SECONDS}
            standing = await self._client.request("POST", "/hooks/session/wait", json=self._about | known)
            if standing["stopped"] and not self._is_stopped:
                await self._report("refused")
            self._is_stopped = bool(standing["stopped"])
            if standing["news"]:
                await self._collect()

    async def _collect(self, *, again: bool = False) -> None:
        text = (await self._report("look", collect=uuid.uuid4().hex, again=again))["text"] or ""
        refs = set(re.findall(r"Q-\d+", text))
        self._told.update(refs)
        self._told[RESUMED] += RESUMED in text
        for ref in refs:
            self._read[ref] = await self._client.read(ref)

    async def _owner(self) -> None:
        card = await comes(lambda: self._people.card(self.ref), NEWS)
        await self._people.answer(self.ref, card)
        await comes(lambda: self._read.get(self.ref, {}).get("answer"), NEWS)
        self._notice = await comes(lambda: next((ref for ref in self.refs() if ref != self.ref), None), INSTRUCTIONS)
        notice = self._people.card(self._notice)
        self._session_ref = re.findall(r"\bS-\d+", rules.shown(notice))[0]
        first, second = self._instructions
        await self._people.write(notice, first)
        await comes(lambda: first in self._instructions_read(), INSTRUCTIONS)
        await self._people.press_on_session(self._session_ref, "stop")
        await comes(lambda: self._is_stopped, STOPS)
        await self._ask("while stopped", status=409)
        await self._people.write(notice, second)
        await self._collect()
        if second in self._instructions_read():
            raise Lost(STOPS)
        await self._people.press_on_session(self._session_ref, "resume")
        await comes(lambda: self._told[RESUMED], STOPS)
        await comes(lambda: second in self._instructions_read(), INSTRUCTIONS)

    def _instructions_read(self) -> list[str]:
        return [comment["text"] for comment in self._read.get(self._notice, {}).get("comments", [])]

    async def broken_rules(self, log: list[dict[str, Any]]) -> list[str]:
        await self._collect(again=True)
        self._read[self._notice] = await self._client.read(self._notice)
        logged = Counter(event["type"] for event in log if event.get("session") == self._session_ref)
        broken = []
        if self._told != {self.ref: 1, self._notice: 2, RESUMED: 1} or logged["session_told"] != 3:
            broken.append(NEWS)
        if self._instructions_read() != self._instructions:
            broken.append(INSTRUCTIONS)
        if logged["session_stopped"] != 1 or logged["session_resumed"] != 1:
            broken.append(STOPS)
        return broken
