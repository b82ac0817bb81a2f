"""Cursor. This follows its documentation, and has not been run against the program."""

from fnmatch import fnmatch
from pathlib import Path

from bridge.connect import gates
from bridge.connect.base import Client, ConfigFile, Connection, commented_json, hooks, server
from bridge.connect.edits import Edit, Value
from bridge.hooks.formats import CURSOR_TOOL_EVENT
from bridge.hooks.tool_names import CURSOR_SHELL

# The shell and MCP tools have events of their own, which say more about the call.
_OTHER_TOOLS = ("Write", "Delete", "Read", "Grep", "Task")


def _files(connection: Connection) -> list[ConfigFile]:
    terms = {"timeout": connection.hook_seconds, "failClosed": True}
    shell = {"command": connection.hook_command(), **terms}
    # This event is not narrowed by a tool's name, so the hook does that itself.
    mcp = {"command": connection.hook_command("--match", gates.matcher(connection.gates)), **terms}
    gates_shell = any(fnmatch(CURSOR_SHELL, pattern) for pattern in connection.gates)
    others = [tool for tool in _OTHER_TOOLS if any(fnmatch(tool, pattern) for pattern in connection.gates)]
    matcher = gates.matcher(others)
    tools = {"command": connection.hook_command("--match", matcher), "matcher": matcher, **terms}
    edits: list[Edit] = [
        *([Value(("version",), 1)] if connection.gates else []),
        hooks("beforeShellExecution", shell if gates_shell else None),
        hooks("beforeMCPExecution", mcp if set(connection.gates) - {CURSOR_SHELL, *_OTHER_TOOLS} else None),
        hooks(CURSOR_TOOL_EVENT, tools if others else None),
    ]
    folder = Path.home() / ".cursor"
    return [
        ConfigFile(folder / "mcp.json", commented_json, [server("mcpServers", connection.remote)]),
        ConfigFile(folder / "hooks.json", commented_json, edits),
    ]


def _notes(connection: Connection) -> list[str]:
    if not connection.gates:
        return []
    return ["Cursor's hooks are untried: they follow its documentation. Check that a gated call sends a card."]


CLIENT = Client(
    name="cursor",
    title="Cursor",
    files=_files,
    max_hold=50,
    in_folder=(".cursor/mcp.json", ".cursor/hooks.json"),
    gated_tools=(CURSOR_SHELL, *_OTHER_TOOLS),
    aliases={"bash": CURSOR_SHELL, "edit": "Write"},
    notes=_notes,
)
