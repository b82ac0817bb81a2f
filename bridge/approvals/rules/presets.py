"""The presets that askbridge ships. Each is a file in `preset_files`, which lists programs and tools."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from bridge.approvals.rules import programs, values
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.places import Place
from bridge.approvals.rules.programs import Program
from bridge.approvals.rules.shell import Command

NAMES = ("read-only", "checks", "edits", "local-git")  # in the order in which a card prefers them
SHARED = "shared"  # what every preset has
Covering = frozenset[str]  # the names of presets
_NONE: Covering = frozenset()
# Each with the kind of its value.
_LEADING_FLAGS: dict[str, dict[str, str | None]] = {
    "git": {"--no-pager": None, "-P": None, "--no-optional-locks": None, "-C": "folder"},
    "make": {"-C": "folder"},
    "npm": {"--prefix": "folder"},
    "pnpm": {"-r": None, "-C": "folder", "--dir": "folder", "--filter": "package", "-F": "package"},
    "yarn": {"-s": None, "--cwd": "folder", "workspace": "package"},
}
_NEEDED = ("file_path", "notebook_path", "command")  # a tool that has one of these arguments must be given it
_MOST_FIRST_WORDS = 8  # as in `uv run python -m coverage run -m pytest`
_SEARCHES = {"Grep": "files_with_matches", "grep_search": "content"}  # each with what it prints unless told


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    allows: str  # as in "Allow read-only commands in shop"
    means: str  # for the card
    programs: Mapping[tuple[str, ...], list[Program]]  # by their first words
    tools: Mapping[str, Mapping[str, str]]  # the kinds of each one's arguments
    matches: tuple[str | dict[str, Any], ...]
    misses: tuple[str | dict[str, Any], ...]


@cache
def as_written(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("preset_files", f"{name}.toml").read_text("utf-8"))


@cache
def named(name: str) -> Preset:
    written = as_written(name)
    by_words = defaultdict(list)
    for entry in written.get("programs", ()):
        launchers = written["launchers"][entry["launchers"]] if "launchers" in entry else [""]
        program = _program(entry, written.get("flags", {}))
        for launcher, words in product(launchers, entry["run"]):
            by_words[tuple(f"{launcher}{words}".split())].append(program)
    return Preset(
        name,
        written.get("allows", ""),
        written.get("means", ""),
        dict(by_words),
        {tool: entry["arguments"] for entry in written.get("tools", ()) for tool in entry["names"]},
        tuple(written["matches"]),
        tuple(written["misses"]),
    )


def _program(entry: dict[str, Any], sets: Mapping[str, str]) -> Program:
    listed = " ".join([*(sets[name] for name in entry.get("with_flags", ())), entry.get("flags", "")])
    return Program(
        flags=programs.flags_of(listed),
        operands=tuple(entry.get("operands", "").split()),
        needs=tuple(entry.get("needs", "").split()),
        least_operands=entry.get("least_operands", 0),
        whole_flags=entry.get("whole_flags", False),
        flags_first=entry.get("flags_first", False),
        passes_flags_on=entry.get("passes_flags_on", False),
        only_prints=entry.get("only_prints", False),
        searches_with=tuple(entry.get("searches_with", "").split()),
        compares=entry.get("compares", False),
        stages=entry.get("stages", False),
        takes_any_name=entry.get("takes_any_name", False),
    )


def covering(call: Call) -> list[Covering]:
    """Give the presets that cover each command of a plain line, or the one call of another tool."""
    if call.line is None:
        place = Place.of(call) if call.is_own_tool else None
        return [frozenset(name for name in NAMES if place and _covers_tool(named(name), call, place))]
    if not call.has_plain_line:
        return [_NONE]
    return covering_commands(call, call.line.commands)


def covering_commands(call: Call, commands: Sequence[Command]) -> list[Covering]:
    """Give the presets that cover each of these commands, if they were a call's plain line."""
    place = Place.of(call) if call.is_shell else None
    found = []
    for command in commands:
        if place is None:
            found.append(_NONE)
        elif command[0].text == "cd":
            place = _after_cd(command, place)
            found.append(frozenset(NAMES) if place else _NONE)
        else:
            found.append(_covering_command(command, place))
    return found


def searched_by(command: Command) -> list[str]:
    """Give the paths below which a search that `read-only` covers would read."""
    entries = _entries_for(named("read-only"), command)
    return [path for program, rest in entries for path in programs.paths_given(program, rest)] or ["."]


def _after_cd(command: Command, place: Place) -> Place | None:
    if len(command) != len(["cd", "folder"]) or command[1].is_glob:
        return None
    return place.entering(command[1].text)


def _covering_command(command: Command, place: Place | None) -> Covering:
    if command[0].text in _LEADING_FLAGS:
        command, place = _without_leading_flags(command, place)
    if place is None:
        return _NONE
    if _covers_command(named(SHARED), command, place):
        return frozenset(NAMES)
    return frozenset(name for name in NAMES if _covers_command(named(name), command, place))


def _without_leading_flags(command: Command, place: Place | None) -> tuple[Command, Place | None]:
    """Pass over the flags that may come before a subcommand."""
    flags = _LEADING_FLAGS[command[0].text]
    rest = command[1:]
    while rest and place and rest[0].text in flags:
        kind = flags[rest[0].text]
        if kind is None:
            rest = rest[1:]
            continue
        if kind == "folder":
            place = _after_cd(rest[:2], place)
        elif not any(values.accepts(kind, word.text, place) for word in rest[1:2]):
            place = None
        rest = rest[2:]
    return (command[0], *rest), place


def _covers_command(preset: Preset, command: Command, place: Place) -> bool:
    return any(programs.covers(program, rest, place) for program, rest in _entries_for(preset, command))


def _entries_for(preset: Preset, command: Command) -> Iterator[tuple[Program, Command]]:
    words = tuple(word.text for word in command[:_MOST_FIRST_WORDS])
    for count in range(1, len(words) + 1):
        for program in preset.programs.get(words[:count], ()):
            yield program, command[count:]


def _covers_tool(preset: Preset, call: Call, place: Place) -> bool:
    kinds = preset.tools.get(call.tool)
    given = {name: value for name, value in call.input.items() if value is not None}
    if kinds is None or not given.keys() <= kinds.keys():
        return False
    for name, kind in kinds.items():
        is_needed = name in _NEEDED
        if kind != "any" and (name in given or is_needed) and not _accepts(kind, given.get(name), place):
            return False
    return not _may_show_hidden(call, given, place)


def _accepts(kind: str, value: object, place: Place) -> bool:
    return isinstance(value, str) and values.accepts(kind, value, place)


def _may_show_hidden(call: Call, given: dict[str, Any], place: Place) -> bool:
    """Say whether a program's own search would print lines of hidden files, which it does not pass over."""
    if call.tool not in _SEARCHES or given.get("output_mode", _SEARCHES[call.tool]) != "content":
        return False
    # A pattern brings in a file even if it is not of the `type`.
    filters = [given[name] for name in ("glob", "include", "include_pattern") if name in given] or [given.get("type")]
    if all(_accepts("source", each, place) for each in filters):
        return False
    return place.may_hold_hidden(given.get("path") or given.get("dir_path") or ".")
