"""Whether a call names what makes up the gate: askbridge's own files, or an agent program's settings."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from bridge.approvals import paths
from bridge.approvals.rules import command_search
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.shell import Command
from bridge.approvals.scopes import CONTENT, MODELS_WORDS

NAMES = (
    *(".claude", ".claude.json", ".mcp.json", ".codex", ".gemini", ".cursor", ".vscode", ".opencode", ".askbridge"),
    *("opencode.json", "opencode.jsonc", "claude_desktop_config.json", "managed-settings.json", "askbridge.db"),
)
_WITHIN_A_FOLDER = (
    r"\.git/(?:hooks|config)|(?:\.config|\.local/(?:share|state)|application support)/(?:askbridge|opencode)"
)
_WELL_KNOWN = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, NAMES))}|{_WITHIN_A_FOLDER})(?![\w-])")
_PARTS = (*NAMES, ".git/", "/askbridge", "/opencode")
_WORKTREES = ".claude/worktrees/"  # a session's own folder may be one
_OWN_PROGRAM = "askbridge"
_PYTHONS = ("python", "py", "pypy", "pypy3", "uv")
_OWN_MODULE = re.compile(r" (?:-[A-Za-z]*m ?|--module )bridge(?:\.[\w.]+)?(?: (?P<subcommand>\S*)|$)")
_TO_DO_TOOL = "TodoWrite"
_ASKING = ("ask", "notify", "upload", "list", "show")  # its commands that change no gate
_LONGEST_PATH = 4_096
_MOST_TEXTS = 5_000  # that are each worked out as a path. A command line has fewer


def are_named(call: Call) -> bool:
    own = [posixpath.normpath(path).casefold() for path in call.own_paths]
    texts = set(_texts_of(call))
    if len(texts) > _MOST_TEXTS:
        return _are_mentioned(texts, own)
    if any(_is_own(text, call, own) for text in texts):
        return True
    commands = call.started.commands if call.started else ()
    if any(map(_manages_askbridge, commands)):
        return True
    words = [word for command in commands for word in command]
    globs = {posixpath.basename(word.text).casefold() for word in words if word.is_glob}
    names = [posixpath.basename(path) for path in own if posixpath.splitext(path)[1]]
    return any(fnmatchcase(name, pattern) for pattern in globs for name in names if pattern.strip("*"))


def _manages_askbridge(command: Command) -> bool:
    program = command_search.program_of(command[0].text)
    if program == _OWN_PROGRAM:
        return not any(word.text in _ASKING for word in command[1:2])
    if program not in _PYTHONS:
        return False
    as_module = _OWN_MODULE.search(" ".join(word.text for word in command))
    return as_module is not None and as_module["subcommand"] not in _ASKING


def _are_mentioned(texts: set[str], own: list[str]) -> bool:
    """Search a great many texts at once, for the last part of each path. It errs towards finding one."""
    written = "\n".join(texts).casefold().replace("\\", "/")
    return _has_well_known(written) or any(posixpath.basename(path) in written for path in own)


def _has_well_known(text: str) -> bool:
    """Look for a part of each name first, which is many times quicker on a long text."""
    return any(part in text for part in _PARTS) and _WELL_KNOWN.search(text) is not None


def _texts_of(call: Call) -> Iterator[str]:
    """Yield all that may name a file. What an editor writes does not, nor does a model's description or plan."""
    yield from call.real_paths.values()
    yield from (target for found in (call.seen or {}).values() for target in found.leads_to)
    if call.tool == paths.PATCH_TOOL:
        yield from paths.named(call.tool, dict(call.input))
        return
    if call.tool == _TO_DO_TOOL and call.is_own_tool:
        return
    for command in call.started.commands if call.started else ():
        yield from (word.text.rpartition("=")[2] for word in command)
    left: list[object] = [value for name, value in call.input.items() if name not in (*CONTENT, *MODELS_WORDS)]
    while left:
        value = left.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            left += value.values()
        elif isinstance(value, list):
            left += value


def _is_own(text: str, call: Call, own: list[str]) -> bool:
    written = text.casefold().replace("\\", "/").replace(_WORKTREES, "")
    if _has_well_known(written):
        return True
    if len(text) > _LONGEST_PATH:
        return False
    path = posixpath.normpath(posixpath.join(call.folder or "", text)).casefold()
    if _has_well_known(path.replace(_WORKTREES, "")):
        return True
    return any(_is_at(path, each) for each in own)


def _is_at(path: str, own: str) -> bool:
    """Know a TOML file, which is the team's, by its name too. The server may see it at another path than the agent."""
    if own.endswith(".toml") and posixpath.basename(path) == posixpath.basename(own):
        return True
    return path == own or path.startswith(f"{own}/")
