"""Agents' Markdown, with everything that could mislead turned off.

Raw HTML and images are text. So is a link: its label could hide where it leads.
"""

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from channels.text.plain import visible

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_markdown.disable(["link", "image", "autolink", "reference", "entity"])
# Deeper than this the parser drops text without a word, so such text is shown as it was written.
_DEEPEST = 15

_BOX = (
    "margin:10px 0;padding:10px 12px;border-radius:8px;background:#f1f3f6;color:#1b2230;white-space:pre-wrap;"
    "overflow-wrap:anywhere;word-break:break-word;font:13px/1.5 ui-monospace,Menlo,Consolas,monospace"
)
_DIFF = {"+": ("add", "#116329"), "-": ("del", "#b3261e"), "@": ("hunk", "#5b6575")}


def parse(text: str) -> list[Token]:
    text = visible(text)
    tokens = _markdown.parse(text)
    if any(token.level > _DEEPEST for token in tokens) or any(_drops_cells(t, text) for t in tokens):
        return [Token("fence", "code", 0, content=text, block=True)]
    return tokens


def _drops_cells(token: Token, text: str) -> bool:
    """Say whether a table would lose text. A table row with more cells than its heading loses the extra ones."""
    if token.type != "table_open" or not token.map:
        return False
    rows = [row.replace("\\|", "").strip().strip("|").count("|") for row in text.split("\n")[slice(*token.map)]]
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
    lines = []
    for line in code_of(token).split("\n"):
        if token.info.strip() in ("diff", "patch") and line[:1] in _DIFF:
            name, colour = _DIFF[line[0]]
            style = f' style="color:{colour}"' if inline_styles else ""
            lines.append(f'<span class="{name}"{style}>{escape(line)}</span>')
        else:
            lines.append(str(escape(line)))
    opening = f'<pre style="{_BOX}">' if inline_styles else "<pre>"
    return Token("html_block", "", 0, content=opening + "\n".join(lines) + "</pre>\n", block=True)
