"""Looking at the files that a call may name, since the server cannot. The hook uses this, so it imports little.

It does not parse a command. It looks at every word that could be a path, and a rule trusts no path that is left out.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import namedtuple
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from stat import S_ISDIR, S_ISREG

from bridge.approvals import paths

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from typing import Any

LONGEST_COMMAND = 10_000
MOST_PATHS = 1_000
MOST_MATCHES = 2_000  # of one glob
MOST_ENTRIES = 20_000  # of the folders that one call searches
MOST_UNTRACKED = 100
MOST_CHANGES_OF_FOLDER = 3
FOLDER_KEYS = ("dir_path", "directory")  # in which a shell tool is told to run its command
ANYWHERE = "?"  # in place of a path, where it cannot be told what would be read
UNTRACKED = "untracked"  # the kind of a private file that `git add` could stage
# These hold nothing, and many folders have one.
_HARMLESS_HIDDEN = (".gitignore", ".gitkeep", ".keep", ".DS_Store")
_SEARCHES = re.compile(r"(?i)grep|diff|search")
_SETTINGS_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME")


class Look(namedtuple("Look", "kind leads_to holds_hidden")):
    """What is at a path. In JSON it is a list of the three."""

    kind: str  # file, folder, missing or untracked
    leads_to: list[str]  # where it really is, if it goes through a link. A glob may have several
    holds_hidden: bool  # a folder has a hidden file or folder somewhere in it


def look(tool: object, given: Any, folder: str) -> dict[str, Look]:
    """Map each path that a call may name, made absolute, to what is there."""
    if not isinstance(given, dict) or not os.path.isabs(folder):
        return {}
    command = given.get("command")
    is_command = isinstance(command, str) and tool != paths.PATCH_TOOL
    words = _words_of(command) if is_command else []
    searcher = _Searcher(is_needed=_SEARCHES.search(" ".join([str(tool), *words])) is not None)
    found: dict[str, Look] = {}
    folders = _folders_of(folder, given, words)
    for base in folders:
        for name in [".", *paths.named(tool, given), *_path_like(words)]:
            path = os.path.normpath(os.path.join(base, name))
            if path not in found and len(found) < MOST_PATHS:
                found[path] = _look_at(path, searcher)
    for above in _above(folder):  # one of them is the session's
        found.setdefault(above, Look("folder", _link_of(above), holds_hidden=True))
    if "git" in words and "add" in words:
        found |= _look_at_untracked(folders, searcher)
    return found


def own_paths(connection_file: str | None) -> list[str]:
    """Name the places on this machine whose files make up the gate, beyond those that have well-known names."""
    found = [connection_file, os.path.dirname(os.path.dirname(__file__))]
    found += [os.environ.get(name) for name in _SETTINGS_FOLDERS]
    return [os.path.abspath(path) for path in found if path]


def links_among(seen: dict[str, Look]) -> dict[str, list[str]]:
    return {path: found.leads_to for path, found in seen.items() if found.leads_to}


def _words_of(command: Any) -> list[str]:
    if len(command) > LONGEST_COMMAND or "\0" in command:
        return []
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:  # an open quote
        return []


def _folders_of(folder: str, given: dict[str, Any], words: list[str]) -> list[str]:
    """List the folders in which some command of the line may run."""
    named = [given[key] for key in FOLDER_KEYS if isinstance(given.get(key), str)]
    named += [word for before, word in pairwise(words) if before in ("cd", "-C", "--prefix", "--dir", "--cwd")]
    folders = [folder]
    for name in named[:MOST_CHANGES_OF_FOLDER]:
        folders += [os.path.join(each, name) for each in folders]
    return list(dict.fromkeys(folders))


def _path_like(words: list[str]) -> list[str]:
    """Give each word, and the parts of one such as `--config=a.toml`, `test_a.py::test_b` or `main:a.py`."""
    found = []
    for word in words:
        found += [word, word.partition("=")[2], word.partition(":")[0], word.partition(":")[2]]
        found.append(word.removesuffix("..."))
    return [word for word in dict.fromkeys(found) if word and "\n" not in word and not word.startswith("-")]


def _above(folder: str) -> Iterator[str]:
    while (parent := os.path.dirname(folder)) != folder:
        yield parent
        folder = parent


def _look_at_untracked(folders: list[str], searcher: _Searcher) -> dict[str, Look]:
    from bridge.approvals import untracked

    found: dict[str, Look] = {}
    for folder in filter(os.path.isdir, folders):
        private = untracked.private_files(folder, _HARMLESS_HIDDEN)
        if private is None or len(private) > MOST_UNTRACKED:
            return {ANYWHERE: Look(UNTRACKED, [], holds_hidden=True)}
        found |= {path: _look_at_one(path, searcher)._replace(kind=UNTRACKED) for path in private}
    return found


def _look_at(path: str, searcher: _Searcher) -> Look:
    if "*" not in path and "?" not in path:
        return _look_at_one(path, searcher)
    import glob

    # To a shell, `?` may be one byte of a character.
    pattern = re.sub(r"\?+", "*", path.replace("[", "[[]"))
    matches = list(islice(glob.iglob(pattern, recursive=True), MOST_MATCHES + 1))
    # A program would take a file's name such as `--output=x` for a flag.
    fixed = len(os.path.dirname(re.split(r"[*?]", path)[0]))
    if len(matches) > MOST_MATCHES or any("/-" in match[fixed:] for match in matches):
        return Look("file", [ANYWHERE], holds_hidden=False)
    if _could_match_env(pattern):
        return Look("file", [ANYWHERE], holds_hidden=False)
    looks = [_look_at_one(each, searcher) for each in [path, *matches]]
    kind = "folder" if any(each.kind == "folder" for each in looks) else "file"
    leads_to = [target for each in looks for target in each.leads_to]
    return Look(kind, leads_to, any(each.holds_hidden for each in looks))


def _could_match_env(pattern: str) -> bool:
    """Say whether a glob would match a `.env` that is there, in a shell that is set to let `*` match a leading dot."""
    import glob
    from fnmatch import fnmatchcase

    folder, name = os.path.split(pattern)
    if not fnmatchcase(".env", name):
        return False
    return any(glob.iglob(os.path.join(folder, ".env*"), recursive=True))


def _look_at_one(path: str, searcher: _Searcher) -> Look:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return Look("missing", _link_of(path), holds_hidden=False)
    if S_ISDIR(status.st_mode) and _is_in_a_bare_repository(path):
        return Look("folder", [ANYWHERE], holds_hidden=True)
    if S_ISDIR(status.st_mode):
        return Look("folder", _link_of(path), searcher.finds_hidden(path))
    if not S_ISREG(status.st_mode) or status.st_nlink > 1:  # a device, or a file that has other names
        return Look("file", [ANYWHERE], holds_hidden=False)
    return Look("file", _link_of(path), holds_hidden=False)


def _is_in_a_bare_repository(folder: str) -> bool:
    """Say whether git would take its settings from a visible folder. A clone can bring such a one."""
    real = os.path.realpath(folder)
    for each in [real, *_above(real)]:
        if os.path.exists(os.path.join(each, ".git")):
            return False
        has_head = os.path.lexists(os.path.join(each, "HEAD"))
        if has_head and any(os.path.exists(os.path.join(each, name)) for name in ("objects", "commondir")):
            return True
    return False


def _link_of(path: str) -> list[str]:
    with suppress(ValueError):  # no file can have this name
        real = os.path.realpath(path)
        return [] if real == path else [real]
    return [ANYWHERE]


class _Searcher:
    """Looks through folders for hidden files, up to a limit. Where it has not looked, it says that there is one."""

    def __init__(self, *, is_needed: bool) -> None:
        self._left = MOST_ENTRIES if is_needed else 0

    def finds_hidden(self, folder: str) -> bool:
        if self._left <= 0:
            return True
        for _, folders, files in os.walk(folder):
            names = [*folders, *files]
            self._left -= len(names)
            if self._left <= 0 or any(name.startswith(".") and name not in _HARMLESS_HIDDEN for name in names):
                return True
        return False
