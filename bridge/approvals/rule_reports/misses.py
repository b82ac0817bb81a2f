"""What keeps the presets from covering a line, so that its user need not read their files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bridge.approvals.rule_reports import call_words
from bridge.approvals.rules import presets
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.shell import Command

_MOST_COMMANDS = 5
_MOST_WORDS_TRIED = 40  # each try judges the whole command again


class Miss(NamedTuple):
    command: Command
    words: Command  # without these, a preset would cover it. There are none if it is not that near


def among(call: Call, parts: Sequence[int]) -> list[Miss]:
    """Give those of these commands of a line that no preset covers."""
    if not (call.line and call.is_shell and call.has_plain_line):
        return []
    commands = call.line.commands
    covering = presets.covering(call)
    missed = []
    for part in [each for each in parts if not covering[each]][:_MOST_COMMANDS]:
        missed.append(Miss(commands[part], _words_in_the_way(call, commands[:part], commands[part])))
        if commands[part][0].text == "cd":  # nothing after it is covered, whatever it is
            break
    return missed


def _words_in_the_way(call: Call, earlier: Sequence[Command], command: Command) -> Command:
    moves = [each for each in earlier if each[0].text == "cd"]
    for left_out, rest in _shortened(command):
        if presets.covering_commands(call, [*moves, rest])[-1]:
            return left_out
    return ()


def _shortened(command: Command) -> Iterator[tuple[Command, Command]]:
    """Leave out each word, and then each flag with its value. Without its subcommand it would be another command."""
    subcommands = range(1, call_words.count_first_words(command))
    starts = [start for start in range(min(len(command), _MOST_WORDS_TRIED)) if start not in subcommands]
    pairs = [start for start in starts if start == 0 or command[start].text.startswith("-")]
    for start, end in [*((each, each + 1) for each in starts), *((each, each + 2) for each in pairs)]:
        if rest := (*command[:start], *command[end:]):
            yield command[start:end], rest
