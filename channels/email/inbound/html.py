"""An HTML reply as plain text, with its quotes marked as a plain-text client would mark them.

Text that is struck out stands between tildes, on each of its lines, so that it cannot read as chosen.
"""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from channels.email.inbound.mime import TooComplex
from channels.email.inbound.styles import Look, Styles

MAX_CHARS = 2_000_000
MAX_TAGS = 40_000
HIDDEN, END_HIDDEN = "\x0e\x0f"  # around text that its writer could not see

_INLINE_DATA = re.compile(r"data:[\w/+.-]{1,50};base64,[\w+/=\s]*+", re.ASCII)
_UNSEEN = {"head", "style", "script", "title", "template"}
_BLOCKS = {"div", "tr", "li", "pre", "section", "article", "table", "ul", "ol", "blockquote", "dt", "dd", "address"}
_BLOCKS |= {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_QUOTE = re.compile(r"yahoo_quoted|protonmail_quote|zmail_extra")
_FILLER = re.compile(r"[\s\u00ad\u034f\u200b-\u200f\u2060\ufeff]*")
_HIDDEN_RUN = re.compile(f"{HIDDEN}([^{HIDDEN}{END_HIDDEN}]*){END_HIDDEN}")


class _Element(NamedTuple):
    unseen: bool = False
    quoted: bool = False
    preformatted: bool = False
    look: Look = Look()


class _Piece(NamedTuple):
    text: str
    struck: bool = False
    hidden: bool = False


class _Writer:
    """A parser target for lxml, so that no tree is built however deep the markup is."""

    def __init__(self, styles: Styles | None, in_pieces: bool) -> None:
        self._styles = styles
        self._breaks = _BLOCKS | {"a", "td", "th"} if in_pieces else _BLOCKS
        self.lines: list[str] = []
        self._line: list[_Piece] = []
        self._open = [_Element()]
        self._numbers: list[int] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in self._breaks or tag in ("br", "hr"):
            self._end_line(even_if_empty=tag == "br")
        if tag == "hr":
            self._line.append(_Piece("_" * 32))
            self._end_line()
        self._open.append(self._child(tag, attributes))
        if tag in ("ol", "ul"):
            self._numbers.append(int(tag == "ol"))
        elif tag == "li" and self._numbers and self._numbers[-1]:
            self._write(f"{self._numbers[-1]}. ")  # an editor turns a typed "1. " into a list
            self._numbers[-1] += 1
            if "a" in self._breaks:
                self._end_line()
        elif tag == "li":
            self._write("- ")
        elif tag == "img" and not re.search(r"\w", attributes.get("alt", "")):
            self._write(attributes.get("alt", ""))  # some clients send an emoji as a picture

    def end(self, tag: str) -> None:
        if tag in self._breaks:
            self._end_line()
        elif tag in ("td", "th"):
            self._write(" ")
        if tag in ("ol", "ul") and self._numbers:
            self._numbers.pop()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        element = self._open[-1]
        if element.unseen:
            return
        *whole, last = text.split("\n", MAX_TAGS) if element.preformatted else [text]
        for line in whole:
            self._write(line)
            self._end_line(even_if_empty=True)
        self._write(last)

    def close(self) -> None:
        self._end_line()

    def _child(self, tag: str, attributes: Mapping[str, str]) -> _Element:
        parent = self._open[-1]
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}"[:300]
        return _Element(
            unseen=parent.unseen or tag in _UNSEEN,
            quoted=parent.quoted or tag == "blockquote" or bool(_QUOTE.search(names)),
            preformatted=parent.preformatted or tag == "pre",
            look=self._styles.look(parent.look, tag, attributes) if self._styles else parent.look,
        )

    def _write(self, text: str) -> None:
        look = self._open[-1].look
        self._line.append(_Piece(text, look.is_struck, look.is_hidden))

    def _end_line(self, *, even_if_empty: bool = False) -> None:
        runs = groupby(self._line, lambda piece: (piece.struck, piece.hidden))
        raw = "".join(_marked(_Piece("".join(piece.text for piece in run), *look)) for look, run in runs)
        line = " ".join(raw.split())
        self._line.clear()
        if line or even_if_empty or "\xa0" in raw:  # Outlook's blank line is a no-break space
            self.lines.append(f"> {line}" if self._open[-1].quoted else line)
        if len(self.lines) > MAX_TAGS:
            raise TooComplex("too many lines")


def _marked(run: _Piece) -> str:
    if not (run.struck or run.hidden):
        return run.text
    if _FILLER.fullmatch(run.text):
        return " " * bool(run.text)
    words = marked = run.text.strip()
    if run.struck:
        marked = f"~{marked}~"
    if run.hidden:
        marked = f"{HIDDEN}{marked}{END_HIDDEN}"
    return run.text.replace(words, marked, 1)


def to_text(html: str) -> str:
    """Draw a reply's HTML as text."""
    html = _within_limits(html)
    return _draw(html, _Writer(Styles(html), in_pieces=False))


def in_pieces(html: str) -> str:
    """Draw our own HTML as text, in which a line also ends wherever some client might end one."""
    return _draw(_within_limits(html), _Writer(None, in_pieces=True))


def unmarked(text: str) -> str:
    """Give drawn text as if none of it were hidden."""
    return text.replace(HIDDEN, "").replace(END_HIDDEN, "")


def spell_out_hidden(text: str) -> str:
    """Say in words which parts of drawn text were hidden. They then reach the agent, and are never a pick."""
    return unmarked(_HIDDEN_RUN.sub(r"[Hidden text: \1]", text))


def _within_limits(html: str) -> str:
    if len(html) > MAX_CHARS:
        html = _INLINE_DATA.sub("", html)
    if len(html) > MAX_CHARS or html.count("<") + html.count("&") > MAX_TAGS:
        raise TooComplex("too much markup")
    return html


def _draw(html: str, writer: _Writer) -> str:
    # The parser would drop what follows a closing body, where some clients put the quote or the person's words.
    markup = re.sub(r"(?i)</(?:body|html)\s*>|\x00", "", unmarked(html))
    # It would also drop the attributes of a second body.
    own_body = re.search(r"(?i)<body\b[^<>]*>", markup)
    is_outermost = own_body and not re.search(r"(?i)<(?:div|p|br|span|blockquote)\b", markup[: own_body.start()])
    opening = own_body[0] if own_body and is_outermost else "<body>"
    parser = etree.HTMLParser(target=writer, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring((opening + markup).encode("utf-8", "replace"), parser)
    return "\n".join(writer.lines)
