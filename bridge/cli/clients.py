"""The commands that stand between a client and the running server."""

import asyncio
from typing import Annotated

import typer

from bridge import environment
from bridge.cli import hook as hook_command
from bridge.cli.support import plain_errors


def stdio() -> None:
    """Speak MCP on standard input and output. Calls are forwarded to the running server."""
    from bridge.mcp.stdio import Forwarder

    with plain_errors():
        values = environment.load()
        forwarder = Forwarder(environment.server_url(values), environment.client_key(values))
    asyncio.run(forwarder.run())


def hook(
    url: Annotated[str | None, typer.Option(help="Overrides ASKBRIDGE_URL.")] = None,
    wait: Annotated[float, typer.Option(help="Deny after this many seconds.")] = hook_command.WAIT_SECONDS,
) -> None:
    """A Claude Code command hook: hook JSON in, decision out. It denies when the server is away, and reads no .env."""
    raise typer.Exit(hook_command.main(["--wait", str(wait), *(["--url", url] if url else [])]))
