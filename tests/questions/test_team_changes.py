"""Open questions outlive changes to the team, and a key stays on its own routes."""

import pytest

from tests.fakes.slack import ANA, BEN, CTO, TEAM
from tests.questions.test_teams import start
from tests.world import eventually

BEFORE = """
people.ana = {slack = "UANA"}
people.ben = {slack = "UBEN"}
routes.default = {ask = ["ana"], slack_channel = "C1"}
routes.pay = {ask = ["ana", "ben"], slack_channel = "C2", quorum = 2, projects = ["payments"]}
"""


async def change(world, team, how):
    (world.folder / "team.toml").write_text(team)
    if how == "restart":
        await world.restart()
    else:
        before = world.core.team.routes
        await eventually(lambda: world.core.team.routes != before)
        await world.core.write(lambda tx: None)


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_a_renamed_person_keeps_their_vote_and_a_renamed_route_its_questions(world, how):
    await start(world, BEFORE)
    asked, card = await world.ask(to="pay"), await world.card()
    await world.people.click(card, "Staging", ANA)
    await change(world, BEFORE.replace("ana", "ana_berg").replace("ben", "bo").replace("s.pay", "s.money"), how)
    await world.sign_in("bo")
    assert asked["ref"] in (await world.http.get(f"{world.url}/inbox")).text
    await world.people.click(card, "Staging", ANA)
    result = await world.read(asked)
    assert ([vote["by"] for vote in result["votes"]], result["queueSize"]) == (["ana_berg"], 1)
    await world.people.click(card, "Staging", BEN)
    result = await world.read(asked)
    assert (result["answer"]["by"], result["queueSize"]) == ("bo", 0)


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_the_routes_present_people_are_asked_when_those_asked_have_left(world, how):
    await start(world, BEFORE)
    asked, card = await world.ask(), await world.card()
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
async def test_a_vote_stays_with_its_person_and_not_with_their_name(world, team, second_voter):
    await start(world, BEFORE)
    asked, card = await world.ask(to="pay"), await world.card()
    await world.people.click(card, "Staging", ANA)
    await change(world, team, "restart")
    await world.people.click(card, "Staging", second_voter)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ben"]


async def test_a_tied_key_neither_writes_nor_supersedes_outside_its_routes(world):
    await start(world, BEFORE)
    tied, pay = await world.add_key("tied", routes=["default"]), await world.add_key("pay", routes=["pay"])

    async def record(key, **more):
        return await world.call("record_decision", key, title="Use cards", outcome="Yes", **more)

    theirs = [(await record(pay, **more))["decision"]["id"] for more in ({"project": "payments"}, {})]
    task = await world.call("start_task", pay, title="Refund")
    attempts = [{"project": "Payments"}, {"taskId": task["id"]}, *({"supersedesId": id_} for id_ in theirs)]
    for attempt in attempts:
        assert "route `pay`, which this key may not use" in (await record(tied, **attempt))["message"]
    assert (await world.call("start_task", tied, id=task["id"], runId=task["runId"]))["code"] == "invalid_argument"
    own = (await record(tied, project="website"))["decision"]["id"]
    assert (await record(tied, supersedesId=own))["decision"]["supersedesId"] == own
    assert (await record(pay, supersedesId=theirs[1]))["decision"]["supersedesId"] == theirs[1]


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
    assert ("FAIL" in good, "set the person's member id" in bad) == (False, True)
