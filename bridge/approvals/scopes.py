"""What a grant for a call would cover: this exact command, edits of this one file, or this exact call.

No spelling is normalised. `src/a.py/../../.env` is another path than `src/a.py`, and so is asked about.
"""

from typing import Any, NamedTuple

from bridge.approvals import paths
from bridge.approvals.arguments import ApprovalArguments
from bridge.core import exact_json
from channels.text.plain import escape_invisible, one_line, shorten
from channels.values import LONGEST_BUTTON

LABEL = "Allow for this session: "
LONGEST_NAME = 200
SHELLS = ("Bash", "PowerShell", "Monitor", "Shell", "run_shell_command", "run_in_terminal", "runTerminalCommand")
_OWN_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit", "write_file", "replace")
_GATED_EDITORS = ("write_file", "edit_file")
# A shell's own words about its command, which change from call to call and not what runs.
MODELS_WORDS = ("description", "justification", "explanation", "goal")
_ABOUT_A_COMMAND = (*MODELS_WORDS, "timeout")
# What an editor writes, and where in the file.
CONTENT = (
    *("content", "contents", "old_string", "new_string", "edits", "instruction"),
    *("replace_all", "allow_multiple", "expected_replacements", "new_source", "cell_id", "cell_type", "edit_mode"),
)


class Hooked(NamedTuple):
    """What an agent program's hook knows of a call, and no other caller can claim."""

    is_own_tool: bool  # the program's own, and no MCP server's
    knows_folder: bool  # otherwise the call may run in another folder than the one that is named


class Scope(NamedTuple):
    key: list[Any]  # two calls are covered alike if this is equal
    label: str  # of the button
    covers: str  # the same with nothing left out, for the card and for a list of grants
    sharers: str = ""  # who else has the session, as the end of a phrase


def of(call: ApprovalArguments, hooked: Hooked | None) -> Scope:
    sharers = _sharers(call, hooked)
    return _of_call(call, hooked, sharers)._replace(sharers=sharers)


def _of_call(call: ApprovalArguments, hooked: Hooked | None, sharers: str) -> Scope:
    if hooked and hooked.is_own_tool and call.tool in SHELLS and isinstance(call.input.get("command"), str):
        return _command(call, hooked, sharers)
    if path := _edited_file(call, hooked):
        return _edits(call, path, sharers)
    reach = "this exact call"
    if hooked and not hooked.knows_folder:
        reach += ", in any folder"
    key = ["exact", call.tool, call.input, call.folder, *_target(call)]
    example = short(f"{call.tool} {exact_json.dumps(call.input, ensure_ascii=False)}")
    return Scope(key, f"{LABEL}{reach}{sharers}", f"{reach}{sharers}: {example}")


def _sharers(call: ApprovalArguments, hooked: Hooked | None) -> str:
    """Say who else has this session, where that is more than one conversation with one model."""
    if call.behind_gate:
        return ", in any chat on this gate"
    if hooked:
        return ", subagents too"
    return ""


def _command(call: ApprovalArguments, hooked: Hooked, sharers: str) -> Scope:
    runs = {name: value for name, value in call.input.items() if name not in _ABOUT_A_COMMAND}
    key = ["exact", call.tool, runs, call.folder, *_target(call)]
    command = short(call.input["command"])
    if hooked.knows_folder:
        label = f"{LABEL}this exact command, in this folder{sharers}"
        return Scope(key, label, f"this exact command, in {short(call.folder or '')}{sharers}: {command}")
    reach = f"this exact command, in any folder{sharers}"
    return Scope([*key, "any folder"], f"{LABEL}{reach}", f"{reach}: {command}")


def _edits(call: ApprovalArguments, path: str, sharers: str) -> Scope:
    others = {name: value for name, value in call.input.items() if name not in CONTENT}
    if call.tool == paths.PATCH_TOOL:
        others = {}
    folder = None if path.startswith("/") else call.folder
    real = one_line(escape_invisible(call.real_paths.get(path, path)))
    room = LONGEST_BUTTON - len(f"{LABEL}edits of {sharers}")
    label = f"{LABEL}edits of {_end_of(real, room)}{sharers}"
    key = ["file", path, others, folder, *_target(call)]
    return Scope(key, label, f"edits of {_end_of(real, LONGEST_NAME)}{sharers}")


def _edited_file(call: ApprovalArguments, hooked: Hooked | None) -> str | None:
    """Give the one file that the call changes, if its tool is known to do nothing else."""
    editors: tuple[str, ...] = ()
    if call.behind_gate:
        editors = _GATED_EDITORS
    elif hooked and hooked.is_own_tool and hooked.knows_folder:
        if call.tool == paths.PATCH_TOOL:
            return _patched_file(call.input)
        editors = _OWN_EDITORS
    named = [call.input[name] for name in paths.FILE_KEYS if name in call.input]
    if call.tool in editors and len(named) == 1 and isinstance(named[0], str):
        return named[0]
    return None


def _patched_file(given: dict[str, Any]) -> str | None:
    if given.keys() != {"command"} or not isinstance(given["command"], str):
        return None
    headers = paths.patch_headers(given["command"])
    if len(headers) != 1:
        return None
    verb, path = headers.pop()
    if verb not in ("Update File", "Add File"):
        return None
    return path


def _target(call: ApprovalArguments) -> list[dict[str, Any]]:
    """Give what the call acts on, beyond its input. What it lacks is left out, so a new argument changes no hash."""
    target = call.model_dump(include={"server", "receiver", "real_paths"}, exclude_defaults=True)
    return [target] if target else []


def short(text: str) -> str:
    return shorten(one_line(escape_invisible(text[:1_000])), LONGEST_NAME)


def _end_of(path: str, width: int) -> str:
    return path if len(path) <= width else "…" + path[-(width - 1) :]
