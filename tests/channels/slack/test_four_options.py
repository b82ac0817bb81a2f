"""Typed replies to an approval that also offers a preset."""

import pytest

from tests.approvals.rules.test_on_the_server import approve

LS = {"input": {"command": "ls"}, "session": "s", "folder": "/srv/shop", "callId": "one"}


@pytest.mark.parametrize(("typed", "value"), [("4", "allow_preset"), ("yes", "allow"), ("allow", "allow")])
async def test_a_plain_yes_gives_no_grant_but_its_number_does(world, typed, value):
    await world.with_slack().start()
    await approve(world, "Bash", **LS)
    await world.people.reply(await world.card(), typed)
    assert (await approve(world, "Bash", **LS, holdSeconds=20))["answer"]["value"] == value
