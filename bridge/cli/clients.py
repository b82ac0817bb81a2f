"""The commands that stand between a client and the running server."""

import asyncio
from typing import Annotated

import typer

from bridge.cli.support import client_settings, plain_errors
from bridge.hooks import command as hook_command
from bridge.mcp.stdio import Forwarder
from bridge.settings import environment


def stdio() -> None:
    """Speak MCP on standard input and output. Calls are forwarded to the running server."""
    with plain_errors():
        values = client_settings()
        forwarder = Forwarder(environment.server_url(values), environment.client_key(values))
    asyncio.run(forwarder.run())


def hook(
    url: Annotated[str | None, typer.Option(help="Overrides ASKBRIDGE_URL.")] = None,
    wait: Annotated[float | None, typer.Option(help="Deny after this many seconds: 580, or 50 for Gemini.")] = None,
    connection: Annotated[
        str | None, typer.Option(help="The file from `connect --write` with the URL and key.")
    ] = None,
    delay: Annotated[float | None, typer.Option(help="Send the card only after this many seconds.")] = None,
    match: Annotated[str | None, typer.Option(help="Ask only about tools that this regular expression finds.")] = None,
) -> None:
    """An agent program's command hook: hook JSON in, decision out. It denies when the server is away."""
    given = zip(hook_command.FLAGS, (url, wait, connection, delay, match), strict=True)
    raise typer.Exit(hook_command.main([f"{flag}={value}" for flag, value in given if value is not None]))
