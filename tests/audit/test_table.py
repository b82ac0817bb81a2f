"""The record as a table of actions."""

import csv

import pytest

from bridge.core.record_form import iso
from tests.approvals.hooks import hook
from tests.approvals.rules.test_on_the_server import CHECKS, READ_ONLY, granted, shell
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes.slack import ANA, BEN
from tests.races.replicas import TEAM, change_team, press

RULES = """
routes.pair = {ask = ["ana", "ben"], quorum = 2}
rules = [{name = "=cheap", tool = "note", then = "allow"}, {name = "no", tool = "wipe", then = "deny"}]
"""


async def table(world, *flags):
    code, _, err = await world.command("audit", "export", "table.csv", *flags)
    assert code == 0, err
    with (world.folder / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.usefixtures("each_database")
async def test_each_action_has_one_row_however_it_was_decided(world):
    (world.folder / "team.toml").write_text(TEAM + RULES)
    await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")
    deploy = await approve(world, {"tool": "=deploy()", "input": {"tag": "v1"}}, to="pair")
    for person in (ANA, BEN):
        await press(world, deploy, by=person)
    await press(world, await approve(world), 1)
    giving, _ = [await approve(world, NPM_TEST, callId=call) for call in "ab"]
    await press(world, giving, 2)
    await approve(world, NPM_TEST, callId="c")
    report = {"outcome": "failed", "detail": "-1 tests", "callId": "c"}
    await world.rest("POST", f"/api/v1/approvals/{giving['questionId']}/report", json=report)
    for tool in ("note", "wipe", "other"):
        await approve(world, {"tool": tool, "input": {"text": "é"}})
    await world.ask()

    assert (await world.command("audit", "export", "actions.csv", "--format", "csv"))[0] == 0
    with (world.folder / "actions.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [[row[name] for name in ("tool", "decision", "decidedBy", "by", "rule", "grant")] for row in rows] == [
        ["'=deploy()", "allow", "person", "ana, ben", "", ""],
        ["refund", "deny", "person", "ana", "", ""],
        ["Bash", "allow", "person", "ana", "", ""],
        ["Bash", "allow", "grant", "ana", "", "Q-3"],
        ["Bash", "allow", "grant", "ana", "", "Q-3"],
        ["note", "allow", "rule", "", "'=cheap", ""],
        ["wipe", "deny", "rule", "", "no", ""],
        ["other", "pending", "", "", "", ""],
    ]
    assert rows[0]["addresses"] == f"slack:{ANA}, slack:{BEN}"
    granted = [rows[4][name] for name in ("input", "addresses", "outcome", "outcomeDetail")]
    assert granted == ['{"command": "npm test"}', f"slack:{ANA}", "failed", "'-1 tests"]


async def test_a_rules_call_keeps_every_digit_and_half_a_surrogate_pair(world):
    (world.folder / "team.toml").write_text(TEAM + RULES)
    await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")
    given = '{"n": 50.000000000000000001, "text": "é\\ud800"}'
    response = await world.rest("POST", "/api/v1/approvals", content=f'{{"tool": "note", "input": {given}}}')
    assert (response.json()["decision"], (await world.command("audit", "export", "a.csv"))[0]) == ("allow", 0)
    with (world.folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["input"] for row in csv.DictReader(file)] == [given]


@pytest.mark.usefixtures("each_database")
async def test_a_rules_call_that_is_nested_deeply_leaves_the_record_whole(world):
    (world.folder / "team.toml").write_text(TEAM + RULES)
    await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")
    given = '{"a": ' + "[" * 210 + "1" + "]" * 210 + "}"
    response = await world.rest("POST", "/api/v1/approvals", content=f'{{"tool": "note", "input": {given}}}')
    assert response.json()["decision"] == "allow"
    assert [row["input"] for row in await table(world)] == [given]


@pytest.mark.usefixtures("each_database")
async def test_a_call_has_one_row_that_names_each_grant_and_its_giver(world):
    await world.with_slack().start()
    waiting = await world.held(hook(world, given={"command": "git status"}))
    await granted(world, "ls", READ_ONLY, nth=1)
    await waiting
    checking = await world.held(hook(world, given={"command": "pytest"}))
    await world.people.click(await world.card(2), CHECKS, user=BEN)
    await checking
    assert await shell(world, "ls && pytest -x") == "allow"
    rows = [row for row in await table(world) if row["decidedBy"] == "grant"]
    assert [[set(row[name].split(", ")) for name in ("grant", "by", "addresses")] for row in rows] == [
        [{"Q-2"}, {ANA}, {f"slack:{ANA}"}],
        [{"Q-2", "Q-3"}, {ANA, BEN}, {f"slack:{ANA}", f"slack:{BEN}"}],
    ]


async def test_a_period_has_only_its_own_actions_when_the_clock_has_stepped_back(world):
    await world.with_slack().start()
    for tool, ahead in (("first", 600), ("earlier", 0), ("last", 600)):
        world.ahead = ahead
        await approve(world, {"tool": tool, "input": {}})
    middle = iso(world.clock() - 300)
    periods = [await table(world, flag, middle) for flag in ("--until", "--since")]
    assert [[row["tool"] for row in rows] for rows in periods] == [["earlier"], ["first", "last"]]


@pytest.mark.parametrize("again", [True, False], ids=["and votes again", "and leaves"])
async def test_a_row_names_only_the_votes_that_counted_though_a_voter_was_renamed(world, again):
    team = TEAM + 'people.cleo = {slack = "UCLEO"}\nroutes.pair = {ask = ["ana", "ben", "cleo"], quorum = 2}\n'
    (world.folder / "team.toml").write_text(team)
    await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")
    deploy = await approve(world, to="pair")
    await press(world, deploy, by=BEN)
    team = team.replace("people.ben", "people.benk").replace('"ben"', '"benk"')
    await change_team(world, team)
    if not again:
        await change_team(world, team.replace('"benk", "cleo"', '"cleo"'))
    for person in (BEN if again else "UCLEO", ANA):
        await press(world, deploy, by=person)
    (row,) = await table(world)
    first = ("benk", BEN) if again else ("cleo", "UCLEO")
    assert (row["by"], row["addresses"]) == (f"{first[0]}, ana", f"slack:{first[1]}, slack:{ANA}")
    assert {name for vote in (await world.read(deploy))["votes"] for name in vote} == {"by", "value", "via", "at"}


async def test_a_table_cannot_be_verified_and_is_not_called_broken(world):
    await world.start()
    await table(world)
    code, _, err = await world.command("audit", "verify", "table.csv")
    assert (code, "is a table, which has no signature" in err) == (2, True)
