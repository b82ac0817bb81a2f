"""A connection between one client and the server, and the description of a client."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bridge.connect.documents import Document, Json, Keys
from bridge.connect.edits import Edit, Entries, Value
from bridge.hooks.command import WAIT_SECONDS
from bridge.hooks.tool_names import SERVER_NAME
from channels.values import CheckResult

CALL_SECONDS = 3_660  # a little over the longest hold
HOOK_MARGIN = 20  # between the hook's own denial and the client's time-out, which would let the call run
DELAY_SECONDS = 5
FOLLOW_DELAY_SECONDS = 60
SESSION_MODULE = "bridge.hooks.session"
_COULD_NOT_RUN = "The askbridge hook could not run, so this is denied. Tell the user."


@dataclass(frozen=True, slots=True, kw_only=True)
class Connection:
    """What `connect` was asked for. With `--write` it is kept in a file, where the hook finds the URL and the key."""

    url: str
    key: str
    name: str | None = None  # the agent's, unless the key was made elsewhere
    approvals: bool = False
    delay: float = DELAY_SECONDS
    gates: Sequence[str] = ()
    wait: float = WAIT_SECONDS
    wake: bool = True
    follow: bool = False
    follow_delay: float = FOLLOW_DELAY_SECONDS
    linger: float = 0
    file: Path | None = None  # None for a set-up that is only printed

    @property
    def has_session_hooks(self) -> bool:
        """They read the connection's file, so a printed set-up has none."""
        return self.wake and self.file is not None

    @property
    def remote(self) -> dict[str, Any]:
        return {"url": f"{self.url}/mcp", "headers": {"Authorization": f"Bearer {self.key}"}}

    @property
    def hook_seconds(self) -> int:
        return int(self.wait + HOOK_MARGIN)

    def hook_command(self, *flags: str) -> str:
        """A gate's shell command. It exits with 2 if it cannot start, which blocks the call."""
        command = self.plain_command("--wait", f"{self.wait:g}", *flags)
        return f"{command} || ! echo {shlex.quote(_COULD_NOT_RUN)} >&2 || exit 2"  # with no braces, for fish

    def prompt_command(self, *flags: str) -> str:
        """The command for a permission prompt. If it cannot start it gives no decision, so the dialog stays."""
        return self.plain_command("--wait", f"{self.wait:g}", *flags) + " || true"

    def plain_command(self, *flags: str) -> str:
        """A shell command for `askbridge hook` that needs nothing from the environment."""
        # -P and -E keep the project's folder and PYTHONPATH, which the agent can write, out of the hook's imports.
        words = [sys.executable, "-E", "-P", "-m", "bridge", "hook"]
        if self.file:
            words += ["--connection", str(self.file)]
        else:
            words = ["env", f"ASKBRIDGE_URL={self.url}", f"ASKBRIDGE_API_KEY={self.key}", *words]
        return shlex.join([*words, *flags])


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    open: Callable[[str], Document]
    edits: Sequence[Edit]
    paste_into: str = ""  # where the printed form goes, if not to `path`


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    name: str
    title: str
    files: Callable[[Connection], list[ConfigFile]]  # the first holds the server's entry, as its first edit
    max_hold: int | None = None  # for a client that gives up early and cannot be told otherwise
    in_folder: Sequence[str] = ()  # a project's own files, where a set-up may have been pasted
    has_approvals: bool = False
    has_sessions: bool = False
    can_be_woken: bool = False
    gated_tools: Sequence[str] | None = None  # its built-in tools; None if it cannot be gated
    aliases: Mapping[str, str] = field(default_factory=dict)  # other clients' names for those
    mcp_prefix: str = ""
    printed: Callable[[Connection], str] | None = None  # in place of the first file
    notes: Callable[[Connection], list[str]] = lambda connection: []
    checks: Callable[[Mapping[Path, dict[str, Any]]], list[CheckResult]] = lambda files: []


def home(variable: str, default: str) -> Path:
    """Find a client's folder, which this variable moves."""
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def strict_json(text: str) -> Document:
    return Json(text)


def commented_json(text: str) -> Document:
    return Json(text, comments=True)


def loose_json(text: str) -> Document:
    return Json(text, comments=True, trailing_commas=True)


def server(section: str, entry: dict[str, Any]) -> Value:
    return Value((section, SERVER_NAME), entry)


def hooks(event: str, *wanted: dict[str, Any] | None) -> Entries:
    """The hooks that `connect` keeps for this event. None stands for one that was not asked for."""
    return Entries(("hooks", event), [entry for entry in wanted if entry], _was_written)


def hook_group(command: str, timeout: int, matcher: str | None = None) -> dict[str, Any]:
    """The shape that Claude Code, Codex and Gemini share."""
    group = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return {"matcher": matcher, **group} if matcher else group


def is_written_hook(command: str) -> bool:
    return " -m bridge hook --connection " in command or is_session_hook(command)


def is_session_hook(command: str) -> bool:
    return f" -m {SESSION_MODULE} " in command


def _was_written(entry: Any) -> bool:
    """Say whether `connect` wrote this entry.

    A hook that someone wrote by hand is never removed, since it may be their gate.
    """
    commands = list(_commands(entry))
    return bool(commands) and all(map(is_written_hook, commands))


def our_hooks(data: dict[str, Any]) -> Iterator[tuple[Keys, str]]:
    """Each command in a client's file that runs `askbridge hook`, with its event and its place under that."""
    return ((place, command) for place, command in _every_hook(data) if "bridge hook" in command)


def our_session_hooks(data: dict[str, Any]) -> Iterator[tuple[Keys, str]]:
    return ((place, command) for place, command in _every_hook(data) if is_session_hook(command))


def lost_without_hooks(files: Mapping[Path, dict[str, Any]]) -> str | None:
    """Say what no longer works if these files' hooks do not run, or None if askbridge has none there."""
    lost = []
    if any(any(our_hooks(data)) for data in files.values()):
        lost.append("nothing is gated")
    if any(any(our_session_hooks(data)) for data in files.values()):
        lost.append("no session is told of a late answer")
    return " and ".join(lost) or None


def _every_hook(data: dict[str, Any]) -> Iterator[tuple[Keys, str]]:
    events = data.get("hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            for position, command in enumerate(_commands(entry)):
                yield (event, index, position), command


def _commands(entry: Any) -> Iterator[str]:
    handlers = entry.get("hooks", [entry]) if isinstance(entry, dict) else []
    for handler in handlers if isinstance(handlers, list) else ():
        yield str(handler.get("command", "")) if isinstance(handler, dict) else ""
