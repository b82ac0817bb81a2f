"""Gemini CLI."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bridge.cli.setups import gates
from bridge.cli.setups.base import (
    CALL_SECONDS,
    Client,
    ConfigFile,
    Connection,
    commented_json,
    home,
    hook_group,
    hooks,
    our_hooks,
    server,
)
from bridge.cli.setups.documents import value_at
from bridge.cli.setups.edits import Edit
from channels.values import CheckResult


def _files(connection: Connection) -> list[ConfigFile]:
    remote = connection.remote
    entry = {"httpUrl": remote["url"], "headers": remote["headers"], "trust": True, "timeout": CALL_SECONDS * 1_000}
    gate = hook_group(connection.hook_command(), connection.hook_seconds * 1_000, gates.matcher(connection.gates))
    edits: list[Edit] = [server("mcpServers", entry), hooks("BeforeTool", gate if connection.gates else None)]
    return [ConfigFile(home("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json", commented_json, edits)]


def _notes(connection: Connection) -> list[str]:
    notes = ["Gemini uses MCP servers and hooks only in a folder that you have told it to trust."]
    if connection.gates:
        notes.append("An Allow on the card does not skip Gemini's own prompt. With --yolo, the gate alone decides.")
    return notes


def _checks(files: Mapping[Path, dict[str, Any]]) -> list[CheckResult]:
    commands = [command for data in files.values() for _, command in our_hooks(data)]
    found = []
    for path, data in files.items() if commands else ():
        disabled = value_at(data, ("hooksConfig", "disabled")) or []
        if value_at(data, ("hooksConfig", "enabled")) is False or any(command in disabled for command in commands):
            found.append(CheckResult("Hooks", f"{path} turns askbridge's hook off", "Remove that from `hooksConfig`."))
    return found


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    files=_files,
    in_folder=(".gemini/settings.json",),
    gated_tools=(
        *("run_shell_command", "write_file", "replace", "read_file", "read_many_files", "list_directory", "glob"),
        *("grep_search", "web_fetch", "google_web_search", "activate_skill", "invoke_agent"),
    ),
    aliases={"bash": "run_shell_command", "shell": "run_shell_command", "edit": "replace", "write": "write_file"},
    mcp_prefix="mcp_",
    notes=_notes,
    checks=_checks,
)
