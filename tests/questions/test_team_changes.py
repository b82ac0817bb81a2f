"""Open questions outlive changes to the team, and a key stays on its own routes."""

import pytest

from tests.fakes.slack import ANA, BEN, CTO, TEAM
from tests.questions.teams import change, start

BEFORE = """
people.ana = {slack = "UANA"}
people.ben = {slack = "UBEN"}
routes.default = {ask = ["ana"], slack_channel = "C1"}
routes.pay = {ask = ["ana", "ben"], slack_channel = "C2", quorum = 2, projects = ["payments"]}
"""


async def renamed_after_a_vote(world, how):
    """Ana votes, and then both people and the route get new names."""
    await start(world, BEFORE)
    asked = await world.ask(to="pay")
    card = await world.card()
    await world.people.click(card, "Staging", ANA)
    await change(world, BEFORE.replace("ana", "ana_berg").replace("ben", "bo").replace("s.pay", "s.money"), how)
    return asked, card


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_a_renamed_route_keeps_its_questions(world, how):
    asked, _ = await renamed_after_a_vote(world, how)
    await world.sign_in("bo")
    assert asked["ref"] in (await world.http.get(f"{world.url}/inbox")).text


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_a_renamed_person_keeps_their_vote(world, how):
    asked, card = await renamed_after_a_vote(world, how)
    await world.people.click(card, "Staging", ANA)
    result = await world.read(asked)
    assert ([vote["by"] for vote in result["votes"]], result["queueSize"]) == (["ana_berg"], 1)
    await world.people.click(card, "Staging", BEN)
    result = await world.read(asked)
    assert (result["answer"]["by"], result["queueSize"]) == ("bo", 0)


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_the_routes_present_people_are_asked_when_those_asked_have_left(world, how):
    await start(world, BEFORE)
    asked = await world.ask()
    card = await world.card()
    await change(world, BEFORE.replace("ana", "cto").replace("UANA", "UCTO"), how)
    await world.card(0, f"D{CTO}")
    await world.people.click(card, "Staging", ANA)
    await world.people.click(card, "Production", CTO)
    assert (await world.read(asked))["answer"]["by"] == "cto"


@pytest.mark.parametrize(
    ("team", "second_voter"),
    [
        (BEFORE.replace("UANA", "@").replace("UBEN", "UANA").replace("@", "UBEN"), ANA),
        (BEFORE.replace("UANA", "UCTO"), BEN),
    ],
    ids=["swapped", "given to another"],
)
async def test_a_vote_follows_its_person_rather_than_their_name(world, team, second_voter):
    await start(world, BEFORE)
    asked = await world.ask(to="pay")
    card = await world.card()
    await world.people.click(card, "Staging", ANA)
    await change(world, team, "restart")
    await world.people.click(card, "Staging", second_voter)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ben"]


@pytest.fixture
async def tied(world):
    """A key that is tied to the default route."""
    await start(world, BEFORE)
    return await world.add_key("tied", routes=["default"])


@pytest.fixture
async def pay(world, tied):
    return await world.add_key("pay", routes=["pay"])


async def record(world, key, **more):
    return await world.call("record_decision", key, title="Use cards", outcome="Yes", **more)


async def test_a_tied_key_neither_writes_nor_supersedes_outside_its_routes(world, tied, pay):
    theirs = [(await record(world, pay, **more))["decision"]["id"] for more in ({"project": "payments"}, {})]
    task = await world.call("start_task", pay, title="Refund")
    attempts = [{"project": "Payments"}, {"taskId": task["id"]}, *({"supersedesId": id_} for id_ in theirs)]
    for attempt in attempts:
        assert "route `pay`, which this key may not use" in (await record(world, tied, **attempt))["message"]
    assert (await record(world, pay, supersedesId=theirs[1]))["decision"]["supersedesId"] == theirs[1]


async def test_a_tied_key_cannot_take_a_task_outside_its_routes(world, tied, pay):
    task = await world.call("start_task", pay, title="Refund")
    assert (await world.call("start_task", tied, id=task["id"], runId=task["runId"]))["code"] == "invalid_argument"


async def test_a_tied_key_supersedes_its_own_decision(world, tied):
    own = (await record(world, tied, project="website"))["decision"]["id"]
    assert (await record(world, tied, supersedesId=own))["decision"]["supersedesId"] == own


@pytest.mark.parametrize(("teams", "status"), [(["T9", TEAM], "answered"), (["T9"], "pending")])
async def test_on_enterprise_grid_a_member_may_come_with_another_team_id(world, teams, status):
    await world.with_slack(slack_approvers="workspace").start()
    world.slack.users[CTO] |= {"team_id": "T9", "enterprise_user": {"teams": teams}}
    asked = await world.ask()
    await world.people.click(await world.card(), "Staging", CTO)
    assert (await world.read(asked))["status"] == status


async def test_doctor_checks_a_direct_conversation_without_a_scope_that_the_app_lacks(world):
    world.slack.conversations_open(ANA)
    _, good, _ = await world.with_slack(slack_channel=f"D{ANA}").command("doctor")
    _, bad, _ = await world.set(slack_channel="DNOBODY").command("doctor")
    assert "FAIL" not in good
    assert "set the person's member id" in bad
