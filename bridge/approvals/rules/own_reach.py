"""Whether a command could reach the gate's own files without naming one: by a glob, or by a folder above them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from bridge.approvals.looking import MOST_CHANGES_OF_FOLDER
from bridge.approvals.rules import command_search
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.own_files import NAMES
from bridge.approvals.rules.shell import Command

_HOLDERS = (*NAMES, ".git", ".config", ".local")
_SEARCH_TOOLS = ("Grep", "grep_search")
_READS_GIT_SETTINGS = ("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list")
_MOST_FOLDERS = 2**MOST_CHANGES_OF_FOLDER  # each `cd` may have failed


def may_reach(call: Call, is_under_a_preset: Sequence[bool]) -> bool:
    """Say so for any command of a plain line. A preset keeps its commands from hidden files by itself."""
    own = [posixpath.normpath(path).casefold().split("/") for path in call.own_paths]
    if call.tool in _SEARCH_TOOLS:
        return _holds_secrets(call)
    if not (call.line and call.has_plain_line):
        return False
    folders = [call.folder or ""]
    for command, is_covered in zip(call.line.commands, is_under_a_preset, strict=True):
        if _searches(command) and _holds_secrets(call):
            return True
        if any(_leads_to(path, each, call, is_covered) for path in _paths_of(command, folders) for each in own):
            return True
        if not is_covered and (_changes_git_settings(command) or any(map(_may_be_a_holder, _names_in(command)))):
            return True
        if command[0].text == "cd":
            folders += [posixpath.join(folder, word.text) for folder in folders for word in command[1:2]]
        if len(folders) > _MOST_FOLDERS:  # where it would run is no longer followed
            return True
    return False


def _searches(command: Command) -> bool:
    program = command_search.program_of(command[0].text)
    is_recursive = any(re.fullmatch(r"-\w*[rR]\w*|--recursive", word.text) for word in command)
    has_deep_glob = any(word.is_glob and "**" in word.text for word in command)
    return program == "rg" or has_deep_glob or (program.endswith("grep") and is_recursive)


def _holds_secrets(call: Call) -> bool:
    """Say whether the server's data is in plain sight in the session's folder, where any search would read it."""
    if not call.data_folder or not call.root:
        return False
    below = call.data_folder.removeprefix(call.root.rstrip("/") + "/")
    return below != call.data_folder and not any(part.startswith(".") for part in below.split("/"))


def _paths_of(command: Command, folders: list[str]) -> Iterator[list[str]]:
    for text in {word.text.rpartition("=")[2] for word in command[1:]}:
        for folder in folders:
            yield posixpath.normpath(posixpath.join(folder, text)).casefold().split("/")


def _leads_to(path: list[str], own: list[str], call: Call, is_covered: bool) -> bool:
    """Say whether a path or a glob is at an own path, or above one. Every command may name the session's folder."""
    if not all(_may_match(name, part) for part, name in zip(path, own, strict=False)):
        return False
    if len(path) >= len(own):
        return True
    is_the_sessions = "/".join(path) == posixpath.normpath(call.root or "").casefold()
    return not is_the_sessions and not is_covered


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
    words = [word.text for word in command]
    return words[:2] == ["git", "config"] and set(words).isdisjoint(_READS_GIT_SETTINGS)
