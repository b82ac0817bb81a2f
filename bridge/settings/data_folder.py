"""Keeping the data folder out of git, since it may be inside a project and holds the server's keys."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from bridge.settings.environment import API_KEY_FILE, DATABASE_FILE, SECRET_KEY_FILE

_OWN_NAMES = (
    *(API_KEY_FILE, SECRET_KEY_FILE, f"{API_KEY_FILE}.[0-9]*", f"{SECRET_KEY_FILE}.[0-9]*"),
    *(f"{DATABASE_FILE}*", f".{DATABASE_FILE}.*", "before-restore-*"),
    *("witness-*.json", ".witness-*", "oauth-*.json", ".DS_Store"),
)
_OWN_FOLDERS = {"mail": ("*.eml",), "backups": ("askbridge-*", ".askbridge-*")}


def hide_from_git(folder: Path) -> None:
    """Write a `.gitignore` of `*`, unless the folder has one, or holds anything that is not askbridge's."""
    with suppress(OSError):  # it may be missing or read-only, where the secrets and the database are elsewhere
        is_shared = folder.resolve() in (Path.cwd().resolve(), Path(os.path.expanduser("~")).resolve())
        if not is_shared and all(map(_is_own, folder.iterdir())):
            path = folder / ".gitignore"
            path.touch(mode=0o600)
            path.write_text("*\n")


def _is_own(path: Path) -> bool:
    if path.is_dir():
        patterns = _OWN_FOLDERS.get(path.name)
        return patterns is not None and all(_is_named(each, patterns) for each in path.iterdir())
    return _is_named(path, _OWN_NAMES)


def _is_named(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path.name, pattern) for pattern in patterns)
