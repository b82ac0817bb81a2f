"""Reading a command line with tree-sitter-bash.

That parser can miss a command and report no error. So a line is plain only if every node is of a listed kind, every
word is spelled in a listed way, and nothing but blanks lies between them.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

LONGEST_LINE = 10_000  # characters
DEEPEST_NESTING = 100  # of the parser's nodes. Each `&&` adds one
MOST_MARKS = 500  # of `_MARKS`, quoted or not. The parser's time grows with the square of their number
MOST_WORDS = 1_000

_MARKS = "|&;()<>[{$`"
_JOINS = ("program", "list", "pipeline", "redirected_statement")
_OPERATORS = ("&&", "||", ";", "|")
_WORDS = ("command_name", "word", "number", "string", "raw_string", "concatenation")
_NOT_WORDS = ("variable_assignment", "file_redirect", "herestring_redirect")
_HARMLESS_REDIRECT = re.compile(r"2>&1|[12]?> ?/dev/null")
_QUOTED = r"""'[^']*'|"(?:[^"\\$`]|\\[^$`\n]|\$(?=["|]))*"|\\[^\n]"""  # `$` before a quote or a bar is only itself
_LITERAL = re.compile(rf"(?:{_QUOTED}|[\w@%+=:,./^~*?{{}}\[\]!-])+")
_BARE = re.compile(r"[\w./-]+")
# A home folder, and zsh's `=program`, `^all-but-this` and `***`, which follows links.
_EXPANDS = re.compile(r"(?:^|[=:])~|^=|(?:^|/)\^|\*\*\*")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Word(NamedTuple):
    text: str  # with its quotes removed, if it is known
    is_known: bool = True  # otherwise the shell makes it up, from a variable or the like
    is_glob: bool = False


Command = tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    commands: tuple[Command, ...] = ()  # all that were found, wherever they stand
    is_plain: bool = False  # it is those commands, in lists and pipes, and nothing else
    is_opaque: bool = True  # it may have commands that were not found


def parse(text: str) -> Line:
    if len(text) > LONGEST_LINE or sum(map(text.count, _MARKS)) > MOST_MARKS or _CONTROL.search(text):
        return Line(text)
    source = text.encode()
    root = _parser().parse(source).root_node
    nodes = list(_walk(root))
    if any(depth > DEEPEST_NESTING for _, depth in nodes):
        return Line(text)
    command_nodes = [node for node, _ in nodes if node.type == "command"]
    if sum(node.child_count for node in command_nodes) > MOST_WORDS:
        return Line(text)
    commands = tuple(filter(None, map(_words_of, command_nodes)))
    is_opaque = root.has_error or _may_hide_commands(text)
    is_known = all(word.is_known for command in commands for word in command)
    is_plain = bool(commands) and is_known and not is_opaque and _is_plain(root, source, 0, len(source))
    return Line(text, commands, is_plain, is_opaque)


def _may_hide_commands(text: str) -> bool:
    """Say whether it has what the parser misses: a line continuation, or backticks in a here-document."""
    return "\\\n" in text or "`" in text.partition("<<")[2]


@cache
def _parser() -> "Parser":
    """Load the parser at its first use. A server with no gate never needs it."""
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _walk(root: "Node") -> Iterator[tuple["Node", int]]:
    """Yield each node with its depth, in the order of the line, and go no further down than the limit."""
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        if depth <= DEEPEST_NESTING:
            stack += [(child, depth + 1) for child in reversed(node.children)]


def _text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _words_of(command: "Node") -> Command:
    nodes = [child for child in command.children if child.type not in _NOT_WORDS]
    # The parser gives a redirect all the words that follow it, though only the first is its file.
    for redirect in _redirects_after(command):
        nodes += redirect.children_by_field_name("destination")[1:]
    return tuple(_word(_text_of(node)) for node in nodes)


def _redirects_after(command: "Node") -> list["Node"]:
    """Give them also for the last command of a list, since the parser takes them to be the whole list's."""
    statement = command.parent
    while statement and statement.type in ("list", "pipeline") and statement.end_byte == command.end_byte:
        statement = statement.parent
    if statement and statement.type == "redirected_statement":
        return statement.children
    return []


def _word(written: str) -> Word:
    if _BARE.fullmatch(written):
        return Word(written)
    unquoted = re.sub(_QUOTED, "_", written)
    if not _LITERAL.fullmatch(written) or _EXPANDS.search(unquoted) or _has_brace_list(unquoted):
        return Word(written, is_known=False)
    (text,) = shlex.split(written)
    is_glob = any(mark in unquoted for mark in "*?[")
    if is_glob and (text != written or "[" in text):  # shells differ in these
        return Word(written, is_known=False)
    return Word(text, is_glob=is_glob)


def _has_brace_list(unquoted: str) -> bool:
    within = unquoted.partition("{")[2].rpartition("}")[0]
    return "," in within or ".." in within


def _is_plain(node: "Node", source: bytes, start: int, end: int) -> bool:
    """Say whether a node, which has the source from `start` to `end`, is only commands that are joined."""
    if node.type == "command":
        are_words = all(child.type in _WORDS for child in node.children)
        return are_words and all(re.fullmatch(rb"[ \t]+", gap) for gap in _gaps(node, source))
    if node.type == "file_redirect":
        follows_a_blank = source[start - 1 : start] in (b" ", b"\t")
        return follows_a_blank and _HARMLESS_REDIRECT.fullmatch(_text_of(node)) is not None
    if node.type not in _JOINS or not node.children:
        return node.type in _OPERATORS
    edges = [source[start : node.children[0].start_byte], source[node.children[-1].end_byte : end]]
    if any(gap.strip(b" \t\n") for gap in [*edges, *_gaps(node, source)]):
        return False
    return all(_is_plain(child, source, child.start_byte, child.end_byte) for child in node.children)


def _gaps(node: "Node", source: bytes) -> list[bytes]:
    return [source[before.end_byte : after.start_byte] for before, after in pairwise(node.children)]
