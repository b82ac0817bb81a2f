"""The kinds of value that a preset can accept, for a flag, an operand or a tool's argument."""

import posixpath
import re
from collections.abc import Callable

from bridge.approvals import paths
from bridge.approvals.looking import MOST_PATHS
from bridge.approvals.rules.places import Place

_BRANCH = r"\w[\w./-]*"
_USUAL_BRANCHES = ("main", "master", "develop", "trunk")
_PATTERN = r"/[^/\\\n\[\]]*/"
_ADDRESS = rf"(?:\d+|\$|{_PATTERN})"
_AWK_LINE = rf"(?:{_PATTERN}|NR ?(?:[<>=]=|[<>]) ?\d+)"
_AWK_LINES = rf"{_AWK_LINE}(?: ?(?:,|&&) ?{_AWK_LINE})?"
_AWK_PRINT = r"\{ ?print(?: \$(?:\d+|NF)(?:, ?\$(?:\d+|NF))*)? ?\}"
_EXCLUSION = r":(?:!|\^|\(exclude\))[\w*][\w*/-]*(?:\.[\w*/-]+)*"  # git's way to leave paths out
# Files with these endings are source code, which a search may read even in a hidden folder.
SOURCE_ENDINGS = (
    *("py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "css", "scss", "html", "go", "rs", "rust"),
    *("java", "kt", "kotlin", "scala", "c", "h", "cc", "cpp", "hpp", "cs", "rb", "ruby", "php", "swift", "ex", "exs"),
    *("kts", "erb", "rake", "mts", "cts", "sql", "proto", "md", "rst"),
)
# Of make, just, Maven and Gradle.
TARGETS = (
    *("test", "tests", "test-unit", "unit", "coverage", "lint", "check", "typecheck", "type-check", "mypy", "vet"),
    *("build", "all", "compile", "test-compile", "verify", "package", "assemble", "fmt-check", "format-check"),
)
_GRADLE_TASKS = (
    *("compile(?:Test)?(?:Java|Kotlin)", "classes", "testClasses", "integrationTest"),
    *("detekt", "ktlintCheck", "spotlessCheck", "checkstyle(?:Main|Test)"),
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
    return 0 < len(headers) <= MOST_PATHS and only_writes and all(_is_edited_file(path, place) for _, path in headers)


def _is_test(text: str, place: Place) -> bool:
    """Take a path with what may follow it: `a.py::test_b`, `a_spec.rb:12` or Go's `./...`."""
    path, _, within = text.partition(":")
    if "@" in path:  # Go would fetch that version of a module
        return False
    if text == "init" or ".." in within.split("/"):  # `mocha init` and `vitest init` set a project up
        return False
    return re.fullmatch(r"[\d:]*|:.*", within) is not None and place.has(path.removesuffix("..."))


def _is_revision(text: str, place: Place) -> bool:
    """Take what git takes for a commit, a range or a path, or a commit's file such as `main:a.py`."""
    if text.startswith("@") and re.fullmatch(r"@(\{\w+\})?[\w.~^]*", text):
        return True
    if re.fullmatch(_EXCLUSION, text):
        return place.has(f"./{text}")  # outside a repository it is a path
    revision, colon, path = text.partition(":")
    if colon:
        if ":" in path:  # git passes over one in braces, as in `HEAD@{12:00}:.env`
            return False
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
    return re.search(r"(?:^|[{,(|\s])[./~]|/\.|\\", text) is None


def _is_line_range(text: str, place: Place) -> bool:
    """Take the `10,20:a.py` of `git log -L`."""
    lines, _, path = text.partition(":")
    return re.fullmatch(r"\d+,\+?\d+", lines) is not None and place.has(path)


def _is_jq_filter(text: str, _: Place) -> bool:
    return re.search(r"(?<![.\w])(?:env|ENV|import|include|modulemeta|get_\w+)\b", text) is None


KINDS: dict[str, Callable[[str, Place], bool]] = {
    "text": _matches(r".*"),
    "pattern": _matches(r".*"),
    "expression": _matches(r"(?!@).*"),  # pytest and dotnet take `@a` for a file of flags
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
    "ref-format": _matches(r"(?!.*signature).*"),  # so has this
    "terminal": _matches(r"term(?:-missing)?(?::skip-covered)?"),
    "line-range": _is_line_range,
    "target": _matches("|".join(TARGETS)),
    "gradle-task": _matches(rf"(?:(?::[\w-]+)*:)?(?:{'|'.join([*TARGETS, *_GRADLE_TASKS])})"),
    "package": _matches(r"@?\w[\w-]*(?:[./][\w-]+)*"),
    "git-setting": _matches(r"user\.(?:name|email)|init\.defaultBranch"),
    "go-setting": _matches(r"GO(?:PATH|ROOT|OS|ARCH|VERSION|MOD|MODCACHE|CACHE|BIN)"),
    "stash": _matches(r"stash@\{\d+\}|\d+"),
    "nowhere": _matches(r"/dev/null"),
    "no-plugin": _matches(r"no:\w+"),
    "warnings": _matches(r"(?:error|ignore|default|always)(?:::\w+)?"),
    "columns": _matches(rf"{_AWK_LINES}|(?:{_AWK_LINES} ?)?{_AWK_PRINT}"),
    "format": _matches(r"\+.*"),
}
PATHS = ("path", "test", "revision")  # the kinds that a glob may stand for


def accepts(kinds: str, text: str, place: Place) -> bool:
    """Say whether a value is of one of these kinds, which are joined by `|`."""
    return any(KINDS[kind](text, place) for kind in kinds.split("|"))
