"""Where a grant is offered, and when it ends."""

import pytest

from tests.approvals.test_approvals import NPM_TEST, approve, grant
from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN
from tests.world import eventually

TEAM = """
people.ana.slack = "UANA"
people.ben.slack = "UBEN"
routes.default = { ask = ["ana", "ben"], slack_channel = "C1" }
routes.two = { ask = ["ana", "ben"], slack_channel = "C1", quorum = 2, projects = ["bank"] }
routes.final = { ask = ["ana"], slack_channel = "C1", irreversible = true, projects = ["final"] }
"""


@pytest.fixture
async def team(world):
    (world.folder / "team.toml").write_text(TEAM)
    return await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")


async def test_a_granted_call_is_allowed_in_the_grants_name(team):
    await grant(team)
    granted = await approve(team, NPM_TEST, callId="c1")
    assert granted["decision"] == "allow"
    assert granted["input"] == NPM_TEST["input"]
    assert granted["grantId"] == granted["questionId"]
    assert (await approve(team, NPM_TEST, callId="c1"))["repeat"]
    assert len(await team.events("grant_used")) == 1


async def test_a_grant_covers_only_what_it_says(team):
    await grant(team)
    edit = {"tool": "edit_file", "input": {"file_path": "src/a.py"}, "session": "s1", "behindGate": True}
    await grant(team, edit)
    others = [
        await approve(team, NPM_TEST, input={"command": "npm test; rm -rf ~"}),
        await approve(team, NPM_TEST, input={"command": "npm test", "dangerouslyDisableSandbox": True}),
        await approve(team, NPM_TEST, folder="/other"),
        await approve(team, NPM_TEST, session="s2"),
        await approve(team, NPM_TEST, project="final"),
        await approve(team, NPM_TEST, key=await team.add_key("other")),
        await approve(team, edit, input={"file_path": "src/a.py/../../.env"}),
        await approve(team, edit, input={"file_path": "src/a.py", "path": ".env"}),
    ]
    assert {each["decision"] for each in others} == {"pending"}
    assert await team.events("grant_used") == []


async def test_a_grant_runs_out_after_its_hour(team):
    await grant(team)
    await team.pass_time(3_601)
    assert (await approve(team, NPM_TEST))["decision"] == "pending"
    assert await team.events("grant_used") == []
    assert "has run out" in rules.shown(await team.card())


@pytest.mark.parametrize("how", ["card", "inbox", "page", "command", "leaving"])
@pytest.mark.slow
async def test_a_grant_ends_however_it_is_revoked(team, how):
    card = await grant(team)
    csrf = await team.sign_in("ben")
    assert "this exact call" in (await team.http.get(f"{team.url}/inbox/grants")).text
    if how == "card":
        await eventually(lambda: "Revoke" in rules.labels(card))
        await team.people.click(card, "Revoke", BEN)
    elif how == "inbox":
        await team.http.post(f"{team.url}/inbox/grants/Q-1/revoke", data={"csrf": csrf})
    elif how == "page":
        assert "is revoked" in (await (await team.form_on(f"{team.url}/inbox/q/Q-1"))()).text
    elif how == "command":
        assert "npm test" in (await team.command("grants"))[1]
        assert (await team.command("grants", "--revoke", "Q-1"))[0] == 0
    else:
        (team.folder / "team.toml").write_text('people.ben.slack = "UBEN"\nroutes.default.ask = ["ben"]')
    await eventually(lambda: rules.labels(card) == [])
    assert (await approve(team, NPM_TEST))["decision"] == "pending"
    assert "No grant is in force" in (await team.http.get(f"{team.url}/inbox/grants")).text


@pytest.mark.parametrize(
    ("more", "offered"),
    [({"session": None}, {"Edit…"}), ({"project": "final"}, {"Edit…"}), ({"project": "bank"}, set())],
    ids=["no session", "irreversible", "a quorum"],
)
async def test_a_card_offers_no_more_than_its_call_allows(team, more, offered):
    await approve(team, NPM_TEST, editable=True, **more)
    labels = rules.labels(await team.card())
    assert {label for label in labels if label.startswith(("Edit…", "Allow for"))} == offered


async def test_an_approval_needs_its_routes_quorum(team):
    await approve(team, NPM_TEST, editable=True, project="bank")
    for user, decision in ((ANA, "pending"), (BEN, "allow")):
        await team.people.click(await team.card(), "Allow", user)
        assert (await approve(team, NPM_TEST, editable=True, project="bank"))["decision"] == decision
