"""A context as HTML, for pages and for mail. Mail needs inline styles, which pages forbid."""

import re
from typing import NamedTuple

from markupsafe import Markup, escape

from channels.text import markup
from channels.text.markup import BOLD, CELL, CODE, END_BOLD, END_CODE, Block
from channels.text.plain import escape_controls


class _Attributes(NamedTuple):
    """What is added to each kind of element."""

    link: str = ' rel="noreferrer noopener" target="_blank"'
    prose: str = ""
    list: str = ""
    pre: str = ""
    scroller: str = ' tabindex="0"'
    table: str = ""
    add: str = ""
    remove: str = ""
    hunk: str = ""
    line_end: str = '<span class="eol"></span>'  # tells a line break from a line that wraps


_PAGE = _Attributes()
_MAIL = _Attributes(
    link=' class="link"',
    prose=' style="white-space:pre-wrap"',
    list=' style="margin:8px 0;padding:0 0 0 1em;list-style:none;text-indent:-1em;white-space:pre-wrap"',
    pre=' style="margin:10px 0;padding:10px 12px;border-radius:8px;background:#f1f3f6;color:#1b2230;'
    "white-space:pre-wrap;overflow-wrap:anywhere;word-break:break-word;"
    'font:13px/1.5 ui-monospace,Menlo,Consolas,monospace"',
    scroller=' style="overflow-x:auto"',
    table=' cellpadding="4" style="border-collapse:collapse;width:max-content;max-width:36em;'
    'overflow-wrap:normal;word-break:normal"',
    add=' style="color:#116329"',
    remove=' style="color:#b3261e"',
    hunk=' style="color:#5b6575"',
    line_end="",
)
# Backticks stay, since in a command they run what is between them.
_MARKS = str.maketrans({BOLD: "<strong>", END_BOLD: "</strong>", CODE: "`<code>", END_CODE: "</code>`"})
_NEXT_ITEM = re.compile(f"\n(?={markup.ITEM})")
_ADDED_LINES = re.compile(r"^(\+.*+(?:\n\+.*+)*+)", re.MULTILINE)
_REMOVED_LINES = re.compile(r"^(-.*+(?:\n-.*+)*+)", re.MULTILINE)
_HUNK_HEADERS = re.compile(r"^(@.*+(?:\n@.*+)*+)", re.MULTILINE)
# A browser would break a line after the hyphen of a date or a flag, and at the spaces inside a number.
_IN_A_WORD = rf"[^\s{CELL}<>/]"
_WITH_HYPHEN = rf"[^\s{CELL}<>/-]*+-{_IN_A_WORD}*+"
_WITH_SPACES = rf"{_IN_A_WORD}++(?:(?<=\d)[ \u2009](?=\d{{3}}){_IN_A_WORD}++)++"
_BREAKABLE = re.compile(rf"(?<![^\s{CELL}])({_WITH_SPACES}|{_WITH_HYPHEN})(?![^\s{CELL}])")


def to_html(context: str, *, inline_styles: bool = False) -> Markup:
    """Draw a context's blocks as HTML."""
    attributes = _attributes(inline_styles)
    return Markup("\n".join([_block(block, attributes) for block in markup.blocks(context)]))


def linked(text: str, *, inline_styles: bool = False) -> Markup:
    """Draw plain text, in which only the addresses are links."""
    escaped = str(escape(escape_controls(text)))
    return Markup(_with_links(escaped, _attributes(inline_styles)))


def _attributes(inline_styles: bool) -> _Attributes:
    return _MAIL if inline_styles else _PAGE


def _with_links(escaped: str, attributes: _Attributes) -> str:
    return markup.with_links(escaped, f'<a href="{{0}}"{attributes.link}>{{0}}</a>'.format)


def _block(block: Block, attributes: _Attributes) -> str:
    html = str(escape(block.text))
    if block.kind == "table":
        html = markup.each_match(_BREAKABLE, html, "<nobr>{}</nobr>".format)
    html = _with_links(html, attributes).translate(_MARKS)
    match block.kind:
        case "heading":  # the question is the heading of the page, and the context must not outshout it
            return f"<h3>{html}</h3>"
        case "paragraph":
            return f"<p{attributes.prose}>" + html.replace("\n", "<br>") + "</p>"
        case "list":
            items = _NEXT_ITEM.sub("</li><li>", html).replace("\n", "<br>")
            return f"<ul{attributes.list}><li>{items}</li></ul>"
        case "table":
            return _table(html, attributes)
        case "code" if block.is_shell:
            html = html.replace("\n", f"{attributes.line_end}\n")
        case "diff":
            html = _in_spans(_ADDED_LINES, html, "add", attributes.add)
            html = _in_spans(_REMOVED_LINES, html, "del", attributes.remove)
            html = _in_spans(_HUNK_HEADERS, html, "hunk", attributes.hunk)
    return f"<pre{attributes.pre}>{html}</pre>"


def _in_spans(lines: re.Pattern[str], html: str, css_class: str, style: str) -> str:
    return markup.each_match(lines, html, f'<span class="{css_class}"{style}>{{}}</span>'.format)


def _table(html: str, attributes: _Attributes) -> str:
    head, _, body = html.partition("\n")
    rows = "<tr><th>" + head.replace(CELL, "</th><th>") + "</th></tr>"
    if body:
        rows += "<tr><td>" + body.replace(CELL, "</td><td>").replace("\n", "</td></tr><tr><td>") + "</td></tr>"
    return f'<div class="scroller"{attributes.scroller}><table{attributes.table}>{rows}</table></div>'
