import pytest

from tests.agents.model import ScriptedModel


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
async def program(kind, world, model):
    """The program that the test names in `kind`, beside a running server that has Slack."""
    program = kind(world, model)
    await world.with_slack().start()
    return program
