"""A replica hears the others' commits on PostgreSQL."""

import asyncio
from contextlib import closing

from sqlalchemy import text

from storage.engine.urls import open_database
from tests.world import eventually

LISTENERS = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"


async def test_a_listener_that_is_cut_off_connects_again(postgres, monkeypatch, caplog):
    monkeypatch.setattr("storage.engine.postgres.RECONNECT_SECONDS", 0)
    url = postgres.new_database()
    heard = []

    def is_heard():
        with writer.writing() as transaction:
            transaction.topics.add("news")
        return "news" in heard

    with closing(open_database(url)) as listener, closing(open_database(url)) as writer:
        listener.on_commit = heard.extend
        listening = asyncio.create_task(listener.listen())
        await eventually(writer.has_another_server)
        with writer.reading() as transaction:
            transaction.conn.execute(text(f"SELECT pg_terminate_backend(pid) {LISTENERS}"))
        await eventually(lambda: "database.listen_lost" in caplog.messages)
        await eventually(is_heard)
        listening.cancel()
        await asyncio.wait([listening])
        assert listening.cancelled()
