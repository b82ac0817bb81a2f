"""`askbridge doctor`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.cli.support import plain_errors

if TYPE_CHECKING:
    from bridge.config import Settings
    from bridge.core.team import Team
    from channels.base import Finding


def doctor(
    round_trip: Annotated[bool, typer.Option("--round-trip", help="Send a mail and see it arrive by IMAP.")] = False,
) -> None:
    """Check the set-up, and say how to mend it. Covers the settings, the database and each channel."""
    from bridge.config import load_settings
    from bridge.wiring import open_core
    from channels.base import Finding

    with plain_errors():
        settings = load_settings()
        core = open_core(settings)
        core.db.close()
    findings = [Finding("Settings", "valid"), Finding("Database", core.db.label)]
    findings += asyncio.run(examine_slack(settings, core.team))
    findings += asyncio.run(examine_email(settings, round_trip=round_trip))
    raise typer.Exit(0 if report(findings) else 1)


async def examine_slack(settings: "Settings", team: "Team") -> list["Finding"]:
    if not (slack := settings.slack()):
        return []
    from channels.slack.doctor import examine

    channels = dict.fromkeys(route.slack_channel for route in team.routes.values() if route.slack_channel)
    return await examine(slack, channels, [person.slack for person in team.people.values() if person.slack])


async def examine_email(settings: "Settings", *, round_trip: bool = False) -> list["Finding"]:
    from channels.email.doctor import examine

    email = settings.email()
    return await examine(email, round_trip=round_trip) if email else []


def report(findings: list["Finding"]) -> bool:
    """Print them, and say whether all is well."""
    for finding in findings:
        mark = typer.style("FAIL", fg="red") if finding.fix else typer.style("ok  ", fg="green")
        typer.echo(f"{mark} {finding.check}: {finding.detail}" + (f"\n     Fix: {finding.fix}" if finding.fix else ""))
    return not any(finding.fix for finding in findings)
