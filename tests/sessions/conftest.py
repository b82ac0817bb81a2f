import pytest


@pytest.fixture
def database(world, database_url):
    """Run the test on each database."""
    world.set(database_url=database_url)
