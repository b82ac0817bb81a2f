"""What agent programs call their tools and their MCP servers. The hook uses this, so it imports nothing heavy."""

import re

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from typing import Literal

    Client = Literal["claude-code", "codex", "gemini", "cursor", "vscode"]
else:
    Client = str

SERVER_NAME = "askbridge"
QUESTION_TOOLS = ("request_input", "submit_answer", "wait_for_answer", "cancel_question")
OWN_TOOLS = (
    *QUESTION_TOOLS,
    "send_message",
    *("start_task", "report_progress", "complete_task", "get_my_work", "record_decision", "get_context"),
    "request_permission",
)
SESSION_TOOLS = ("request_input", "wait_for_answer", "send_message", "complete_task", "get_my_work")  # take `sessionId`
CURSOR_SHELL = "Shell"
MCP_PREFIXES: dict[Client, str] = {
    "claude-code": "mcp__",
    "codex": "mcp__",
    "gemini": "mcp_",
    "cursor": "MCP:",
    "vscode": "mcp_",
}

# Cursor and VS Code also run the hooks that were written for Claude Code. A gate on one of its tools, which is the key
# here, holds for their tools that do the same.
_EDITS_IN_VS_CODE = (
    *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "apply_patch", "editFiles"),
)
_COUNTERPARTS: dict[Client, dict[str, tuple[str, ...]]] = {
    "cursor": {"Bash": (CURSOR_SHELL,), "Edit": ("Write", "Delete"), "Write": ("Delete",), "Agent": ("Task",)},
    "vscode": {
        "Bash": ("run_in_terminal", "runTerminalCommand", "send_to_terminal", "create_and_run_task", "run_task"),
        "Edit": _EDITS_IN_VS_CODE,
        "Write": ("create_file", "createFile", "deleteFile", "apply_patch"),
        "NotebookEdit": ("edit_notebook_file",),
        "Read": ("read_file",),
        "Glob": ("file_search",),
        "Grep": ("grep_search",),
        "WebFetch": ("fetch_webpage",),
        "Agent": ("runSubagent",),
    },
}


def own_tool_names(client: Client) -> list[str]:
    """askbridge's tools, as this client names them."""
    prefixes = {"gemini": f"mcp_{SERVER_NAME}_", "vscode": f"mcp_{SERVER_NAME}_", "cursor": ""}
    return [prefixes.get(client, f"mcp__{SERVER_NAME}__") + tool for tool in OWN_TOOLS]


def is_gated(pattern: str, client: Client, tool: str) -> bool:
    """Say whether a hook's `--match` finds a tool, by its own name or by Claude Code's name for it."""
    if re.search(pattern, tool):
        return True
    if client not in _COUNTERPARTS:
        return False
    if tool.startswith(MCP_PREFIXES[client]):  # its name does not say for certain which server has it
        return "mcp_" in pattern
    return any(tool in theirs and re.search(pattern, name) for name, theirs in _COUNTERPARTS[client].items())
