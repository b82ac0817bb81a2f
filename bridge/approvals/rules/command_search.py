"""Finding a command wherever it stands in a line, for a rule that asks or denies.

It leans towards finding one: behind `sudo` or `xargs`, inside `sh -c`, by its full path, or among flags.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from bridge.approvals.rules import shell
from bridge.approvals.rules.model import Match
from bridge.approvals.rules.shell import Command, Line, Word

MOST_WRAPPED_WORDS = 5_000  # in all the commands that wrappers may start
MOST_INNER_LINES = 50
DEEPEST_LINE = 3  # within `sh -c` within `sh -c`
# Any later word may be the program that one of these starts.
_WRAPPERS = {
    *("sudo", "doas", "env", "time", "nice", "ionice", "nohup", "timeout", "xargs", "command", "builtin", "exec"),
    *("stdbuf", "setsid", "flock", "chroot", "busybox", "coproc", "caffeinate", "npx", "bunx", "uvx", "corepack"),
    *("eval", "watch", "ssh", "parallel", "noglob", "nocorrect", "repeat", "-", "strace", "ltrace", "unshare", "chrt"),
    *("taskset", "runuser", "pkexec", "setpriv", "systemd-run", "xvfb-run", "unbuffer", "gtimeout", "arch", "xcrun"),
    *("dotenv", "cross-env", "pnpx", "fakeroot", "nsenter", "bwrap", "firejail", "proxychains", "script", "entr"),
}
# These start a program after one of these words.
_STARTS_AFTER = {
    "find": ("-exec", "-execdir", "-ok", "-okdir"),
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "pipx", "conda", "askbridge"), ("run", "--")),
    **dict.fromkeys(("hatch", "pixi", "mamba", "micromamba", "rustup", "op", "doppler"), ("run", "--")),
    **dict.fromkeys(("bundle", "npm", "pnpm", "yarn", "bun", "kubectl"), ("exec", "x", "dlx")),
    **dict.fromkeys(("mise", "asdf", "direnv", "nvm", "fnm", "pyenv", "rbenv", "aws-vault"), ("exec", "x")),
    **dict.fromkeys(("docker", "podman", "docker-compose"), ("exec", "run")),
    **dict.fromkeys(("python", "py"), ("-m",)),
    "git": ("foreach", "run"),
    "fd": ("-x", "-X", "--exec", "--exec-batch"),
}
_SHELLS = {"sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "csh", "tcsh"}
_TAKE_A_LINE = {*_SHELLS, "su", "eval", "watch", "ssh", "parallel", "trap", "tmux", "hyperfine", "concurrently"}
# These take a line after one of these words.
_LINE_AFTER = {
    **dict.fromkeys(("flock", "script", "runuser", "npx", "npm", "pnpm"), ("-c", "--command", "--call")),
    "env": ("-S", "--split-string"),
    "git": ("-x", "--exec", "foreach"),
    "nix-shell": ("--run", "--command"),
}
_STANDARD_INPUT = ("-s", "/dev/stdin", "/dev/fd/0")
# As in `npm.cmd`, `npx npm@10` and `python3.12`.
_NO_PART_OF_A_NAME = re.compile(r"\.(?:exe|cmd|bat)$|(?<=.)@.*|(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$")


@dataclass(frozen=True)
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
        return set(self.by_program)

    @cached_property
    def by_program(self) -> dict[str, list[Command]]:
        found = defaultdict(list)
        for command in self.commands:
            found[program_of(command[0].text)].append(command)
        return dict(found)

    @cached_property
    def may_start_any(self) -> bool:
        return self.is_opaque or any(command[0].is_glob or not command[0].is_known for command in self.commands)

    @cached_property
    def mentions(self) -> set[str]:
        """Give all the words of a line that is not plain, such as those of a here-document."""
        if self.line.is_plain:
            return set()
        return set(loose_words(self.line.text))


def loose_words(text: str) -> list[str]:
    """Split a text that cannot be parsed at its blanks, quotes and operators."""
    return re.findall(r"[^\s'\"`;&|()<>]+", text)


def program_of(word: str) -> str:
    return _NO_PART_OF_A_NAME.sub("", posixpath.basename(word).casefold())


def started_by(line: Line) -> Started:
    search = _Search()
    search.add_line(line, depth=0)
    return Started(line, tuple(search.commands), search.is_opaque)


class _Search:
    """Gathers a line's commands, and those that they may start. Past a limit, it says that there may be more."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.is_opaque = False
        self._words_left = MOST_WRAPPED_WORDS
        self._characters_left = shell.LONGEST_LINE
        self._parsed: set[str] = set()

    def add_line(self, line: Line, depth: int) -> None:
        self.is_opaque |= line.is_opaque or (depth > 0 and not line.is_plain)
        for command in line.commands:
            self._add_command(command, depth)
            for wrapped in _wrapped_by(command):
                self._words_left -= len(wrapped)
                if self._words_left < 0:
                    self.is_opaque = True
                    break
                self._add_command(wrapped, depth)

    def _add_command(self, command: Command, depth: int) -> None:
        self.commands.append(command)
        self.is_opaque |= _runs_unseen_script(command)
        for text in _inner_lines(command):
            if text in self._parsed:
                continue
            self._characters_left -= len(text)
            if self._characters_left < 0 or len(self._parsed) >= MOST_INNER_LINES or depth >= DEEPEST_LINE:
                self.is_opaque = True
                return
            self._parsed.add(text)
            self.add_line(shell.parse(text), depth + 1)


def _wrapped_by(command: Command) -> Iterator[Command]:
    program = program_of(command[0].text)
    is_behind_a_wrapper = program in _WRAPPERS
    for position in range(1, len(command)):
        if is_behind_a_wrapper:
            yield command[position:]
        is_behind_a_wrapper |= command[position].text in _STARTS_AFTER.get(program, ())


def _inner_lines(command: Command) -> Iterator[str]:
    """Yield each text that a command may have a shell run."""
    program = program_of(command[0].text)
    if program not in _TAKE_A_LINE and program not in _LINE_AFTER:
        return
    if program in ("eval", "watch"):
        yield " ".join(_unquoted(word) for word in command[1:])
    is_a_line = program in _TAKE_A_LINE
    for text in map(_unquoted, command[1:]):
        flag, attached = _split_flag(text)
        is_a_line |= flag in _LINE_AFTER.get(program, ())
        if is_a_line and not text.startswith("-"):
            yield text
        elif is_a_line and " " in attached:
            yield attached


def _unquoted(word: Word) -> str:
    """Give the inside of a word such as "npm publish $TAG", which is kept as it was written."""
    if word.is_known:
        return word.text
    return word.text.removeprefix('"').removesuffix('"')


def _split_flag(text: str) -> tuple[str, str]:
    """Part a flag from a value that is attached to it."""
    if text.startswith("--"):
        flag, _, attached = text.partition("=")
        return flag, attached
    if text.startswith("-"):
        return text[:2], text[2:]
    return text, ""


def _runs_unseen_script(command: Command) -> bool:
    """Say whether it is a shell that takes its commands from a pipe, or one that `xargs` makes up."""
    program = program_of(command[0].text)
    if program not in (*_SHELLS, "source", "."):
        return program == "xargs"
    has_no_operand = all(word.text.startswith("-") for word in command[1:])
    return has_no_operand or any(word.text in _STANDARD_INPUT or not word.is_known for word in command[1:])


def find(wanted: Sequence[str], started: Started) -> Match:
    """Say whether a line starts a command that has these first words."""
    commands = started.by_program.get(program_of(wanted[0]), ())
    found = max((match(wanted, command) for command in commands), default=Match.NO)
    if found == Match.NO and (started.may_start_any or set(wanted) <= started.mentions):
        return Match.MAYBE
    return found


def match(wanted: Sequence[str], command: Command) -> Match:
    """Say whether a command of the wanted program has the other words."""
    flags = [word for word in wanted[1:] if word.startswith("-")]
    others = [word for word in wanted[1:] if not word.startswith("-")]
    begins = _begins_with(others, command[1:])
    if begins == Match.NO and program_of(wanted[0]) == "npm" and _is_shortened(others, command[1:]):
        return Match.MAYBE
    if begins == Match.NO:
        return Match.NO
    return min([begins, *(_has_flag(flag, command[1:]) for flag in flags)])


def _is_shortened(wanted: Sequence[str], words: Command) -> bool:
    """Say whether the subcommand is the start of the one that is wanted. npm takes `pub` for `publish`."""
    given = [word.text for word in words if not word.text.startswith("-")]
    return bool(wanted and given) and given[0] != wanted[0] and wanted[0].startswith(given[0])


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
