"""Showing a change in a diff that is made of blanks alone: a line's ending, trailing spaces, or tabs for spaces."""

import re
from collections import defaultdict

from channels.text.plain import spelled

_CHANGED = re.compile(r"^[-+].*", re.MULTILINE)
# A blank other than a space, or a space at a line's end. Without one, no change can be hidden.
_MAY_HIDE = re.compile(r"[^\S\n ]| $", re.MULTILINE)
_ODD_BLANK = re.compile(r"[^\S ]")
_OTHER_SIDE = {"-": "+", "+": "-"}


def spell_out(context: str) -> str:
    """Spell out the blanks of each removed or added line that would look like a line on the other side."""
    if not _MAY_HIDE.search(context):
        return context
    # The blanks of the changed lines, by their side and their words.
    by_words: dict[tuple[str, str], set[tuple[str, frozenset[str]]]] = defaultdict(set)
    for line in _CHANGED.findall(context):
        by_words[line[0], _words(line)].add(_blanks(line))

    def spell(match: re.Match[str]) -> str:
        line = match[0]
        twins = by_words.get((_OTHER_SIDE[line[0]], _words(line)), ())
        own_end, own_odd = _blanks(line)
        body = line.rstrip()
        if any(odd != own_odd for _, odd in twins):
            body = _ODD_BLANK.sub(lambda blank: spelled(blank[0]), body)
        if any(end != own_end for end, _ in twins):
            return body + spelled(own_end)
        return body + own_end

    return _CHANGED.sub(spell, context)


def without_blank_end(context: str) -> str:
    """Drop what is blank at the end, but for the ending of a last line that may be a diff's."""
    kept = context.rstrip()
    last_line = kept[kept.rfind("\n") + 1 :]
    ending, line_break, _ = context[len(kept) :].partition("\n")
    may_be_a_change = last_line.startswith(("-", "+"))
    ending_may_matter = bool(ending) or "\r" in kept
    if may_be_a_change and ending_may_matter:
        return kept + ending + line_break
    return kept


def _words(line: str) -> str:
    return " ".join(line[1:].split())


def _blanks(line: str) -> tuple[str, frozenset[str]]:
    """Give the blanks that end a line, and the kinds of blank in the rest of it."""
    body = line.rstrip()
    return line[len(body) :], frozenset(_ODD_BLANK.findall(body))
