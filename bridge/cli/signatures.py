"""`askbridge signatures`. Changes take effect on a running server."""

from typing import Annotated

import typer

from bridge.cli.support.beside_server import opened_core
from bridge.core.errors import invalid
from bridge.core.events import iso
from channels.text.plain import escape_controls
from storage.queries.replies import signatures as stored


def signatures(
    forget: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Forget this person's lines. Give a name or an address.")
    ] = None,
) -> None:
    """Show the lines that people have confirmed as their mail signatures."""

    with opened_core() as core:
        if forget is None:
            with core.reading() as tx:
                rows = stored.every(tx.conn)
            for row in rows:
                typer.echo(f"{row.person}  confirmed {iso(row.updated_at)}")
                typer.echo("".join(f"    {escape_controls(line)}\n" for line in row.lines), nl=False)
            if not rows:
                typer.echo("Nobody has confirmed a signature yet.", err=True)
            return
        person = core.team.find(forget) or core.team.find(forget.lower())
        with core.writing() as tx:
            if not stored.forget(tx.conn, {forget, *(person.handles if person else ())}):
                raise invalid(f"No signature of {forget} is remembered. `askbridge signatures` lists those that are.")
        typer.echo(f"Forgot the signature of {forget}. Their next reply with one is read back.", err=True)
