"""`askbridge grants`. Changes take effect on a running server."""

import json
import time
from dataclasses import asdict
from typing import Annotated

import typer

from bridge.approvals.granting import grants as rules
from bridge.cli.support.beside_server import opened_core
from bridge.core.errors import invalid
from bridge.core.events import iso
from bridge.core.transaction import Core
from bridge.questions import asking
from channels.text.plain import one_line
from storage.queries import approvals, questions

BATCH, PAUSE_SECONDS = 25, 0.02
_BY = "the operator"


def grants(
    revoke: Annotated[
        str | None, typer.Option(metavar="GRANT", help="End this grant. Give its ref or its id, or `all`.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List what "Allow for this session" lets run with no card."""
    with opened_core() as core:
        if revoke is not None:
            told = _revoke_all(core) if revoke.lower() == "all" else [_revoke_one(core, revoke)]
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


def _revoke_one(core: Core, name: str) -> str:
    with core.writing() as tx:
        question = asking.lookup(tx, name)
        if question is None or not rules.holds(tx, question):
            raise invalid(f"{one_line(name)} is no grant that is in force. `askbridge grants` lists them.")
        return rules.revoke(tx, question, _BY).message


def _revoke_all(core: Core) -> list[str]:
    """Revoke a batch at a time, with a pause in which the server can store answers."""
    with core.reading() as tx:
        ids = [question.id for question in approvals.in_force(tx.conn, tx.now, None, 0, None)]
    told = []
    for start in range(0, len(ids), BATCH):
        time.sleep(PAUSE_SECONDS if start else 0)
        with core.writing() as tx:
            told += [rules.revoke(tx, questions.get(tx.conn, id_), _BY).message for id_ in ids[start : start + BATCH]]
    return told
