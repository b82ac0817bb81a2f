"""The invariants that the database itself holds, on SQLite and on PostgreSQL."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import exc, text
from sqlmodel import SQLModel

from storage.engine import sqlite
from storage.engine.database import StorageError
from storage.engine.urls import open_database
from storage.models import Event, Timer
from storage.queries import chain, events, locks, outbox, questions, state, timers
from storage.schema import migrate
from storage.types import TimerKind
from tests.fakes.shortcuts import copy_migrated_database


@pytest.fixture
def db(database_url):
    copy_migrated_database(database_url)
    db = open_database(database_url)
    migrate(db)
    yield db
    db.close()


def test_the_migrations_build_the_tables_that_the_models_describe(db):
    def is_modelled(name, *_):
        return "search" not in (name or "")  # full-text search is each database's own

    with db.reading() as tx:
        context = MigrationContext.configure(tx.conn, opts={"include_name": is_modelled})
        assert compare_metadata(context, SQLModel.metadata) == []


def test_servers_that_start_together_migrate_one_at_a_time(database_url):
    code = "from storage import schema; from storage.engine import urls; "
    code += f"schema.migrate(urls.open_database({database_url!r}))"
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: subprocess.run([sys.executable, "-c", code], capture_output=True), range(3)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, b"")] * 3


def test_a_row_is_an_instance_of_its_model_however_it_was_read(db):
    with db.writing() as tx:
        timers.put(tx.conn, "q", TimerKind.EXPIRE, 1)
        added = chain.add(tx.conn, id=1, type="asked", at=1, details={}, hash="h", mac="m")
        rows = [added, *events.after(tx.conn, 0, 1), *timers.due(tx.conn, 1, 1)]
        assert [type(row) for row in rows] == [Event, Event, Timer]
        assert (rows[0].model_dump(), rows[2].kind is TimerKind.EXPIRE) == (rows[1].model_dump(), True)


def test_a_database_from_a_newer_release_is_refused_untouched(db):
    with db.writing() as tx:
        tx.conn.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer release"):
        migrate(db)
    with db.reading() as tx:
        assert tx.conn.execute(text("SELECT version_num FROM alembic_version")).scalar() == "9999"


@pytest.mark.usefixtures("each_database")
async def test_the_database_refuses_a_second_outcome(world):
    await world.start()
    closed = await world.ask()
    await world.call("cancel_question", questionId=closed["questionId"])
    with pytest.raises(exc.IntegrityError, match="keeps its outcome"), world.core.writing() as tx:
        questions.change(tx.conn, closed["questionId"], status="answered")


@pytest.mark.usefixtures("each_database")
async def test_the_database_refuses_a_closed_question_with_no_outcome(world):
    await world.start()
    asked = await world.ask()
    with pytest.raises(exc.IntegrityError), world.core.writing() as tx:
        questions.change(tx.conn, asked["questionId"], status="answered")


@pytest.mark.usefixtures("each_database")
async def test_the_database_refuses_a_second_open_copy(world):
    await world.start()
    first, second = [await world.ask(question=words) for words in ("a", "b")]
    with pytest.raises(exc.IntegrityError), world.core.writing() as tx:
        questions.change(
            tx.conn, second["questionId"], fingerprint=questions.get(tx.conn, first["questionId"]).fingerprint
        )


async def test_a_failed_transaction_leaves_no_trace(db):
    announced = []
    db.on_commit = announced.extend

    def fail(tx):
        state.put(tx.conn, "k", {"v": 1})
        tx.topics.add("never")
        raise LookupError

    results = await asyncio.gather(db.write(fail), db.write(lambda tx: tx.topics.add("sent")), return_exceptions=True)
    assert isinstance(results[0], LookupError)
    assert await db.read(lambda tx: state.get(tx.conn, "k")) == {}
    assert announced == ["sent"]


@pytest.mark.parametrize("scope", [None, locks.named("k")])
async def test_every_reader_sees_a_write(db, scope):
    document = {"text": "é😀", "at": 1798211240.123456, "none": None, "list": [True, 2**53 + 1]}
    assert await db.read_by_key(lambda tx: state.get(tx.conn, "k")) == {}
    await db.write(lambda tx: state.put(tx.conn, "k", document), scope=scope)
    assert await db.read_by_key(lambda tx: state.get(tx.conn, "k")) == document
    with db.reading() as tx:
        assert state.get(tx.conn, "k") == document


async def test_a_postgres_write_takes_no_snapshot_whatever_the_server_prefers(postgres):
    """Its snapshot would date from before it got its locks, and hide the write that it waited for."""

    def level(tx):
        return tx.conn.scalar(text("SELECT current_setting('transaction_isolation')"))

    url = postgres.new_database() + "?options=-c%20default_transaction_isolation%3Dserializable"
    with closing(open_database(url)) as db:
        assert [await db.read(level), await db.read_by_key(level)] == ["repeatable read"] * 2
        assert await db.write(level) == "read committed"
        with db.writing() as tx:
            assert level(tx) == "read committed"
        await db.finish()


async def test_a_write_that_waits_for_another_process_leaves_the_event_loop_free(db):
    with db.writing() as tx:
        state.put(tx.conn, "k", {"n": 1})
        later = asyncio.create_task(db.write(lambda tx: state.get(tx.conn, "k")))
        await asyncio.sleep(0.05)
        assert (await db.read_by_key(lambda tx: state.get(tx.conn, "k")), later.done()) == ({}, False)
    assert await later == {"n": 1}


@asynccontextmanager
async def uncommitted_write(tmp_path):
    """Give a database, a write that waits for its commit, what was announced, and the event that lets it commit."""
    with closing(open_database(f"sqlite:///{tmp_path}/a.db")) as db:
        migrate(db)
        announced, worked, disk = [], asyncio.Event(), threading.Event()
        db.on_commit = announced.extend
        db._writer.submit(disk.wait)  # the commit queues behind this, as behind a slow disk

        def work(tx):
            state.put(tx.conn, "k", {"n": 1})
            tx.topics.add("k")
            worked.set()

        write = asyncio.create_task(db.write(work))
        await worked.wait()
        try:
            yield db, write, announced, disk
        finally:
            disk.set()


async def test_nothing_is_acknowledged_before_its_commit(tmp_path):
    async with uncommitted_write(tmp_path) as (db, write, announced, disk):
        seen = (await db.read_by_key(lambda tx: state.get(tx.conn, "k")), write.done(), list(announced))
        disk.set()
        assert seen == ({}, False, [])
        await write


async def test_the_write_of_a_cancelled_caller_is_still_announced(tmp_path):
    async with uncommitted_write(tmp_path) as (db, write, announced, disk):
        write.cancel()
        disk.set()
        assert (await db.write(lambda tx: state.get(tx.conn, "k")), announced) == ({"n": 1}, ["k"])


async def test_sqlite_gives_up_a_write_whose_lock_is_not_released(tmp_path, monkeypatch):
    with closing(open_database(f"sqlite:///{tmp_path}/a.db")) as db:
        migrate(db)
        monkeypatch.setattr(sqlite, "PATIENCE", 0.02)
        with db.writing(), pytest.raises(StorageError, match="locked"):
            await db.write(lambda tx: state.put(tx.conn, "k", {"n": 1}))
        assert await db.write(lambda tx: state.get(tx.conn, "k")) == {}


def claim_three(tx):
    """Queue two jobs that are due and one that is not. Give what the workers a, b and c then claim."""
    for key, priority, due_at in (("normal", 1, 0), ("blocking", 0, 0), ("later", 0, 500)):
        outbox.put(tx.conn, key=key, kind="send", lane="l", payload={}, priority=priority, due_at=due_at)
    return [outbox.claim(tx.conn, "l", owner, 1, 11) for owner in "abc"]


def test_a_claim_takes_the_most_urgent_job_that_is_due(db):
    with db.writing() as tx:
        claimed = claim_three(tx)
        assert [job and (job.key, job.unsure) for job in claimed] == [("blocking", False), ("normal", False), None]


def test_a_claim_that_is_not_renewed_runs_out(db):
    with db.writing() as tx:
        claim_three(tx)
        outbox.renew(tx.conn, ["b"], 30)
        orphan = outbox.claim(tx.conn, "l", "d", 12, 22)
        assert (orphan.key, orphan.unsure, orphan.attempts) == ("blocking", True, 2)
        assert outbox.claim(tx.conn, "l", "e", 12, 22) is None


async def test_sqlite_commits_durably(tmp_path):
    def modes(tx):
        return [tx.conn.execute(text(f"PRAGMA {name}")).scalar() for name in ("journal_mode", "synchronous")]

    with closing(open_database(f"sqlite:///{tmp_path}/a.db")) as db, db.reading() as tx:
        assert modes(tx) == await db.write(modes) == ["wal", 2]


def test_sqlites_file_is_private(tmp_path):
    with closing(open_database(f"sqlite:///{tmp_path}/a.db")) as db:
        migrate(db)
    assert (tmp_path / "a.db").stat().st_mode & 0o777 == 0o600
