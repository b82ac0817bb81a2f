"""Agents' Markdown, with everything that could mislead turned off.

Raw HTML and images are text. So is a link: its label could hide where it leads.
"""

import re
from collections.abc import MutableMapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from channels.text.plain import visible

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_markdown.disable(["link", "image", "autolink", "reference", "entity"])
# Deeper than this the parser drops text without a word, so such text is shown as it was written.
_DEEPEST = 15
# Text that would take the parser more steps than these allow is shown as it was written, too. A table is the worst:
# each short row is padded to the width of its heading.
FREE_STEPS, CHARACTERS_A_STEP = 400, 9
BLOCK_STEP, INLINE_STEP = 1.5, 0.25
_TABLE_RULE = re.compile(r"[-:| \t]+")

_BOX = (
    "margin:10px 0;padding:10px 12px;border-radius:8px;background:#f1f3f6;color:#1b2230;white-space:pre-wrap;"
    "overflow-wrap:anywhere;word-break:break-word;font:13px/1.5 ui-monospace,Menlo,Consolas,monospace"
)
_DIFF = {"+": ("add", "#116329"), "-": ("del", "#b3261e"), "@": ("hunk", "#5b6575")}


class _TooCostly(Exception):
    pass


def _spend(env: MutableMapping[str, Any], steps: float) -> None:
    env["steps"] -= steps
    if env["steps"] < 0:
        raise _TooCostly


def _count_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Count each look at a line, and the cells of a table that begins there, before the parser makes them."""
    _spend(state.env, 1 if silent else BLOCK_STEP)
    if not silent and line + 1 < end:
        below = state.src[state.bMarks[line + 1] : state.eMarks[line + 1]]
        if "-" in below and _TABLE_RULE.fullmatch(below):
            rows = next((row for row in range(line + 2, end) if state.isEmpty(row)), end) - line
            _spend(state.env, rows * max(1, below.strip().strip("|").count("|") + 1))
    return False


def _count_inline(state: StateInline, _silent: bool) -> bool:
    """Count each step. A run of stars or underscores becomes a token for each of them."""
    marks = _MARKS.match(state.src, state.pos)
    _spend(state.env, len(marks[0]) if marks else INLINE_STEP)
    return False


_MARKS = re.compile(r"[*_]+")
_markdown.block.ruler.before("table", "count", _count_block, {"alt": ["paragraph", "blockquote", "list"]})
_markdown.inline.ruler.before("text", "count", _count_inline)


def parse(text: str) -> list[Token]:
    allowed, text = FREE_STEPS + len(text) // CHARACTERS_A_STEP, visible(text)
    as_written = [Token("fence", "code", 0, content=text, block=True)]
    try:
        tokens = _markdown.parse(text, {"steps": allowed})
    except _TooCostly:
        return as_written
    lines = text.split("\n")
    return as_written if any(token.level > _DEEPEST or _drops_cells(token, lines) for token in tokens) else tokens


def _drops_cells(token: Token, lines: Sequence[str]) -> bool:
    """Say whether a table would lose text. A table row with more cells than its heading loses the extra ones."""
    if token.type != "table_open" or not token.map:
        return False
    rows = [row.replace("\\|", "").strip().strip("|").count("|") for row in lines[slice(*token.map)]]
    return max(rows) > rows[0]


def code_of(token: Token) -> str:
    """A code block's text. Whatever follows the language on the fence's line is shown too."""
    extra = token.info.strip().partition(" ")[2]
    return (f"{extra}\n" if extra else "") + token.content.removesuffix("\n")


def to_html(text: str, *, inline_styles: bool = False) -> Markup:
    """Render Markdown. Mail needs `inline_styles`; pages forbid them."""
    tokens = [_code_html(t, inline_styles) if t.type in ("fence", "code_block") else t for t in parse(text)]
    _demote_headings(tokens)
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}))


def _demote_headings(tokens: Sequence[Token]) -> None:
    """The question is the heading of the page, and the context must not outshout it."""
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"


def _code_html(token: Token, inline_styles: bool) -> Token:
    code = str(escape(code_of(token)))
    if token.info.strip() in ("diff", "patch"):
        for mark, (name, colour) in _DIFF.items():
            style = f' style="color:{colour}"' if inline_styles else ""
            code = re.sub(rf"(?m)^(?:\{mark}.*\n)*\{mark}.*", rf'<span class="{name}"{style}>\g<0></span>', code)
    opening = f'<pre style="{_BOX}">' if inline_styles else "<pre>"
    return Token("html_block", "", 0, content=opening + code + "</pre>\n", block=True)
