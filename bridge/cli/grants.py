"""`askbridge grants`. Changes take effect on a running server."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from bridge.cli.beside_server import opened_core
from bridge.core.errors import invalid
from bridge.core.events import iso
from bridge.questions import grants as rules
from channels.text.plain import one_line
from storage.queries import questions


def grants(
    revoke: Annotated[
        str | None, typer.Option(metavar="GRANT", help="End this grant. Give its ref or its id, or `all`.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List what "Allow for this session" lets run with no card."""
    with opened_core() as core:
        if revoke is not None:
            with core.writing() as tx:
                named = [each.id for each in rules.listed(tx) if revoke.lower() in ("all", each.id, each.ref.lower())]
                if not named and revoke != "all":
                    raise invalid(f"{one_line(revoke)} is no grant that is in force. `askbridge grants` lists them.")
                told = [rules.revoke(tx, questions.get(tx.conn, name), "the operator").message for name in named]
            typer.echo("\n".join(told) or "No grant was in force.", err=True)
            return
        with core.reading() as tx:
            listed = rules.listed(tx)
    if as_json:
        typer.echo(json.dumps([asdict(each) | {"until": iso(each.until)} for each in listed], indent=2))
        return
    for each in listed:
        typer.echo(f"{each.ref:<7} {each.agent}, session {one_line(each.session or '')}: {each.covers}")
        typer.echo(f"        {one_line(each.question)}")
        used = f"used {each.uses} time{'s' * (each.uses != 1)}"
        typer.echo(f"        by {each.by}, until {iso(each.until)[:16]}Z, {used}, id {each.id}")
    if not listed:
        typer.echo("No grant is in force.", err=True)
