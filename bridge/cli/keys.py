"""`askbridge keys`. Changes take effect on a running server."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from bridge.cli.support.admin import opened_admin
from bridge.core.agents import ToolSet

app = typer.Typer(help="Add, list and revoke agents' keys and admin keys.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    max_hold: Annotated[int | None, typer.Option(min=0, help="The longest that one call may wait, in seconds.")] = None,
    route: Annotated[list[str] | None, typer.Option(help="Tie the key to a route. Repeat it for several.")] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Who gets its sessions' notices, and can write to them.")
    ] = None,
    tools: Annotated[ToolSet, typer.Option(help="`questions` lists only the tools for asking and messages.")] = "all",
    for_admin: Annotated[
        bool, typer.Option("--admin", help="Make a key that manages the server from another machine, and cannot ask.")
    ] = False,
) -> None:
    """Make a key, and print it. It is shown this once."""
    wanted = {"name": name, "admin": for_admin, "maxHold": max_hold, "routes": route, "owner": owner, "tools": tools}
    with opened_admin(is_set_up=True) as admin:
        typer.echo(admin.call("POST /keys", **wanted)["key"])


@app.command("list")
def list_() -> None:
    """List the keys' names and limits."""
    with opened_admin() as admin:
        listed = admin.call("GET /keys")["items"]
    for key in listed:
        state = f"{key['state']} {key['revokedAt']}" if key["revokedAt"] else f"added {key['createdAt']}"
        typer.echo("  ".join([f"{key['name']:<20}", state, *_limits(key)]))


def _limits(key: Mapping[str, Any]) -> Iterator[str]:
    if key["admin"]:
        yield "admin"
    if key["maxHold"] is not None:
        yield f"max hold {key['maxHold']} s"
    if key["routes"]:
        yield f"routes {', '.join(key['routes'])}"
    if key["owner"]:
        yield f"owner {key['owner']}"
    if key["ownerHasLeft"]:
        yield "its owner has left"
    if key["tools"] != "all":
        yield f"tools {key['tools']}"
    if key["connectedBy"]:
        client = f", from “{key['client']}”" if key["client"] else ""
        yield f"connected by {key['connectedBy']}{client}"


@app.command()
def revoke(name: str) -> None:
    """Stop a key from working. Its questions stay."""
    with opened_admin() as admin:
        admin.call("POST /keys/{name}/revoke", name=name)
    typer.echo(f"Revoked {name}.", err=True)


@app.command()
def reinstate(name: str) -> None:
    """Let a person connect a hosted client again, whose agent you have revoked."""
    with opened_admin() as admin:
        key = admin.call("POST /keys/{name}/reinstate", name=name)
    typer.echo(f"{key['connectedBy']} can now connect {name} again. Its old tokens stay revoked.", err=True)
