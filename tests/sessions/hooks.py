"""Calling the server as a session's hooks do."""

import asyncio
import uuid

from bridge.sessions import people
from channels.values import Sender
from tests.fakes import slack as fake
from tests.world import KEY, eventually

ANA = Sender("slack", fake.ANA)
BEN = Sender("slack", fake.BEN)
TEAM = f"""
[people.ana]
slack = "{fake.ANA}"
email = "ana@example.test"

[people.ben]
slack = "{fake.BEN}"

[routes.default]
ask = ["ana", "ben"]
"""


class Session:
    """One session of an agent program."""

    def __init__(self, world, name="s1", folder="/srv/shop", key=KEY, **about):
        self.world = world
        self.name = name
        self.key = key
        self.about = {"sessionId": name, "client": "claude-code", "folder": folder, "host": "desk", "canWake": True}
        self.about |= about

    async def report(self, event, **more):
        response = await self.world.rest("POST", "/hooks/session", self.key, json=self.about | {"event": event} | more)
        assert response.status_code == 200, response.text
        return response.json()

    async def collect(self, event="look"):
        return (await self.report(event, collect=uuid.uuid4().hex))["text"]

    async def wait(self, **known):
        body = self.about | {"news": False, "stopped": False} | known
        return (await self.world.rest("POST", "/hooks/session/wait", self.key, json=body)).json()

    async def waiter(self, **known):
        """Start a wait, and give its task once the server holds it."""
        watches = self.world.core.signals.watches
        before = sum(topic.startswith("session:") for topic in watches)
        task = asyncio.create_task(self.wait(**known))
        await eventually(lambda: task.done() or sum(topic.startswith("session:") for topic in watches) > before)
        await self.world.core.write(lambda tx: None)
        return task

    async def ask(self, **arguments):
        return await self.world.ask(sessionId=self.name, key=self.key, **arguments)

    async def call(self, tool, **arguments):
        return await self.world.call(tool, self.key, sessionId=self.name, **arguments)

    async def read(self, ref="Q-1"):
        return await self.call("wait_for_answer", questionId=ref, holdSeconds=0)


async def idle(world, *arguments, **about):
    """A session whose turn has ended."""
    session = Session(world, *arguments, **about)
    await session.report("start")
    return session


async def act(world, action, sender=ANA, ref="S-1"):
    return await world.core.write(people.act, ref, sender, action)


async def states(world):
    return [view.state for view in await world.core.read(people.every)]


async def with_team(world, team=TEAM):
    (world.folder / "team.toml").write_text(team)
    await world.with_slack().with_email().start(team_file=world.folder / "team.toml")
