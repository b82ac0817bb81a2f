"""`askbridge doctor --client`: a set-up as its client finds it, with nothing from this shell's settings."""

import asyncio
import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bridge.connect import files
from bridge.connect.base import Client, ConfigFile, Connection, is_written_hook, our_hooks, our_session_hooks
from bridge.connect.edits import Edit, Value
from bridge.hooks.formats import CHECK_EVENT
from bridge.hooks.tool_names import SERVER_NAME
from bridge.mcp.client import connect, diagnose
from bridge.settings import environment
from bridge.settings.environment import ConfigError
from channels.values import CheckResult

HOOK_SECONDS = 30


def examine(client: Client) -> list[CheckResult]:
    mend = f"Run `askbridge connect {client.name} --write`."
    try:
        stored = files.stored_connection(client)
        wanted = client.files(stored or Connection(url="", key=""))
        if not wanted:
            raise ConfigError(f"{client.title} is set up in your own code, so there is no file to check.")
        found = configuration(client, wanted)
        entries = [entry for path, data in found.items() if (entry := files.server_entry(_at(wanted[0], path), data))]
        if not entries:
            return [CheckResult(client.title, f"{wanted[0].path} has no server named askbridge", mend)]
        entry = entries[-1]  # a project's own outranks the user's
        results = [CheckResult(client.title, f"the server askbridge is in {entry.path}"), _reach(entry, mend)]
        for file in wanted:
            results += _completeness(file, file.path in found, was_written=stored is not None, mend=mend)
        return results + _hooks(found, {file.path for file in wanted}, mend) + client.checks(found)
    except (ConfigError, ValueError) as error:
        return [CheckResult(client.title, str(error), "Mend that, and run this again.")]


def configuration(client: Client, wanted: list[ConfigFile]) -> dict[Path, dict[str, Any]]:
    """What the client reads when it is started in this folder: the user's files, then the folder's."""
    in_folder = [_at(wanted[0], Path(name).absolute()) for name in client.in_folder]
    return {file.path: files.read(file).data for file in [*wanted, *in_folder] if file.path.exists()}


def _at(file: ConfigFile, path: Path) -> ConfigFile:
    return replace(file, path=path)


def _reach(entry: files.ServerEntry, mend: str) -> CheckResult:
    variable = entry.entry.get("bearer_token_env_var", "")
    key = entry.key or os.environ.get(variable)
    if variable and not key:
        return CheckResult(
            "Server", f"its key is read from {variable}, which is not set", f"Export {variable}. Or: {mend}"
        )
    if not (entry.url and key):
        return CheckResult("Server", "its entry has no URL or no key", mend)
    if "command" in entry.entry and not os.access(entry.entry["command"], os.X_OK):
        return CheckResult("Server", f"its program, {entry.entry['command']}, is missing", mend)
    url = environment.server_url({"ASKBRIDGE_URL": entry.url})

    async def list_tools() -> CheckResult:
        if problem := await diagnose(url, key):
            fix = mend if "refused the key" in problem else "Start `askbridge serve`, or connect again with --url."
            return CheckResult("Server", problem.partition(". ")[0], fix)
        try:
            async with connect(url, key) as mcp:
                return CheckResult(
                    "Server", f"{url} takes the key, and lists {len((await mcp.list_tools()).tools)} tools"
                )
        except Exception:
            return CheckResult(
                "Server", f"{url} takes the key, but not over MCP", "Set ASKBRIDGE_PUBLIC_URL to this URL."
            )

    return asyncio.run(list_tools())


def _completeness(file: ConfigFile, is_there: bool, *, was_written: bool, mend: str) -> list[CheckResult]:
    """Whether a file holds what `connect` gives it. Of a pasted set-up, only the parts with no URL or key are known."""
    if not was_written:
        file = replace(file, edits=[edit for edit in file.edits if not _is_server_entry(edit)])
    if files.change_for(file):
        return [CheckResult("Set-up", f"{file.path} lacks part of what `connect` writes, or has it changed", mend)]
    return [CheckResult("Set-up", f"{file.path} is complete")] if is_there and was_written else []


def _is_server_entry(edit: Edit) -> bool:
    return isinstance(edit, Value) and edit.keys[-1] == SERVER_NAME


def _hooks(found: Mapping[Path, dict[str, Any]], own_files: set[Path], mend: str) -> list[CheckResult]:
    """Run each hook of the user's own files. A project's files may be anybody's, so their commands are not run."""
    results = []
    for path, data in found.items():
        for (event, _, _), command in our_hooks(data):
            name = f"{event} hook"
            if path not in own_files:
                results.append(CheckResult(name, f"{path} has one, which was not run"))
            else:
                results.append(_try_hook(name, command, mend))
        starts = [command for place, command in our_session_hooks(data) if place[0] == "SessionStart"]
        if starts and path in own_files:  # the other session hooks run the same program
            results.append(_try_hook("Session hook", starts[0], mend))
    return results + [CheckResult("Hooks", warning, "Remove it.") for warning in doubled_hooks(found)]


def _try_hook(name: str, command: str, mend: str) -> CheckResult:
    problem = _hook_problem(command)
    if problem is None:
        return CheckResult(name, "it starts with an empty environment, and reaches the server")
    if "may be down" in problem:
        return CheckResult(name, problem, "Start `askbridge serve`.")
    if "no sessions" in problem:
        return CheckResult(name, problem, "Upgrade the server, or connect again with --no-wake.")
    if "cannot be written" in problem:
        return CheckResult(name, problem, "Let this user write to that folder.")
    return CheckResult(name, problem, mend)


def doubled_hooks(found: Mapping[Path, dict[str, Any]]) -> list[str]:
    """Hooks that were written by hand for an event that `connect` has one for."""
    every = [(path, place[0], command) for path, data in found.items() for place, command in our_hooks(data)]
    written = {event for _, event, command in every if is_written_hook(command)}
    return [
        f"{path} has another askbridge hook for {event}, so one call may send two cards"
        for path, event, command in every
        if event in written and not is_written_hook(command)
    ]


def _hook_problem(command: str) -> str | None:
    try:
        ran = subprocess.run(
            command,
            shell=True,
            input=json.dumps({"hook_event_name": CHECK_EVENT}),
            env={"HOME": str(Path.home()), "PATH": os.defpath},
            capture_output=True,
            text=True,
            timeout=HOOK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"it did not end within {HOOK_SECONDS} seconds"
    if ran.returncode == 0 and '"ok"' in ran.stdout:
        return None
    return "it fails with an empty environment: " + (ran.stderr.strip().partition("\n")[0] or "it printed nothing")
