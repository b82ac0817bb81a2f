"""A replica hears the others' commits on PostgreSQL."""

import asyncio
from contextlib import closing

from sqlalchemy import text

from storage.engine.urls import open_database
from tests.fakes import stalls
from tests.world import eventually

LISTENERS = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"


async def heard(listener, writer, topic):
    """Announce a topic until the listener has heard it."""
    topics = []
    listener.on_commit = topics.extend

    def is_heard():
        with writer.writing() as transaction:
            transaction.topics.add(topic)
        return topic in topics

    await eventually(is_heard)


async def test_a_listener_that_is_cut_off_connects_again(postgres, monkeypatch, caplog):
    monkeypatch.setattr("storage.engine.postgres.RECONNECT_SECONDS", 0)
    url = postgres.new_database()
    with closing(open_database(url)) as listener, closing(open_database(url)) as writer:
        listening = asyncio.create_task(listener.listen())
        await eventually(writer.has_another_server)
        with writer.reading() as transaction:
            transaction.conn.execute(text(f"SELECT pg_terminate_backend(pid) {LISTENERS}"))
        await eventually(lambda: "database.listen_lost" in caplog.messages)
        await heard(listener, writer, "news")
        listening.cancel()
        await asyncio.wait([listening])
        assert listening.cancelled()


async def test_a_listener_whose_connection_goes_silent_connects_again(postgres, monkeypatch):
    for name in ("RECONNECT_SECONDS", "PROBE_SECONDS", "PATIENCE"):
        monkeypatch.setattr(f"storage.engine.postgres.{name}", 0.3)
    url = postgres.new_database()
    async with stalls.Relay(postgres.port) as relay:
        relayed = url.replace(f":{postgres.port}/", f":{relay.port}/")
        with closing(open_database(relayed)) as listener, closing(open_database(url)) as writer:
            listening = asyncio.create_task(listener.listen())
            await heard(listener, writer, "before")
            relay.silence()
            await heard(listener, writer, "after")
            assert relay.connections > 1
            listening.cancel()
            await asyncio.wait([listening])
