"""The agents and people of the fault run, and the check of what they were told."""

import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, closing, suppress
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from benchmarks.chaos import conversations, sessions
from benchmarks.chaos.blows import Blows
from benchmarks.chaos.client import Client
from benchmarks.chaos.conversations import Conversation
from benchmarks.chaos.listeners import Listeners, whole_log
from benchmarks.chaos.people import UNACKNOWLEDGED, Lost, People
from benchmarks.chaos.sessions import Session
from benchmarks.disk import Disk
from bridge.core import agents
from bridge.service.open_core import open_core
from bridge.settings.model import load_settings
from tests.fakes import slack_rules as rules
from tests.fakes.postgres import Postgres
from tests.fakes.slack import ANA, BEN, CHANNEL
from tests.fakes.webhook import Receiver
from tests.world import ANA_MAIL, DEPLOY, World

AGENTS = 100
LONGEST_RUN, LONGEST_SETTLING = 7_200, 180
TEAM = f"""
people.ana = {{ slack = "{ANA}", email = "{ANA_MAIL}" }}
people.ben = {{ slack = "{BEN}" }}
routes.default = {{ ask = ["ana", "ben"], slack_channel = "{CHANNEL}" }}
"""
# The cards of questions with a deadline go ahead of these. Behind the queue, they would come too late to be answered.
UNHURRIED = {"urgency": "normal"}
RULES = (
    *("acknowledged and lost", "two outcomes", "cards left live or wrong"),
    *("defaults over a timely answer", "outcomes from a replaced vote", "cards of no question"),
)
# Of every 20 questions, one comes with a conversation and one from a session.
SCRIPTS_EVERY = 20
SCRIPTS: dict[int, type[Conversation | Session]] = {5: Conversation, 15: Session}


class Chaos:
    def __init__(self, world: World, postgres: Postgres | None, disk: Disk | None, questions: int, blows: int) -> None:
        """A blow is a kill or a stall or, given a disk, filling it."""
        self.world, self.postgres, self.disk, self.questions, self.blow_count = world, postgres, disk, questions, blows
        self.chance = random.Random(1)
        self.asked: dict[int, dict[str, Any]] = {}
        self.told: dict[str, set[str]] = defaultdict(set)  # every outcome that anyone was given, by ref
        self.answered_in_time: set[str] = set()
        self.played: list[Conversation | Session] = []
        self.cut_short: dict[Conversation | Session, str] = {}  # with the rule that was broken
        self.mails: dict[str, list[str]] = defaultdict(list)
        self.begun = self.dealt = self._read_mails = 0

    async def run(self) -> bool:
        world, started = self.world, time.monotonic()
        (world.folder / "team.toml").write_text(TEAM)
        world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
        world.set(secret_key="shared", max_open=10_000, team_file=world.folder / "team.toml")
        numbers = iter(range(self.questions))
        async with AsyncExitStack() as stack:
            stack.callback(self._print_crashes)
            await self._start(stack)
            streaming = asyncio.create_task(self.listeners.read_stream())
            stack.callback(streaming.cancel)
            async with asyncio.timeout(LONGEST_RUN), asyncio.TaskGroup() as group:
                group.create_task(self._break_things())
                for _ in range(AGENTS):
                    group.create_task(self._agent(numbers))
            world.slack.fault_for = lambda method: None
            if streaming.done():
                streaming.result()
            return await self._check(time.monotonic() - started)

    async def _start(self, stack: AsyncExitStack) -> None:
        receiver = await stack.enter_async_context(Receiver())
        self.world.set(**receiver.settings)
        self.blows = Blows(self.world, self.postgres)
        await self.blows.start(stack)
        http = await stack.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
        self.client = Client(http, self.blows.ports)
        self.people = People(self.world, self.client)
        self.listeners = Listeners(self.client, receiver)
        await self.people.sign_in()
        await _give_owner(self.world)

    def _print_crashes(self) -> None:
        lines = (line for process in self.world.processes for line in process.output.splitlines())
        for line in [line for line in lines if "Traceback" in line][:3]:
            print(line.replace("\\n", "\n"))

    def _share(self, blows: float) -> float:
        """How many questions go with this many blows. Each side waits for the other, so every blow meets traffic."""
        return blows * self.questions / (self.blow_count + 1)

    async def _break_things(self) -> None:
        for number in range(self.blow_count):
            while self.begun < self._share(number + 0.5):
                await asyncio.sleep(0.05)
            await asyncio.sleep(self.chance.uniform(0.05, 0.4))
            self.dealt += 1
            if self.disk:
                await self.blows.fill(self.disk, lambda: self.client.refused, crash=number % 2 == 1)
            else:
                await self.blows.deal(number)

    async def _agent(self, numbers: Any) -> None:
        for number in numbers:
            while number > self._share(self.dealt + 1):
                await asyncio.sleep(0.1)
            self.begun += 1
            if script := SCRIPTS.get(number % SCRIPTS_EVERY):
                await self._play(script(number, self.client, self.people))
            else:
                await self._ask(number)

    async def _play(self, script: Conversation | Session) -> None:
        try:
            await script.play()
            self.played.append(script)
        except Lost as lost:
            self.cut_short[script] = str(lost)

    async def _ask(self, number: int) -> None:
        terms, ways = self._plan()
        given = DEPLOY | {"question": f"Deploy {number}?", "holdSeconds": 0, "idempotencyKey": str(number)} | terms
        result = self.asked[number] = await self.client.request("POST", "/api/v1/questions", json=given)
        people = asyncio.gather(*(way(result["ref"], result) for way in ways))
        while result["status"] == "pending":
            result = await self.client.read(result["questionId"], wait=20)
        self.told[result["ref"]].add(_outcome(result))
        await people

    def _plan(self) -> tuple[dict[str, Any], list[Any]]:
        """Choose a question's terms, and what people do about it."""
        kind = self.chance.random()
        if kind < 0.2:
            terms = {"expiresInSeconds": self.chance.uniform(2, 6), "defaultOption": "staging"}
            return terms, self.chance.choice([[], [self._at_the_last_moment], [self._at_the_last_moment]])
        if kind < 0.3:
            return UNHURRIED | {"quorum": 2}, [self._change_votes]
        return UNHURRIED, self.chance.choice([[self._click], [self._press], [self._click, self._press]])

    def _read_new(self) -> None:
        self.people.look()
        for mail in self.world.smtp.mails[self._read_mails :]:
            if mail["In-Reply-To"] is None:
                self.mails[re.findall(r"Q-\d+", mail["Subject"])[0]].append(urlsplit(mail.link("Production")).path)
        self._read_mails = len(self.world.smtp.mails)

    async def _arrives(self, place: dict[str, list[Any]], ref: str) -> bool:
        """A card is not sent once its question has been answered elsewhere."""
        while not (place[ref] or self.told[ref]):
            await asyncio.sleep(0.1)
            self._read_new()
        return bool(place[ref])

    async def _card(self, ref: str) -> Any:
        """Give the card as it was first drawn, if it was drawn open."""
        arrived = await self._arrives(self.people.cards, ref)
        return (
            self.people.cards[ref][0][1]
            if arrived and "Staging" in rules.labels(self.people.cards[ref][0][1])
            else None
        )

    async def _click(self, ref: str, _: object) -> None:
        while card := await self._card(ref):
            # An acknowledged click has been committed, unless the person is told otherwise.
            state = await self.people.click(ref, card, "Staging")
            if state["status"] != "pending":
                self.told[ref].add(_outcome(state))
                return
            self.told[ref].add("(lost)")
            await asyncio.sleep(1)

    async def _press(self, ref: str, _: object) -> None:
        if await self._arrives(self.mails, ref):
            page = await self.client.request("POST", self.mails[ref][0], data={"do": "choose", "o": "1"})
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
                url = self.client.url(self.mails[ref][0])
                async with self.client.http.post(url, data={"do": "choose", "o": "1"}):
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
            state = await self.people.click(ref, card, label, user)
            votes = {(vote["by"], vote["value"]) for vote in state["votes"]}
            if state["status"] != "pending" or (user[1:].lower(), label.lower()) in votes:
                return

    async def _check(self, seconds: float) -> bool:
        for _ in range(LONGEST_SETTLING):
            if "askbridge_outbox_size 0.0" in await self.client.request("GET", "/metrics"):
                break
            await asyncio.sleep(1)
        self._read_new()
        problems, closed = Counter(dict.fromkeys(RULES, 0)), Counter[str]()
        warned = {note["user"] for note in self.world.slack.private if "try again" in note["text"]}
        for number, asked in self.asked.items():
            final = await self.client.timeline(asked["questionId"])
            ref, outcome, via = asked["ref"], _outcome(final), (final["answer"] or {}).get("via", final["status"])
            closed[via] += 1
            closings = [event for event in final["events"] if event["type"] in ("answered", "expired")]
            lost = "(lost)" in self.told[ref] and ref not in warned
            shown = "Expired" if outcome == "expired" else outcome
            broken = (
                final["question"] != f"Deploy {number}?" or lost or not (final["answer"] or final["expiresAt"]),
                self.told[ref] - {"(lost)"} != {outcome} or len(closings) != 1,
                any(rules.labels(card) or shown not in rules.shown(card) for card, _ in self.people.cards[ref]),
                via == "default" and ref in self.answered_in_time,
                final["quorum"] > 1 and outcome != "Production",
            )
            for rule in (rule for rule, is_broken in zip(RULES, broken, strict=False) if is_broken):
                problems[rule] += 1
                print(f"{ref}: {rule}: {[(event['at'], event['summary']) for event in final['events']]}")
        refs = {asked["ref"] for asked in self.asked.values()}
        refs |= {ref for script in (*self.played, *self.cut_short) for ref in script.refs()}
        log = await whole_log(self.world)
        problems.update(await self._check_scripts(log))
        problems.update(await self.listeners.problems(log))
        code, _, fault = await self.world.command("audit", "verify")
        problems["faults in the record"] = int(code != 0)
        print(fault, end="")
        problems[RULES[-1]] += sum(bool(cards) and ref not in refs for ref, cards in self.people.cards.items())
        name = ("PostgreSQL" if self.postgres else "SQLite") + (", on a disk that fills" if self.disk else "")
        doubled = [sum(len(copies) > 1 for copies in place.values()) for place in (self.people.cards, self.mails)]
        print(f"{name}: {self.begun:,} questions, {self.client.refused:,} calls refused with 503, {seconds:.0f} s")
        print(f"  closed by: {dict(closed)}; {len(self.answered_in_time)} answers just before a default")
        self._print_mix(len(log))
        print(f"  faults: {dict(sorted(self.blows.faults.items()))}\n  {dict(problems)}")
        print(f"  doubled Slack cards: {doubled[0]}; doubled emails: {doubled[1]}", flush=True)
        return not problems.total() and self.begun == self.questions

    async def _check_scripts(self, log: list[dict[str, Any]]) -> Counter[str]:
        problems = Counter(dict.fromkeys((*conversations.RULES, *sessions.RULES), 0))
        broken = list(self.cut_short.items())
        for script in self.played:
            broken += [(script, rule) for rule in await script.broken_rules(log)]
        for script, rule in broken:
            problems[rule] += 1
            events = [(event["at"], event["ref"], event["type"]) for event in log if event.get("ref") in script.refs()]
            print(f"{script.ref}: {rule}: {events}")
        return problems

    def _print_mix(self, events: int) -> None:
        talks = [script for script in self.played if isinstance(script, Conversation)]
        doubled = sum(talk.is_doubled_in_slack() for talk in talks)
        print(f"  {len(talks)} conversations, {doubled} with a doubled Slack message", end="; ")
        print(f"{len(self.played) - len(talks)} sessions")
        print(f"  {events:,} events, streamed over {self.listeners.connections} connections", end="; ")
        print(f"{self.listeners.repeated_webhooks()} webhooks repeated")


async def _give_owner(world: World) -> None:
    """Make Ana the owner of the default key's sessions, as `connect --owner` does."""
    core = open_core(load_settings(world.env))
    with closing(core.db):
        await core.write(agents.set_owner, "default", "ana")
        await core.db.finish()


def _outcome(result: dict[str, Any]) -> str:
    return result["answer"]["text"] if result["answer"] else result["status"]
