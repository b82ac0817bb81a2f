"""The test mode that runs every write twice."""

import pytest

from storage.engine.urls import open_database
from storage.queries import state
from storage.schema import migrate
from tests.fakes.write_twice import twice


@pytest.fixture
def transaction(database_url):
    db = open_database(database_url)
    migrate(db)
    with db.writing() as transaction:
        yield transaction
    db.close()


def count_up(transaction):
    count = state.get(transaction.conn, "count").get("runs", 0) + 1
    state.put(transaction.conn, "count", {"runs": count})
    return count


def test_an_effect_outside_the_transaction_is_doubled(transaction):
    outside = []
    twice(lambda _: outside.append("ran"))(transaction)
    assert outside == ["ran", "ran"]


def test_an_effect_in_the_database_is_not_doubled(transaction):
    assert [twice(count_up)(transaction), twice(count_up)(transaction)] == [1, 2]


def test_what_waits_for_the_commit_is_not_doubled(transaction):
    twice(lambda each: each.after_commit.append(print))(transaction)
    assert transaction.after_commit == [print]


async def test_a_servers_writes_run_twice_only_with_the_plugin(world, request):
    await world.start()
    runs = []
    await world.core.write(runs.append)
    assert len(runs) == (2 if request.config.pluginmanager.has_plugin("tests.fakes.write_twice") else 1)
