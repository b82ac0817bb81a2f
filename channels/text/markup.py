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
from channels.text.plain import visible

# What comes after this many blocks is shown as it was written.
FREE_BLOCKS, CHARACTERS_A_BLOCK = 50, 200
BLOCKS_A_TABLE = 3

# Marks in a block's text. `visible` has spelled out any control code of the agent's own.
BOLD, END_BOLD, CODE, END_CODE, CELL = "\x01\x02\x03\x04\x05"
_HIDE, _RESTORE = str.maketrans("*[|", "\x06\x07\x08"), str.maketrans("\x06\x07\x08", "*[|")

_DIFF_START = r"diff --?\w|--- \S.*\n\+\+\+ |@@ -\d"
_DIFF_LINE = r"[-+ @\\]|diff |index |(?:new|old|deleted) (?:file|mode)|(?:dis)?similarity |rename |copy |Binary files "
_SPECIAL = re.compile(
    r"^(?:(?P<fence> {0,8}`{3,}+)(?P<info>[^`\n]*+)$(?P<code>(?:\n(?!(?P=fence)`* *$).*)*+)(?:\n.*)?"
    rf"|(?P<diff>(?:{_DIFF_START}).*(?:\n(?:{_DIFF_LINE}).*|\n++(?!- \w)[-+ @].*)*+)"
    r"|(?P<head>[^|\n]*+\|.*+)\n(?=[ :-]*+\|)(?=[ :|]*+-)[ :|-]++$(?P<rows>(?:\n[^|\n]*+\|.*)*+)"
    r"|(?:#{2,6}|\A#) (?P<title>[^\W_a-z].{0,150})$(?!\s*+[a-z./$#])"
    r"|(?:[ \t]*+\n)++)",
    re.MULTILINE,
)
# Any other word after a fence is shown, since it may be the start of a command.
_LANGUAGE = re.compile(
    r"|diff|patch|text|txt|plain(?:text)?|log|console|shell|(?:ba|z)?sh|powershell|py(?:thon)?|[jt]sx?|(?:java|type)script"
    r"|json[cl]?|ya?ml|toml|ini|xml|html|s?css|sql|go|rust|java|kotlin|swift|ruby|php|c(?:pp|sharp)?|hcl|dockerfile"
    r"|makefile|markdown|md|csv|http|graphql",
    re.IGNORECASE,
)
_HAS_DIFF_HEADER = re.compile(rf"^(?:{_DIFF_START})", re.MULTILINE)
_CHANGED_LINE = re.compile(r"^[-+ ]", re.MULTILINE)
_LEFT_OF_A_DIFF = re.compile(r"^[-+](?:\t|  )", re.MULTILINE)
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
_LABELLED = re.compile(rf"(?<![^\s({BOLD}{CELL}])\[([^\[\]\n{CELL}]++)\](?=\(https?://)")
_IN_CODE = re.compile(rf"{CODE}[^{END_CODE}]*+{END_CODE}|https?://\S++")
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
    return visible(blank_changes.spell_out(context))


def blocks(context: str) -> Iterator[Block]:
    text, at = as_shown(context), 0
    allowed = FREE_BLOCKS + len(text) // CHARACTERS_A_BLOCK
    while allowed > 0:
        found = _SPECIAL.search(text, at)
        plain = text[at : found.start() if found else None].strip("\n")
        read = [*(_paragraph(plain) if plain else ()), *([_special(found)] if found and found.lastgroup else ())]
        yield from read
        if found is None:
            return
        allowed -= len(read) + (BLOCKS_A_TABLE - 1) * bool(found["head"])
        at = found.end() + text.startswith("\n", found.end())
    if rest := text[at:].strip("\n"):
        yield Block("text", rest)


def with_links(escaped: str, draw: Callable[[str], str]) -> str:
    """Draw each http(s) address in text that has been escaped."""
    return each_match(_ADDRESS, escaped, draw)


def addresses(escaped: str) -> list[str]:
    return list(dict.fromkeys(_ADDRESS.findall(escaped)))


def without_addresses(escaped: str) -> str:
    return _ADDRESS.sub("x", escaped)


def each_match(pattern: re.Pattern[str], text: str, draw: Callable[[str], str]) -> str:
    """Replace each match with what `draw` makes of the pattern's one group."""
    parts = pattern.split(text)
    parts[1::2] = map(draw, parts[1::2])
    return "".join(parts)


def _special(found: re.Match[str]) -> Block:
    if found["fence"]:
        return _fenced(found["info"].strip(), found["code"][1:])
    if found["diff"]:
        return Block("diff", found["diff"])
    if found["head"]:
        return _table(found["head"] + found["rows"], found[0])
    heading = _marked("heading", _with_code(found["title"]))
    return Block("code", found[0]) if heading.may_be_a_command else heading


def _fenced(info: str, code: str) -> Block:
    if not (code.strip() and _LANGUAGE.fullmatch(info)):  # what follows the fence is not a language, so it is shown
        return Block("code", f"{info}\n{code}".strip("\n"))
    if info in ("diff", "patch") or (info in ("", "text") and _is_whole_diff(code)):
        return Block("diff", code)
    return Block("text" if info == "text" else "code", code, is_shell=info in ("sh", "bash", "shell"))


def _is_whole_diff(code: str) -> bool:
    return bool(_HAS_DIFF_HEADER.search(code)) or (not re.search(r"(?m)^[^-+ \n]", code) and _has_changes(code))


def _has_changes(text: str) -> bool:
    """Tell the lines of a diff that has no header from a list."""
    lines = "\n" + text
    return bool(_LEFT_OF_A_DIFF.search(text)) or lines.count("\n+") + ("\n+" in lines and "\n-" in lines) > 1


def _paragraph(text: str) -> Iterator[Block]:
    is_diff = _has_changes(text)
    start = (_CHANGED_LINE if is_diff else _FIRST_ITEM).search(text)
    lead = text[: start.start()].rstrip("\n") if start else text
    if lead.strip():
        yield Block("code", lead) if _INDENTED.search(lead) else _marked("paragraph", _with_code(lead))
    if start:
        rest = text[start.start() :]
        yield Block("diff", rest) if is_diff else _marked("list", _with_code(rest))


def _table(rows: str, source: str) -> Block:
    cells = _BETWEEN_CELLS.sub(CELL, _TABLE_EDGE.sub("", _with_code(rows)))
    if len(set(map(methodcaller("count", CELL), cells.split("\n")))) > 1:  # a cell may hold a pipe, so nothing is sure
        return Block("code", source)
    return Block("table", _marked("paragraph", CELL + cells).text[1:], source)


def _with_code(text: str) -> str:
    parts = _CODE_SPAN.split(text)
    parts[1::2] = map(f"{CODE}{{}}{END_CODE}".format, map(methodcaller("translate", _HIDE), parts[1::2]))
    return "".join(parts)


def _marked(kind: Literal["paragraph", "heading", "list"], text: str) -> Block:
    """Mark bold words and links' labels, unless the text looks like a command."""
    is_command = bool(_SHELL_SIGNS.search(_IN_CODE.sub("X", text)))
    if not is_command:
        text = each_match(_GLOB_IN_A_CLAUSE, text, methodcaller("translate", _HIDE))
        text = each_match(_LABELLED, each_match(_BOLD, text, f"{BOLD}{{}}{END_BOLD}".format), "{} ".format)
    return Block(kind, text.translate(_RESTORE), may_be_a_command=is_command)
