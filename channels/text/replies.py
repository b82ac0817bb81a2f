"""The one rule for typed replies, in mail and in Slack.

A reply picks an option only when all that the person wrote, greeting and signature aside, is that option's number or
label. Anything else is their own words.
"""

import re
import string
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from channels.text.signatures import without_greeting, without_signature
from channels.values import Prompt

_NUMBER = re.compile(r"#?[-+]?\d+(?:[.,]\d+)?")
_MARKER = re.compile(r"(?:(?:option|choice|number|no\.|nr\.?)\s*)?#?\s*[(\[]?(\d{1,9}|[a-z])[)\]]?")
_SEPARATOR = re.compile(r"\s*(?:[,;+&\n]|\band\b)+\s*")
_CONFIRM = re.compile(r"confirm(?:ed)?[\s,:.-]+(.+)|(.+?)[\s,:.-]{1,5}confirm(?:ed)?[.!]*", re.IGNORECASE | re.DOTALL)
_WRAPPERS = ("**", "__", '""', "''", "“”", "‘’", "«»", "``")
_LONGEST_PICK = 10_000  # 25 labels of 300 characters fit


@dataclass(frozen=True, slots=True)
class Reading:
    # `unclear` looks like a pick but names no one option.
    kind: Literal["options", "words", "empty", "unclear"]
    choices: tuple[int, ...] = ()
    text: str = ""  # the words, or the note that goes with an option
    confirmed: bool = False


def markers(prompt: Prompt) -> list[str]:
    """What to type for each option: numbers, or letters where a label is itself a number."""
    if any(_NUMBER.fullmatch(_trim(fold(option.label))) for option in prompt.options):
        return list(string.ascii_uppercase[: len(prompt.options)])
    return [str(number) for number in range(1, len(prompt.options) + 1)]


def fold(text: str) -> str:
    """The form in which labels are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def read_reply(written: str, prompt: Prompt, names: Collection[str] = ()) -> Reading:
    """`names` are what the writer is called, to recognise their signature."""
    words = without_signature(written, names)
    bare = without_greeting(words)
    # As written comes first: a label may look like a greeting or a signature.
    for text in dict.fromkeys((written.strip(), words, bare)):
        if prompt.options and 0 < len(text) <= _LONGEST_PICK and (reading := _as_pick(text, prompt)):
            return replace(reading, text=without_signature(reading.text, names))
    # Beside options, the writer's own name alone is a signature. With none, it may be the answer.
    if not bare or (prompt.options and without_signature(f"x\n\n{bare}", names) == "x"):
        return Reading("empty")
    if prompt.irreversible and (confirmed := _without_confirm(words)) and not prompt.options:
        return Reading("words", text=confirmed, confirmed=True)
    if prompt.irreversible and _trim(fold(bare)) in ("confirm", "confirmed"):
        return Reading("unclear")
    return Reading("words", text=without_signature(written, names, keep_sign_off=True))


def _as_pick(text: str, prompt: Prompt) -> Reading | None:
    if reading := _pick(text, prompt):
        return reading
    if prompt.irreversible and (rest := _without_confirm(text)) and (reading := _pick(rest, prompt)):
        return replace(reading, confirmed=True)
    return None


def _without_confirm(text: str) -> str | None:
    match = _CONFIRM.fullmatch(text)
    return (match[1] or match[2]).strip() if match else None


def _pick(text: str, prompt: Prompt) -> Reading | None:
    groups = [_meanings(text, prompt)]
    if groups[0] is None and prompt.multiple:
        parts = [part for part in _SEPARATOR.split(text) if part.strip()]
        if len(parts) == 1 and all(_MARKER.fullmatch(_trim(fold(word))) for word in text.split()):
            parts = text.split()
        groups = [_meanings(part, prompt) for part in parts] or groups
    known = [group for group in groups if group is not None]
    if len(known) < len(groups):
        return _with_note(text, prompt)
    if any(len(group) != 1 for group in known):
        return Reading("unclear")
    return Reading("options", tuple(sorted(set().union(*known))))


def _meanings(text: str, prompt: Prompt) -> set[int] | None:
    """The options that this could name. Empty for a number that is no option; None if it is not a name at all."""
    folded = fold(text)
    trimmed = _trim(folded)
    labels = [fold(option.label) for option in prompt.options]
    found = {index for index, label in enumerate(labels) if label == folded}
    found = found or {index for index, label in enumerate(labels) if trimmed and _trim(label) == trimmed}
    match = _MARKER.fullmatch(trimmed)
    if not match:
        return found or None
    mark = str(int(match[1])) if match[1].isdigit() else match[1].upper()
    marks = markers(prompt)
    if mark in marks:
        found.add(marks.index(mark))
    # "option 2" among the labels 2, 4 and 8 could be the second option, so only the bare label counts there.
    return found if found or mark.isdigit() or marks[0].isalpha() else None


def _with_note(text: str, prompt: Prompt) -> Reading | None:
    """`Send back: add tests`. Only an option that needs a note can be followed by words."""
    for index, (mark, option) in enumerate(zip(markers(prompt), prompt.options, strict=True)):
        start = rf"(?:#?{mark}|{re.escape(option.label)})[ \t]*(?:[:,.\n]\s|:|[-–—] |\n)"
        if option.needs_note and (match := re.match(start, text, re.IGNORECASE)):
            return Reading("options", (index,), text[match.end() :].strip())
    return None


def _trim(text: str) -> str:
    """Drop a closing full stop, and emphasis or quotation marks. Never a question mark or an ellipsis: they doubt."""
    text = re.sub(r"(?<![.!。])(?:[.。]|!{1,3})$", "", text)
    while len(text) > 2 and text[0] + text[-1] in _WRAPPERS:
        text = text[1:-1].removesuffix(".")
    return text.strip()
