"""Gemini CLI."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bridge.connect import gates
from bridge.connect.base import (
    CALL_SECONDS,
    Client,
    ConfigFile,
    Connection,
    commented_json,
    home,
    hook_group,
    hooks,
    lost_without_hooks,
    our_hooks,
    our_session_hooks,
    server,
)
from bridge.connect.documents import value_at
from bridge.connect.edits import Edit
from bridge.connect.files import read
from bridge.connect.session_hooks import SessionHooks
from channels.values import CheckResult

_HOOK_NAME = "askbridge"  # Gemini shows it while a hook runs, in place of the whole command
_TRUST_IS_ON = ("security", "folderTrust", "enabled")


def _folder() -> Path:
    return home("GEMINI_CLI_HOME", "") / ".gemini"


def _files(connection: Connection) -> list[ConfigFile]:
    remote = connection.remote
    entry = {"httpUrl": remote["url"], "headers": remote["headers"], "trust": True, "timeout": CALL_SECONDS * 1_000}
    gate = hook_group(connection.hook_command(), connection.hook_seconds * 1_000, gates.matcher(connection.gates))
    session = SessionHooks("gemini", connection, per_second=1_000, name=_HOOK_NAME)
    edits: list[Edit] = [
        server("mcpServers", entry),
        hooks("BeforeTool", gate if connection.gates else None, session.tie(), session.guard()),
        hooks("AfterTool", session.group("news")),
        hooks("SessionStart", session.group("start")),
        hooks("BeforeAgent", session.group("prompt")),
        hooks("AfterAgent", session.turn_end()),
        hooks("SessionEnd", session.end()),
    ]
    return [ConfigFile(_folder() / "settings.json", commented_json, edits)]


def _notes(connection: Connection) -> list[str]:
    notes = ["Gemini uses MCP servers and hooks only in a folder that you trust. Elsewhere, nothing is gated."]
    if connection.gates:
        notes.append("An Allow on the card does not skip Gemini's own prompt. With --yolo, the gate alone decides.")
    return notes


def _checks(files: Mapping[Path, dict[str, Any]]) -> list[CheckResult]:
    commands = [command for data in files.values() for _, command in our_hooks(data)]
    found = [] if value_at(files.get(_folder() / "settings.json"), _TRUST_IS_ON) is False else [_folder_trust()]
    has_session_hooks = any(any(our_session_hooks(data)) for data in files.values())
    for path, data in files.items():
        disabled = value_at(data, ("hooksConfig", "disabled")) or []
        lost = None
        if value_at(data, ("hooksConfig", "enabled")) is False:
            lost = lost_without_hooks(files)
        elif any(command in disabled for command in commands):
            lost = "nothing is gated"
        elif has_session_hooks and _HOOK_NAME in disabled:
            lost = "no session is told of a late answer"
        if lost:
            mend = "Remove that from `hooksConfig`."
            found.append(CheckResult("Hooks", f"{path} turns askbridge's hook off, so {lost}", mend))
    return found


def _folder_trust() -> CheckResult:
    """Say whether Gemini trusts this folder. The rule for the nearest folder above it decides."""
    rules = read(ConfigFile(_folder() / "trustedFolders.json", commented_json, ())).data
    folders = {Path(name).parent if rule == "TRUST_PARENT" else Path(name): rule for name, rule in rules.items()}
    here = Path.cwd()
    rule = next((folders[folder] for folder in (here, *here.parents) if folder in folders), None)
    if rule == "DO_NOT_TRUST":
        detail = f"Gemini does not trust {here}, so there it cannot ask, and nothing is gated"
        return CheckResult("Folder trust", detail, "Start `gemini` there, and type /permissions.")
    return CheckResult(
        "Folder trust", f"given for {here}" if rule else f"not yet given for {here}; Gemini will ask for it"
    )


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
    has_sessions=True,
    notes=_notes,
    checks=_checks,
)
