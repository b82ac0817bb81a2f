"""Leaving a commit's message out of a call, since a file that it mentions is not touched."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from bridge.approvals.rules import presets, programs
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.shell import Command, Word

_COMMIT = ("git", "commit")


def left_out(call: Call, covering: Sequence[presets.Covering]) -> Call | None:
    """Give a call that names the same files, and has no message. It is not for running.

    Presets must cover the whole line, since any other command might read the message back and act on it.
    """
    if call.line is None or not all(covering):
        return None
    commands = tuple(map(_without_message, call.line.commands))
    if commands == call.line.commands:
        return None
    text = "; ".join(" ".join(map(_written, command)) for command in commands)
    shorter = replace(call, input={**call.input, "command": text})
    is_read_back = shorter.line is not None and shorter.line.commands == commands
    if is_read_back and shorter.has_plain_line:
        return shorter
    return None


def _without_message(command: Command) -> Command:
    first_words = command[: len(_COMMIT)]
    if tuple(word.text for word in first_words) != _COMMIT:
        return command
    (program,) = presets.named("local-git").programs[_COMMIT]
    return (*first_words, *programs.words_beside_text(program, command[len(_COMMIT) :]))


def _written(word: Word) -> str:
    if word.is_glob:
        return word.text
    return shlex.quote(word.text)
