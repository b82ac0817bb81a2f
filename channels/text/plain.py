"""Keeping agent text as text, and fitting it into small places."""

import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Control codes, and characters that reorder or hide what stands around them.
_DECEPTIVE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
    r"\U000e0000-\U000e007f]"
)
_NOT_PLAIN_ASCII = re.compile(r"[^\n\t -~]")
_BLANK_AT_AN_END = re.compile(r"[ \t]$|\A\n|\n\Z", re.MULTILINE)
# Letters and marks by category, yet they draw nothing.
_DRAWS_NOTHING = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_BACKTICKS = re.compile("`+")


def spelled(characters: str) -> str:
    """Write characters as their code points, as in `⟨U+202E⟩`."""
    return "".join(f"⟨U+{ord(character):04X}⟩" for character in characters)


def _spell_match(match: re.Match[str]) -> str:
    return spelled(match[0])


def escape_controls(text: str) -> str:
    """Spell out control and direction-changing characters. Joiners stay, since emoji and some scripts need them."""
    return _DECEPTIVE.sub(_spell_match, text.replace("\r\n", "\n"))


def escape_invisible(text: str) -> str:
    """Spell out every character that a reader could not see, for a command that is about to run."""

    def spell(match: re.Match[str]) -> str:
        character = match[0]
        is_control_or_space = unicodedata.category(character)[0] in "CZ"
        is_hidden = is_control_or_space or _DRAWS_NOTHING.match(character)
        poses_as_spelled = text.startswith("⟨U+", match.start())
        if is_hidden or poses_as_spelled:
            return spelled(character)
        return character

    return _NOT_PLAIN_ASCII.sub(spell, text)


def escape_block(text: str) -> str:
    """Escape invisible characters, a blank that ends a line, and a line break at either end of the text."""
    return _BLANK_AT_AN_END.sub(_spell_match, escape_invisible(text))


def storable(text: str) -> str:
    """Replace what a database would refuse: NUL, and half a surrogate pair."""
    return _SURROGATE.sub("\ufffd", text.replace("\x00", "␀"))


def fold(text: str) -> str:
    """Normalize text for comparing: its case, its spaces and its Unicode forms."""
    lower = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(lower.split())


def one_line(text: str) -> str:
    """Put text on one line, with single spaces and no hidden characters."""
    return escape_controls(" ".join(text.split()))


def shorten(text: str, width: int) -> str:
    """Cut text to `width` characters, ending in an ellipsis if it was longer."""
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "…"


def tell_apart(labels: Sequence[str], width: int) -> list[str]:
    """Shorten labels so that each keeps the place where it differs from the one most like it."""
    shared = [0] * len(labels)
    in_order = sorted(range(len(labels)), key=lambda index: labels[index])
    for one, following in pairwise(in_order):  # the label most like one is next to it in this order
        length = len(os.path.commonprefix([labels[one], labels[following]]))
        shared[one] = max(shared[one], length)
        shared[following] = length
    return [_shorten_around(label, position, width) for label, position in zip(labels, shared, strict=True)]


def _shorten_around(label: str, position: int, width: int) -> str:
    """Shorten a label, cutting from its middle if that is needed to keep the character at `position`."""
    if len(label) <= width or position < width - 4:
        return shorten(label, width)
    head = width // 3
    room = width - head - 1
    start = min(position - room // 3, len(label) - room)
    start = max(head, start)
    return label[:head].rstrip() + "…" + shorten(label[start:], room)


def fenced(text: str, language: str = "") -> str:
    """Put text in a Markdown code block that nothing in it can close."""
    longest_run = max(map(len, _BACKTICKS.findall(text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def attachment_line(name: str, detail: str = "") -> str:
    """Write the line that stands for a file in a reply. The agent learns that there was one, but does not get it."""
    about = shorten(one_line(name or "no name"), 200)
    shown_detail = shorten(one_line(detail), 200)
    if detail and shown_detail != about:
        about += f", {shown_detail}"
    return f"[Attached file: {about}]"
