"""The files of the daily backups. All of this blocks, so it runs in a thread."""

import os
import re
import threading
from pathlib import Path

from sqlalchemy import URL

from storage import backup

_STEM = "askbridge-daily"
_NAME = rf"{_STEM}-\d{{8}}-\d{{6}}\.(db|dump)"
_DRAFT = rf"\.{_NAME}\.\d+(-journal)?"  # as `backup.back_up` names it, and SQLite's journal beside it


def problem(folder: Path) -> str | None:
    """Say why no backup could be written there. A folder that is missing is made when it is needed."""
    if folder.is_symlink() and not folder.exists():
        return f"{folder} is a link to {folder.readlink()}, which is not there"
    if folder.exists() and not folder.is_dir():
        return f"{folder} is not a folder"
    if folder.exists() and not os.access(folder, os.W_OK | os.X_OK):
        return f"{folder} cannot be written to"
    return None


def add(folder: Path, url: URL, stop: threading.Event) -> Path:
    """Take a backup into the folder. What a killed attempt has left there is removed first."""
    if why_not := problem(folder):
        raise OSError(why_not)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for draft in _named(folder, _DRAFT):
        draft.unlink(missing_ok=True)
    target = folder / backup.dated_name(_STEM, url)
    backup.back_up(url, target, stop)
    return target


def prune(newest: Path, keep: int) -> None:
    """Delete daily backups from before this one, so that `keep` are left.

    One that is dated later was taken while the clock was ahead. It stays, and does not push a newer one out.
    """
    same_kind = [path for path in _named(newest.parent, _NAME) if path.suffix == newest.suffix]
    earlier = sorted((path for path in same_kind if path.name < newest.name), reverse=True)
    for path in earlier[keep - 1 :]:
        path.unlink(missing_ok=True)


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.iterdir() if re.fullmatch(pattern, path.name) and path.is_file()]
