"""What a typed reply was read as, and the steps of reading one that chat and mail share."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from channels.text import agreement, form_lines, suggestions
from channels.text.picks import AGREEING_EMOJI, Pick, Picker, trim, without_confirm
from channels.text.plain import fold
from channels.text.suggestions import Suggestion
from channels.values import Delegate, Dismiss, Entry, Prompt, Snooze

_LONGEST_KEYWORD_LINE = 100  # no more of a line is compared with "confirm" or "/accept"
_BARE_THANKS = re.compile(rf"(?:(?:thanks|thank you|thx|ty|cheers|please|{AGREEING_EMOJI})[ ,.!]*)+")
_COURTESY = re.compile(
    r"(?:(?:(?:many )?thanks(?: a lot| again)?|thank you(?: very much)?|thx|ty|cheers|ok|okay|great|perfect|nice|cool|"
    rf"good|got it|noted|(?:vielen )?danke?|merci|gracias|grazie|obrigad[oa]|bedankt|{AGREEING_EMOJI})[ ,.!]*){{1,4}}"
)
_SEND = re.compile(r"send(?P<in_full>(?: it)? as (?:the|my) answer)?(?:,? (?:please|thanks|confirm))*")
_ASKS = re.compile(r"[?？؟](?:[\W_]|thanks|thank you|thx|cheers){0,12}\Z", re.IGNORECASE)
_EMOJI_SHORTCODE = re.compile(r":[a-z0-9_+'-]*[a-z+-][a-z0-9_+'-]*:|:100:")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reply says.

    `words` are the answer to a question that has no options, and any others are a `comment`. `send` asks that earlier
    words be the answer. `unclear` looks like a pick but names no one option.
    """

    kind: Literal["options", "words", "comment", "send", "command", "empty", "emoji", "unclear"]
    choices: tuple[int, ...] = ()
    text: str = ""  # the words, or the note that goes with an option
    confirmed: bool = False
    command: Dismiss | Snooze | Delegate | None = None
    rest: tuple[str, ...] = ()  # the lines beside a pick, or below words, that may be a signature, or a condition
    sure: bool = True  # otherwise it is read back first
    entries: tuple[Entry, ...] | None = None  # if it fills in a form. Its kind is then `options`, also with none
    may_be_a_remark: bool = False  # its only entries are like "Note: …", which people also just say
    suggestion: Suggestion | None = None
    sounds_automatic: bool = False
    is_signed: bool = False  # all of `rest` stands below the writer's name or sign-off

    @property
    def is_pick(self) -> bool:
        return self.kind == "options" and not self.may_be_a_remark


def from_pick(pick: Pick) -> Reading:
    """Turn a pick into a reading, which is `unclear` if it names no option."""
    if not pick.choices:
        return Reading("unclear")
    return Reading("options", pick.choices, pick.note, pick.confirmed)


def from_words(text: str, prompt: Prompt, opening: str | None = None) -> Reading:
    """Read text that is no pick. `opening` is the part of it above a signature."""
    opening = opening or text
    if not text:
        return Reading("empty")
    if is_emoji(text):
        has_choice_to_undo = prompt.is_approval or prompt.quorum > 1
        may_undo_it = has_choice_to_undo and emoji_may_object(text, prompt)
        return Reading("comment", text=text) if may_undo_it else Reading("emoji")
    if prompt.irreversible and is_confirm(fold(text)):
        return Reading("unclear")
    keyword = trim(_as_keyword(opening))
    send = _SEND.fullmatch(keyword)
    if send and (send["in_full"] or not is_about_sending(prompt)):
        return Reading("send", text=text, confirmed=keyword.endswith("confirm"))
    return as_words(text, prompt, opening)


def emoji_may_object(text: str, prompt: Prompt) -> bool:
    """Say whether text has an emoji that refuses, or is only one that may agree with a doubt."""
    may_share_doubt = prompt.talk.has_doubt and is_emoji(text) and re.search(AGREEING_EMOJI, text)
    return bool(may_share_doubt) or agreement.has_refusing_emoji(text)


def is_about_sending(prompt: Prompt) -> bool:
    """Say whether the word "send" alone could be an answer to the question itself."""
    asked = " ".join([prompt.question, *(option.label for option in prompt.options)])
    return bool(re.search(r"(?<![a-z])send", asked, re.IGNORECASE))


def as_words(text: str, prompt: Prompt, opening: str | None = None) -> Reading:
    """Read words as a comment, or as the answer where a question has no other and they are not about something else."""
    opening = opening or text
    talk = prompt.talk
    is_about_the_talk = talk.has_open_question or (talk.has_begun and is_courtesy(opening))
    if prompt.has_controls or is_about_the_talk or asks(opening) or asks(text):
        return Reading("comment", text=text, suggestion=suggestions.of(opening, prompt))
    if prompt.irreversible and (words := without_confirm(text)):
        return Reading("words", text=words, confirmed=True)
    return Reading("words", text=text)


def asks(text: str) -> bool:
    """Say whether text ends in a question mark."""
    ending = _EMOJI_SHORTCODE.sub("", text[-_LONGEST_KEYWORD_LINE:])
    return bool(_ASKS.search(ending))


def is_courtesy(text: str) -> bool:
    """Say whether text only thanks or acknowledges."""
    return len(text) <= _LONGEST_KEYWORD_LINE and bool(_COURTESY.fullmatch(fold(text)))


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
