import pytest

from tests.races.replicas import Replicas


@pytest.fixture
async def replicas(world, postgres, monkeypatch):
    pair = Replicas(world.set(database_url=postgres.migrated_database()), monkeypatch)
    yield pair
    await pair.two.stop()
