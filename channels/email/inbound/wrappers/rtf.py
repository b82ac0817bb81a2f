"""Outlook's rich text as HTML, with no formatting but what strikes text out or hides it."""

import re
from html import escape

from compressed_rtf import decompress
from striprtf.striprtf import font_table_group, rtf_to_text

MAX_COMPRESSED_BYTES = 300_000  # it may grow eightfold
LONGEST_FONT_ENTRY = 400

# The library gives only text, so these characters are put in wherever its look changes.
_PLAIN, _STRUCK, _HIDDEN = "\x01\x02\x03"
_TAGS = {_PLAIN: "<span>", _STRUCK: '<span style="text-decoration:line-through">', _HIDDEN: "<span hidden>"}
_RUN = re.compile(r"([\x01-\x03])([^\x01-\x03]*)")
_TOKEN = re.compile(r"\\(?P<word>[a-z]{1,32})(?P<number>-?\d{1,10})? ?|\\[^a-z]|[{};]")
_LOOKS = {"strike": _STRUCK, "striked": _STRUCK, "deleted": _STRUCK, "v": _HIDDEN}


def to_html(compressed: bytes) -> str:
    """Draw compressed RTF. Raises if it is broken, or cannot be drawn truly."""
    if len(compressed) > MAX_COMPRESSED_BYTES:
        raise ValueError("too much rich text")
    source = decompress(compressed).decode("cp1252", "replace")
    fonts = font_table_group(source)  # type: ignore[no-untyped-call]
    if max(map(len, fonts.split(";"))) > LONGEST_FONT_ENTRY:
        raise ValueError("a font table that would be slow to search")
    text = rtf_to_text(_with_looks(source), errors="replace")  # type: ignore[no-untyped-call]
    if "line-through" in source and _STRUCK not in text:
        raise ValueError("a strike that only its embedded HTML shows")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji comes in two halves
    runs = (f"{_TAGS[look]}{escape(run, quote=False)}</span>" for look, run in _RUN.findall(_PLAIN + text))
    return f"<pre>{''.join(runs)}</pre>"


def _with_looks(source: str) -> str:
    groups: list[frozenset[str]] = [frozenset()]

    def mark(token: re.Match[str]) -> str:
        word = token["word"]
        before = groups[-1]
        if word == "bin":
            raise ValueError("binary data in rich text")
        # The library's searches for links and for fonts are slow on long lines.
        if word == "field":
            return "\\field0 "
        if token[0] == ";":
            return ";\n"
        if token[0] == "{":
            groups.append(before)
        elif token[0] == "}" and len(groups) > 1:
            groups.pop()
        elif word == "plain":
            groups[-1] = frozenset()
        elif word in _LOOKS and token["number"] == "0":
            groups[-1] = before - {_LOOKS[word]}
        elif word in _LOOKS:
            groups[-1] = before | {_LOOKS[word]}
        if groups[-1] == before:
            return token[0]
        return token[0] + max(groups[-1], default=_PLAIN)

    return _TOKEN.sub(mark, source)
