"""Finding a command wherever it stands in a line, for a rule that asks or denies.

It leans towards finding one: behind `sudo` or `xargs`, inside `sh -c`, by its full path, or among flags.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bridge.approvals.rules import shell
from bridge.approvals.rules.model import Match
from bridge.approvals.rules.shell import Command, Line, Word

MOST_COMMANDS = 500  # with those that wrappers and inner lines may start
DEEPEST_LINE = 3  # within `sh -c` within `sh -c`
# Any later word may be the program that one of these starts.
_WRAPPERS = {
    *("sudo", "doas", "env", "time", "nice", "ionice", "nohup", "timeout", "xargs", "command", "builtin", "exec"),
    *("stdbuf", "setsid", "flock", "chroot", "busybox", "coproc", "caffeinate", "npx", "bunx", "uvx", "corepack"),
}
# These start a program after one of these words.
_STARTS_AFTER = {
    "find": ("-exec", "-execdir", "-ok", "-okdir"),
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "pipx", "conda", "askbridge"), ("run", "--")),
    **dict.fromkeys(("bundle", "npm", "pnpm", "yarn", "docker", "kubectl"), ("exec",)),
    **dict.fromkeys(("python", "python3"), ("-m",)),
}
_TAKE_A_LINE = {"sh", "bash", "zsh", "dash", "ksh", "fish", "su", "eval", "watch", "ssh", "parallel", "trap", "env"}
_READ_A_SCRIPT = {"sh", "bash", "zsh", "dash", "ksh", "fish"}


@dataclass(frozen=True, slots=True)
class Started:
    """All that a line may start."""

    line: Line
    commands: tuple[Command, ...]
    is_opaque: bool  # there may be more

    @property
    def programs(self) -> set[str] | None:
        """Name the programs, or give None if any might be among them."""
        if self.is_opaque or not self.line.is_plain or any(command[0].is_glob for command in self.commands):
            return None
        return {program_of(command[0].text) for command in self.commands}


def program_of(word: str) -> str:
    return posixpath.basename(word).casefold()


def started_by(line: Line) -> Started:
    found: list[Command] = []
    is_opaque = False
    lines = [(line, 0)]
    while lines:
        present, depth = lines.pop()
        is_opaque |= present.is_opaque or (depth > 0 and not present.is_plain)
        for command in (inner for outer in present.commands for inner in _with_wrapped(outer)):
            if len(found) >= MOST_COMMANDS or depth > DEEPEST_LINE:
                return Started(line, tuple(found), is_opaque=True)
            found.append(command)
            is_opaque |= _runs_unseen_script(command)
            lines += [(shell.parse(text), depth + 1) for text in _inner_lines(command)]
    return Started(line, tuple(found), is_opaque)


def _with_wrapped(command: Command) -> Iterator[Command]:
    yield command
    program = program_of(command[0].text)
    is_behind_a_wrapper = program in _WRAPPERS
    for position in range(1, len(command)):
        if is_behind_a_wrapper:
            yield command[position:]
        is_behind_a_wrapper |= command[position].text in _STARTS_AFTER.get(program, ())


def _inner_lines(command: Command) -> list[str]:
    if program_of(command[0].text) not in _TAKE_A_LINE:
        return []
    words = [word.text for word in command[1:] if not word.text.startswith("-")]
    if program_of(command[0].text) in ("eval", "watch"):
        return [" ".join(words)]
    return [text for text in words if " " in text or program_of(command[0].text) != "env"]


def _runs_unseen_script(command: Command) -> bool:
    """Say whether it is a shell that takes its commands from a pipe, or one that `xargs` makes up."""
    program = program_of(command[0].text)
    has_no_operand = all(word.text.startswith("-") for word in command[1:])
    return program == "xargs" or (program in _READ_A_SCRIPT and has_no_operand)


def find(wanted: Sequence[str], started: Started) -> Match:
    """Say whether a line starts a command that has these first words."""
    found = max((_match(wanted, command) for command in started.commands), default=Match.NO)
    if found == Match.NO and (started.is_opaque or _is_mentioned(wanted, started.line)):
        return Match.MAYBE
    return found


def _is_mentioned(wanted: Sequence[str], line: Line) -> bool:
    """Say whether a line that is not plain has all the words, as in a here-document."""
    return not line.is_plain and set(wanted) <= set(re.findall(r"[^\s'\"`;&|()<>]+", line.text))


def _match(wanted: Sequence[str], command: Command) -> Match:
    program = command[0]
    if not program.is_known or program.is_glob:
        return Match.MAYBE
    if program_of(program.text) != program_of(wanted[0]):
        return Match.NO
    flags = [word for word in wanted[1:] if word.startswith("-")]
    others = [word for word in wanted[1:] if not word.startswith("-")]
    return min([_begins_with(others, command[1:]), *(_has_flag(flag, command[1:]) for flag in flags)])


def _begins_with(wanted: Sequence[str], words: Command) -> Match:
    """Look for these words in turn. A flag may come between, with its value, as in `git -C x push`."""
    left = list(wanted)
    follows_a_flag = False
    for word in words:
        if not left:
            break
        if _may_become(word, left[0]):
            return Match.MAYBE
        if word.text == left[0]:
            del left[0]
        elif not word.text.startswith(("-", "+")) and not follows_a_flag:
            return Match.NO
        follows_a_flag = word.text.startswith("-") and "=" not in word.text
    return Match.of(not left)


def _may_become(word: Word, wanted: str) -> bool:
    return not word.is_known or (word.is_glob and fnmatchcase(wanted, word.text))


def _has_flag(flag: str, words: Command) -> Match:
    given = [word.text.partition("=")[0] for word in words if word.text.startswith("-")]
    letters = {letter for each in given if not each.startswith("--") for letter in each[1:]}
    is_among_letters = not flag.startswith("--") and set(flag[1:]) <= letters
    if flag in given or is_among_letters or any(word.text == flag for word in words):
        return Match.YES
    is_shortened = any(len(each) > len("--") and flag.startswith(each) for each in given)
    if is_shortened or not all(word.is_known for word in words):
        return Match.MAYBE
    return Match.NO
