"""Whether a piece of text is a pick: an option's number, its label, or both, and nothing that could change it."""

import re
import string
import unicodedata
from dataclasses import dataclass, replace

from channels.values import Prompt

LONGEST_PICK = 10_000  # 25 labels of 300 characters fit

_NUMBER = re.compile(r"#?[-+]?\d+(?:[.,]\d+)?")
_MARK = r"(?:(?:option|choice|number|no\.|nr\.?)\s*)?#?\s*[(\[]?(\d{1,9}|[a-z])[)\]]?[번番号]?"
_MARKER = re.compile(_MARK)
_MARK_THEN_LABEL = re.compile(rf"{_MARK}(?: ?[-–—.:,=)] ?| )(.+)")
_LABEL_THEN_MARK = re.compile(rf"(.+?)(?: ?[-–—:,] | (?=[(\[#])){_MARK}")
_SEPARATOR = re.compile(r"\s*(?:[,;+&\n]|\band\b)+\s*")
_CONFIRM = re.compile(r"confirm(?:ed)?[\s,:.-]+(.+)|(.+?)[\s,:.-]{1,5}confirm(?:ed)?[.!]*", re.IGNORECASE | re.DOTALL)
_NEGATION = re.compile(r"(?:\b(?:not|never|cannot|dont|cant|wont|to|please|will|must|should)|n['’]t)\Z", re.IGNORECASE)
_WRAPPERS = ("**", "__", '""', "''", "“”", "‘’", "«»", "``", "()")
_THANKS = r"please|pls|plz|thanks|thank you|thx|ty|cheers|bitte|danke|merci|svp|por favor|gracias|grazie|obrigad[oa]"
AGREEING = (
    r"[👍👌🙏✅✔☑][\ufe0f🏻-🏿]?|"
    r":(?:\+1|thumbsup|ok_hand|pray|white_check_mark|heavy_check_mark|ballot_box_with_check):(?::skin-tone-\d:)?"
)
_COURTESY_AFTER = re.compile(rf"(?:[\s,.!;–—-]{{1,5}}(?:{_THANKS})|\s?(?:{AGREEING}))[.!]{{0,3}}\Z", re.IGNORECASE)
_COURTESY_BEFORE = re.compile(
    rf"(?:(?:{_THANKS}|(?:let['’]?s )?go with|i (?:choose|pick))[,.!:]? |(?:{AGREEING}) ?)", re.IGNORECASE
)
_KEYCAP = re.compile(r"(?<=\d)\ufe0f?\u20e3")
_SLACK_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "keycap_ten")
_SLACK_DIGIT = re.compile(rf":({'|'.join(_SLACK_DIGITS)}):")


@dataclass(frozen=True, slots=True)
class Pick:
    """The options that were named. With none, the text looks like a pick but names no one option."""

    choices: tuple[int, ...]
    note: str = ""
    confirmed: bool = False


def markers(prompt: Prompt) -> list[str]:
    """What to type for each option: numbers, or letters where a label is itself a number."""
    if any(_NUMBER.fullmatch(trim(fold(option.label))) for option in prompt.options):
        return list(string.ascii_uppercase[: len(prompt.options)])
    return [str(number) for number in range(1, len(prompt.options) + 1)]


def fold(text: str) -> str:
    """The form in which labels are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def trim(text: str) -> str:
    """Drop a closing full stop, and emphasis or quotation marks. Never a question mark or an ellipsis: they doubt."""
    text = re.sub(r"(?<![.!。])(?:[.。]|!{1,3})$", "", text)
    while len(text) > 2 and text[0] + text[-1] in _WRAPPERS:
        text = text[1:-1].removesuffix(".")
    return text.strip()


def without_confirm(text: str) -> str | None:
    """Give what stands beside the word "confirm", if the text opens or closes with it and means it."""
    match = _CONFIRM.fullmatch(text)
    if match is None or (match[2] and _NEGATION.search(match[2][-20:])):
        return None
    return (match[1] or match[2]).strip()


class Picker:
    """Reads picks of one question's options."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self.marks = markers(prompt)
        self.labels = [fold(option.label) for option in prompt.options]
        # An approval's third option goes on to say what it covers, which nobody types.
        self._trimmed = [trim(label.partition(":")[0] if prompt.is_approval else label) for label in self.labels]

    def pick(self, text: str) -> Pick | None:
        """Read text that is a pick and nothing else but a bare courtesy."""
        text, confirmed = text.strip(), False
        if not self.labels or len(text) > LONGEST_PICK:
            return None
        for _ in range(5):  # as written comes first, since a label may itself end in "thanks" or "confirm"
            if pick := self._bare(text):
                return replace(pick, confirmed=confirmed)
            if courtesy := _COURTESY_AFTER.search(text, max(0, len(text) - 60)):
                text = text[: courtesy.start()].strip()
            elif courtesy := _COURTESY_BEFORE.match(text):
                text = text[courtesy.end() :].strip()
            elif self._prompt.irreversible and (rest := without_confirm(text)):
                text, confirmed = rest, True
            else:
                break
        return None

    def with_note(self, text: str) -> Pick | None:
        """Read `Send back: add tests`. Only an option that needs a note can be followed by words."""
        for index, (mark, option) in enumerate(zip(self.marks, self._prompt.options, strict=True)):
            label = re.escape(option.label)
            start = rf"(?:#?{mark}(?:\W{{1,3}}{label})?|{label})[ \t]*(?:[:,.\n]\s|:|[-–—] |\n)"
            if option.needs_note and (match := re.match(start, text, re.IGNORECASE)):
                return Pick((index,), text[match.end() :].strip())
        return None

    def _bare(self, text: str) -> Pick | None:
        groups = [self._meanings(text)]
        if groups[0] is None and self._prompt.multiple:
            parts = [part for part in _SEPARATOR.split(text) if part.strip()]
            if len(parts) == 1 and all(_MARKER.fullmatch(trim(fold(word))) for word in text.split()):
                parts = text.split()
            groups = [self._meanings(part) for part in parts] or groups
        known = [group for group in groups if group is not None]
        if len(known) < len(groups):
            return None
        return Pick(tuple(sorted(set().union(*known))) if all(len(group) == 1 for group in known) else ())

    def _meanings(self, text: str) -> set[int] | None:
        """The options that this could name. Empty for a number that is no option; None if it is not a name at all."""
        folded = fold(text)
        found = self._labelled(folded)
        plain = trim(_SLACK_DIGIT.sub(lambda digit: str(_SLACK_DIGITS.index(digit[1])), _KEYCAP.sub("", folded)))
        is_a_list = "\n" in text or (self._prompt.multiple and _SEPARATOR.search(text))
        if not found and not is_a_list and (both := self._both(plain)):
            return both
        match = _MARKER.fullmatch(plain)
        if not match:
            return found or None
        found |= self._marked(match[1])
        # "option 2" among the labels 2, 4 and 8 could be the second option, so only the bare label counts there.
        return found if found or match[1].isdigit() or self.marks[0].isalpha() else None

    def _both(self, text: str) -> set[int]:
        """The options named by a number beside a label: one if they agree, and two if they do not."""
        text = re.sub(r"(?: \((?:recommended|veto)\))+\Z", "", text)  # as our own mail lists it
        for pattern, mark, label in ((_MARK_THEN_LABEL, 1, 2), (_LABEL_THEN_MARK, 2, 1)):
            match = pattern.fullmatch(text)
            if match and (marked := self._marked(match[mark])) and (labelled := self._labelled(match[label])):
                return marked | labelled
        if (match := re.fullmatch(r"no\. ?(\d{1,2})", text)) and (labelled := self._labelled("no")):
            return self._marked(match[1]) | labelled  # "No. 1" may be the first option, or a no
        return set()

    def _labelled(self, folded: str) -> set[int]:
        trimmed = trim(folded)
        exact = {index for index, label in enumerate(self.labels) if label == folded}
        return exact or {index for index, label in enumerate(self._trimmed) if trimmed and label == trimmed}

    def _marked(self, typed: str) -> set[int]:
        mark = str(int(typed)) if typed.isdecimal() else typed.upper()
        return {self.marks.index(mark)} if mark in self.marks else set()
