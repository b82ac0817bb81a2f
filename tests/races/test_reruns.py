"""What PostgreSQL undoes is run again, and no caller sees it."""

import asyncio
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import text
from sqlalchemy.util import await_only

from storage.engine.scope import Scope
from storage.engine.urls import open_database
from storage.queries import locks, marks, questions, state
from storage.schema import migrate
from tests.races.replicas import ask
from tests.world import eventually

pytestmark = pytest.mark.slow
OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"


@pytest.fixture
async def db(postgres):
    with closing(open_database(postgres.new_database() + "?options=-c%20deadlock_timeout%3D50")) as db:
        migrate(db)
        yield db
        await db.finish()


def meet(arrived, name):
    """Wait in a write until the other has come as far. A write that runs again goes straight on."""
    arrived[name].set()
    for each in arrived.values():
        await_only(each.wait())


async def test_a_deadlock(db):
    arrived = {name: asyncio.Event() for name in "ab"}

    def add_to_both(first, second):
        def work(tx):
            count = state.get(tx.conn, first).get("n", 0)
            meet(arrived, first)
            locks.take(tx.conn, second)
            state.put(tx.conn, second, {"n": state.get(tx.conn, second).get("n", 0) + 1})
            state.put(tx.conn, first, {"n": count + 1})

        return db.write(work, scope=locks.named(first))

    await asyncio.gather(add_to_both("a", "b"), add_to_both("b", "a"))
    counts = await db.read(lambda tx: [state.get(tx.conn, name)["n"] for name in "ab"])
    assert (counts, db.reruns) == ([2, 2], {"DeadlockDetected": 1})


async def test_a_mark_that_two_writes_set_at_once(db):
    arrived = {name: asyncio.Event() for name in "ab"}

    def mark(name):
        def work(tx):
            is_new = marks.first_time(tx.conn, "once", 1)
            meet(arrived, name)
            return is_new

        return db.write(work, scope=locks.named(name))

    assert sorted(await asyncio.gather(mark("a"), mark("b"))) == [False, True]


async def test_a_write_that_reads_beyond_its_locks_runs_again_alone(replicas):
    one, _ = await replicas.start()
    asked = await ask(one)

    def read(tx):
        return questions.get(tx.conn, asked["questionId"]).number, tx.conn.info["ongoing"].held

    assert await one.core.write_about(locks.agent("another"), read) == (1, None)


async def test_connections_that_died_while_idle_are_replaced(db):
    async def use(n):
        await asyncio.gather(
            *(db.write(lambda tx: state.put(tx.conn, "k", {"n": n}), scope=locks.named(a)) for a in "abc")
        )
        return await db.read_by_key(lambda tx: state.get(tx.conn, "k"))

    await use(1)
    with db.reading() as tx:
        tx.conn.execute(text(f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}"))
    assert await use(2) == {"n": 2}


async def test_a_write_larger_than_a_sockets_buffers(db):
    value = {"text": "é" * 100_000}

    def work(tx):
        for nth in range(100):
            state.put(tx.conn, str(nth), value)
        return state.get(tx.conn, "99")

    assert await db.write(work) == value


async def test_a_frozen_replicas_waiting_writes_do_not_take_its_lock_in_turn(db):
    """Each write here goes silent once it has its lock, as those of a paused process would."""
    may_go_on, had_the_lock = asyncio.Event(), []

    def work(tx):
        had_the_lock.append(tx.conn.scalar(text("SHOW lock_timeout")))
        await_only(may_go_on.wait())

    async def waiting_since():
        return await db.read(
            lambda tx: set(tx.conn.scalars(text(f"SELECT xact_start {OTHERS} AND wait_event = 'advisory'")))
        )

    async def has_begun_anew():
        return (now := await waiting_since()) and now != first

    writes = [db.write(work, scope=Scope(line, locks.named("shared").lock)) for line in "ab"]
    both = asyncio.gather(*writes)
    first = await eventually(waiting_since)
    await eventually(has_begun_anew)
    may_go_on.set()
    await both
    assert (set(had_the_lock), db.reruns) == ({"2s"}, {})


async def test_writes_share_the_connections_that_the_server_allows(postgres):
    url = postgres.migrated_database()
    with psycopg.connect(url, autocommit=True) as conn:
        conn.execute("CREATE ROLE few LOGIN CONNECTION LIMIT 3; GRANT ALL ON ALL TABLES IN SCHEMA public TO few")
    with closing(open_database(url.replace("askbridge@", "few@"))) as db:

        def put(name):
            return db.write(lambda tx: tx.conn.execute(text("SELECT pg_sleep(0.2)")) and name, scope=locks.named(name))

        await put("first")
        assert await asyncio.gather(*map(put, "abcdefgh")) == list("abcdefgh")
        await db.finish()
