"""`askbridge connect CLIENT`: a key for a client, and its configuration."""

import itertools
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import typer

from bridge import environment
from bridge.cli.support import fail, opened_core

TIMEOUT = 3_660  # a little over the longest hold


@dataclass(frozen=True, slots=True)
class _Client:
    where: str
    max_hold: int | None  # for a client that gives up early and cannot be told otherwise
    configuration: Callable[[str, str], str]


def _remote(url: str, key: str) -> dict[str, object]:
    return {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {key}"}}


def _servers(section: str, entry: dict[str, object]) -> str:
    return json.dumps({section: {"askbridge": entry}}, indent=2)


def _by_stdio(url: str, key: str) -> dict[str, object]:
    # The interpreter by its full path, since a desktop app does not have the shell's PATH.
    return {
        "command": sys.executable,
        "args": ["-m", "bridge", "stdio"],
        "env": {"ASKBRIDGE_URL": url, "ASKBRIDGE_API_KEY": key},
    }


CLIENTS = {
    "claude-code": _Client(
        "Put this in .mcp.json, and keep that file out of git. Or run:\n"
        '  claude mcp add --transport http askbridge {url}/mcp --header "Authorization: Bearer {key}"',
        None,
        lambda url, key: _servers("mcpServers", {"type": "http", **_remote(url, key), "timeout": TIMEOUT * 1_000}),
    ),
    "claude-desktop": _Client(
        "Add this to claude_desktop_config.json.", 50, lambda url, key: _servers("mcpServers", _by_stdio(url, key))
    ),
    "cursor": _Client("Add this to .cursor/mcp.json.", 50, lambda url, key: _servers("mcpServers", _remote(url, key))),
    "codex": _Client(
        "Add this to ~/.codex/config.toml.",
        None,
        lambda url, key: (
            f"# In the shell that starts Codex: export ASKBRIDGE_API_KEY={key}\n[mcp_servers.askbridge]\n"
            f'url = "{url}/mcp"\nbearer_token_env_var = "ASKBRIDGE_API_KEY"\ntool_timeout_sec = {TIMEOUT}'
        ),
    ),
    "vscode": _Client(
        "Add this to .vscode/mcp.json.",
        240,
        lambda url, key: _servers("servers", {"type": "http", **_remote(url, key)}),
    ),
    "openai-agents": _Client(
        "Connect this with `async with askbridge:`, and pass it in your Agent's mcp_servers.",
        None,
        lambda url, key: (
            "from agents.mcp import MCPServerStreamableHttp\n\n"
            'askbridge = MCPServerStreamableHttp(\n    name="askbridge",\n'
            f"    params={json.dumps(_remote(url, key))},\n    client_session_timeout_seconds={TIMEOUT},\n)"
        ),
    ),
}


def connect(
    client: Annotated[str, typer.Argument(help=", ".join(CLIENTS))],
    name: Annotated[str | None, typer.Option(help="The agent's name on cards. By default, the client's.")] = None,
    route: Annotated[list[str] | None, typer.Option(help="Tie the key to a route.")] = None,
) -> None:
    """Print a client's configuration, with a new key. It has the time-outs that the client needs."""
    from bridge.core import keys
    from storage import keys as stored

    kind = next(
        (known for known in CLIENTS if known.replace("-", "") == "".join(filter(str.isalnum, client.lower()))), None
    )
    if kind is None:
        fail(f"Unknown client. Choose one of: {', '.join(CLIENTS)}.")
    chosen = CLIENTS[kind]
    with opened_core() as core:
        with core.writing() as tx:
            numbered = (f"{kind}-{number}" if number > 1 else kind for number in itertools.count(1))
            name = name or next(each for each in numbered if stored.find(tx.conn, each) is None)
            key = keys.add(tx, name, max_hold=chosen.max_hold, routes=route or ())
        values = environment.load()
        url = environment.server_url(values) if "ASKBRIDGE_URL" in values else core.policy.base_url
    cap = f", whose calls wait at most {chosen.max_hold} seconds" if chosen.max_hold else ""
    typer.echo(f"Made the key `{name}`{cap}. {chosen.where.format(url=url, key=key)}\n", err=True)
    typer.echo(chosen.configuration(url, key))
