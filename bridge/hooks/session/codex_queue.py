"""Waking an idle Codex session, by a message in its queue."""

import os
import shutil
import subprocess

from bridge.hooks.session.programs import About

QUEUE_SECONDS = 30
_TAIL_BYTES = 65_536
_TURN_STARTS = b'"type":"task_started"'
_TURN_ENDS = (b'"type":"task_complete"', b'"type":"turn_aborted"')


def send(about: About, session_id: str, text: str) -> bool:
    """Queue a message, and say whether Codex took it."""
    binary = about.binary
    if not (binary and os.path.basename(binary).startswith("codex") and os.access(binary, os.X_OK)):
        binary = shutil.which("codex")
    if binary is None:
        return False
    command = [binary, "queue", "--thread", session_id, "--message", text]
    quiet = subprocess.DEVNULL
    try:
        return subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=QUEUE_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def has_ended_its_turn(about: About) -> bool:
    """Look in the transcript, since no hook runs when a turn fails or the user interrupts it."""
    try:
        with open(about.transcript or "", "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            tail = file.read()
    except OSError:
        return False
    return max(tail.rfind(mark) for mark in _TURN_ENDS) > tail.rfind(_TURN_STARTS)
