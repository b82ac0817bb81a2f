"""Reading the status file that Claude Code keeps for each of its processes.

It holds what no hook's input says. It is not documented, so a file that is missing or different tells nothing.
"""

import json
from pathlib import Path
from typing import NamedTuple

from bridge.hooks.session.programs import About


class Status(NamedTuple):
    """Each moment is in seconds since 1970, and is 0 if it is not known."""

    typed_at: float = 0  # for a command, or a prompt in the middle of a turn, it is written only after the hook
    scheduled_at: float = 0  # when a scheduled task last ran
    idle_since: float = 0


def read(about: About, session_id: str) -> Status:
    try:
        path = Path(about.transcript or "").parents[2] / "sessions" / f"{about.pids[0]}.json"
        stored = json.loads(path.read_bytes())
        if stored["sessionId"] != session_id:
            return Status()
        runs = [_seconds(run.get("ranAt")) for run in stored.get("cronRuns") or []]
        status = Status(_seconds(stored.get("promptedAt")), max(runs, default=0))
        if stored.get("status") == "idle":
            return status._replace(idle_since=_seconds(stored.get("statusUpdatedAt")))
        return status
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Status()


def _seconds(milliseconds: object) -> float:
    if isinstance(milliseconds, int | float):
        return milliseconds / 1_000
    return 0
