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
    lost_without_hooks,
    our_hooks,
    our_session_hooks,
    server,
)
from bridge.connect.documents import Document, Keys, Toml, value_at
from bridge.connect.edits import Default, Entries, Value
from bridge.connect.session_hooks import SessionHooks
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
    """Hooks whose notes of trust are kept true, since Codex files those by a hook's position.

    A hook that moves takes its note along. One that changes loses it, so that `doctor` does not believe it.
    """

    entries: Entries

    def apply(self, document: Document) -> None:
        before = value_at(document.data, self.entries.keys) or []
        self.entries.apply(document)
        after = value_at(document.data, self.entries.keys) or []
        moved = {}
        for index, group in enumerate(before):
            if after[index : index + 1] == [group] or not isinstance(group, dict):
                continue
            for handler in range(len(group.get("hooks", ()))):
                keys = self._note_keys(index, handler)
                note = value_at(document.data, keys)
                if note is None:
                    continue
                document.remove(keys)
                if group in after:
                    moved[self._note_keys(after.index(group), handler)] = note
        for keys, note in moved.items():
            Value(keys, note).apply(document)

    def _note_keys(self, group: int, handler: int) -> Keys:
        return (*_STATE, _trust_key(_path(), (self.entries.keys[-1], group, handler)))


def _files(connection: Connection) -> list[ConfigFile]:
    key: dict[str, Any] = {"bearer_token_env_var": "ASKBRIDGE_API_KEY"}
    if connection.file:
        key = {"http_headers": connection.remote["headers"]}
    entry = {"url": connection.remote["url"], **key, "tool_timeout_sec": CALL_SECONDS}
    entry["default_tools_approval_mode"] = "approve"  # otherwise `codex exec` refuses each call
    # No delay: Codex shows its own prompt only after the hook has ended.
    prompt = hook_group(connection.prompt_command(), connection.hook_seconds)
    gate = hook_group(connection.hook_command(), connection.hook_seconds, gates.matcher(connection.gates))
    session = SessionHooks("codex", connection)  # no hook ties a call to its session: Codex names it in `_meta`
    events = [
        hooks("PreToolUse", gate if connection.gates else None, session.guard()),
        hooks(PROMPT_EVENT, prompt if connection.approvals else None),
        hooks("PostToolUse", session.group("news")),
        hooks("SessionStart", session.group("start")),
        hooks("UserPromptSubmit", session.group("prompt")),
        hooks("Stop", session.turn_end()),
        hooks("SessionEnd", session.end()),
    ]
    hooked = [_TrustedHooks(entries) for entries in events]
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
    found = []
    for path, data in files.items():
        for place, _ in our_hooks(data):
            name = f"Trust in the {place[0]} hook"
            lost = "its prompts stay at the terminal" if place[0] == PROMPT_EVENT else "nothing is gated"
            if _is_trusted(files, path, place):
                found.append(CheckResult(name, "given"))
            else:
                found.append(CheckResult(name, f"not given, so Codex skips it and {lost}", _TRUST))
        if places := [place for place, _ in our_session_hooks(data)]:
            found.append(_session_trust([str(place[0]) for place in places if not _is_trusted(files, path, place)]))
        is_off = False in (value_at(data, ("features", "hooks")), value_at(data, ("features", "codex_hooks")))
        if is_off and (all_lost := lost_without_hooks(files)):
            mend = "Remove `hooks = false` from [features]."
            found.append(CheckResult("Hooks", f"{path} turns every hook off, so {all_lost}", mend))
    return found


def _is_trusted(files: Mapping[Path, dict[str, Any]], path: Path, place: Keys) -> bool:
    note = value_at(files.get(_path()), (*_STATE, _trust_key(path, place))) or {}
    return "trusted_hash" in note and bool(note.get("enabled", True))


def _session_trust(untrusted: list[str]) -> CheckResult:
    name = "Trust in the session hooks"
    if not untrusted:
        return CheckResult(name, "given")
    lost = "a late answer may not wake a session"
    if untrusted == ["PreToolUse"]:
        lost = "Stop does not stop a session's tools"
    return CheckResult(name, f"not given for {', '.join(untrusted)}, so {lost}", _TRUST)


CLIENT = Client(
    name="codex",
    title="Codex",
    files=_files,
    in_folder=(".codex/config.toml",),
    has_approvals=True,
    has_sessions=True,
    can_be_woken=True,
    gated_tools=("Bash", "apply_patch"),
    aliases={"shell": "Bash", "exec_command": "Bash", "edit": "apply_patch", "write": "apply_patch"},
    mcp_prefix="mcp__",
    printed=_printed,
    notes=_notes,
    checks=_checks,
)
