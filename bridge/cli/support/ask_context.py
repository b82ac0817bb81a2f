"""The context of `askbridge ask`, from its flags."""

import re
import sys
from pathlib import Path

from bridge.cli.support import fail
from bridge.questions.arguments import MAX_CONTEXT
from bridge.settings import environment
from channels.text.blank_changes import without_blank_end
from channels.text.plain import fenced

_MARKDOWN_FILES = (".md", ".markdown")
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")  # of a terminal. Any other control code is spelled out on the card
_LONE_RETURN = re.compile(r"\r(?!\n)")
_ROOM_FOR_A_TAIL = MAX_CONTEXT - 1_000


def read(given: str | None, file: Path | None, *, markdown: bool | None, tail: int | None) -> str | None:
    """Give the context as the server takes it, which is Markdown. Plain text goes in a fence."""
    if "-" in (given, str(file)):
        text, is_markdown = sys.stdin.buffer.read().decode("utf-8-sig", "replace"), False
    elif file:
        # CRLF stays, since a diff may change nothing else.
        text = _LONE_RETURN.sub("\n", environment.read_text(file, newline=""))
        is_markdown = file.suffix.lower() in _MARKDOWN_FILES
    else:
        text, is_markdown = given or "", True
    text = without_blank_end(_COLOURS.sub("", text))
    line_break = "\n" if text.endswith("\n") else ""
    text = text.removesuffix(line_break)
    text, notice = _end_of(text, tail) if tail else (text, "")
    if len(text) > MAX_CONTEXT:
        fail(
            f"The context has {len(text):,} characters; the limit is {MAX_CONTEXT:,}. "
            "To show only its end, add --tail 100."
        )
    if not text or (is_markdown if markdown is None else markdown):
        return notice + text + line_break or None
    # At the very limit there is no room for a fence. A command keeps its characters without one too.
    return whole if len(whole := notice + fenced(text, "text")) <= MAX_CONTEXT else notice + text


def _end_of(text: str, lines: int) -> tuple[str, str]:
    """Give the last lines, as far as they fit, and a notice of what is left out."""
    end = "\n".join(text.split("\n")[-lines:])
    if len(end) > _ROOM_FOR_A_TAIL:
        end = end[-_ROOM_FOR_A_TAIL:].split("\n", 1)[-1]
    if end == text:
        return text, ""
    left_out = text[: -len(end)]
    count = left_out.count("\n")
    what = (
        f"{count:,} of {text.count(chr(10)) + 1:,} lines"
        if left_out.endswith("\n")
        else f"{len(left_out):,} characters"
    )
    return end, f"This is only the end. Left out before it: {what}.\n\n"
