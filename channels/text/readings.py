"""What a typed reply was read as, and the steps of reading one that chat and mail share."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from channels.text import form_lines
from channels.text.picks import AGREEING_EMOJI, Pick, Picker, fold, trim, without_confirm
from channels.values import Action, Entry, Prompt

_LONGEST_KEYWORD_LINE = 100  # no more of a line is compared with "confirm" or "/accept"
_BARE_THANKS = re.compile(rf"(?:(?:thanks|thank you|thx|ty|cheers|please|{AGREEING_EMOJI})[ ,.!]*)+")
_EMOJI_SHORTCODE = re.compile(r":[a-z0-9_+'-]*[a-z+-][a-z0-9_+'-]*:|:100:")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reply says. `unclear` looks like a pick but names no one option."""

    kind: Literal["options", "words", "command", "empty", "emoji", "unclear"]
    choices: tuple[int, ...] = ()
    text: str = ""  # the words, or the note that goes with an option
    confirmed: bool = False
    command: Action | None = None
    rest: tuple[str, ...] = ()  # the lines beside a pick that may be a signature, or a condition
    sure: bool = True  # otherwise it is read back first
    entries: tuple[Entry, ...] | None = None  # if it fills in a form. Its kind is then `options`, also with none
    may_be_a_remark: bool = False  # its only entries are like "Note: …", which people also just say


def from_pick(pick: Pick) -> Reading:
    """Turn a pick into a reading, which is `unclear` if it names no option."""
    if not pick.choices:
        return Reading("unclear")
    return Reading("options", pick.choices, pick.note, pick.confirmed)


def from_words(text: str, prompt: Prompt) -> Reading:
    """Read text that is no pick as the person's own words."""
    if not text:
        return Reading("empty")
    if is_emoji(text):
        return Reading("emoji")
    if prompt.irreversible and is_confirm(fold(text)):
        return Reading("unclear")
    if words_need_confirming(prompt) and (words := without_confirm(text)):
        return Reading("words", text=words, confirmed=True)
    return Reading("words", text=text)


def from_form(
    lines: Sequence[str], picker: Picker, prompt: Prompt, may_be_entries: Sequence[bool] = ()
) -> Reading | None:
    """Read lines that fill in a form, with its pick. The reading is not `sure` if there are others among them.

    `may_be_entries` says for each line whether it may be taken as `name: value`. By default, all may.
    """
    if not prompt.is_form:
        return None
    may_be_entries = may_be_entries or [True] * len(lines)
    entries = []
    rest = []
    choices: tuple[int, ...] = ()
    accepts = False
    confirmed = False
    for line, may_be_entry in zip(lines, may_be_entries, strict=True):
        if may_be_entry and (entry := form_lines.parse_entry(line, prompt)):
            entries.append(entry)
        elif not choices and (pick := _clear_pick(line, picker)):
            choices = pick.choices
            confirmed |= pick.confirmed
        elif prompt.irreversible and is_confirm(_as_keyword(line)):
            confirmed = True
        elif _as_keyword(line) == form_lines.ACCEPT:
            accepts = True
        else:
            rest.append(line.strip())
    if not (entries or accepts):
        return None
    submits = bool(choices) or accepts
    is_surely_a_form = submits or any(form_lines.is_unambiguous_entry(line, prompt) for line in lines)
    return Reading(
        "options",
        choices,
        confirmed=confirmed,
        rest=tuple(rest),
        sure=not rest,
        entries=tuple(entries),
        may_be_a_remark=not is_surely_a_form,
    )


def words_need_confirming(prompt: Prompt) -> bool:
    """Say whether own words answer this question only with the word "confirm" beside them."""
    return prompt.irreversible and not prompt.options


def is_confirm(folded: str) -> bool:
    """Say whether text is only the word "confirm"."""
    return trim(folded) in ("confirm", "confirmed")


def is_bare_thanks(folded: str) -> bool:
    """Say whether text is nothing but "thanks", "please" or 👍."""
    return bool(_BARE_THANKS.fullmatch(folded))


def is_emoji(text: str) -> bool:
    """Say whether text has emoji and no words. Slack writes an emoji as a `:shortcode:`."""
    text = _EMOJI_SHORTCODE.sub("☺", text)
    if _LETTER_OR_DIGIT.search(text):
        return False
    return any(unicodedata.category(character) == "So" for character in text)


def _clear_pick(line: str, picker: Picker) -> Pick | None:
    pick = picker.pick(line)
    if pick and pick.choices:
        return pick
    return None


def _as_keyword(line: str) -> str:
    return fold(line[:_LONGEST_KEYWORD_LINE])
