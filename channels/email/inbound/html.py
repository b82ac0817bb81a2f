"""An HTML reply as plain text, with its quotes marked as a plain-text client would mark them."""

import re
from collections.abc import Mapping

from lxml import etree

from channels.email.inbound.mime import TooComplex

MAX_CHARS = 2_000_000
MAX_TAGS = 40_000

_INLINE_DATA = re.compile(r"data:[\w/+.-]{1,50};base64,[\w+/=\s]*+", re.ASCII)
_UNSEEN = {"head", "style", "script", "title", "template"}
_BLOCKS = {"div", "tr", "li", "pre", "section", "article", "table", "ul", "ol", "blockquote", "dt", "dd", "address"}
_BLOCKS |= {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_STRUCK = {"s", "del", "strike"}
_QUOTE = re.compile(r"yahoo_quoted|protonmail_quote|zmail_extra")


class _Writer:
    """A parser target for lxml, so that no tree is built however deep the markup is."""

    def __init__(self, in_pieces: bool) -> None:
        self._breaks = _BLOCKS | {"a", "td", "th"} if in_pieces else _BLOCKS
        self.lines: list[str] = []
        self._line: list[str] = []
        self._open: list[tuple[bool, bool, bool]] = [(False, False, False)]  # unseen, quoted, preformatted
        self._numbers: list[int] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}"[:300]
        unseen, quoted, preformatted = self._open[-1]
        if tag in self._breaks or tag in ("br", "hr"):
            self._end_line(even_if_empty=tag == "br")
        if tag == "hr":
            self._line.append("_" * 32)
            self._end_line()
        quoted = quoted or tag == "blockquote" or bool(_QUOTE.search(names))
        self._open.append((unseen or tag in _UNSEEN, quoted, preformatted or tag == "pre"))
        if tag in ("ol", "ul"):
            self._numbers.append(int(tag == "ol"))
        elif tag == "li" and self._numbers and self._numbers[-1]:
            self._line.append(f"{self._numbers[-1]}. ")  # an editor turns a typed "1. " into a list
            self._numbers[-1] += 1
            if "a" in self._breaks:
                self._end_line()
        elif tag == "li":
            self._line.append("- ")
        elif tag == "img" and not re.search(r"\w", attributes.get("alt", "")):
            self._line.append(attributes.get("alt", ""))  # some clients send an emoji as a picture
        elif tag in _STRUCK:
            self._line.append("~")  # what is struck out must not read as chosen

    def end(self, tag: str) -> None:
        if tag in self._breaks:
            self._end_line()
        elif tag in _STRUCK or tag in ("td", "th"):
            self._line.append("~" if tag in _STRUCK else " ")
        if tag in ("ol", "ul") and self._numbers:
            self._numbers.pop()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        unseen, _, preformatted = self._open[-1]
        if unseen:
            return
        *whole, last = text.split("\n", MAX_TAGS) if preformatted else [text]
        for line in whole:
            self._line.append(line)
            self._end_line(even_if_empty=True)
        self._line.append(last)

    def close(self) -> None:
        self._end_line()

    def _end_line(self, *, even_if_empty: bool = False) -> None:
        raw = "".join(self._line)
        line = " ".join(raw.split())
        self._line.clear()
        if line or even_if_empty or "\xa0" in raw:  # Outlook's blank line is a no-break space
            self.lines.append(f"> {line}" if self._open[-1][1] else line)
        if len(self.lines) > MAX_TAGS:
            raise TooComplex("too many lines")


def to_text(html: str, *, in_pieces: bool = False) -> str:
    """Draw HTML as text. With `in_pieces`, a line also ends wherever some client might end one."""
    if len(html) > MAX_CHARS:
        html = _INLINE_DATA.sub("", html)
    if len(html) > MAX_CHARS or html.count("<") + html.count("&") > MAX_TAGS:
        raise TooComplex("too much markup")
    writer = _Writer(in_pieces)
    # The parser would drop what follows a closing body, where some clients put the quote or the person's words.
    markup = "<body>" + re.sub(r"(?i)</(?:body|html)\s*>|\x00", "", html)
    parser = etree.HTMLParser(target=writer, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring(markup.encode("utf-8", "replace"), parser)
    return "\n".join(writer.lines)
