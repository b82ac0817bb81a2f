"""What differs between Claude Code, Codex and Gemini: their events, and how a session of each is run."""

import os
from typing import Any, NamedTuple

from bridge.hooks.session import processes

Json = dict[str, Any]

CLAUDE_CODE, CODEX, GEMINI = "claude-code", "codex", "gemini"
# Cursor, VS Code and Copilot run the hooks that were written for Claude Code, and each adds one of these fields.
_FIELDS_OF_OTHERS = {"cursor_version", "hookEventName", "timestamp"}
_ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
_LEFT_BY_THE_USER = ("clear", "resume", "logout", "prompt_input_exit", "exit")


class About(NamedTuple):
    """How a session is run."""

    folder: str
    is_attended: bool
    pids: list[int]  # the session lives while one of these does
    binary: str | None
    transcript: str | None


def is_from(client: str, body: Json) -> bool:
    """Say whether a hook is run by the program that it was written for."""
    if client != CLAUDE_CODE:
        return True
    return "CLAUDECODE" in os.environ and not body.keys() & _FIELDS_OF_OTHERS


def is_from_subagent(body: Json) -> bool:
    return bool(body.get("agent_id"))


def is_scripted(client: str, about: About) -> bool:
    """Say whether nobody can type in this run. A Claude Code that does not say so is judged by its arguments."""
    if client == CLAUDE_CODE and _ATTENDED not in os.environ:
        return not {"-p", "--print"}.isdisjoint(processes.arguments_of(about.pids[0]))
    return not about.is_attended


def was_left_by_user(client: str, about: About, body: Json) -> bool:
    gives_no_reason = client == CODEX
    return about.is_attended and (gives_no_reason or body.get("reason") in _LEFT_BY_THE_USER)


def last_message(body: Json) -> str | None:
    for field in ("last_assistant_message", "prompt_response", "error_details", "error"):
        if body.get(field):
            return str(body[field])
    return None


def look_at(client: str, body: Json) -> About:
    """Find out how the session of this hook is run. The hook's command has `exec`, so its parent is the program."""
    parent = os.getppid()
    folder = str(body.get("cwd") or "")
    about = About(folder, False, [parent], processes.binary_of(parent), body.get("transcript_path"))
    if client == CLAUDE_CODE:
        return _of_claude_code(about)
    arguments = processes.arguments_of(parent)
    if client == CODEX:
        return _of_codex(about, arguments)
    has_one_prompt = any(word.partition("=")[0] in ("-p", "--prompt") for word in arguments)
    return about._replace(is_attended=processes.has_terminal() and not has_one_prompt)


def _of_claude_code(about: About) -> About:
    """Neither variable is documented. Without the first, no hook waits, since that would block `claude -p`."""
    about = about._replace(is_attended=os.environ.get(_ATTENDED) == "1")
    pid = os.environ.get("CLAUDE_PID", "")
    if pid.isdigit():
        return about._replace(pids=[int(pid)])
    return about


def _of_codex(about: About, arguments: list[str]) -> About:
    """Codex's shared daemon outlives its terminals, so a session there is tied to the terminals in its folder."""
    if "exec" in arguments or arguments[1:2] in (["e"], ["review"]):
        return about
    about = about._replace(is_attended=True)
    if "--managed-daemon" in arguments:
        return about._replace(pids=processes.at_terminals("codex", about.folder) or about.pids)
    return about
