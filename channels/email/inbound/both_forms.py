"""Comparing the person's words in a mail's plain text with those in its HTML, which alone shows a strike."""

import re
from itertools import accumulate

from channels.email.inbound import html
from channels.email.inbound.addresses import without_targets
from channels.email.inbound.lines import squeeze
from channels.email.inbound.ours import SHORTEST_FRAGMENT

_PICTURE = re.compile(r"\[cid:[\w.@-]+\]")
_STRUCK_OR_HIDDEN = re.compile(f"~([^~\n]+)~|{html.HIDDEN}([^{html.HIDDEN}\n]+){html.END_HIDDEN}")


def agree(plain: str, drawn: str) -> bool:
    """Say whether the plain text shows all that the drawn text does."""
    return "".join(_squeezed(plain)) == "".join(_squeezed(drawn)) and not _unshown(drawn)


def only_in_plain(plain: str, drawn: str, all_drawn: str) -> list[str]:
    """Give the lines of the plain text that the drawn text lacks. `all_drawn` has the quote too."""
    drawn_lines = _squeezed(drawn)
    in_drawn = "".join(drawn_lines)
    edges = set(accumulate(map(len, drawn_lines), initial=0))
    all_drawn = squeeze(all_drawn).replace("~", "")
    more = []
    cursor = 0
    for line, short in zip(plain.split("\n"), _squeezed(plain), strict=True):
        at = in_drawn.find(short, cursor)
        is_long = len(short) >= SHORTEST_FRAGMENT
        # A short line could stand inside another by chance, as a `1` does in a telephone number.
        is_whole = (at in edges or at == cursor) and at + len(short) in edges
        if not short or (at >= 0 and (is_long or is_whole)):
            cursor = at + len(short)
        elif not (is_long and line.startswith(">") and short in all_drawn):
            more.append(line)
    unshown = _unshown(drawn)
    return [_struck_as_drawn(line, unshown) for line in more]


def _struck_as_drawn(line: str, unshown: set[str]) -> str:
    """Strike out a plain line that has text which the HTML strikes out or hides, so that it is no pick."""
    short = squeeze(line)
    is_unshown = any(text and (short in text or text in short) for text in unshown)
    return f"~{line.strip()}~" if is_unshown and "~" not in line else line


def _squeezed(text: str) -> list[str]:
    """Squeeze each line, less any strike, which plain text does not show. A lone question mark stays."""
    lines = without_targets(_PICTURE.sub("", html.unmarked(text)).split("\n"))
    return [squeeze(line).replace("~", "") or "?" * ("?" in line) for line in lines]


def _unshown(drawn: str) -> set[str]:
    """Give each piece that is struck out or hidden, squeezed."""
    return {squeeze(struck or hidden) for struck, hidden in _STRUCK_OR_HIDDEN.findall(drawn)}
