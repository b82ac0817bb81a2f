"""Claude Code."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from bridge.connect import gates
from bridge.connect.base import (
    CALL_SECONDS,
    Client,
    ConfigFile,
    Connection,
    home,
    hook_group,
    hooks,
    lost_without_hooks,
    server,
    strict_json,
)
from bridge.connect.documents import value_at
from bridge.connect.edits import Edit, Entries, Value
from bridge.connect.session_hooks import SessionHooks
from bridge.hooks.formats import PROMPT_EVENT
from bridge.hooks.tool_names import SESSION_TOOLS, own_tool_names
from channels.values import CheckResult

REPORT_SECONDS = 10
WAITER_SECONDS = 365 * 86_400
# Without the last two, which are not documented, the user and the model are told of "Stop hook feedback".
_IN_BACKGROUND: dict[str, Any] = {
    "asyncRewake": True,
    "rewakeSummary": "askbridge has news for this session",
    "rewakeMessage": "News for this session:",
}
_OTHER_SHELLS = ("PowerShell", "Monitor")
_TURN_ON = "Remove `disableAllHooks` from it."


def _files(connection: Connection) -> list[ConfigFile]:
    # Without `alwaysLoad`, the tools are hidden behind a search.
    entry = {"type": "http", **connection.remote, "timeout": CALL_SECONDS * 1_000, "alwaysLoad": True}
    matcher = gates.matcher(_with_every_shell(connection.gates))
    # VS Code runs this hook too, and ignores its matcher.
    gate = hook_group(connection.hook_command("--match", matcher), connection.hook_seconds, matcher)
    prompt = hook_group(connection.prompt_command("--delay", f"{connection.delay:g}"), connection.hook_seconds)
    ran = hook_group(connection.plain_command(), REPORT_SECONDS)
    session = SessionHooks("claude-code", connection)
    # The waiter ends when it wakes its session. Each of these events starts one, unless there is one.
    waiter = session.group("wait", WAITER_SECONDS, **_IN_BACKGROUND)
    waiter_after_reading = session.group("wait", WAITER_SECONDS, session.own_tools(SESSION_TOOLS), **_IN_BACKGROUND)
    settings: list[Edit] = [
        # Under -p, allow rules count in the user's settings, and not in those of a folder that is not yet trusted.
        Entries(("permissions", "allow"), own_tool_names("claude-code")),
        # Otherwise a call goes to the background after two minutes, and the model carries on without the answer.
        Value(("env", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"), "0"),
        hooks("PreToolUse", gate if connection.gates else None, session.tie(), session.guard()),
        hooks(PROMPT_EVENT, prompt if connection.approvals else None),
        hooks("PostToolUse", ran if connection.approvals else None, waiter_after_reading),
        hooks("PostToolUseFailure", ran if connection.approvals else None),
        hooks("PostToolBatch", session.group("news")),
        hooks("SessionStart", session.group("start"), waiter),
        hooks("UserPromptSubmit", session.group("prompt"), waiter),
        hooks("Stop", session.turn_end(), waiter),
        hooks("StopFailure", session.group("turn-failed"), waiter),
        hooks("SessionEnd", session.end()),
    ]
    return [
        ConfigFile(
            home("CLAUDE_CONFIG_DIR", "") / ".claude.json",
            strict_json,
            [server("mcpServers", entry)],
            paste_into=".mcp.json, and keep that file out of git",
        ),
        ConfigFile(home("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", strict_json, settings),
    ]


def _with_every_shell(patterns: Sequence[str]) -> list[str]:
    """Add the other tools that run a command, without which a gate on Bash would stop nothing."""
    gates_bash = any(fnmatchcase("Bash", pattern) for pattern in patterns)
    return list(dict.fromkeys([*patterns, *(_OTHER_SHELLS if gates_bash else ())]))


def _notes(connection: Connection) -> list[str]:
    if connection.file:
        return []
    header = f'--header "Authorization: Bearer {connection.key}"'
    return [
        f"In place of .mcp.json, you can run: claude mcp add --transport http askbridge {connection.url}/mcp {header}"
    ]


def _checks(files: Mapping[Path, dict[str, Any]]) -> list[CheckResult]:
    found = []
    lost = lost_without_hooks(files)
    for path, data in files.items():
        if lost and data.get("disableAllHooks"):
            found.append(CheckResult("Hooks", f"{path} turns every hook off, so {lost}", _TURN_ON))
        for kind in ("deny", "ask"):  # both outrank an allow rule
            for rule in filter(_covers_asking, value_at(data, ("permissions", kind)) or []):
                found.append(
                    CheckResult("Tools", f"{path} has the {kind} rule `{rule}`, so the agent cannot ask", "Remove it.")
                )
    return found


def _covers_asking(rule: object) -> bool:
    return isinstance(rule, str) and (rule == "mcp__askbridge" or fnmatchcase("mcp__askbridge__request_input", rule))


CLIENT = Client(
    name="claude-code",
    title="Claude Code",
    files=_files,
    in_folder=(".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    has_approvals=True,
    has_sessions=True,
    can_be_woken=True,
    gated_tools=(
        *("Bash", "PowerShell", "Monitor", "Edit", "Write", "NotebookEdit", "Read", "Glob", "Grep", "WebFetch"),
        *("WebSearch", "Agent", "Skill", "Workflow", "AskUserQuestion", "ExitPlanMode"),
    ),
    aliases={"shell": "Bash"},
    mcp_prefix="mcp__",
    notes=_notes,
    checks=_checks,
)
