"""Waking an idle Codex session, by a message in its queue."""

import os

from bridge.hooks.session.programs import About

QUEUE_SECONDS = 30
_TAIL_BYTES = 65_536
_STARTED = b'"type":"task_started"'
_COMPLETED = b'"type":"task_complete"'
_INTERRUPTED = b'"type":"turn_aborted"'


def send(about: About, session_id: str, text: str) -> bool:
    """Queue a message, and say whether Codex took it."""
    binary = about.binary
    if not (binary and os.path.basename(binary).startswith("codex") and os.access(binary, os.X_OK)):
        binary = "codex"
    import subprocess  # only now, since an idle waiter should be small

    command = [binary, "queue", "--thread", session_id, "--message", text]
    quiet = subprocess.DEVNULL
    try:
        return subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=QUEUE_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def has_ended_its_turn(about: About) -> bool:
    """Look in the transcript, since no hook runs when a turn fails."""
    return _latest_mark(about) == _COMPLETED


def is_paused(about: About) -> bool:
    """Say whether the user has interrupted the latest turn. Codex then takes nothing from its queue until they type."""
    return _latest_mark(about) == _INTERRUPTED


def _latest_mark(about: About) -> bytes | None:
    try:
        with open(about.transcript or "", "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            tail = file.read()
    except OSError:
        return None
    return max((mark for mark in (_STARTED, _COMPLETED, _INTERRUPTED) if mark in tail), key=tail.rfind, default=None)
