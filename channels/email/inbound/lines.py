"""The lines of a reply, and how a line is compared with one of ours.

Clients rewrap our text and redraw our HTML as text, so lines are compared squeezed: only their letters, figures and
emoji.
"""

import re
from dataclasses import dataclass

from channels.email.compose import CLOSING, OPENING

# What stays is what an edit could change the meaning by: also a number's sign, point and unit, and a strike.
KEPT = re.compile(
    r"[^\W_]+|[~§$€£¥%!\u0335-\u0338\u2600-\u27bf\U0001f000-\U0001faff]|(?<=\d)[.,](?=\d)|(?<![\w+-])[-+](?=\d)"
)
_STRUCK = re.compile(r"~[^~]+~|[\u0335-\u0338]")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a reply. `text` is without its quote marks."""

    text: str
    marked: bool
    hidden: bool = False  # its writer could not see all of it


def squeeze(text: str) -> str:
    """Leave nothing in text that quoting or wrapping changes."""
    return "".join(KEPT.findall(text)).casefold()


def letters(text: str) -> str:
    """Leave only the letters and figures of text."""
    return re.sub(r"[\W_]+", "", text).casefold()


def is_struck(text: str) -> bool:
    return bool(_STRUCK.search(text))


def opens_our_mail(text: str) -> bool:
    return squeeze(text[:60]).removeprefix("askbridge").startswith(squeeze(OPENING))


def closes_our_mail(text: str) -> bool:
    return letters(CLOSING) in letters(text)
