"""Whether a path stays inside the session's folder, and clear of hidden files. Every preset holds only there."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from bridge.approvals.looking import ANYWHERE, FOLDER_KEYS, MOST_CHANGES_OF_FOLDER, UNTRACKED, Look
from bridge.approvals.paths import HARD_LINK
from bridge.approvals.rules.calls import Call

# First characters that make it a flag, a file of flags, or magic to some program.
_NOT_A_PATH = ("-", "@", "~", "+", ":")
_LONGEST_PATH = 4_096
_SECRETS = (".env", ".env.local", ".envrc", ".git", ".npmrc", ".mcp.json", ".claude")


@dataclass(frozen=True, slots=True)
class Place:
    """The folders in which a command may be running. After `cd a; ls`, it is either, since the `cd` may have failed."""

    call: Call
    root: str
    folders: tuple[str, ...]
    changes: int = 0

    @classmethod
    def of(cls, call: Call) -> "Place | None":
        """Give where a call begins, or None if that is not known to be inside the session's folder."""
        if not (call.folder and call.root and posixpath.isabs(call.folder) and posixpath.isabs(call.root)):
            return None
        root = posixpath.normpath(call.root)
        if not root.strip("/") or not cls(call, root, (root,)).has(call.folder):
            return None
        place: Place | None = cls(call, root, (posixpath.normpath(call.folder),))
        for key in FOLDER_KEYS if call.is_shell else ():
            if place and call.input.get(key) not in (None, ""):
                place = place.entering(call.input[key])
        return place

    def entering(self, folder: object) -> "Place | None":
        if not isinstance(folder, str) or not self.has(folder) or self.changes >= MOST_CHANGES_OF_FOLDER:
            return None
        folders = dict.fromkeys([*self.folders, *self._absolute(folder)])
        return replace(self, folders=tuple(folders), changes=self.changes + 1)

    def has(self, path: str) -> bool:
        """Say whether a path is inside and not hidden, both as it is written and where it leads."""
        if not _is_plainly_written(path):
            return False
        absolute = self._absolute(path)
        if not all(_is_inside(each, self.root) for each in absolute):
            return False
        targets = [self.call.real_paths[path]] if path in self.call.real_paths else []
        if self.call.seen is not None:
            if any(each not in self.call.seen for each in absolute):
                return False
            targets += [target for found in self._looks(path) for target in found.leads_to]
        return all(_is_inside(target, self._real_root) and HARD_LINK not in target for target in targets)

    def has_glob(self, pattern: str, *, names_may_be_flags: bool) -> bool:
        """Say the same of all that a glob matches. A shell may be set to let `*` match a leading dot."""
        if not self.has(pattern):
            return False
        parts = posixpath.normpath(pattern).removeprefix(f"{self.root}/").split("/")
        first = next((part for part in parts if part != "**"), "*")
        if any(fnmatchcase(secret, first) for secret in _SECRETS):
            return False
        if any(fnmatchcase(".env", part) and part.strip("*") for part in pattern.split("/")):
            return False
        may_match_a_flag = pattern.startswith(("*", "?")) and self.call.seen is None
        return not (may_match_a_flag and names_may_be_flags)

    def may_hold_hidden(self, path: str) -> bool:
        """Say whether searching a path could read a hidden file. Unseen, only the session's folder is taken to."""
        if self.call.data_folder and self._is_above(path, self.call.data_folder):
            return True
        if self.call.seen is None:
            return self.root in self._absolute(path)
        return any(found.holds_hidden for found in self._looks(path))

    def may_stage_private(self, paths: list[str]) -> bool:
        """Say whether `git add` could stage a private file that the hook has found. With no path, it takes all."""
        private = [path for path, found in (self.call.seen or {}).items() if found.kind == UNTRACKED]
        has_pattern = any(mark in path for path in paths for mark in "*?[")
        if not paths or has_pattern or ANYWHERE in private:
            return bool(private)
        return any(self._is_above(path, each) for path in paths for each in private)

    def may_be_a_folder(self, path: str) -> bool:
        if self.call.seen is None:
            return "." not in posixpath.basename(path).strip(".")
        return any(found.kind == "folder" for found in self._looks(path))

    def is_known_to_be_missing(self, path: str) -> bool:
        return self.call.seen is not None and all(found.kind == "missing" for found in self._looks(path))

    def _is_above(self, path: str, other: str) -> bool:
        """Say whether a path or a glob is at another path or above it, as it is written or where it leads."""
        forms = [*self._absolute(path), *(target for found in self._looks(path) for target in found.leads_to)]
        return any(fnmatchcase(f"{other}/".casefold(), f"{form.replace('[', '[[]')}/*".casefold()) for form in forms)

    def _absolute(self, path: str) -> list[str]:
        return [posixpath.normpath(posixpath.join(folder, path)) for folder in self.folders]

    def _looks(self, path: str) -> Iterable[Look]:
        unseen = Look("folder", [], holds_hidden=True)
        return [(self.call.seen or {}).get(each, unseen) for each in self._absolute(path)]

    @property
    def _real_root(self) -> str:
        found = (self.call.seen or {}).get(self.root)
        return found.leads_to[0] if found and found.leads_to else self.root


def _is_plainly_written(path: str) -> bool:
    """Refuse invisible characters too. macOS passes over some of them, so that one may stand before `.env`."""
    if not path or len(path) > _LONGEST_PATH or not path.isprintable():
        return False
    return not (path.startswith(_NOT_A_PATH) or ".." in path.split("/") or "\\" in path)


def _is_inside(path: str, root: str) -> bool:
    if path == root:
        return True
    below = path.removeprefix(root.rstrip("/") + "/")
    return below != path and not any(part.startswith(".") for part in below.split("/"))
