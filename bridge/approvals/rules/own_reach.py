"""Whether a command could reach the gate's own files without naming one: by a glob, or by a folder above them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from bridge.approvals.looking import FOLDER_KEYS, MOST_CHANGES_OF_FOLDER
from bridge.approvals.rules import command_search, presets
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.own_files import NAMES
from bridge.approvals.rules.shell import Command, Line, Word

Parts = list[str]  # of a path, in lower case

_HOLDERS = (*NAMES, ".git", ".config", ".local")
_SEARCH_TOOLS = ("Grep", "grep_search")
_READS_GIT_SETTINGS = ("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list")
_BEFORE_A_READ = ("--global", "--local", "--system", "--worktree", "--show-origin", "--show-scope", "--name-only")
_MOST_FOLDERS = 2**MOST_CHANGES_OF_FOLDER  # each `cd` may have failed
_LEADING_CHANGES = re.compile(r"(?:cd [\w./][\w./-]* *&& *)*")
_GOES_ON_AFTER_A_FAILURE = re.compile(r";|\|\||\n")


def may_reach(call: Call, is_under_a_preset: Sequence[bool]) -> bool:
    """Say so for any command that a plain line may start. A preset keeps its commands from hidden files by itself."""
    folders = [call.folder or ""]
    if call.tool in _SEARCH_TOOLS:
        return _tool_reads_data(call, folders, all(is_under_a_preset))
    if not (call.line and call.has_plain_line):
        return False
    own = [_parts_of(path) for path in call.own_paths]
    folders += [posixpath.join(folders[0], str(call.input[key])) for key in FOLDER_KEYS if call.input.get(key)]
    sure_changes = _count_sure_changes(call.line)
    for position, (command, is_covered) in enumerate(_commands_of(call, is_under_a_preset)):
        if _command_reads_data(call, command, folders, is_covered):
            return True
        paths = _paths_of(call, _texts_in(call, command), folders)
        if any(_leads_to(path, each, is_covered) for path in paths for each in own):
            return True
        if not is_covered and (_changes_git_settings(command) or any(map(_may_be_a_holder, _names_in(command)))):
            return True
        if command[0].text == "cd":
            entered = [posixpath.join(folder, word.text) for folder in folders for word in command[1:2]]
            folders = entered if position < sure_changes else [*folders, *entered]
        if len(folders) > _MOST_FOLDERS:  # where it would run is no longer followed
            return True
    return False


def _count_sure_changes(line: Line) -> int:
    """Count the `cd`s that begin a line such as `cd a && ls`, in which nothing runs unless they have worked."""
    leading = _LEADING_CHANGES.match(line.text)
    if leading is None or _GOES_ON_AFTER_A_FAILURE.search(line.text):
        return 0
    return leading[0].count("&&")


def _commands_of(call: Call, is_under_a_preset: Sequence[bool]) -> Iterator[tuple[Command, bool]]:
    """Yield each command and those that it starts, with whether a preset vouches for what it does with its paths."""
    assert call.line
    commands = list(zip(call.line.commands, is_under_a_preset, strict=True))
    started = {command: _started_by(command) for command, is_covered in commands if not is_covered}
    is_opaque = any(each.is_opaque for each in started.values())  # `xargs` acts on what a covered command prints
    for command, is_covered in commands:
        if is_covered:
            yield command, not is_opaque
        else:
            yield from ((each, False) for each in started[command].commands)
    if is_opaque:  # any word may be a path, such as that of a redirection within `sh -c`
        texts = [word.text for command in call.line.commands for word in command]
        yield tuple(map(Word, ["sh", *command_search.loose_words(" ".join(texts))])), False


def _started_by(command: Command) -> command_search.Started:
    return command_search.started_by(Line("", (command,), is_plain=True, is_opaque=False))


def _tool_reads_data(call: Call, folders: list[str], is_covered: bool) -> bool:
    if not is_covered and _session_holds_data(call):
        return True
    searched = call.input.get("path") or call.input.get("dir_path") or "."
    return _shows_data(call, [str(searched)], folders)


def _command_reads_data(call: Call, command: Command, folders: list[str], is_covered: bool) -> bool:
    """Say whether it is a search that could read the server's data. Only a preset knows which words are its paths."""
    if any(word.is_glob and "**" in word.text for word in command):
        return _shows_data(call, [call.root or "."], folders)
    program = command_search.program_of(command[0].text)
    is_recursive = any(re.fullmatch(r"-\w*[rR]\w*|--recursive", word.text) for word in command)
    if program != "rg" and not (program.endswith("grep") and is_recursive):
        return False
    if not is_covered:
        return _session_holds_data(call)
    return _shows_data(call, presets.searched_by(command), folders)


def _session_holds_data(call: Call) -> bool:
    if not call.root:
        return False
    return next(_ways_to_data(call, [call.root], [""]), None) is not None


def _shows_data(call: Call, texts: list[str], folders: list[str]) -> bool:
    """Say whether the server's data is in plain sight below one of these paths."""
    return any(not any(part.startswith(".") for part in way) for way in _ways_to_data(call, texts, folders))


def _ways_to_data(call: Call, texts: list[str], folders: list[str]) -> Iterator[Parts]:
    """Yield the rest of the data folder's path, from each of these paths that is above it."""
    if call.data_folder:
        data = _parts_of(call.data_folder)
        yield from (data[len(path) :] for path in _paths_of(call, texts, folders) if _is_in_line(path, data))


def _texts_in(call: Call, command: Command) -> set[str]:
    texts = {word.text.rpartition("=")[2] for word in command[1:]} - {""}
    is_git = command_search.program_of(command[0].text) == "git"
    if is_git and any(text.startswith((":/", ":(", ":!", ":^")) for text in texts):  # these may mean every file
        texts.add(call.root or ".")
    return texts


def _paths_of(call: Call, texts: Iterable[str], folders: list[str]) -> Iterator[Parts]:
    """Yield each path as it is written, and where it leads."""
    for text in texts:
        for folder in folders:
            path = posixpath.normpath(posixpath.join(folder, text))
            yield _parts_of(path)
            if found := (call.seen or {}).get(path):
                yield from map(_parts_of, found.leads_to)


def _parts_of(path: str) -> Parts:
    return posixpath.normpath(path).replace("//", "/").rstrip("/").casefold().split("/")


def _leads_to(path: Parts, own: Parts, is_covered: bool) -> bool:
    """Say whether a path or a glob is at an own path, or above one. A covered command may name a folder above."""
    if is_covered:
        return len(path) >= len(own) and _is_in_line(path, own)
    return _is_in_line(path, own) or _matches_at_any_depth("/".join(path), "/".join(own))


def _is_in_line(path: Parts, own: Parts) -> bool:
    """Say whether a path or a glob is above another path, at it or below it."""
    return all(_may_match(name, part) for part, name in zip(path, own, strict=False))


def _matches_at_any_depth(pattern: str, own: str) -> bool:
    """Match as git and `tar` do, to which the `*` of a quoted `'*.toml'` also stands for folders."""
    return any(mark in pattern for mark in "*?[") and fnmatchcase(own, pattern)


def _may_match(name: str, part: str) -> bool:
    if "*" not in part and "?" not in part:
        return name == part
    return fnmatchcase(name, part) and name.startswith(".") == part.startswith(".")


def _names_in(command: Command) -> Iterator[str]:
    for word in command[1:]:
        value = re.sub(r"^-\w+=?|^--[\w-]+=", "", word.text)  # as in `-t.claude`
        yield from value.casefold().split("/")


def _may_be_a_holder(part: str) -> bool:
    return bool(part.strip("*")) and any(_may_match(name, part) for name in _HOLDERS if not _is_data(name, part))


def _is_data(name: str, part: str) -> bool:
    """Pass over a glob such as `*.json`, which is meant for the project's own files."""
    return part.startswith("*") and not name.startswith(".")


def _changes_git_settings(command: Command) -> bool:
    if command_search.program_of(command[0].text) != "git":
        return False
    words = [word.text for word in command if word.text not in _BEFORE_A_READ]
    if any(re.match(r"(?i)(?:--config-env=)?alias\.[^=]+=", word) for word in words):  # it may stand for `config`
        return True
    if not command_search.match(("git", "config"), command):
        return False
    if "config" not in words[:-1]:
        return True
    return words[words.index("config") + 1] not in _READS_GIT_SETTINGS
