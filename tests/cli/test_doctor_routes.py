"""A route's safeguards, in `askbridge doctor` and in the team file's errors."""

import pytest

from bridge.settings.environment import ConfigError
from bridge.settings.model import load_settings
from bridge.settings.team_loader import TeamLoader
from tests.fakes.slack import ANA, BEN, GROUP
from tests.questions import teams

TEAM = f"""
people.ana = {{slack = "UANA", role = "admin"}}
people.cto = {{slack = "UCTO", role = "auditor"}}

[routes.production]
slack_group = "{GROUP}"
quorum = 2
self_approval = false
verified = true
email_after = "15m"
escalate = [{{after = "1h", ask = "cto"}}]
"""


def error_of(world, team):
    (world.folder / "team.toml").write_text(team)
    with pytest.raises(ConfigError) as error:
        TeamLoader(load_settings(world.set(team_file=world.folder / "team.toml").env), for_server=True)
    return str(error.value)


async def test_doctor_shows_each_safeguard(world):
    await teams.start(world, TEAM)
    await world.command("keys", "add", "deploys", "--owner", "cto")
    code, out, _ = await world.command("doctor")
    expected = [
        f"ok   slack_group {GROUP}: its members are ana, {BEN}",
        "Route production: self_approval = false",
        "Route production: email_after = 15m",
        "Route production: verified = true",
        "warn Route production: it refuses the keys that have no owner: default\n",
        "Role admin: ana",
        "Role auditor: cto",
    ]
    assert [line for line in expected if line not in out] == []
    assert code == 0


@pytest.mark.slow
async def test_doctor_names_a_key_whose_owner_is_needed_for_the_quorum(world):
    pair = 'people.ben.slack = "UBEN"\nroutes.pair = {ask = ["ana", "ben"], quorum = 2, self_approval = false}\n'
    await teams.start(world, pair + TEAM)
    for name, owner in {"anas": "ana", "ctos": "cto"}.items():
        await world.command("keys", "add", name, "--owner", owner)
    out = (await world.command("doctor"))[1]
    (warning,) = [line for line in out.splitlines() if "without whose owner" in line]
    assert warning.endswith("Route pair: it refuses the keys without whose owner too few are left to answer: anas")


@pytest.mark.slow
async def test_doctor_fails_on_a_group_that_is_too_small(world):
    world.slack.user_groups[GROUP]["users"] = [ANA]
    await teams.start(world, TEAM)
    code, out, _ = await world.command("doctor")
    assert "FAIL Route production: it needs 2 to answer, and asks only 1" in out
    assert code == 1


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("self_approval = false", 'self_approval = "false"', "self_approval: write true or false, with no quotes"),
        ("verified = true", "verified = 1", "verified: write true or false"),
        ('"15m"', '"soon"', "email_after: 'soon' is not a duration"),
        ('"admin"', '"owner"', "people.ana.role: 'owner' is not known. Write 'auditor' or 'admin'"),
        (f'"{GROUP}"', '"release managers"', "slack_group: must be one user group"),
        (f'"{GROUP}"', f'["{GROUP}"]', "slack_group: must be one user group"),
        (f'slack_group = "{GROUP}"', "", "routes.production.ask: nobody would be asked"),
        (f'slack_group = "{GROUP}"', 'ask = "ana"', "quorum: 2 cannot be met"),
        (f'slack_group = "{GROUP}"', 'ask = ["ana", "cto"]', "a quorum of 2 can never be met"),
        (', ask = "cto"', "", "escalate.0.ask: nobody would be asked"),
        ('ask = "cto"', 'slack_groups = "S1"', "Did you mean `slack_group`?"),
    ],
)
async def test_a_mistake_is_named_with_its_fix(world, old, new, said):
    assert said in error_of(world.with_slack().with_email(), TEAM.replace(old, new))


async def test_a_group_needs_slack(world):
    assert "`slack_group` needs Slack, which is off" in error_of(world.with_email(), TEAM)


async def test_a_delay_of_mail_needs_email(world):
    assert "`email_after` needs email, which is off" in error_of(world.with_slack(), TEAM)
