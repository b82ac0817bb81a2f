"""The agents and people of the fault run, and the check of what they were told."""

import asyncio
import copy
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from benchmarks.chaos.blows import Blows
from benchmarks.disk import Disk
from tests.fakes import slack_rules as rules
from tests.fakes.postgres import Postgres
from tests.fakes.slack import ANA, BEN, CHANNEL
from tests.fakes.stalls import Relay
from tests.world import ANA_MAIL, DEPLOY, KEY, World

AGENTS = 100
LONGEST_RUN, LONGEST_SETTLING = 7_200, 180
TEAM = f"""
people.ana = {{ slack = "{ANA}", email = "{ANA_MAIL}" }}
people.ben = {{ slack = "{BEN}" }}
routes.default = {{ ask = ["ana", "ben"], slack_channel = "{CHANNEL}" }}
"""
RULES = (
    *("acknowledged and lost", "two outcomes", "cards left live or wrong"),
    *("defaults over a timely answer", "outcomes from a replaced vote", "cards of no question"),
)
UNACKNOWLEDGED = (TimeoutError, IndexError, ConnectionError)


class Chaos:
    def __init__(self, world: World, postgres: Postgres | None, disk: Disk | None, questions: int, blows: int) -> None:
        """A blow is a kill or a stall or, given a disk, filling it."""
        self.world, self.postgres, self.disk, self.questions, self.blow_count = world, postgres, disk, questions, blows
        self.chance = random.Random(1)
        self.asked: dict[int, dict[str, Any]] = {}
        self.told: dict[str, set[str]] = defaultdict(set)  # every outcome that anyone was given, by ref
        self.answered_in_time: set[str] = set()
        self.cards: dict[str, list[Any]] = defaultdict(list)
        self.mails: dict[str, list[str]] = defaultdict(list)
        self.dealt = self.refused = self._read_cards = self._read_mails = 0

    async def run(self) -> bool:
        world, started = self.world, time.monotonic()
        (world.folder / "team.toml").write_text(TEAM)
        world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
        world.set(secret_key="shared", max_open=10_000, team_file=world.folder / "team.toml")
        numbers = iter(range(self.questions))
        async with (
            Relay(self.postgres.port) if self.postgres else nullcontext() as relay,
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as self.http,
        ):
            self.blows = Blows(world, self.postgres, relay)
            await self.blows.start()
            self.ports = self.blows.ports
            async with asyncio.timeout(LONGEST_RUN), asyncio.TaskGroup() as group:
                group.create_task(self._break_things())
                for _ in range(AGENTS):
                    group.create_task(self._agent(numbers))
            world.slack.fault_for = lambda method: None
            return await self._check(time.monotonic() - started)

    def _share(self, blows: float) -> float:
        """How many questions go with this many blows. Each side waits for the other, so every blow meets traffic."""
        return blows * self.questions / (self.blow_count + 1)

    async def _break_things(self) -> None:
        for number in range(self.blow_count):
            while len(self.asked) < self._share(number + 0.5):
                await asyncio.sleep(0.05)
            await asyncio.sleep(self.chance.uniform(0.05, 0.4))
            self.dealt += 1
            if self.disk:
                await self.blows.fill(self.disk, lambda: self.refused, crash=number % 2 == 1)
            else:
                await self.blows.deal(number)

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
            while number > self._share(self.dealt + 1):
                await asyncio.sleep(0.1)
            terms, ways = self._plan()
            given = DEPLOY | {"question": f"Deploy {number}?", "holdSeconds": 0, "idempotencyKey": str(number)} | terms
            result = self.asked[number] = await self._request("POST", "/api/v1/questions", json=given)
            people = asyncio.gather(*(way(result["ref"], result) for way in ways))
            while result["status"] == "pending":
                result = await self._request("GET", f"/api/v1/questions/{result['questionId']}?wait=20")
            self.told[result["ref"]].add(_outcome(result))
            await people

    def _plan(self) -> tuple[dict[str, Any], list[Any]]:
        """Choose a question's terms, and what people do about it."""
        kind = self.chance.random()
        if kind < 0.2:
            terms = {"expiresInSeconds": self.chance.uniform(2, 6), "defaultOption": "staging"}
            return terms, self.chance.choice([[], [self._at_the_last_moment], [self._at_the_last_moment]])
        if kind < 0.3:
            return {"quorum": 2}, [self._change_votes]
        return {}, self.chance.choice([[self._click], [self._press], [self._click, self._press]])

    def _read_new(self) -> None:
        for message in self.world.slack.messages[self._read_cards :]:
            if "thread_ts" not in message:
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

    async def _card(self, ref: str) -> Any:
        """Give the card as it was first drawn, if it was drawn open."""
        arrived = await self._arrives(self.cards, ref)
        return self.cards[ref][0][1] if arrived and "Staging" in rules.labels(self.cards[ref][0][1]) else None

    async def _clicked(self, ref: str, card: Any, label: str, user: str = ANA) -> dict[str, Any]:
        """Click until Slack shows it as acknowledged, and give the question as it then is."""
        while True:
            payload = self.world.people.click_payload(card, label, user)
            payload["response_url"] = f"{self.world.slack.url}/respond/{ref}"
            with suppress(*UNACKNOWLEDGED):
                await self.world.people.deliver("interactive", payload)
                return await self._request("GET", f"/api/v1/questions/{ref}/timeline")
            await asyncio.sleep(0.3)

    async def _click(self, ref: str, _: object) -> None:
        while card := await self._card(ref):
            # An acknowledged click has been committed, unless the person is told otherwise.
            state = await self._clicked(ref, card, "Staging")
            if state["status"] != "pending":
                self.told[ref].add(_outcome(state))
                return
            self.told[ref].add("(lost)")
            await asyncio.sleep(1)

    async def _press(self, ref: str, _: object) -> None:
        if await self._arrives(self.mails, ref):
            page = await self._request("POST", self.mails[ref][0], data={"do": "choose", "o": "1"})
            self.told[ref].add(re.findall(r'class="said">(\w+)', page)[0])

    async def _at_the_last_moment(self, ref: str, asked: dict[str, Any]) -> None:
        """Answer once, against the default: by a click, by the page, or by a reply whose event comes late."""
        deadline, way = datetime.fromisoformat(asked["expiresAt"]).timestamp(), self.chance.randrange(3)
        card = await self._card(ref)
        await asyncio.sleep(deadline - time.time() - self.chance.uniform(0.1, 2))
        self._read_new()
        if card is None or time.time() > deadline - 0.05:
            return
        with suppress(*UNACKNOWLEDGED, aiohttp.ClientError):
            if way == 0 and self.world.slack.sockets:  # with none, Slack itself says that the app is away
                self.answered_in_time.add(ref)
                await self.world.people.click(card, "Production")
            elif way == 1 and self.mails[ref]:
                url = f"http://127.0.0.1:{self.chance.choice(self.ports)}{self.mails[ref][0]}"
                async with self.http.post(url, data={"do": "choose", "o": "1"}):
                    self.answered_in_time.add(ref)
            elif way == 2:
                event = self.world.people.write(card, "2")
                self.answered_in_time.add(ref)
                await asyncio.sleep(self.chance.uniform(0, 5))
                await self.world.people.event(event, retry=1)

    async def _change_votes(self, ref: str, _: object) -> None:
        """Ana's typed vote for Staging arrives after her click on Production, when Ben has voted for Staging."""
        card = await self._card(ref)
        late = self.world.people.write(card, "1")
        await asyncio.sleep(0.01)
        await self._vote(ref, card, "Production", ANA)
        await self._vote(ref, card, "Staging", BEN)
        with suppress(*UNACKNOWLEDGED):
            await self.world.people.event(late, retry=1)
        await self._vote(ref, card, "Production", BEN)

    async def _vote(self, ref: str, card: Any, label: str, user: str) -> None:
        while True:
            state = await self._clicked(ref, card, label, user)
            votes = {(vote["by"], vote["value"]) for vote in state["votes"]}
            if state["status"] != "pending" or (user[1:].lower(), label.lower()) in votes:
                return

    async def _check(self, seconds: float) -> bool:
        for _ in range(LONGEST_SETTLING):
            async with self.http.get(
                f"http://127.0.0.1:{self.ports[0]}/metrics", headers={"Authorization": f"Bearer {KEY}"}
            ) as page:
                if "askbridge_outbox_size 0.0" in await page.text():
                    break
            await asyncio.sleep(1)
        self._read_new()
        problems, closed = Counter(dict.fromkeys(RULES, 0)), Counter[str]()
        warned = {note["user"] for note in self.world.slack.private if "try again" in note["text"]}
        for number, asked in self.asked.items():
            final = await self._request("GET", f"/api/v1/questions/{asked['questionId']}/timeline")
            ref, outcome, via = asked["ref"], _outcome(final), (final["answer"] or {}).get("via", final["status"])
            closed[via] += 1
            closings = [event for event in final["events"] if event["type"] in ("answered", "expired")]
            lost = "(lost)" in self.told[ref] and ref not in warned
            shown = "Expired" if outcome == "expired" else outcome
            broken = (
                final["question"] != f"Deploy {number}?" or lost or not (final["answer"] or final["expiresAt"]),
                self.told[ref] - {"(lost)"} != {outcome} or len(closings) != 1,
                any(rules.labels(card) or shown not in rules.shown(card) for card, _ in self.cards[ref]),
                via == "default" and ref in self.answered_in_time,
                final["quorum"] > 1 and outcome != "Production",
            )
            for rule in (rule for rule, is_broken in zip(RULES, broken, strict=False) if is_broken):
                problems[rule] += 1
                print(f"{ref}: {rule}: {[(event['at'], event['summary']) for event in final['events']]}")
        refs = {asked["ref"] for asked in self.asked.values()}
        problems[RULES[-1]] += sum(bool(cards) and ref not in refs for ref, cards in self.cards.items())
        name = ("PostgreSQL" if self.postgres else "SQLite") + (", on a disk that fills" if self.disk else "")
        doubled = [sum(len(copies) > 1 for copies in place.values()) for place in (self.cards, self.mails)]
        print(f"{name}: {len(self.asked):,} questions, {self.refused:,} calls refused with 503, {seconds:.0f} s")
        print(f"  closed by: {dict(closed)}; {len(self.answered_in_time)} answers just before a default")
        print(f"  faults: {dict(sorted(self.blows.faults.items()))}\n  {dict(problems)}")
        print(f"  doubled Slack cards: {doubled[0]}; doubled emails: {doubled[1]}", flush=True)
        return not problems.total() and len(self.asked) == self.questions


def _outcome(result: dict[str, Any]) -> str:
    return result["answer"]["text"] if result["answer"] else result["status"]
