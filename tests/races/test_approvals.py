"""Races about an Allow, a grant or a rule, between two replicas, each in a forced order."""

import pytest

from bridge.core import agents
from bridge.questions.replies import answering, retractions
from channels.values import Choose, Message, Reply, Revoke, Sender
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes.slack import ANA
from tests.races.replicas import TEAM, change_team, press

pytestmark = pytest.mark.slow
FOR_THE_SESSION = 2
ONCE_AN_HOUR = TEAM + 'rules = [{name = "refunds", tool = "refund", then = "allow", at_most = "1/h"}]'


async def revoke(world, asked, **more):
    reply = Reply(asked["questionId"], Sender("slack", ANA), Revoke(**more))
    return (await answering.submit_answer(world.core, reply)).message


async def granted(world):
    asked = await approve(world, NPM_TEST)
    await press(world, asked, FOR_THE_SESSION)
    assert (await approve(world, NPM_TEST))["decision"] == "allow"
    return asked


async def test_two_calls_for_one_allow(replicas):
    one, two = await replicas.start()
    await press(one, await approve(one))
    first, second = await replicas.race(approve(one, waiterId="a"), approve(two, waiterId="b"))
    assert [(each["ref"], each["decision"]) for each in (first, second)] == [("Q-1", "allow"), ("Q-2", "pending")]


async def test_two_identical_requests(replicas):
    one, two = await replicas.start()
    first, second = await replicas.race(approve(one), approve(two), skipped=1)
    assert (first["ref"], second["ref"], len(await two.events("asked"))) == ("Q-1", "Q-1", 1)


async def test_a_call_that_takes_an_allow_and_then_taking_it_back(replicas):
    one, two = await replicas.start()
    asked = await approve(one)
    await press(one, asked)
    call, told = await replicas.race(approve(one), revoke(two, asked, means_the_call=True))
    assert (call["decision"], told.startswith("Too late")) == ("allow", True)


async def test_taking_an_allow_back_and_then_its_call(replicas):
    one, two = await replicas.start()
    asked = await approve(one)
    await press(one, asked)
    told, call = await replicas.race(revoke(one, asked, means_the_call=True), approve(two))
    assert ("is taken back" in told, call["decision"] == "allow") == (True, False)


async def test_a_grants_use_and_then_its_revocation(replicas):
    one, two = await replicas.start()
    asked = await granted(one)
    call, _ = await replicas.race(approve(one, NPM_TEST), revoke(two, asked))
    order = [event["type"] for event in await two.events() if event["type"].startswith("grant_")]
    assert (call["grantId"], order) == (asked["questionId"], ["grant_used", "grant_ended"])


async def test_a_grants_revocation_and_then_its_use(replicas):
    one, two = await replicas.start()
    _, call = await replicas.race(revoke(one, await granted(one)), approve(two, NPM_TEST))
    assert (call["decision"], await two.events("grant_used")) == ("pending", [])


async def test_a_grant_and_then_a_call_that_it_covers(replicas):
    one, two = await replicas.start()
    asked = await approve(one, NPM_TEST, callId="a")
    _, call = await replicas.race(press(one, asked, FOR_THE_SESSION), approve(two, NPM_TEST, callId="b"))
    assert (call["decision"], call["grantId"]) == ("allow", asked["questionId"])


async def test_its_giver_leaves_and_then_a_grant_is_used(replicas):
    one, two = await replicas.start()
    await granted(one)
    _, call = await replicas.race(change_team(one, TEAM.replace('"ana", ', "")), approve(two, NPM_TEST))
    assert call["decision"] == "pending"


async def test_a_revoked_key_and_then_its_call_for_an_allow(replicas):
    one, two = await replicas.start()
    key = await one.add_key("leaver")
    await press(one, await approve(one, key=key))
    _, call = await replicas.race(one.core.write(agents.revoke, "leaver"), approve(two, key=key))
    assert call["code"] == "unauthorized"


async def test_two_agents_for_the_last_use_of_a_rule(replicas):
    one, two = await replicas.start(ONCE_AN_HOUR)
    key = await one.add_key("other")
    first, second = await replicas.race(approve(one), approve(two, key=key))
    assert (first["decision"], second["decision"]) == ("allow", "pending")


async def test_another_agents_approval_does_not_wait(replicas):
    one, two = await replicas.start()
    key = await one.add_key("other")
    own, others = await approve(one), await approve(one, key=key)
    assert await replicas.overtake(press(one, own), press(two, others)) == ("accepted", "accepted")


@pytest.mark.parametrize(("stop_is_first", "decided"), [(False, "deny"), (True, "pending")])
async def test_an_allow_and_a_newer_stop_outside_its_thread(replicas, stop_is_first, decided):
    one, two = await replicas.start()
    asked, ana, at = await approve(one), Sender("slack", ANA), one.clock()

    def allow(world):
        return answering.submit_answer(world.core, Reply(asked["questionId"], ana, Choose((0,)), at=at - 0.001))

    def stop(world):
        return world.core.write(retractions.object_to_recent, ana, "stop", Message(key="stop"), at)

    await (replicas.race(stop(one), allow(two)) if stop_is_first else replicas.race(allow(one), stop(two)))
    assert (await approve(two))["decision"] == decided
