"""A call, as the rules see it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bridge.approvals.looking import FOLDER_KEYS, Look
from bridge.approvals.paths import PATCH_TOOL
from bridge.approvals.rules import command_search, shell
from bridge.approvals.scopes import MODELS_WORDS, SHELLS

RUN_TOOL = "run"  # of `askbridge run`
COMMAND_TOOLS = (*SHELLS, RUN_TOOL)
_OTHER_SYNTAX = ("PowerShell",)
# These may type a line into a terminal, where `!!` brings back an earlier command and a tab completes a word.
_TERMINALS = ("Shell", "run_in_terminal", "runTerminalCommand")
_TYPED_MAGIC = re.compile(r"""![^\s="]|\t""")
# These change nothing about what runs. Any other might, as one that turns a sandbox off does.
_BESIDE_A_COMMAND = {
    *("command", "timeout", "timeout_ms", "run_in_background", "is_background", "isBackground", "persistent"),
    *("sandbox", *MODELS_WORDS, *FOLDER_KEYS),
}
_AFTER_SERVER = (".", "/", ":", "__")


@dataclass(frozen=True, kw_only=True)
class Call:
    agent: str
    tool: str
    input: Mapping[str, Any]
    project: str | None = None
    server: str | None = None
    is_own_tool: bool = True  # the agent program's own, and no MCP server's or object's
    folder: str | None = None  # where it runs, if that is known
    root: str | None = None  # the session's folder
    real_paths: Mapping[str, str] = field(default_factory=dict)
    seen: Mapping[str, Look] | None = None  # None if the caller has not looked at the files
    own_paths: tuple[str, ...] = ()  # of askbridge and the agent program, on either machine
    data_folder: str | None = None  # the server's, which holds its secrets
    needs_named_tool: bool = False  # it is irreversible, or its route has a quorum or forbids self-approval
    route_safeguards: int = 0  # of the route that it goes to, unless a rule names another
    origin: Mapping[str, str | bool] | None = None  # only for the record, since it is the caller's own claim

    @cached_property
    def tool_names(self) -> tuple[str, ...]:
        """Give the tool's name, alone and with its server's in front."""
        server, tool = self.server, self.tool
        if prefixed := re.fullmatch(r"mcp__(.+?)__(.+)", tool):
            server, tool = prefixed[1], prefixed[2]
        elif server:
            tool = tool.removeprefix(f"mcp_{server}_")
        if not server:
            return (self.tool,)
        return (self.tool, tool, f"mcp__{server}__{tool}", *(f"{server}{mark}{tool}" for mark in _AFTER_SERVER))

    @property
    def is_shell(self) -> bool:
        if self.tool == RUN_TOOL:  # any function may have this name
            return self.is_own_tool and "command" in self.input
        return self.is_own_tool and self.tool in SHELLS

    @cached_property
    def line(self) -> shell.Line | None:
        """Give its command line. Any tool's `command` is read as one, so that a rule against a command finds it."""
        command = self.input.get("command")
        if isinstance(command, str) and self.tool != PATCH_TOOL:
            return shell.parse(command)
        if isinstance(command, list) and all(isinstance(word, str) for word in command):
            return replace(shell.parse(shlex.join(command[: shell.LONGEST_LINE])), is_plain=False, is_opaque=True)
        if self.is_shell or isinstance(command, list):
            return shell.Line("")
        return None

    @cached_property
    def started(self) -> command_search.Started | None:
        if self.line is None:
            return None
        return command_search.started_by(self.line)

    @cached_property
    def has_plain_line(self) -> bool:
        """Whether all that it would run is known."""
        if self.line is None or not self.line.is_plain or self.tool in _OTHER_SYNTAX:
            return False
        if self.tool in _TERMINALS and _TYPED_MAGIC.search(self.line.text):
            return False
        others = [value for name, value in self.input.items() if name not in _BESIDE_A_COMMAND]
        return not self.is_shell or all(value is None or value is False for value in others)
