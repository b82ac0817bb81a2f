"""A team with routes, and a server that reads it from a file."""

TEAM = """
[people.ana]
slack = "UANA"
email = "ana@example.test"
aliases = ["ana.berg@example.test"]

[people.ben]
email = "ben@example.test"

[people.cto]
slack = "UCTO"

[routes.default]
ask = ["ana", "ben"]
slack_channel = "C1"

[routes.production]
ask = ["ana", "ben"]
slack_channel = "C2"
projects = ["payments"]
quorum = 2
remind_every = "30m"
max_reminders = 3
escalate = [{ after = "4h", ask = ["cto"] }]

[routes.careful]
ask = ["ana"]
projects = ["ledger"]
allow_relay = false
"""
APPROVAL = {"options": ["Approve", "Wait", {"label": "Reject", "veto": True}], "project": "payments"}


async def start(world, team=TEAM, **settings):
    (world.folder / "team.toml").write_text(team)
    world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
    return await world.start(team_file=world.folder / "team.toml", **settings)


async def edit(world, team):
    (world.folder / "team.toml").write_text(team)
    for _ in range(2):
        await world.bridge.reload_team()


async def change(world, team, how):
    """Change the team by an edit that the running server reads, or by a restart."""
    if how == "restart":
        (world.folder / "team.toml").write_text(team)
        await world.restart()
    else:
        await edit(world, team)
