"""The commands of the session hooks, which Claude Code, Codex and Gemini share."""

import shlex
import sys
from collections.abc import Sequence
from typing import Any

from platformdirs import user_state_path

from bridge.connect.base import SESSION_MODULE, Connection
from bridge.hooks.session import NEWS_FOLDER
from bridge.hooks.tool_names import SESSION_TOOLS, Client, own_tool_names

HOOK_SECONDS = 10
END_SECONDS = 3  # the most that Codex allows
LINGER_MARGIN = 30
Group = dict[str, Any]


class SessionHooks:
    """Makes one client's hooks. Each is None if the connection does not ask for it."""

    def __init__(self, client: Client, connection: Connection, *, per_second: int = 1, **fields: str) -> None:
        self._client = client
        self._connection = connection
        self._per_second = per_second
        self._fields = fields
        self._state = user_state_path("askbridge", appauthor=False) / "hooks" / client

    def group(self, role: str, seconds: float = HOOK_SECONDS, matcher: str | None = None, **more: Any) -> Group | None:
        if not self._connection.has_session_hooks:
            return None
        timeout = int(seconds * self._per_second)
        group = {
            "hooks": [{"type": "command", "command": self._command(role), "timeout": timeout, **self._fields, **more}]
        }
        if matcher:
            return {"matcher": matcher, **group}
        return group

    def tie(self) -> Group | None:
        return self.group("tie", matcher=self.own_tools(SESSION_TOOLS))

    def guard(self) -> Group | None:
        if not self._connection.follow:
            return None
        return self.group("guard")

    def turn_end(self) -> Group | None:
        if self._connection.linger:
            return self.group("turn-end", self._connection.linger + LINGER_MARGIN)
        return self.group("turn-end")

    def end(self) -> Group | None:
        return self.group("end", END_SECONDS)

    def own_tools(self, tools: Sequence[str]) -> str:
        """Give a matcher for these of askbridge's tools."""
        names = [name for name in own_tool_names(self._client) if name.endswith(tuple(tools))]
        return f"^({'|'.join(names)})$"

    def _command(self, role: str) -> str:
        """A command for sh and fish. With `exec`, no shell stays, and the hook's parent is the agent program.

        Where there is nothing to do, `cat` takes the input, so that the program's write does not fail.
        """
        words = [sys.executable, "-E", "-P", "-m", SESSION_MODULE]
        words += [role, self._client, str(self._connection.file), str(self._state)]
        needs = f"test -x {shlex.quote(sys.executable)}"
        if role == "news":
            needs = f"test -d {shlex.quote(str(self._state / NEWS_FOLDER))} && {needs}"
        return f"{needs} || exec cat >/dev/null; exec {shlex.join(words)}"
