"""The command's flags."""

import asyncio
import secrets
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from bridge.approvals import looking
from bridge.cli.support import fail, plain_errors
from bridge.gate.approvals_api import Approvals
from bridge.gate.relay import Gate
from bridge.gate.rules import Rules
from bridge.gate.upstream import StdioUpstream, Upstream
from bridge.settings import known_servers

EXPIRES = 86_400
Patterns = list[str] | None


def gate(
    command: Annotated[list[str] | None, typer.Argument(metavar="-- COMMAND...", help="A stdio MCP server.")] = None,
    upstream: Annotated[str | None, typer.Option(metavar="URL", help="An HTTP MCP server, in its place.")] = None,
    header: Annotated[list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Sent to --upstream.")] = None,
    ask: Annotated[Patterns, typer.Option(metavar="GLOB", help="Tools that need an approval. Default: all.")] = None,
    pass_: Annotated[Patterns, typer.Option("--pass", metavar="GLOB", help="Tools that need none.")] = None,
    hold: Annotated[float, typer.Option(min=0, help="Seconds until a waiting call is told to repeat itself.")] = 50,
    name: Annotated[str | None, typer.Option(help="What the cards call this server.")] = None,
    to: Annotated[str | None, typer.Option(help="A configured person or route.")] = None,
    project: str | None = None,
    expires: Annotated[float, typer.Option(min=1, help="Seconds until an unanswered card is a denial.")] = EXPIRES,
    connection: Annotated[
        Path | None, typer.Option(help="The file from `connect --write` with the URL and key.")
    ] = None,
) -> None:
    """Stand for another MCP server. All passes through, but a matching tool call waits for an approval."""
    if bool(command) == bool(upstream):
        fail("Give either a command after --, or --upstream URL.")
    if upstream and urlsplit(upstream).scheme not in ("http", "https"):
        fail("--upstream must start with http:// or https://.")
    if header and (command or not all(":" in each for each in header)):
        fail("--header goes with --upstream, and is written like 'Authorization: Bearer KEY'.")
    with plain_errors():
        url, key = known_servers.gate_connection(connection)
    server: Upstream
    if upstream:
        from bridge.gate.http_upstream import HttpUpstream  # the SDK takes a second to import

        server = HttpUpstream(upstream, {k.strip(): v.strip() for k, _, v in (h.partition(":") for h in header or ())})
    else:
        server = StdioUpstream(command or [])
    name = name or server.name
    # A gate cannot tell one chat from the next, so its process is the session that a grant or a repeat is for.
    session = f"{name[:40]} {secrets.token_hex(6)}"
    terms: dict[str, object] = {"server": name, "session": session, "conversation": session, "behindGate": True}
    terms |= {"to": to, "project": project, "expiresInSeconds": expires}
    terms["ownPaths"] = looking.own_paths(str(connection) if connection else None)

    async def relay() -> int:
        return await Gate(server, Approvals(url, key), Rules(ask or [], pass_ or []), terms, hold).run()

    sys.exit(asyncio.run(relay()))
