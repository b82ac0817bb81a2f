"""`askbridge grants`. Changes take effect on a running server."""

import json
import time
from typing import Annotated

import typer

from bridge.cli.support.admin import Admin, opened_admin
from channels.text.plain import one_line

PAUSE_SECONDS = 0.02


def grants(
    revoke: Annotated[
        str | None, typer.Option(metavar="GRANT", help="End this grant. Give its ref or its id, or `all`.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List what "Allow for this session" lets run with no card."""
    with opened_admin() as admin:
        if revoke is not None:
            typer.echo("\n".join(_revoke(admin, revoke)) or "No grant was in force.", err=True)
            return
        listed = admin.call("GET /grants")["items"]
    if as_json:
        typer.echo(json.dumps(listed, indent=2))
        return
    for each in listed:
        typer.echo(f"{each['ref']:<7} {each['agent']}, session {one_line(each['session'] or '')}: {each['covers']}")
        typer.echo(f"        {one_line(each['question'])}")
        used = f"used {each['uses']} time{'s' * (each['uses'] != 1)}"
        typer.echo(f"        by {each['by']}, until {each['until'][:16]}Z, {used}, id {each['id']}")
    if not listed:
        typer.echo("No grant is in force.", err=True)


def _revoke(admin: Admin, which: str) -> list[str]:
    """Revoke one grant, or all a batch at a time, with a pause in which the server can store answers."""
    if which.lower() != "all":
        return list(admin.call("POST /grants/{ref}/revoke", ref=which)["messages"])
    told: list[str] = []
    while True:
        batch = admin.call("POST /grants/revoke")
        told += batch["messages"]
        if not batch["more"]:
            return told
        time.sleep(PAUSE_SECONDS)
