"""The fault run: agents ask and people answer, while servers, the database, its disk, Slack and SMTP keep failing.

    python -m benchmarks.chaos [--short] [--only sqlite|postgresql]

Everything is checked from outside: by what agents and people were told, and by what Slack and the mail server hold.
"""

import argparse
import asyncio
import copy
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from benchmarks.disk import Disk, small_disk
from bridge.service import http_server
from tests.fakes import slack_people
from tests.fakes import slack_rules as rules
from tests.fakes.machine import free_port
from tests.fakes.postgres import Postgres
from tests.world import DEPLOY, KEY, World, eventually

AGENTS = 100
FAULT_RATE = 0.02
LONGEST_RUN, LONGEST_SETTLING = 3_600, 180
POST_FAULTS = ["took+drop", "took+500", "took+internal_error", "drop", 503, "service_unavailable"]


class Chaos:
    def __init__(self, world: World, postgres: Postgres | None, disk: Disk | None, questions: int, blows: int) -> None:
        """A blow is a `kill -9` or, given a disk, filling it."""
        self.world, self.postgres, self.disk, self.questions, self.blows = world, postgres, disk, questions, blows
        self.chance = random.Random(1)
        self.ports = [free_port() for _ in range(2 if postgres else 1)]
        self.asked: dict[int, dict[str, Any]] = {}
        self.told: dict[str, set[str]] = defaultdict(set)  # every outcome that anyone was given, by ref
        self.cards: dict[str, list[Any]] = defaultdict(list)
        self.mails: dict[str, list[str]] = defaultdict(list)
        self.faults: Counter[str] = Counter()
        self.done = self.refused = self._read_cards = self._read_mails = 0

    async def run(self) -> bool:
        world, started = self.world, time.monotonic()
        world.with_slack().with_email(
            secret_key="shared", max_open=10_000, database_url=self.postgres and self.postgres.new_database()
        )
        world.slack.fault_for = self._slack_fault
        self.servers = [await world.spawn(port=port) for port in self.ports]
        numbers = iter(range(self.questions))
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as self.http:
            async with asyncio.timeout(LONGEST_RUN), asyncio.TaskGroup() as group:
                group.create_task(self._break_things())
                for _ in range(AGENTS):
                    group.create_task(self._agent(numbers))
            world.slack.fault_for = lambda method: None
            return await self._check(time.monotonic() - started)

    def _slack_fault(self, method: str) -> Any:
        if method.startswith(("chat.", "conversations.history")) and self.chance.random() < FAULT_RATE:
            fault = 429 if self.chance.random() < 0.1 else self.chance.choice(POST_FAULTS)
            self.faults["Slack " + str(fault).removeprefix("took+")] += 1
            return fault
        return None

    async def _break_things(self) -> None:
        for blow in range(self.blows):
            while self.done < (blow + 0.5) * self.questions / (self.blows + 1):
                await asyncio.sleep(0.05)
            await asyncio.sleep(self.chance.uniform(0.2, 0.7))
            if self.disk:
                await self._fill(self.disk, crash=blow % 2 == 1)
            else:
                if blow % 10 == 1:
                    await self._crash_database()
                await self._kill()
            self.world.smtp.rcpt_replies.extend(["451 try again"] * 2)
            self.world.smtp.data_replies.append("452 no room")
            self.faults["SMTP 4xx"] += 3

    async def _kill(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        index = self.chance.randrange(len(self.ports))
        await self.servers[index].end()
        meanwhile()
        self.servers[index] = await self.world.spawn(port=self.ports[index])
        self.faults["kill -9"] += 1

    async def _crash_database(self) -> None:
        if self.postgres:
            await asyncio.to_thread(self.postgres.stop)
            await asyncio.to_thread(self.postgres.start)
            self.faults["database crashes"] += 1

    async def _fill(self, disk: Disk, *, crash: bool) -> None:
        """Until calls are refused. A crash at that point would show an acknowledgement that was only in memory."""
        refused = self.refused
        await asyncio.to_thread(disk.fill)
        await eventually(lambda: self.refused > refused, 60)
        await asyncio.sleep(2)
        self.faults["full disks"] += 1
        if crash and not self.postgres:
            await self._kill(meanwhile=disk.free)
            return
        disk.free()
        if crash or (self.postgres and not self.postgres.is_running()):  # PostgreSQL stops when its log cannot grow
            await self._crash_database()

    async def _request(self, method: str, path: str, **request: Any) -> Any:
        """Try either replica until one answers."""
        while True:
            url = f"http://127.0.0.1:{self.chance.choice(self.ports)}{path}"
            try:
                async with self.http.request(
                    method, url, headers={"Authorization": f"Bearer {KEY}"}, **request
                ) as response:
                    if response.status != 503:
                        assert response.status == 200, (path, response.status, await response.text())
                        return await (response.json() if path.startswith("/api") else response.text())
                    self.refused += 1
            except aiohttp.ClientError:
                pass
            await asyncio.sleep(0.3)

    async def _agent(self, numbers: Any) -> None:
        for number in numbers:
            given = DEPLOY | {"question": f"Deploy {number}?", "holdSeconds": 0}
            result = self.asked[number] = await self._request("POST", "/api/v1/questions", json=given)
            ways = self.chance.choice([[self._click], [self._press], [self._click, self._press]])
            people = asyncio.gather(*(way(result["ref"]) for way in ways))
            while result["status"] == "pending":
                result = await self._request("GET", f"/api/v1/questions/{result['questionId']}?wait=20")
            self.told[result["ref"]].add(result["answer"]["text"])
            await people
            self.done += 1

    def _read_new(self) -> None:
        for message in self.world.slack.messages[self._read_cards :]:
            self.cards[message["text"].partition(":")[0]].append((message, copy.copy(message)))
        for mail in self.world.smtp.mails[self._read_mails :]:
            if mail["In-Reply-To"] is None:
                self.mails[re.findall(r"Q-\d+", mail["Subject"])[0]].append(urlsplit(mail.link("Production")).path)
        self._read_cards, self._read_mails = len(self.world.slack.messages), len(self.world.smtp.mails)

    async def _arrives(self, place: dict[str, list[Any]], ref: str) -> bool:
        """A card is not sent once its question has been answered elsewhere."""
        while not (place[ref] or self.told[ref]):
            await asyncio.sleep(0.1)
            self._read_new()
        return bool(place[ref])

    async def _click(self, ref: str) -> None:
        slack = self.world.slack
        while await self._arrives(self.cards, ref) and "Staging" in rules.labels(card := self.cards[ref][0][1]):
            payload = self.world.people.click_payload(card, "Staging")
            payload["response_url"] = f"{slack.url}/respond/{ref}"
            try:
                await self.world.people.deliver("interactive", payload)
            except (TimeoutError, IndexError, ConnectionError):  # no acknowledgement, so the person clicks again
                await asyncio.sleep(0.3)
                continue
            # An acknowledged click has been committed, unless the person is told otherwise.
            state = await self._request("GET", f"/api/v1/questions/{ref}/timeline")
            if state["status"] != "pending":
                self.told[ref].add(state["answer"]["text"])
                return
            await asyncio.sleep(1)
            if not any(note["user"] == ref and "try again" in note["text"] for note in slack.private):
                self.told[ref].add("(lost)")

    async def _press(self, ref: str) -> None:
        if await self._arrives(self.mails, ref):
            page = await self._request("POST", self.mails[ref][0], data={"do": "choose", "o": "1"})
            self.told[ref].add(re.findall(r'class="said">(\w+)', page)[0])

    async def _check(self, seconds: float) -> bool:
        for _ in range(LONGEST_SETTLING):
            async with self.http.get(
                f"http://127.0.0.1:{self.ports[0]}/metrics", headers={"Authorization": f"Bearer {KEY}"}
            ) as page:
                if "askbridge_outbox_size 0.0" in await page.text():
                    break
            await asyncio.sleep(1)
        self._read_new()
        problems = Counter(
            dict.fromkeys(
                ("acknowledged and lost", "two outcomes", "cards left live or wrong", "doubled Slack cards"), 0
            )
        )
        via: Counter[str] = Counter()
        for number, asked in self.asked.items():
            final = await self._request("GET", f"/api/v1/questions/{asked['questionId']}/timeline")
            ref, text = asked["ref"], final["answer"] and final["answer"]["text"]
            via[final["answer"] and final["answer"]["via"]] += 1
            closings = [event for event in final["events"] if event["type"] == "answered"]
            problems["acknowledged and lost"] += (
                final["question"] != f"Deploy {number}?" or not text or "(lost)" in self.told[ref]
            )
            problems["two outcomes"] += self.told[ref] - {"(lost)"} != {text} or len(closings) != 1
            problems["cards left live or wrong"] += any(
                rules.labels(c) or f"✅ {text}" not in rules.shown(c) for c, _ in self.cards[ref]
            )
            problems["doubled Slack cards"] += len(self.cards[ref]) > 1
        problems["doubled Slack cards"] += len(
            {ref for ref, cards in self.cards.items() if cards} - {a["ref"] for a in self.asked.values()}
        )
        name = ("PostgreSQL" if self.postgres else "SQLite") + (", on a disk that fills" if self.disk else "")
        print(f"{name}: {len(self.asked):,} questions, {self.refused:,} calls refused with 503, {seconds:.0f} s")
        print(f"  answered via: {dict(via)}\n  faults: {dict(sorted(self.faults.items()))}\n  {dict(problems)}")
        print(f"  doubled emails: {sum(len(copies) > 1 for copies in self.mails.values())}", flush=True)
        return not problems.total() and len(self.asked) == self.questions


async def run(database: str, questions: int, blows: int, disk: Disk | None = None) -> bool:
    postgres = Postgres(durable=True, inside=disk and disk.folder) if database == "postgresql" else None
    try:
        with tempfile.TemporaryDirectory(prefix="askbridge-chaos-", dir=disk and disk.folder) as folder:
            async with World(Path(folder)) as world:
                return await Chaos(world, postgres, disk, questions, blows).run()
    finally:
        if postgres:
            postgres.remove()


async def main(databases: list[str], *, short: bool) -> bool:
    slack_people.ACK_SECONDS = 3
    if short:
        return all([await run(database, 300, 3) for database in databases])
    passed = [await run(database, 5_000, 50) for database in databases]
    with small_disk() as disk:
        if disk is None:
            print("The full disk is skipped: it needs root, to mount a tmpfs.")
        passed += [await run(database, 1_000, 4, disk) for database in databases if disk]
    return all(passed)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--short", action="store_true", help="300 questions and 3 kills on each database")
    arguments.add_argument("--only", choices=["sqlite", "postgresql"])
    given = arguments.parse_args()
    sys.exit(not http_server.run(main([given.only] if given.only else ["sqlite", "postgresql"], short=given.short)))
