"""Finding what Proofpoint puts above a mail: a copy of its first lines, and a banner between two markers.

Each organisation may word its banner as it likes, so only the standard sentences are known. Any other line in it
could have been typed there. It stays the person's, who confirms it once.
"""

import re
from collections.abc import Iterator, Sequence

from channels.email.inbound.addresses import without_targets
from channels.email.inbound.lines import Line, letters

MOST_BANNERS = 150
_START, _END = "zjqcmqryfpfptbannerstart", "zjqcmqryfpfptbannerend"
_LONGEST_BANNER = 40  # lines
_LONGEST_COPY = 15  # lines
_LONGEST_SENTENCE = 6  # lines
_COPIED = 800  # letters, which is more than it ever repeats
_SHORTEST_PIECE = 12  # letters. A shorter line could be a piece of the copy by chance
_REPORT_LINK = re.compile(r"https://[\w.-]+\.proofpoint\.com/[!-~]*")
_SENTENCES = (
    "This Message Is From an External Sender",
    "This message came from outside your organization.",
    "This Message Is From an Untrusted Sender",
    "This Message Is From an Unknown Sender",
    "You have not previously corresponded with this sender.",
    "Report Suspicious",
)
_STANDARD = re.compile(f"(?:{'|'.join([_START, _END, *map(letters, _SENTENCES)])})+")


def find(lines: Sequence[Line], copies: Sequence[str]) -> set[int]:
    """Give the numbers of the lines that are the gateway's."""
    if not any(_START in line.text.lower() for line in lines):
        return set()
    texts = [_REPORT_LINK.sub("", text) for text in without_targets(line.text.strip() for line in lines)]
    keys = [letters(text) for text in texts]
    our_starts = {letters(copy[: 2 * _COPIED]).removeprefix("askbridge") for copy in copies}
    found: set[int] = set()
    for start in [number for number, key in enumerate(keys) if _START in key][:MOST_BANNERS]:
        below = range(start, min(start + _LONGEST_BANNER, len(keys)))
        end = next((number for number in below if _END in keys[number]), start)
        above = range(max(0, start - _LONGEST_COPY), start + 1)
        before_marker, marker, rest = keys[start].partition(_START)
        pieces = {number: keys[number] for number in above} | {start: before_marker}
        following = [key for key in keys[end + 1 : end + 100] if key]
        copied = _copy(pieces, following, our_starts)
        if start in copied:
            keys[start] = marker + rest
        found |= copied - {start}
        found.update(_standard(keys, range(start, end + 1)))
        padded = range(min(copied, default=start), end + 1)
        found.update(number for number in padded if _is_padding(texts[number]))
    return found


def _copy(pieces: dict[int, str], following: Sequence[str], our_starts: set[str]) -> set[int]:
    """Find the lines that repeat the start of our mail, or of what follows the banner."""
    sources = ["".join(following)[:_COPIED], *our_starts, *(f"askbridge{start}" for start in our_starts)]
    found = [_repeating(pieces, source, following[:1]) for source in sources]
    return max(found, key=len)


def _repeating(pieces: dict[int, str], source: str, first_line: Sequence[str]) -> set[int]:
    found = set()
    cursor = 0
    for number, piece in pieces.items():
        is_telling = len(piece) >= _SHORTEST_PIECE
        at = source.find(piece, cursor) if piece else -1
        if cursor:
            is_next = at == cursor or (at > cursor and is_telling)
        else:
            is_next = at == 0 and (is_telling or piece in first_line)
        if is_next:
            found.add(number)
            cursor = at + len(piece)
    return found


def _standard(keys: Sequence[str], banner: range) -> Iterator[int]:
    """Give the lines that are only markers and standard sentences, however they are wrapped."""
    for first in banner:
        for end in range(first + 1, min(first + _LONGEST_SENTENCE, banner.stop) + 1):
            if _STANDARD.fullmatch("".join(keys[first:end])):
                yield from (number for number in range(first, end) if keys[number])
                break


def _is_padding(text: str) -> bool:
    return not re.sub(r"[\s\u034f\u200b-\u200f\u2060]", "", text)
