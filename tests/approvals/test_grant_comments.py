"""A comment on a grant's card ends the grant, and reaches the model."""

import pytest

from tests.approvals.comments import absence_notice, comment
from tests.approvals.test_approvals import NPM_TEST, approve, grant
from tests.channels.email.webhook import SECRET

STOP = "Stop, no more of these!"


async def commented_grant(world):
    await world.with_slack().start()
    await grant(world)
    await comment(world, STOP)


@pytest.mark.usefixtures("each_database")
async def test_the_next_covered_call_is_denied_with_the_words(world):
    await commented_grant(world)
    result = await approve(world, NPM_TEST)
    assert (result["decision"], STOP in result["message"]) == ("deny", True)


async def test_the_call_after_that_gets_a_card(world):
    await commented_grant(world)
    await approve(world, NPM_TEST)
    result = await approve(world, NPM_TEST)
    assert (result["decision"], result["ref"]) == ("pending", "Q-2")


async def test_the_writer_is_told_that_the_grant_has_ended(world):
    await commented_grant(world)
    assert "grant of Q-1 is revoked" in world.slack.private[-1]["text"]


async def test_an_automatic_comment_denies_no_call(world):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    await grant(world)
    await absence_notice(world)
    assert (await approve(world, NPM_TEST))["decision"] != "deny"
