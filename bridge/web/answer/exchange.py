"""How much of an exchange a page shows at first. The rest is folded, so that the answer's buttons stay near."""

import math
from collections.abc import Sequence

from channels.values import Prompt, Remark

# All in lines on a phone.
CHARS_IN_A_LINE = 40
LONGEST_REMARK = 12  # a longer one is cut short, until it is opened
HEADING = 2
FILE = 3
ROOM = 20


def split_at_outcome(prompt: Prompt) -> tuple[Sequence[Remark], Sequence[Remark]]:
    """Give what was said while the question was open, and what has been said since."""
    for index, remark in enumerate(prompt.exchange):
        if prompt.outcome and remark.at > prompt.outcome.at:
            return prompt.exchange[:index], prompt.exchange[index:]
    return prompt.exchange, ()


def is_long(remark: Remark) -> bool:
    return _lines_of(remark.text) > LONGEST_REMARK


def count_folded(exchange: Sequence[Remark]) -> int:
    """Count the earlier remarks for which there is no room. The latest is always shown."""
    used = 0
    for shown, remark in enumerate(reversed(exchange)):
        used += HEADING + min(_lines_of(remark.text), LONGEST_REMARK) + FILE * len(remark.attachments)
        if shown and used > ROOM:
            return len(exchange) - shown
    return 0


def _lines_of(text: str) -> int:
    return sum(math.ceil(len(line) / CHARS_IN_A_LINE) or 1 for line in text.splitlines())
