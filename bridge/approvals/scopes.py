"""What a grant for a call would cover: this exact command, edits of this one file, or this tool.

Nothing is normalised. `src/a.py/../../.env` is another path than `src/a.py`, and so is asked about.
"""

import re
from typing import Any, NamedTuple

from channels.text.plain import exact, one_line, shorten

LONGEST_NAME = 200
_SHELLS = ("bash", "shell", "powershell", "run_shell_command", "exec_command")
_EDITORS = ("edit", "write", "multiedit", "notebookedit", "write_file", "edit_file", "replace")
_COMMAND_KEYS = ("command", "cmd")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
# A shell's own words about its command, which change from call to call and not what runs.
_ABOUT_A_COMMAND = ("description", "justification", "timeout")
_PATCH_HEADER = re.compile(r"^\s*\*\*\* (?!(?:Begin Patch|End Patch|End of File)\s*$)(.*)", re.MULTILINE)


class Scope(NamedTuple):
    identity: list[Any]  # two calls are covered alike if this is equal
    covers: str
    example: str = ""  # what "this exact command" stands for, in a list of grants


def of(tool: str, given: dict[str, Any], folder: str | None) -> Scope:
    name = tool.casefold()
    if path := _edited_file(name, given):
        shown = one_line(exact(path))
        where = [None if path.startswith("/") else folder, given.get("cwd")]
        return Scope(["edits", path, *where], f"edits of {shown if len(shown) <= LONGEST_NAME else 'this one file'}")
    if name in _SHELLS or given.keys() & _COMMAND_KEYS or name in _EDITORS:
        runs = {key: value for key, value in given.items() if not (name in _SHELLS and key in _ABOUT_A_COMMAND)}
        command = next((str(runs[key]) for key in _COMMAND_KEYS if key in runs), tool)
        example = f": {shorten(one_line(exact(command[:1_000])), LONGEST_NAME)}"
        example += f", in {one_line(folder)}" if folder else ""
        return Scope(["exact", tool, runs, folder], f"this exact {'call' if name in _EDITORS else 'command'}", example)
    return Scope(["tool", tool], f"every call of {one_line(exact(tool))[:LONGEST_NAME]}, with any input")


def _edited_file(name: str, given: dict[str, Any]) -> str | None:
    if name == "apply_patch" and given.keys() == {"command"} and isinstance(given["command"], str):
        headers = set(_PATCH_HEADER.findall(given["command"]))
        verb, _, path = headers.pop().partition(": ") if len(headers) == 1 else ("", "", "")
        return path if verb in ("Update File", "Add File") else None
    paths = [given[key] for key in _PATH_KEYS if key in given]
    return paths[0] if name in _EDITORS and len(paths) == 1 and isinstance(paths[0], str) else None
