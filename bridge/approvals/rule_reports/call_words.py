"""A call in a few words, for a list. Nothing in them can control a terminal, or hide from a reader."""

import re
import shlex
from itertools import takewhile

from bridge.approvals import paths
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.shell import Command
from bridge.core import exact_json
from channels.text.plain import escape_invisible, shorten

LONGEST = 160
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_MOST_SUBCOMMANDS = 2  # as in `docker compose ps`


def summary(call: Call) -> str:
    """Give a shell's command line, or else the tool with its files or its input."""
    if call.is_shell and call.line and call.line.text:
        return _harmless(call.line.text)
    files = ", ".join(paths.named(call.tool, dict(call.input)))
    return _harmless(f"{tool_of(call)} {files or exact_json.dumps(call.input, ensure_ascii=False)}")


def tool_of(call: Call) -> str:
    if call.server and not call.tool.startswith("mcp_"):
        return _harmless(f"{call.server}.{call.tool}")
    return _harmless(call.tool)


def first_words(command: Command) -> str:
    """Give a command's program and subcommands, as a rule's `command` would have them."""
    return _harmless(" ".join(word.text for word in command[: count_first_words(command)]))


def count_first_words(command: Command) -> int:
    subcommands = takewhile(lambda word: _SUBCOMMAND.fullmatch(word.text), command[1 : 1 + _MOST_SUBCOMMANDS])
    return 1 + len(list(subcommands))


def as_typed(words: Command) -> str:
    return _harmless(" ".join(word.text if word.is_glob else shlex.quote(word.text) for word in words))


def _harmless(text: str) -> str:
    start = text[: LONGEST + 1].replace("\n", " ↵ ").replace("\t", " ")
    return shorten(escape_invisible(start), LONGEST)
