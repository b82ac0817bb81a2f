"""Telling whether the user has just typed a prompt, since only that may lift a stop.

The programs run the same hook, with the same input, for a scheduled prompt, a queued one and a script's.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from bridge.hooks.session import claude_status, programs
from bridge.hooks.session.claude_status import Status
from bridge.hooks.session.link import Link
from bridge.hooks.session.programs import CLAUDE_CODE, CODEX, Json
from bridge.hooks.session.state import HALTED, STOPPED, WORKING

QUEUE_SECONDS = 2  # a program takes a queued prompt within this time of a turn's end
RECENT_SECONDS = 10  # the longest from a prompt's cause to its hook, on a busy machine
_STATUS_TRIES = 6
_HISTORY_BYTES = 262_144
_NOT_TYPED = ("<task-notification>", "askbridge: ")  # how Claude Code's own prompts begin, and the server's news


def was_just_typed(link: Link, body: Json) -> bool:
    """Say whether this prompt shows that the user is at the terminal. It does, unless something speaks against it."""
    prompt = str(body.get("prompt"))
    if prompt.lstrip().startswith(_NOT_TYPED) or programs.is_scripted(link.client, link.about):
        return False
    halted_at = link.state.written_at(HALTED)
    may_be_queued = _is_within(QUEUE_SECONDS, halted_at)
    if link.client == CLAUDE_CODE:
        status = _settled_status(link)
        if status.scheduled_at > status.typed_at and _is_within(RECENT_SECONDS, status.scheduled_at):
            return False
        if status.typed_at > halted_at:
            return True
    if link.client == CODEX and _was_held_since_before_stop(link, prompt):
        return False
    return not may_be_queued


def _is_within(seconds: float, moment: float) -> bool:
    return abs(time.time() - moment) < seconds


def _settled_status(link: Link) -> Status:
    """Read Claude Code's status. It is written as the hook starts, so a stopped session waits a moment for it."""
    for _ in range(_STATUS_TRIES):
        status = claude_status.read(link.about, link.state.session_id)
        names_a_cause = _is_within(QUEUE_SECONDS, max(status.typed_at, status.scheduled_at))
        if names_a_cause or not link.state.has(STOPPED):
            break
        time.sleep(0.05)
    return status


def _was_held_since_before_stop(link: Link, prompt: str) -> bool:
    """Codex holds a prompt that is sent in the middle of a turn until the present tool has ended."""
    if not (link.state.has(STOPPED) and link.state.has(WORKING)):
        return False
    sent_at = _sent_to_codex_at(link, prompt)
    return sent_at is not None and sent_at < int(link.state.written_at(STOPPED))


def _sent_to_codex_at(link: Link, prompt: str) -> int | None:
    """Find a prompt in Codex's history, which has whole seconds. One queued with Tab has the time of its turn there."""
    try:
        home = Path(link.about.transcript or "").parents[4]  # sessions/YEAR/MONTH/DAY/FILE
        with open(home / "history.jsonl", "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _HISTORY_BYTES))
            lines = file.read().splitlines()
    except (OSError, IndexError):
        return None
    for line in reversed(lines):
        with suppress(ValueError, KeyError, TypeError):
            entry = json.loads(line)
            if entry["session_id"] == link.state.session_id and entry["text"] == prompt:
                return int(entry["ts"])
    return None
