"""The table of clients. Those that need only a server's entry are described here."""

import json
import sys

from platformdirs import user_config_path

from bridge.connect import claude_code, codex, cursor, gemini, opencode
from bridge.connect.base import CALL_SECONDS, Client, ConfigFile, Connection, loose_json, server, strict_json
from bridge.settings.environment import ConfigError


def _claude_desktop(connection: Connection) -> list[ConfigFile]:
    # The interpreter by its full path, since a desktop app does not have the shell's PATH.
    entry = {
        "command": sys.executable,
        "args": ["-m", "bridge", "stdio"],
        "env": {"ASKBRIDGE_URL": connection.url, "ASKBRIDGE_API_KEY": connection.key},
    }
    path = user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    return [ConfigFile(path, strict_json, [server("mcpServers", entry)])]


def _vscode(connection: Connection) -> list[ConfigFile]:
    path = user_config_path("Code", appauthor=False, roaming=True) / "User" / "mcp.json"
    return [ConfigFile(path, loose_json, [server("servers", {"type": "http", **connection.remote})])]


def _openai_agents(connection: Connection) -> str:
    return (
        "from agents.mcp import MCPServerStreamableHttp\n\n"
        'askbridge = MCPServerStreamableHttp(\n    name="askbridge",\n'
        f"    params={json.dumps(connection.remote)},\n    client_session_timeout_seconds={CALL_SECONDS},\n)"
    )


_CLIENTS = (
    claude_code.CLIENT,
    codex.CLIENT,
    gemini.CLIENT,
    opencode.CLIENT,
    cursor.CLIENT,
    Client(name="vscode", title="VS Code", files=_vscode, max_hold=240, in_folder=(".vscode/mcp.json",)),
    Client(name="claude-desktop", title="Claude Desktop", files=_claude_desktop, max_hold=50),
    Client(
        name="openai-agents",
        title="OpenAI Agents",
        files=lambda connection: [],
        printed=_openai_agents,
        notes=lambda connection: ["Connect it with `async with askbridge:`, and pass it in your Agent's mcp_servers."],
    ),
)
CLIENTS = {client.name: client for client in _CLIENTS}


def named(name: str) -> Client:
    """By its name or its title, however it is spaced or cased."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    for client in _CLIENTS:
        if letters(name) in (letters(client.name), letters(client.title)):
            return client
    raise ConfigError(f"Unknown client. Choose one of: {', '.join(CLIENTS)}.")
