"""One entry of a preset: a program with the flags and operands that it may have. Anything unlisted is not covered."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bridge.approvals.rules import values
from bridge.approvals.rules.places import Place
from bridge.approvals.rules.shell import Command, Word

ANY_NUMBER = "-N"  # as in `head -20`
_MANY = "..."
_ONLY_TRACKED = ("-u", "--update")  # of `git add`


class Flag(NamedTuple):
    kinds: str | None = None  # of its value, if it has one
    is_optional: bool = False  # the value, which must then be attached


def flags_of(listed: str) -> dict[str, Flag]:
    """Read a list such as `-q -n,--lines=number --color?=name`."""
    flags = {}
    for entry in listed.split():
        names, _, kinds = entry.partition("=")
        for name in names.removesuffix("?").split(","):
            flags[name] = Flag(kinds or None, names.endswith("?"))
    return flags


@dataclass(frozen=True, slots=True, kw_only=True)
class Program:
    flags: Mapping[str, Flag] = field(default_factory=dict)
    operands: tuple[str, ...] = ()  # their kinds, in order. The last may end in `...`
    needs: tuple[str, ...] = ()  # one of these flags must be given
    least_operands: int = 0
    whole_flags: bool = False  # `-name` is one flag, and not four
    flags_first: bool = False  # BSD's takes a flag after an operand for a file, and its value too
    only_prints: bool = False  # no flag can make it do more, so a word that begins with a dash is an operand
    passes_flags_on: bool = False  # what follows `--` goes to another program, whose flags are listed too
    searches_with: tuple[str, ...] = ()  # the flags with which it reads all that is in a folder
    compares: bool = False  # given two folders, it may print all that is in them
    stages: bool = False  # it takes new files into git, which then prints them
    takes_any_name: bool = False  # a file that is named like a flag makes it do no harm


@dataclass(slots=True)
class _Given:
    flags: list[tuple[str, Word | None]] = field(default_factory=list)
    operands: list[Word] = field(default_factory=list)

    def has_any(self, names: tuple[str, ...]) -> bool:
        return any(name in names for name, _ in self.flags)


class _NotListed(Exception):
    pass


def covers(program: Program, arguments: Command, place: Place) -> bool:
    try:
        given = _read(program, arguments)
    except _NotListed:
        return False
    if program.needs and not given.has_any(program.needs):
        return False
    if not all(_takes_value(program.flags[name], value, place) for name, value in given.flags):
        return False
    slots = _slots_for(program, given)
    if slots is None or len(given.operands) < program.least_operands:
        return False
    if not all(_takes_operand(program, slot, word, place) for slot, word in zip(slots, given.operands, strict=True)):
        return False
    return not _may_read_hidden(program, given, _paths_among(slots, given), place)


def paths_given(program: Program, arguments: Command) -> list[str]:
    """Give the paths that a search is for, which is `.` if it names none. Give none if this entry does not fit it."""
    try:
        given = _read(program, arguments)
    except _NotListed:
        return []
    paths = _paths_among(_slots_for(program, given) or [], given)
    return [word.text for word in paths] or ["."]


def _paths_among(slots: list[str], given: _Given) -> list[Word]:
    return [word for slot, word in zip(slots, given.operands, strict=False) if slot.endswith(_MANY)]


def words_beside_text(program: Program, arguments: Command) -> Command:
    """Give the operands and the flags' values of a command that is covered, without values that are mere text."""
    given = _read(program, arguments)
    kept = [value for name, value in given.flags if value and (value.is_glob or program.flags[name].kinds != "text")]
    return (*kept, *given.operands)


def _read(program: Program, arguments: Command) -> _Given:
    given = _Given()
    words = iter(arguments)
    for word in words:
        if program.flags_first and given.operands and word.text.startswith("-"):
            raise _NotListed
        if word.text == "--" and "--" in program.flags:
            if not program.passes_flags_on:
                given.operands += words
        elif program.flags.get(word.text) == Flag():
            given.flags.append((word.text, None))
        elif word.text.startswith("-") and not program.only_prints:
            given.flags += _flags_in(program, word, words)
        else:
            given.operands.append(word)
    return given


def _flags_in(program: Program, word: Word, following: Iterator[Word]) -> Iterator[tuple[str, Word | None]]:
    name, equals, attached = word.text.partition("=")
    if ANY_NUMBER in program.flags and re.fullmatch(r"-\d+", word.text):
        yield ANY_NUMBER, None
    elif name.startswith("--") or program.whole_flags:
        yield name, _value_of(program, name, word._replace(text=attached) if equals else None, following)
    elif len(word.text) < len("-x") or word.is_glob:
        raise _NotListed
    else:
        yield from _letters_in(program, word.text, following)


def _letters_in(program: Program, text: str, following: Iterator[Word]) -> Iterator[tuple[str, Word | None]]:
    """Read flags that share one dash, such as `-rn` or `-A3`."""
    for position, letter in enumerate(text[1:], start=2):
        name = f"-{letter}"
        if name not in program.flags or name in (ANY_NUMBER, "--"):
            raise _NotListed
        if program.flags[name].kinds:
            attached = Word(text[position:]) if text[position:] else None
            yield name, _value_of(program, name, attached, following)
            return
        yield name, None


def _value_of(program: Program, name: str, attached: Word | None, following: Iterator[Word]) -> Word | None:
    flag = program.flags.get(name)
    if flag is None or (attached and not flag.kinds):
        raise _NotListed
    if attached or not flag.kinds or flag.is_optional:
        return attached
    value = next(following, None)
    # A glob may become several words. And should the flag take no value after all, this one must not be a flag.
    if value is None or value.is_glob or (value.text.startswith("-") and flag.kinds != "number"):
        raise _NotListed
    return value


def _takes_value(flag: Flag, value: Word | None, place: Place) -> bool:
    if value is None or flag.kinds is None:
        return True
    if value.is_glob and flag.kinds not in ("source", "text"):
        return False
    return values.accepts(flag.kinds, value.text, place)


def _slots_for(program: Program, given: _Given) -> list[str] | None:
    """Give the kinds of each operand, or None if there are too many."""
    slots = list(program.operands)
    if any(program.flags[name].kinds == "pattern" for name, _ in given.flags):
        slots.remove("pattern")
    if slots and slots[-1].endswith(_MANY):
        slots += [slots[-1]] * len(given.operands)
    if len(slots) < len(given.operands):
        return None
    return slots[: len(given.operands)]


def _takes_operand(program: Program, slot: str, word: Word, place: Place) -> bool:
    kinds = slot.removesuffix(_MANY)
    if not word.is_glob:
        return values.accepts(kinds, word.text, place)
    is_for_many_paths = slot.endswith(_MANY) and kinds in values.PATHS
    return is_for_many_paths and place.has_glob(word.text, names_may_be_flags=not program.takes_any_name)


def _may_read_hidden(program: Program, given: _Given, words: list[Word], place: Place) -> bool:
    paths = [word.text for word in words]
    if program.stages:
        return not given.has_any(_ONLY_TRACKED) and place.may_stage_private(paths)
    if program.compares:
        present = [path for path in paths if _may_be_compared(path, place)]
        may_be_two = len(present) > 1 or any(word.is_glob for word in words)
        return may_be_two and any(map(place.may_hold_hidden, present))
    if not given.has_any(program.searches_with):
        return False
    # Beside an `--exclude`, grep may also read the files that no pattern names.
    filters = [name for name, _ in given.flags if program.flags[name].kinds == "source" or name == "--exclude"]
    if filters and "--exclude" not in filters:
        return False
    return any(map(place.may_hold_hidden, paths or ["."]))


def _may_be_compared(path: str, place: Place) -> bool:
    is_exclusion = path.startswith(":") and not place.may_be_a_folder(path)
    return not (is_exclusion or place.is_known_to_be_missing(path))
