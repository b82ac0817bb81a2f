"""The files that a call names, and where they really are. The hook uses this, so it imports nothing heavy."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from stat import S_ISREG

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from typing import Any

PATCH_TOOL = "apply_patch"
FILE_KEYS = ("file_path", "filePath", "notebook_path", "path")
HARD_LINK = ", a hard link to a file that has other names"
_FOLDER_KEYS = ("dir_path",)
_PATCH_HEADER = r"(?m)^[^\S\n]*\*\*\* (?!(?:Begin Patch|End Patch|End of File)\s*$)(.*)"


def patch_headers(patch: str) -> set[tuple[str, str]]:
    """Give what a patch of Codex's does, as pairs such as ("Update File", "a.py")."""
    parts = (header.partition(": ") for header in re.findall(_PATCH_HEADER, patch))
    return {(verb, path.strip()) for verb, _, path in parts}


def real_paths(tool: object, given: Any, folders: Sequence[str]) -> dict[str, str]:
    """Map each path of a call that goes through a link to where it leads. A relative one may be in any of `folders`."""
    found = {}
    for path in named(tool, given):
        for folder in folders:
            if target := _link_target(os.path.join(folder, os.path.expanduser(path))):
                found[path] = target
    return found


def named(tool: object, given: Any) -> list[str]:
    """Give the paths that a file tool's input names."""
    if not isinstance(given, dict):
        return []
    if tool == PATCH_TOOL and isinstance(given.get("command"), str):
        return [path for _, path in sorted(patch_headers(given["command"]))]
    return [given[key] for key in (*FILE_KEYS, *_FOLDER_KEYS) if isinstance(given.get(key), str)]


def _link_target(path: str) -> str | None:
    try:
        real = os.path.realpath(path)
    except ValueError:  # no file can have this name
        return None
    with suppress(OSError):
        status = os.stat(real)
        if S_ISREG(status.st_mode) and status.st_nlink > 1:
            return f"{real}{HARD_LINK} (inode {status.st_ino})"
    return None if real == os.path.abspath(path) else real
