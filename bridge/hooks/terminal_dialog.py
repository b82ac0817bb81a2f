"""Noticing that Claude Code's own permission dialog was answered while a hook waits beside it.

No hook event says so until the command has finished, which may take an hour. The status that Claude Code keeps for each
session says so at once. That file is not documented, so where it is missing or different, nothing is noticed here and
the `PostToolUse` hook settles the card. The same goes for a dialog that is answered before the hook has seen it.
"""

import json
import os
from contextlib import suppress

from bridge.hooks.formats import PROMPT_EVENT, ToolCall

LOOKS_TO_BE_SURE = 2  # the status may flicker between one dialog and the next


class TerminalPrompt:
    """Watches the dialog of one hook call's session."""

    def __init__(self, call: ToolCall, transcript_path: object) -> None:
        self._session = call.session
        self._folder: str | None = None
        if (call.client, call.event) == ("claude-code", PROMPT_EVENT) and isinstance(transcript_path, str):
            projects = os.path.dirname(os.path.dirname(transcript_path))
            self._folder = os.path.join(os.path.dirname(projects), "sessions")
        self._was_shown = False
        self._looks_without = 0

    def has_closed(self) -> bool:
        """Look once more, and say whether a dialog was shown and is now gone."""
        statuses = self._statuses()
        if "waiting" in statuses:
            self._was_shown, self._looks_without = True, 0
        elif statuses and self._was_shown:
            self._looks_without += 1
        return self._looks_without >= LOOKS_TO_BE_SURE

    def _statuses(self) -> list[str]:
        found = []
        for path in self._status_files():
            with suppress(OSError, ValueError, KeyError, TypeError), open(path, "rb") as file:
                session = json.load(file)
                if session["sessionId"] == self._session:
                    found.append(session["status"])
        return found

    def _status_files(self) -> list[str]:
        if self._folder:
            with suppress(OSError, ValueError):
                return [entry.path for entry in os.scandir(self._folder) if entry.name.endswith(".json")]
        return []
