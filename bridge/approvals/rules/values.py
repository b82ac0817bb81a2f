"""The kinds of value that a preset can accept, for a flag, an operand or a tool's argument."""

import posixpath
import re
from collections.abc import Callable

from bridge.approvals import paths
from bridge.approvals.rules.places import Place

_BRANCH = r"\w[\w./-]*"
_USUAL_BRANCHES = ("main", "master", "develop", "trunk")
_ADDRESS = r"(?:\d+|\$|/[^/\\\n\[\]]*/)"
# Files with these endings are source code, which a search may read even in a hidden folder.
SOURCE_ENDINGS = (
    *("py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "css", "scss", "html", "go", "rs", "rust"),
    *("java", "kt", "kotlin", "scala", "c", "h", "cc", "cpp", "hpp", "cs", "rb", "ruby", "php", "swift", "ex", "exs"),
    *("sql", "proto", "md", "rst"),
)
_ENDING = f"(?:{'|'.join(SOURCE_ENDINGS)})"


def _matches(pattern: str) -> Callable[[str, Place], bool]:
    return lambda text, _: re.fullmatch(pattern, text, re.DOTALL) is not None


def _is_path(text: str, place: Place) -> bool:
    return place.has(text)


def _is_file(text: str, place: Place) -> bool:
    return place.has(text) and not place.may_be_a_folder(text)


def _is_edited_file(text: str, place: Place) -> bool:
    """Leave out a file named HEAD. With one, a folder can pass for a repository, whose settings git would obey."""
    return place.has(text) and posixpath.basename(text.rstrip("/")).upper() != "HEAD"


def _is_patch(text: str, place: Place) -> bool:
    headers = paths.patch_headers(text)
    only_writes = all(verb in ("Update File", "Add File") for verb, _ in headers)
    return bool(headers) and only_writes and all(_is_edited_file(path, place) for _, path in headers)


def _is_test(text: str, place: Place) -> bool:
    """Take a path with what may follow it: `a.py::test_b`, `a_spec.rb:12` or Go's `./...`."""
    return place.has(text.partition(":")[0].removesuffix("..."))


def _is_revision(text: str, place: Place) -> bool:
    """Take what git takes for a commit, a range or a path, or a commit's file such as `main:a.py`."""
    if text.startswith("@") and re.fullmatch(r"@(\{\w+\})?[\w.~^]*", text):
        return True
    revision, colon, path = text.partition(":")
    if colon:
        return bool(revision) and not posixpath.isabs(path) and place.has(revision) and place.has(path)
    return place.has(text)


def _is_branch(text: str, _: Place) -> bool:
    return re.fullmatch(_BRANCH, text) is not None and ".." not in text


def _is_only_a_branch(text: str, place: Place) -> bool:
    """Take a branch that is no file too, since `git checkout FILE` throws that file's changes away."""
    if not _is_branch(text, place):
        return False
    if place.call.seen is None:
        return text in _USUAL_BRANCHES
    return place.is_known_to_be_missing(text) and not re.search(r"\.[A-Za-z]+$", text)


def _is_name_pattern(text: str, _: Place) -> bool:
    """Take a pattern of names that leads neither out of the folder, nor straight to a hidden file."""
    return re.search(r"(?:^|[{,(|])[./~]|/\.|\\", text) is None


def _is_jq_filter(text: str, _: Place) -> bool:
    return re.search(r"(?<![.\w])(?:env|ENV|import|include|modulemeta|get_\w+)\b", text) is None


KINDS: dict[str, Callable[[str, Place], bool]] = {
    "text": _matches(r".*"),
    "pattern": _matches(r".*"),
    "number": _matches(r"[+-]?\d{1,9}[A-Za-z]{0,2}"),
    "name": _matches(r"\w[\w:,+-]*"),
    "dotted": _matches(r"\w[\w.:,#*-]*"),
    "path": _is_path,
    "file": _is_file,
    "edited": _is_edited_file,
    "patch": _is_patch,
    "test": _is_test,
    "revision": _is_revision,
    "branch": _is_branch,
    "only-branch": _is_only_a_branch,
    "names": _is_name_pattern,
    "source": _matches(rf"(?:[\w/-]*\*\*/)?\*\.(?:{_ENDING}|\{{{_ENDING}(?:,{_ENDING})*\}})|{_ENDING}"),
    "excluded": _matches(r"!.+"),
    "lines": _matches(rf"(?:{_ADDRESS}(?:,(?:{_ADDRESS}|\+\d+))? ?p(?:; ?|$))+"),
    "jq": _is_jq_filter,
    "log-format": _matches(r"(?!.*%[-+ ]?G).*"),  # `%G` has git start gpg
    "terminal": _matches(r"term(?:-missing)?"),
    "target": _matches(r"tests?|lint|check|build|all|compile|verify|typecheck|vet"),
    "format": _matches(r"\+.*"),
}
PATHS = ("path", "test", "revision")  # the kinds that a glob may stand for


def accepts(kinds: str, text: str, place: Place) -> bool:
    """Say whether a value is of one of these kinds, which are joined by `|`."""
    return any(KINDS[kind](text, place) for kind in kinds.split("|"))
