"""Asking git which private files a `git add` could stage. The hook loads this only for such a line."""

import os
import re
import subprocess

SECONDS = 2
# The repository's settings must not make this start a program.
_GIT = ("git", "-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit")
_LIST = ("ls-files", "--others", "--exclude-standard", "-z", "--", ":/")
_ENVIRONMENT = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "0"}
# A data folder that is shared with other files has no `.gitignore` of askbridge's.
_SERVER_FILE = re.compile(r"api-key|secret-key|askbridge\.db|witness-[0-9a-f]{16}\.json")


def private_files(folder: str, harmless: tuple[str, ...]) -> list[str] | None:
    """List the repository's hidden files and server files that git neither tracks nor ignores. None is for unknown."""
    command = [*_GIT, "-C", folder, *_LIST]
    environment = os.environ | _ENVIRONMENT
    try:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS, check=False
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    if done.returncode != 0:
        return [] if done.stderr.startswith(b"fatal: not a git repository") else None
    names = done.stdout.decode(errors="replace").split("\0")
    return [os.path.normpath(os.path.join(folder, name)) for name in names if _is_private(name, harmless)]


def _is_private(name: str, harmless: tuple[str, ...]) -> bool:
    parts = [part for part in name.split("/") if part != ".." and part not in harmless]
    return any(part.startswith(".") or _SERVER_FILE.fullmatch(part) for part in parts)
