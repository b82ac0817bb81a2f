"""PostgreSQL cannot store NUL, so one inside a list is stored as it is in text."""

import pytest

from tests.world import credentials

pytestmark = pytest.mark.usefixtures("each_database")


async def test_an_option_may_hold_nul(world):
    await world.start()
    assert (await world.ask(options=["a\0", {"label": "b\0", "description": "\0"}]))["status"] == "pending"


async def test_an_artifact_may_hold_nul(world):
    await world.start()
    run = await world.call("start_task", title="T")
    done = await world.call(
        "complete_task", **credentials(run), summary="s", notDone=["n\0"], artifacts=["a\0", {"url": "\0"}]
    )
    assert done["task"]["artifacts"] == ["a␀", "␀"]


async def test_a_decisions_lists_may_hold_nul(world):
    await world.start()
    options = [{"title": "o\0", "pros": ["p\0"]}]
    recorded = await world.call("record_decision", title="T", outcome="O", consequences=["c\0"], options=options)
    assert recorded["decision"]["options"][0]["pros"] == ["p␀"]
