"""Reading an agent's context as blocks, by a Markdown so narrow that a command, path or number keeps every character.

A full Markdown parser takes `*`, `_`, `\\`, `+`, `#` and list numbers as markup, and shell commands are made of those.
Only fences, a table's rules, a heading's `##`, the stars of bold words and a link label's brackets are markup here.
docs/reference/context.md gives the rules. Work is done a block at a time, by regular expressions, so that the cost is
bounded by the number of blocks.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Literal

from channels.text import blank_changes
from channels.text.plain import escape_controls

# What comes after the allowed number of blocks is shown as it was written.
_FREE_BLOCKS = 50
_CHARACTERS_PER_BLOCK = 200  # a longer text is allowed one more block for each of these
_BLOCKS_PER_TABLE = 3

# Marks in a block's text. `escape_controls` has spelled out any control code of the agent's own.
BOLD, END_BOLD, CODE, END_CODE, CELL = "\x01\x02\x03\x04\x05"
# Characters that must not be taken as markup are swapped for control codes while a block is read.
_HIDE = str.maketrans("*[|", "\x06\x07\x08")
_RESTORE = str.maketrans("\x06\x07\x08", "*[|")

_DIFF_START = r"diff --?\w|--- \S.*\n\+\+\+ |@@ -\d"
_DIFF_LINE = r"[-+ @\\]|diff |index |(?:new|old|deleted) (?:file|mode)|(?:dis)?similarity |rename |copy |Binary files "
_FENCED = r"(?P<fence> {0,8}`{3,}+)(?P<info>[^`\n]*+)$(?P<code>(?:\n(?!(?P=fence)`* *$).*)*+)(?:\n.*)?"
_DIFF = rf"(?P<diff>(?:{_DIFF_START}).*(?:\n(?:{_DIFF_LINE}).*|\n++(?!- \w)[-+ @].*)*+)"
_TABLE = r"(?P<head>[^|\n]*+\|.*+)\n(?=[ :-]*+\|)(?=[ :|]*+-)[ :|-]++$(?P<rows>(?:\n[^|\n]*+\|.*)*+)"
_HEADING = r"(?:#{2,6}|\A#) (?P<title>[^\W_a-z].{0,150})$(?!\s*+[a-z./$#])"
_BLANK_LINES = r"(?:[ \t]*+\n)++"
_ENDS_PARAGRAPH = re.compile(f"^(?:{_FENCED}|{_DIFF}|{_TABLE}|{_HEADING}|{_BLANK_LINES})", re.MULTILINE)
# Any other word after a fence is shown, since it may be the start of a command.
_LANGUAGE = re.compile(
    r"|diff|patch|text|txt|plain(?:text)?|log|console|shell|(?:ba|z)?sh|powershell|py(?:thon)?|[jt]sx?|(?:java|type)script"
    r"|json[cl]?|ya?ml|toml|ini|xml|html|s?css|sql|go|rust|java|kotlin|swift|ruby|php|c(?:pp|sharp)?|hcl|dockerfile"
    r"|makefile|markdown|md|csv|http|graphql",
    re.IGNORECASE,
)
_HAS_DIFF_HEADER = re.compile(rf"^(?:{_DIFF_START})", re.MULTILINE)
_CHANGED_LINE = re.compile(r"^[-+ ]", re.MULTILINE)
_NOT_A_DIFF_LINE = re.compile(r"^[^-+ \n]", re.MULTILINE)
_INDENTED_CHANGE = re.compile(r"^[-+](?:\t|  )", re.MULTILINE)
ITEM = r"[ \t]*+(?:[-*•]|\d{1,9}[.)]) "
_FIRST_ITEM = re.compile(f"^{ITEM}", re.MULTILINE)
_TABLE_EDGE = re.compile(r"^ *+\| *+|(?<![\\ ]) *+\| *+$", re.MULTILINE)
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_INDENTED = re.compile(r"^(?:\t|  )", re.MULTILINE)

_ENDS_A_WORD = rf"(?=[.,;:!?)\]'\"”]*+(?:[\s{CELL}]|\Z))"
_CODE_SPAN = re.compile(r"(?<![^\s(\[*|'\"“])`([^`\n]++)`(?![^\s.,;:!?)\]*|'\"”])")
_BOLD = re.compile(rf"(?<![^\s({CELL}])\*\*((?:[^\W_]|{CODE})[^*\n{CELL}]*+)(?<![\s/(])\*\*{_ENDS_A_WORD}")
# As in "Run this: rm **cache**", or in a list item or a cell that begins with a small letter.
_GLOB_IN_A_CLAUSE = re.compile(
    rf"((?:^(?:{ITEM})?|{CELL} *+|: )[a-z][^\n{CELL}:*]*+(?<= )\*\*[^\s*]++\*\*[^\n{CELL}:]*+)", re.MULTILINE
)
_LINK_LABEL = re.compile(rf"(?<![^\s({BOLD}{CELL}])\[([^\[\]\n{CELL}]++)\](?=\(https?://)")
_CODE_OR_ADDRESS = re.compile(rf"{CODE}[^{END_CODE}]*+{END_CODE}|https?://\S++")
_SHELL_SIGNS = re.compile(r"\A[a-z./~$]|(?<!\S)--?[A-Za-z]|[|\\]|&&|\$[A-Za-z_({]|\w=\S|;$", re.MULTILINE)

# For text that is escaped, in HTML or for Slack. An address with a user name is no link: it can pose as another host.
_IN_ADDRESS = r"[\w./~%+=?#:@,;!$*-]|&amp;"
_ADDRESS = re.compile(
    r"(\bhttps?://(?![\w.:%-]*+@)(?:[\w-]++(?:\.[\w-]++)*+|\[[\da-f:]++\])(?::\d++)?"
    rf"(?:[/?#](?:{_IN_ADDRESS}|\((?:{_IN_ADDRESS})*+\)|\[(?:{_IN_ADDRESS})*+\])*(?<![.,;:!?*]))?)"
)


@dataclass(frozen=True, slots=True)
class Block:
    """A part of a context. The text of a `code`, `diff` or `text` block is as written; the others have the marks above.

    `text` is for a file or a log. A table's rows are lines, with `CELL` between their cells.
    """

    kind: Literal["paragraph", "heading", "list", "table", "code", "diff", "text"]
    text: str
    source: str = ""  # of a table
    is_shell: bool = False  # it is code in which a line break ends a command
    may_be_a_command: bool = False


def as_shown(context: str) -> str:
    """Spell out what a reader could not see."""
    return escape_controls(blank_changes.spell_out(context))


def blocks(context: str) -> Iterator[Block]:
    """Split a context into its blocks."""
    text = as_shown(context)
    allowed = _FREE_BLOCKS + len(text) // _CHARACTERS_PER_BLOCK
    offset = 0
    while allowed > 0:
        found = _ENDS_PARAGRAPH.search(text, offset)
        if found is None:
            yield from _paragraph(text[offset:])
            return
        read = _paragraph(text[offset : found.start()])
        if found.lastgroup:  # blank lines have no group, and are no block
            read.append(_matched_block(found))
        yield from read
        allowed -= len(read)
        if found["head"]:
            allowed -= _BLOCKS_PER_TABLE - 1
        offset = found.end()
        if text.startswith("\n", offset):
            offset += 1
    if rest := text[offset:].strip("\n"):
        yield Block("text", rest)


def with_links(escaped: str, draw: Callable[[str], str]) -> str:
    """Draw each http(s) address in text that has been escaped."""
    return each_match(_ADDRESS, escaped, draw)


def addresses(escaped: str) -> list[str]:
    """List the http(s) addresses in escaped text, each once."""
    return list(dict.fromkeys(_ADDRESS.findall(escaped)))


def without_addresses(escaped: str) -> str:
    """Replace each http(s) address in escaped text with a letter."""
    return _ADDRESS.sub("x", escaped)


def each_match(pattern: re.Pattern[str], text: str, draw: Callable[[str], str]) -> str:
    """Replace each match with what `draw` makes of the pattern's one group."""
    parts = pattern.split(text)
    parts[1::2] = map(draw, parts[1::2])
    return "".join(parts)


def _matched_block(found: re.Match[str]) -> Block:
    """Read the fenced code, diff, table or heading that ended a paragraph."""
    if found["fence"]:
        return _fenced(found["info"].strip(), found["code"][1:])
    if found["diff"]:
        return Block("diff", found["diff"])
    if found["head"]:
        return _table(found["head"] + found["rows"], found[0])
    heading = _prose("heading", _mark_code(found["title"]))
    if heading.may_be_a_command:
        return Block("code", found[0])
    return heading


def _fenced(info: str, code: str) -> Block:
    """Read fenced code. `info` is what follows the opening fence, which is shown unless it is a language."""
    if not code.strip() or not _LANGUAGE.fullmatch(info):
        return Block("code", f"{info}\n{code}".strip("\n"))
    if info in ("diff", "patch"):
        return Block("diff", code)
    if info in ("", "text") and _is_whole_diff(code):
        return Block("diff", code)
    if info == "text":
        return Block("text", code)
    return Block("code", code, is_shell=info in ("sh", "bash", "shell"))


def _is_whole_diff(code: str) -> bool:
    if _HAS_DIFF_HEADER.search(code):
        return True
    return not _NOT_A_DIFF_LINE.search(code) and _has_changes(code)


def _has_changes(text: str) -> bool:
    """Say whether text holds the lines of a diff that has no header, and not just a list."""
    if _INDENTED_CHANGE.search(text):
        return True
    lines = "\n" + text
    added = lines.count("\n+")
    if added == 1:
        return "\n-" in lines
    return added > 1


def _paragraph(text: str) -> list[Block]:
    """Read lines that have no blank one among them: prose, and then perhaps a diff or a list."""
    text = text.strip("\n")
    if not text:
        return []
    if _has_changes(text):
        lead, diff = _split_before(_CHANGED_LINE, text)
        return [*_lead(lead), Block("diff", diff)]
    lead, items = _split_before(_FIRST_ITEM, text)
    if not items:
        return _lead(lead)
    return [*_lead(lead), _prose("list", _mark_code(items))]


def _split_before(line_start: re.Pattern[str], text: str) -> tuple[str, str]:
    found = line_start.search(text)
    if found is None:
        return text, ""
    return text[: found.start()].rstrip("\n"), text[found.start() :]


def _lead(text: str) -> list[Block]:
    """Read the start of a paragraph, which is code if a line of it is indented."""
    if not text.strip():
        return []
    if _INDENTED.search(text):
        return [Block("code", text)]
    return [_prose("paragraph", _mark_code(text))]


def _table(rows: str, source: str) -> Block:
    without_edges = _TABLE_EDGE.sub("", _mark_code(rows))
    cells = _BETWEEN_CELLS.sub(CELL, without_edges)
    widths = {row.count(CELL) for row in cells.split("\n")}
    if len(widths) > 1:  # a cell may hold a pipe, so nothing is sure
        return Block("code", source)
    marked = _prose("paragraph", CELL + cells)  # so that the first cell begins as the others do
    return Block("table", marked.text[1:], source)


def _mark_code(text: str) -> str:
    """Mark the spans in backticks, and hide what would be markup in them."""
    return each_match(_CODE_SPAN, text, lambda code: f"{CODE}{code.translate(_HIDE)}{END_CODE}")


def _prose(kind: Literal["paragraph", "heading", "list"], text: str) -> Block:
    """Mark bold words and links' labels, unless the text looks like a command."""
    outside_code = _CODE_OR_ADDRESS.sub("X", text)
    is_command = bool(_SHELL_SIGNS.search(outside_code))
    if not is_command:
        text = each_match(_GLOB_IN_A_CLAUSE, text, methodcaller("translate", _HIDE))
        text = each_match(_BOLD, text, f"{BOLD}{{}}{END_BOLD}".format)
        text = each_match(_LINK_LABEL, text, "{} ".format)
    return Block(kind, text.translate(_RESTORE), may_be_a_command=is_command)
