"""Codex."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
    is_written_hook,
    our_hooks,
    server,
)
from bridge.connect.documents import Document, Keys, Toml, value_at
from bridge.connect.edits import Default, Entries
from bridge.hooks.formats import PROMPT_EVENT
from channels.values import CheckResult

_TRUST = "Start `codex`, and trust askbridge's hooks when it asks, or under /hooks."
_STATE = ("hooks", "state")
# Codex waits one second for a server's tools, and then starts without them. `required = true` would also make it
# wait, but then Codex would not start at all while askbridge is down.
_GRACE, _GRACE_MS = "mcp_optional_startup_grace_ms", 15_000


def _path() -> Path:
    return home("CODEX_HOME", ".codex") / "config.toml"


def _trust_key(path: Path, place: Keys) -> str:
    """The name under which Codex notes that the user trusts a hook."""
    event, group, handler = place
    return f"{path}:{re.sub('(?<=.)(?=[A-Z])', '_', str(event)).lower()}:{group}:{handler}"


@dataclass(frozen=True, slots=True)
class _TrustedHooks:
    """Hooks whose trust ends when they change. The old note of it is removed, so that `doctor` does not believe it."""

    entries: Entries

    def apply(self, document: Document) -> None:
        before = document.data
        self.entries.apply(document)
        if document.data == before:
            return
        for place, command in our_hooks(before):
            state = (*_STATE, _trust_key(_path(), place))
            if place[0] == self.entries.keys[-1] and is_written_hook(command) and value_at(document.data, state):
                document.remove(state)


def _files(connection: Connection) -> list[ConfigFile]:
    key: dict[str, Any] = {"bearer_token_env_var": "ASKBRIDGE_API_KEY"}
    if connection.file:
        key = {"http_headers": connection.remote["headers"]}
    entry = {"url": connection.remote["url"], **key, "tool_timeout_sec": CALL_SECONDS}
    entry["default_tools_approval_mode"] = "approve"  # otherwise `codex exec` refuses each call
    # No delay: Codex shows its own prompt only after the hook has ended.
    prompt = hook_group(connection.hook_command(), connection.hook_seconds)
    gate = {"matcher": gates.matcher(connection.gates), **prompt}
    hooked = [
        _TrustedHooks(hooks("PreToolUse", gate if connection.gates else None)),
        _TrustedHooks(hooks(PROMPT_EVENT, prompt if connection.approvals else None)),
    ]
    # Not in a printed set-up: pasted at the end of a file, the line would belong to the table above it.
    grace = [Default((_GRACE,), _GRACE_MS)] if connection.file else []
    return [ConfigFile(_path(), Toml, [server("mcp_servers", entry), *hooked, *grace])]


def _printed(connection: Connection) -> str:
    document = Toml("")
    for edit in _files(replace(connection, file=None))[0].edits:
        edit.apply(document)
    return f"# In the shell that starts Codex: export ASKBRIDGE_API_KEY={connection.key}\n{document.text}"


def _notes(connection: Connection) -> list[str]:
    notes = []
    if not connection.file:  # for a written set-up, `_checks` knows whether the hooks are trusted
        notes.append("Codex reads the key from ASKBRIDGE_API_KEY, so run the `export` in the first line too.")
        notes.append(f"Put `{_GRACE} = {_GRACE_MS}` at the top of the file, or Codex may start without the tools.")
        if connection.gates or connection.approvals:
            notes.append(f"Codex skips a hook that you have not trusted, so until then nothing is gated. {_TRUST}")
    if any(fnmatchcase("Bash", pattern) for pattern in connection.gates):
        notes.append(
            "Codex has no hook for what it types into a running command. To allow a shell is to allow anything."
        )
    return notes


def _checks(files: Mapping[Path, dict[str, Any]]) -> list[CheckResult]:
    places = [(path, place) for path, data in files.items() for place, _ in our_hooks(data)]
    found = []
    for path, place in places:
        state = value_at(files.get(_path()), (*_STATE, _trust_key(path, place))) or {}
        if "trusted_hash" in state and state.get("enabled", True):
            found.append(CheckResult(f"Trust in the {place[0]} hook", "given"))
        else:
            found.append(
                CheckResult(
                    f"Trust in the {place[0]} hook", "not given, so Codex skips it and nothing is gated", _TRUST
                )
            )
    for path, data in files.items() if places else ():
        if False in (value_at(data, ("features", "hooks")), value_at(data, ("features", "codex_hooks"))):
            found.append(
                CheckResult(
                    "Hooks",
                    f"{path} turns every hook off, so nothing is gated",
                    "Remove `hooks = false` from [features].",
                )
            )
    return found


CLIENT = Client(
    name="codex",
    title="Codex",
    files=_files,
    in_folder=(".codex/config.toml",),
    has_approvals=True,
    gated_tools=("Bash", "apply_patch"),
    aliases={"shell": "Bash", "exec_command": "Bash", "edit": "apply_patch", "write": "apply_patch"},
    mcp_prefix="mcp__",
    printed=_printed,
    notes=_notes,
    checks=_checks,
)
