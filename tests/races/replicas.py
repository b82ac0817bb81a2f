"""Two replicas on one PostgreSQL, and a way to force the order of two writes."""

import asyncio
from contextlib import asynccontextmanager

from sqlalchemy import text
from sqlalchemy.util import await_only

from bridge.questions.replies import answering
from channels.values import Choose, Reply, Sender
from storage.engine import postgres_steps
from tests.fakes.slack import ANA, BEN
from tests.world import DEPLOY, KEY, World, eventually

TEAM = f"""
people.ana = {{slack = "{ANA}"}}
people.ben = {{slack = "{BEN}"}}
routes.default = {{ask = ["ana", "ben"]}}
"""
WAITING = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")


class Replicas:
    """Their sweeps are stopped, so that the next write of each is the test's."""

    def __init__(self, world, monkeypatch):
        self.one, self.two = world, World(world.folder)
        self._monkeypatch = monkeypatch

    async def start(self, team=TEAM, **settings):
        one, two = self.one, self.two
        (one.folder / "team.toml").write_text(team)
        one.with_slack(slack_channel=None, slack_approvers=None)
        await one.start(team_file=one.folder / "team.toml", **settings)
        two.env, two.slack, two.http = dict(one.env), one.slack, one.http
        await two.start(port=0)
        for each in (one, two):
            await each.bridge.sweeps.stop()
        return one, two

    async def settle(self):
        for each in (self.one, self.two, self.one):
            await each.settle()

    @asynccontextmanager
    async def uncommitted(self, call, skipped=0):
        """Stop a call on the first replica when its write has done all but commit. It commits on leaving."""
        await self.settle()
        commit, reached, may_commit = postgres_steps._commit, asyncio.Event(), asyncio.Event()
        writes = iter(range(1_000))

        def held(link, transaction, origin, progress):
            is_the_calls = origin == self.one.core.db.origin and not _is_the_outboxs(link)
            if is_the_calls and next(writes) == skipped:
                link.pipeline.send()
                reached.set()
                await_only(may_commit.wait())
            commit(link, transaction, origin, progress)

        self._monkeypatch.setattr(postgres_steps, "_commit", held)
        task = asyncio.ensure_future(call)
        try:
            await asyncio.wait_for(reached.wait(), 30)
            yield task
        finally:
            may_commit.set()
            self._monkeypatch.setattr(postgres_steps, "_commit", commit)

    async def race(self, first, second, skipped=0):
        """Commit the first call only once the second waits for one of its locks. Give both results."""
        async with self.uncommitted(first, skipped) as earlier:
            later = asyncio.ensure_future(second)
            await eventually(lambda: later.done() or self._one_waits())
            assert not later.done(), f"it did not wait for the first: {later.result()}"
        return await asyncio.gather(earlier, later)

    async def overtake(self, first, second):
        """Run the second call to its end while the first has not committed. Give both results."""
        async with self.uncommitted(first) as earlier:
            later = await second
            assert not earlier.done()
        return await earlier, later

    async def _one_waits(self):
        return await self.two.core.read(lambda tx: tx.conn.scalar(WAITING))


def _is_the_outboxs(link):
    """A claim, which a late NOTIFY may set going, holds no lock by name."""
    return link.conn.info["ongoing"].held == set()


async def ask(world, key=KEY, **more):
    return (await world.rest("POST", "/api/v1/questions", key, json=DEPLOY | more)).json()


async def press(world, asked, choice=0, by=ANA):
    reply = Reply(asked["questionId"], Sender("slack", by), Choose((choice,)))
    return (await answering.submit_answer(world.core, reply)).kind


async def change_team(world, team):
    (world.folder / "team.toml").write_text(team)
    for _ in range(2):  # a version counts once it has been read twice
        await world.bridge.reload_team()
