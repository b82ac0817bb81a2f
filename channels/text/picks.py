"""Reading a pick: an option's number, its label, or both, and nothing that could change it."""

import re
import string
from dataclasses import dataclass, replace

from channels.text import agreement
from channels.text.plain import fold
from channels.values import Prompt

LONGEST_PICK = 10_000  # 25 labels of 300 characters fit
_MOST_READINGS = 5  # of one text: as written, and then with one more courtesy or "confirm" taken off each time
_LONGEST_COURTESY = 60
_LONGEST_NEGATION = 20

_NUMBER = re.compile(r"#?[-+]?\d+(?:[.,]\d+)?")
_MARK = r"(?:(?:option|choice|number|no\.|nr\.?)\s*)?#?\s*[(\[]?(?P<mark>\d{1,9}|[a-z])[)\]]?[번番号]?"
_MARKER = re.compile(_MARK)
_MARK_THEN_LABEL = re.compile(rf"{_MARK}(?: ?[-–—.:,=)] ?| )(?P<label>.+)")
_LABEL_THEN_MARK = re.compile(rf"(?P<label>.+?)(?: ?[-–—:,] | (?=[(\[#])){_MARK}")
_NO_THEN_NUMBER = re.compile(r"no\. ?(?P<mark>\d{1,2})")
_TAGS = re.compile(r"(?: \((?:recommended|veto)\))+\Z")  # after a label, as our own mail lists it
_BEFORE_NOTE = r"[ \t]*(?:[:,.\n]\s|:|[-–—] |\n)"
_SEPARATOR = re.compile(r"\s*(?:[,;+&\n]|\band\b)+\s*")
_CONFIRM = re.compile(
    r"confirm(?:ed)?[\s,:.-]+(?P<after>.+)|(?P<before>.+?)[\s,:.-]{1,5}confirm(?:ed)?[.!]*", re.IGNORECASE | re.DOTALL
)
_NEGATION = re.compile(r"(?:\b(?:not|never|cannot|dont|cant|wont|to|please|will|must|should)|n['’]t)\Z", re.IGNORECASE)
_FULL_STOP = re.compile(r"(?<![.!。])(?:[.。]|!{1,3})$")
_WRAPPERS = ("**", "__", '""', "''", "“”", "‘’", "«»", "``", "()")
_THANKS = r"please|pls|plz|thanks|thank you|thx|ty|cheers|bitte|danke|merci|svp|por favor|gracias|grazie|obrigad[oa]"
AGREEING_EMOJI = (
    r"[👍👌🙏✅✔☑][\ufe0f🏻-🏿]?|"
    r":(?:\+1|thumbsup|ok_hand|pray|white_check_mark|heavy_check_mark|ballot_box_with_check):(?::skin-tone-\d:)?"
)
_COURTESY_AFTER = re.compile(
    rf"(?:[\s,.!;–—-]{{1,5}}(?:{_THANKS})|\s?(?:{AGREEING_EMOJI}|でお願いします))[.!。]{{0,3}}\Z", re.IGNORECASE
)
_COURTESY_BEFORE = re.compile(
    rf"(?:(?:{_THANKS}|(?:let['’]?s )?go with|i (?:choose|pick))[,.!:]? |(?:{AGREEING_EMOJI}) ?)", re.IGNORECASE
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
    """List what to type for each option: numbers, or letters where a label is itself a number."""
    if any(_is_number(option.label) for option in prompt.options):
        return list(string.ascii_uppercase[: len(prompt.options)])
    return [str(number) for number in range(1, len(prompt.options) + 1)]


def submit_markers(prompt: Prompt) -> list[str]:
    """List the markers of the options that submit a form, which are all but the vetoes."""
    return [mark for mark, option in zip(markers(prompt), prompt.options, strict=True) if not option.veto]


def trim(text: str) -> str:
    """Drop a closing full stop, and emphasis or quotation marks. A question mark or an ellipsis stays, as a doubt."""
    text = _FULL_STOP.sub("", text)
    while len(text) > 2 and text[0] + text[-1] in _WRAPPERS:
        text = text[1:-1].removesuffix(".")
    return text.strip()


def without_confirm(text: str) -> str | None:
    """Give what stands beside the word "confirm", if the text opens or closes with it and means it."""
    match = _CONFIRM.fullmatch(text)
    if match is None:
        return None
    if match["after"]:
        return match["after"].strip()
    if _NEGATION.search(match["before"][-_LONGEST_NEGATION:]):
        return None
    return match["before"].strip()


class Picker:
    """Reads picks of one question's options."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self.marks = markers(prompt)
        self.labels = [fold(option.label) for option in prompt.options]
        self._short_labels = [self._short_label(label) for label in self.labels]

    def pick(self, text: str) -> Pick | None:
        """Read text that is a pick and nothing else but a bare courtesy."""
        text = text.strip()
        if not self.labels or len(text) > LONGEST_PICK:
            return None
        confirmed = False
        had_courtesy = False
        for _ in range(_MOST_READINGS):  # as written comes first, since a label may itself end in "thanks" or "confirm"
            pick = self._bare_pick(text)
            if said := agreement.read(text):
                pick = self._yes_or_no(said, pick, had_courtesy=had_courtesy)
            if pick and self._may_be_a_figure(text):
                return None
            if pick:
                return replace(pick, confirmed=confirmed)
            shorter = _without_courtesy(text)
            if shorter is not None:
                text = shorter
                had_courtesy = True
            elif self._prompt.irreversible and (rest := without_confirm(text)):
                text = rest
                confirmed = True
            else:
                break
        return None

    def with_note(self, text: str) -> Pick | None:
        """Read `Send back: add tests`. Only an option that needs a note can be followed by words."""
        for index, option in enumerate(self._prompt.options):
            if not option.needs_note:
                continue
            label = re.escape(option.label)
            names_option = rf"(?:#?{self.marks[index]}(?:\W{{1,3}}{label})?|{label})"
            if match := re.match(names_option + _BEFORE_NOTE, text, re.IGNORECASE):
                return Pick((index,), text[match.end() :].strip())
        return None

    def _yes_or_no(self, said: agreement.Agreement, by_label: Pick | None, *, had_courtesy: bool) -> Pick | None:
        """Read a yes or a no, unless it may be about something else that was said."""
        talk = self._prompt.talk
        if by_label and said.is_verb:
            return by_label
        may_only_acknowledge = said.is_weak and not by_label and (talk.has_begun or had_courtesy)
        if talk.has_open_question or may_only_acknowledge:
            return None
        pick = by_label
        if pick is None and (index := agreement.option_for(said, self._prompt)) is not None:
            pick = Pick((index,))
        if talk.suggested is None or said.is_verb:
            return pick
        if pick:  # "yes" to "Did you mean No?" could be either
            return pick if pick.choices == (talk.suggested,) else Pick(())
        if said.is_yes and agreement.pair_of(self._prompt) is None:
            return Pick((talk.suggested,))
        return None

    def _may_be_a_figure(self, text: str) -> bool:
        return self._prompt.talk.wants_figure and trim(text).isdecimal() and self.marks[0].isdecimal()

    def _short_label(self, label: str) -> str:
        if self._prompt.is_approval:  # its third option goes on to say what it covers, which nobody types
            label = label.partition(":")[0]
        return trim(label)

    def _bare_pick(self, text: str) -> Pick | None:
        """Read text that names an option, or lists several where several may be chosen."""
        candidates = self._candidates(text)
        if candidates is not None:
            return _pick_from([candidates])
        if self._prompt.multiple:
            return self._list_pick(text)
        return None

    def _list_pick(self, text: str) -> Pick | None:
        each_item = []
        for item in _list_items(text):
            candidates = self._candidates(item)
            if candidates is None:
                return None
            each_item.append(candidates)
        if not each_item:
            return None
        return _pick_from(each_item)

    def _candidates(self, text: str) -> set[int] | None:
        """Find the options that text could name. Empty for a number that is no option; None if it is no name at all."""
        folded = fold(text)
        by_label = self._by_label(folded)
        plain = trim(_with_plain_digits(folded))
        if not by_label and not self._is_list(text):
            by_both = self._by_marker_and_label(plain)
            if by_both:
                return by_both
        marker = _MARKER.fullmatch(plain)
        if not marker:
            return by_label or None
        # "option 2" among the labels 2, 4 and 8 could be the second option, so only the bare label counts there.
        found = by_label | self._by_marker(marker["mark"])
        is_meant_as_marker = marker["mark"].isdigit() or self.marks[0].isalpha()
        if found or is_meant_as_marker:
            return found
        return None

    def _is_list(self, text: str) -> bool:
        if "\n" in text:
            return True
        return self._prompt.multiple and bool(_SEPARATOR.search(text))

    def _by_marker_and_label(self, text: str) -> set[int]:
        """Find the options named by a number beside a label: one if they agree, and two if they do not."""
        text = _TAGS.sub("", text)
        for pattern in (_MARK_THEN_LABEL, _LABEL_THEN_MARK):
            match = pattern.fullmatch(text)
            if not match:
                continue
            by_marker = self._by_marker(match["mark"])
            by_label = self._by_label(match["label"])
            if by_marker and by_label:
                return by_marker | by_label
        if match := _NO_THEN_NUMBER.fullmatch(text):  # "No. 1" may be the first option, or a no
            by_label = self._by_label("no")
            if by_label:
                return self._by_marker(match["mark"]) | by_label
        return set()

    def _by_label(self, folded: str) -> set[int]:
        exact = {index for index, label in enumerate(self.labels) if label == folded}
        if exact:
            return exact
        trimmed = trim(folded)
        return {index for index, label in enumerate(self._short_labels) if trimmed and label == trimmed}

    def _by_marker(self, typed: str) -> set[int]:
        mark = str(int(typed)) if typed.isdecimal() else typed.upper()
        if mark not in self.marks:
            return set()
        return {self.marks.index(mark)}


def _pick_from(each_item: list[set[int]]) -> Pick:
    """Make a pick from the candidates for each item of a list. It names no option unless each item has exactly one."""
    if any(len(candidates) != 1 for candidates in each_item):
        return Pick(())
    chosen = set().union(*each_item)
    return Pick(tuple(sorted(chosen)))


def _list_items(text: str) -> list[str]:
    """Split `1, 2 and 3`. Spaces alone separate only markers, as in `1 2 3`."""
    items = [item for item in _SEPARATOR.split(text) if item.strip()]
    words = text.split()
    if len(items) == 1 and all(map(_is_marker, words)):
        return words
    return items


def _is_marker(word: str) -> bool:
    return bool(_MARKER.fullmatch(trim(fold(word))))


def _is_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(trim(fold(label))))


def _without_courtesy(text: str) -> str | None:
    """Take one "please", "thanks" or 👍 off the end of text, or else off its start. None if it has none."""
    near_end = max(0, len(text) - _LONGEST_COURTESY)
    if courtesy := _COURTESY_AFTER.search(text, near_end):
        return text[: courtesy.start()].strip()
    if courtesy := _COURTESY_BEFORE.match(text):
        return text[courtesy.end() :].strip()
    return None


def _with_plain_digits(text: str) -> str:
    """Turn the emoji of a digit, and Slack's name for one, into that digit."""
    text = _KEYCAP.sub("", text)
    return _SLACK_DIGIT.sub(lambda name: str(_SLACK_DIGITS.index(name[1])), text)
