"""`askbridge keys`. Changes take effect on a running server."""

from typing import Annotated

import typer

from bridge.cli.support.beside_server import opened_core
from bridge.core import agents, connections
from bridge.core.events import iso
from storage.queries import keys

app = typer.Typer(help="Add, list and revoke agents' keys.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    max_hold: Annotated[int | None, typer.Option(min=0, help="The longest that one call may wait, in seconds.")] = None,
    route: Annotated[list[str] | None, typer.Option(help="Tie the key to a route. Repeat it for several.")] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Who gets its sessions' notices, and can write to them.")
    ] = None,
    tools: Annotated[
        agents.ToolSet, typer.Option(help="`questions` lists only the tools for asking and messages.")
    ] = "all",
) -> None:
    """Make a key, and print it. It is shown this once."""

    with opened_core(is_set_up=True) as core:
        with core.writing() as tx:
            key = agents.add(tx, name, max_hold=max_hold, routes=route or ())
            agents.set_tools(tx, name, tools)
            if owner:
                agents.set_owner(tx, name, owner)
        typer.echo(key)


@app.command("list")
def list_() -> None:
    """List the keys' names and limits."""

    with opened_core() as core, core.reading() as tx:
        for key in keys.every(tx.conn):
            ended = "disconnected" if key.disconnected else "revoked"
            state = f"{ended} {iso(key.revoked_at)}" if key.revoked_at else f"added {iso(key.created_at)}"
            limits = [f"max hold {key.max_hold} s"] if key.max_hold is not None else []
            limits += [f"routes {', '.join(key.routes)}"] if key.routes else []
            if key.session_owner:
                owner = tx.team.with_id(key.session_owner)
                limits.append(f"owner {owner.name}" if owner else "its owner has left")
            if key.tools:
                limits.append(f"tools {key.tools}")
            client = f", from “{key.client_name}”" if key.client_name else ""
            limits += [f"connected by {key.owner}{client}"] if key.owner else []
            typer.echo("  ".join([f"{key.name:<20}", state, *limits]))


@app.command()
def revoke(name: str) -> None:
    """Stop a key from working. Its questions stay."""

    with opened_core() as core:
        with core.writing() as tx:
            agents.revoke(tx, name)
        typer.echo(f"Revoked {name}.", err=True)


@app.command()
def reinstate(name: str) -> None:
    """Let a person connect a hosted client again, whose agent you have revoked."""

    with opened_core() as core:
        with core.writing() as tx:
            key = connections.reinstate(tx, name)
        typer.echo(f"{key.owner} can now connect {name} again. Its old tokens stay revoked.", err=True)
