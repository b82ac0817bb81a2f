"""Keeping agent text as text, and fitting it into small places."""

import os
import re
import unicodedata
from collections.abc import Sequence

# Control codes, and characters that reorder or hide what stands around them.
_DECEPTIVE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
    r"\U000e0000-\U000e007f]"
)
_NOT_PLAIN_ASCII = re.compile(r"[^\n\t -~]")
_BLANK_AT_AN_END = re.compile(r"[ \t]$|\A\n|\n\Z", re.MULTILINE)
# Letters and marks by category, yet they draw nothing.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def spelled(characters: str) -> str:
    return "".join(f"⟨U+{ord(character):04X}⟩" for character in characters)


def _code_point(match: re.Match[str]) -> str:
    return spelled(match[0])


def visible(text: str) -> str:
    """Spell out control and direction-changing characters. Joiners stay, since emoji and some scripts need them."""
    return _DECEPTIVE.sub(_code_point, text.replace("\r\n", "\n"))


def exact(text: str) -> str:
    """Spell out every character that a reader could not see, for a command that is about to run."""

    def spell(match: re.Match[str]) -> str:
        hidden = unicodedata.category(match[0])[0] in "CZ" or _BLANK.match(match[0])
        poses_as_spelled = text.startswith("⟨U+", match.start())
        return _code_point(match) if hidden or poses_as_spelled else match[0]

    return _NOT_PLAIN_ASCII.sub(spell, text)


def exact_block(text: str) -> str:
    """Like `exact`, and also spell out a blank that ends a line, and a line break that begins or ends the text."""
    return _BLANK_AT_AN_END.sub(_code_point, exact(text))


def storable(text: str) -> str:
    """Replace what a database would refuse: NUL, and half a surrogate pair."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\x00", "␀"))


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def tell_apart(labels: Sequence[str], width: int) -> list[str]:
    """Shorten labels so that each keeps the place where it differs from the one most like it."""
    short = []
    for index, label in enumerate(labels):
        shared = max((len(os.path.commonprefix([label, o])) for i, o in enumerate(labels) if i != index), default=0)
        if len(label) <= width or shared < width - 4:
            short.append(shorten(label, width))
            continue
        head = width // 3
        room = width - head - 1
        start = max(head, min(shared - room // 3, len(label) - room))
        short.append(label[:head].rstrip() + "…" + shorten(label[start:], room))
    return short


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max(3, 1 + max((len(run) for run in re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def attached(name: str, detail: str = "") -> str:
    """The line that stands for a file in a reply. The agent does not get the file, but learns that there was one."""
    parts = dict.fromkeys(shorten(one_line(part), 200) for part in (name or "no name", detail) if part)
    return f"[Attached file: {', '.join(parts)}]"
