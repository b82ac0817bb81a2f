"""The one rule for typed replies, in mail and in chat. docs/reference/replies.md gives it with examples.

A reply is a pick at once only when all else in it is accounted for. Word lists may make this more careful, and never
make a pick.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from channels.text import form_lines, signatures
from channels.text.picks import AGREEING_EMOJI, Pick, Picker, fold, trim, without_confirm
from channels.text.signatures import Names, line_key
from channels.values import Action, Delegate, Dismiss, Entry, Prompt, Snooze

MOST_LINES = 300  # more than this is no pick with a signature

_BARE_THANKS = re.compile(rf"(?:(?:thanks|thank you|thx|ty|cheers|please|{AGREEING_EMOJI})[ ,.!]*)+")
_SHORTCODE = re.compile(r":[a-z0-9_+'-]*[a-z+-][a-z0-9_+'-]*:|:100:")
# In lower case, since a footer may well begin with "If" or "Only".
_GOES_ON = re.compile(
    r"[-–—,(… ]*(?:[Bb]ut|[Uu]nless|[Ee]xcept|[Aa]ber|[Mm]ais|[Pp]ero|only|and|or|if|once|after|provided|assuming|"
    r"as long as|though|not|until|when|nur|erst|wenn|mas|maar|men|ale|ma|но)[ ,]"
)
_COMMAND = re.compile(r"/(dismiss|later|hand)(?: to)?(?: (.*))?")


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


@dataclass(frozen=True, slots=True)
class Writer:
    """What is known of the person who wrote a mail."""

    names: Collection[str] = ()
    signature: Sequence[str] = ()  # the lines that they have confirmed, each as its `line_key`


def read_chat(written: str, prompt: Prompt) -> Reading:
    """Read a chat message. It has no signature, so only a bare thanks and a quote of the question are passed over."""
    picker, text = Picker(prompt), written.strip()
    asked = fold(prompt.question)
    lines = [
        line
        for line in text.split("\n")
        if not _BARE_THANKS.fullmatch(key := fold(line[:2_000])) and key.removeprefix("> ") != asked
    ]
    bare = "\n".join(lines).strip()
    if form := _of_form([line for line in lines if line.strip()], picker, prompt):
        return form if form.sure else _of_words(text, prompt)
    pick = picker.pick(text) or picker.pick(bare) or picker.with_note(text)
    return _of_pick(pick) if pick else _of_words(text if bare or _is_emoji(text) else "", prompt)


def read_mail(written: str, prompt: Prompt, writer: Writer) -> Reading:
    """Read all that a person wrote in a mail, which may hold a greeting, a signature and a server's footer."""
    if written.count("\n") > MOST_LINES:
        return _of_words(written.strip(), prompt)
    mail = MailLines(written, prompt, writer)
    if pick := mail.picker.pick(written):
        return _of_pick(pick)
    if not mail.core:
        return mail.form() or mail.name_as_words()
    return mail.command() or mail.form() or mail.pick() or mail.words()


class MailLines:
    """A mail's lines, sorted into those that are accounted for and the `core`, which are not."""

    def __init__(self, written: str, prompt: Prompt, writer: Writer) -> None:
        self.picker, self._prompt, self._names = Picker(prompt), prompt, Names(writer.names)
        self._lines = [line.rstrip() for line in written.strip().split("\n")]
        self.keys = [line_key(line) for line in self._lines]
        self._picks = {n: pick for n, line in enumerate(self._lines) if line and (pick := self._pick_on(line))}
        filled = [n for n, key in enumerate(self.keys) if key]
        self._listed = {n for n in filled if n not in self._picks and self._is_listed(self.keys[n])}
        self._remembered = self._find_remembered([n for n in filled if n not in self._listed], writer.signature)
        self._contact = self._find_contact() if prompt.is_ordinary else range(0)
        self._unknown = [n for n in filled if n not in self._listed and n not in self._remembered]
        self.core = [n for n in self._unknown if n not in self._contact]

    def text_of(self, numbers: Sequence[int]) -> list[str]:
        return [self._lines[n].strip() for n in numbers]

    def command(self) -> Reading | None:
        """Read `/dismiss`, `/later` or `/hand NAME`, which `mailto:` buttons write."""
        first = self.core[0]
        match = _COMMAND.fullmatch(self.keys[first])
        if not match or first in self._picks or (match[2] and match[1] != "hand"):
            return None
        if match[1] == "dismiss":
            return self._with_rest(Reading("command", command=Dismiss()), [first])
        name = next((name for name in self._prompt.hand_to if fold(name) == match[2]), match[2] or "")
        command = Snooze() if match[1] == "later" else Delegate(name)
        return Reading("command", command=command, rest=tuple(self.text_of(self.core[1:])))

    def form(self) -> Reading | None:
        """Read `name: value` lines. One that may be a footer's counts only where it goes on from the answer itself."""
        entries: list[int] = []
        for n, line in enumerate(self._lines):
            goes_on = n in self.core[:1] or n - 1 in entries or n - 1 in self._picks
            if form_lines.is_firm(line, self._prompt) or (goes_on and form_lines.entry_on(line, self._prompt)):
                entries.append(n)
        numbers = sorted({*self.core, *entries})
        reading = _of_form(self.text_of(numbers), self.picker, self._prompt, [n in entries for n in numbers])
        if reading is None:
            return None
        if any(_GOES_ON.match(line) for line in reading.rest):
            return self.words()
        # A value below a sign-off may be a signature's, so it is read back.
        signed_at = min((n for n in (*self._listed, *self._contact) if n > numbers[0]), default=len(self._lines))
        if reading.sure and all(n < signed_at for n in entries):
            return reading
        contact = self.text_of([n for n in self._contact if n in self._unknown and n not in entries])
        return replace(reading, rest=(*reading.rest, *contact), sure=False)

    def pick(self) -> Reading | None:
        """Read a pick that stands on a line of its own."""
        if noted := self.picker.with_note("\n".join(self._lines[self.core[0] : self.core[-1] + 1])):
            return _of_pick(noted)
        # A postcode on a line of its own names no option, and must not hide a pick that does.
        picked = [n for n in self.core if n in self._picks and (self._picks[n].choices or len(self.core) == 1)]
        if not picked:
            first = self._picks.get(self.core[0])
            return _of_pick(first) if first else None
        used = picked[:1]
        while self._prompt.multiple and used[-1] + 1 in picked:
            used.append(used[-1] + 1)
        following = next((n for n, key in enumerate(self.keys) if key and n > used[-1]), None)
        if following in self.core and _GOES_ON.match(self._lines[following or 0]):
            return None
        confirms = [n for n in self.core if self._prompt.irreversible and _is_confirm(self.keys[n]) and n not in used]
        choices = tuple(sorted({choice for n in used for choice in self._picks[n].choices}))
        confirmed = bool(confirms) or any(self._picks[n].confirmed for n in used)
        return self._with_rest(_of_pick(Pick(choices, confirmed=confirmed)), used + confirms)

    def words(self) -> Reading:
        """Give their own words whole, less the device footer or known signature that surrounds them."""
        typed = [n for n in self._listed if n not in self._contact and not signatures.is_device_footer(self.keys[n])]
        signed_at = min((n for n in (*self._remembered, *self._contact) if n > self.core[-1]), default=len(self.keys))
        kept = [*self.core, *(n for n in typed if n < signed_at)]
        core = "\n".join(self._lines[self.core[0] : self.core[-1] + 1]).strip()
        reading = _of_words(core, self._prompt)
        if reading.kind != "words" or reading.confirmed:
            return reading
        if self._prompt.irreversible and not self._prompt.options:  # "confirm" may stand above an unknown signature
            for end in self.core:
                if without_confirm("\n".join(self._lines[self.core[0] : end + 1])):
                    reading = replace(reading, confirmed=True)
        # What opens with a sign-off may be nothing but a signature, under a reply that was sent empty.
        opening = [self.keys[n] for n in sorted(self._listed) if n < self.core[0]]
        only_signed = any(key == "--" or self._names.is_name(key) for key in opening)
        only_signed |= len(self.core) > 1 and self._names.may_open_a_signature(self.keys[self.core[0]])
        return replace(reading, text="\n".join(self._lines[min(kept) : max(kept) + 1]).strip(), sure=not only_signed)

    def name_as_words(self) -> Reading:
        """Beside options, the writer's own name alone is a signature. With none, it may be the answer."""
        alone = [n for n, key in enumerate(self.keys) if key and not signatures.is_device_footer(key)]
        if not self._prompt.options and len(alone) == 1 and self._names.is_name(self.keys[alone[0]]):
            return Reading("words", text=self._lines[alone[0]].strip())
        return Reading("empty")

    def names_an_option(self) -> bool:
        """Say whether the first sentence speaks of an option. Later on, an absence notice may do so by chance."""
        sentence = re.split(r"(?<=\w\w)[.!。] ", self.keys[self.core[0]])[0] if self.core else ""
        for name in (*self.picker.labels, *map(str.lower, self.picker.marks)):
            word = rf"(?<!\w){re.escape(name)}(?!\w)"
            opens = rf"^#?{word}(?:$|[,;:!?)]|\.(?!\d)| [-–—(]| (?:but|or|and|if|only|once|please|is|then)\b)"
            if re.search(word if len(name) > 3 else rf"{opens}|\b(?:option|not|with|choose|pick) #?{word}", sentence):
                return True
        return False

    def _with_rest(self, reading: Reading, used: Collection[int]) -> Reading:
        if reading.kind == "unclear" or all(n in used for n in self.core):
            return reading
        return replace(reading, rest=tuple(self.text_of([n for n in self._unknown if n not in used])), sure=False)

    def _pick_on(self, line: str) -> Pick | None:
        """Read a line that is a pick, perhaps between a greeting and a sign-off: `Hi, 2` or `2 - thanks, Ana`."""
        if pick := self.picker.pick(line):
            return pick
        if len(line) > 400:
            return None
        greeting = signatures.GREETING.match(line)
        line = line[greeting.end() :] if greeting and greeting[0].endswith(" ") else line
        gaps = re.finditer(r"(?:[,.!]| [-–—]) ", line)
        end = next((gap.start() for gap in gaps if self._is_thanks(line[gap.end() :])), len(line))
        return self.picker.pick(line[:end]) if greeting or end < len(line) else None

    def _is_thanks(self, text: str) -> bool:
        return self._names.is_sign_off(fold(text)) and not self._names.is_name(fold(text))

    def _is_listed(self, key: str) -> bool:
        return len(key) <= signatures.LONGEST_LINE and bool(
            signatures.GREETING.fullmatch(key)
            or self._names.is_sign_off(key)
            or signatures.is_device_footer(key)
            or _BARE_THANKS.fullmatch(key)
        )

    def _find_remembered(self, numbers: Sequence[int], signature: Sequence[str]) -> set[int]:
        """Find the confirmed lines. One of them may be the answer too, so the last copy is the signature's."""
        known = sorted(signatures.among(self.keys, signature).intersection(numbers))
        last = {self.keys[n]: n for n in known}
        found = {n for n in last.values() if n not in self._picks}
        # A line that is also a pick is a signature's only among other lines of it.
        found |= {n for n in last.values() if n in self._picks and {n - 1, n + 1} & found and n > 0}
        if len(known) < len(numbers):  # a gateway's banner may stand both above the reply and in the quote
            found |= {n for n in known if n not in self._picks}
        return found

    def _find_contact(self) -> range:
        keys = ["" if n in self._picks and self._picks[n].choices else key for n, key in enumerate(self.keys)]
        found = (self._names.contact_paragraph(keys, n, self.picker.labels) for n, key in enumerate(keys) if key)
        return next(filter(None, found), range(0))


def _of_form(
    lines: Sequence[str], picker: Picker, prompt: Prompt, may_be_entries: Sequence[bool] = ()
) -> Reading | None:
    """Read lines that fill in a form, with its pick. It is not `sure` if there are others among them."""
    if not prompt.is_form:
        return None
    picks: list[int] = []
    entries, rest, accepts, confirmed = [], [], False, False
    for line, may_be_one in zip(lines, may_be_entries or [True] * len(lines), strict=True):
        if may_be_one and (entry := form_lines.entry_on(line, prompt)):
            entries.append(entry)
        elif not picks and (pick := picker.pick(line)) and pick.choices:
            picks, confirmed = list(pick.choices), confirmed or pick.confirmed
        elif prompt.irreversible and _is_confirm(fold(line[:100])):
            confirmed = True
        elif fold(line[:100]) == form_lines.ACCEPT:
            accepts = True
        else:
            rest.append(line.strip())
    if not (entries or accepts):
        return None
    is_loose = not (picks or accepts or any(form_lines.is_firm(line, prompt) for line in lines))
    reading = Reading("options", tuple(picks), "", confirmed, rest=tuple(rest), sure=not rest, entries=tuple(entries))
    return replace(reading, may_be_a_remark=is_loose)


def _of_pick(pick: Pick) -> Reading:
    return Reading("options", pick.choices, pick.note, pick.confirmed) if pick.choices else Reading("unclear")


def _of_words(text: str, prompt: Prompt) -> Reading:
    if not text:
        return Reading("empty")
    if _is_emoji(text):
        return Reading("emoji")
    if prompt.irreversible and _is_confirm(fold(text)):
        return Reading("unclear")
    if prompt.irreversible and not prompt.options and (confirmed := without_confirm(text)):
        return Reading("words", text=confirmed, confirmed=True)
    return Reading("words", text=text)


def _is_confirm(key: str) -> bool:
    return trim(key) in ("confirm", "confirmed")


def _is_emoji(text: str) -> bool:
    rest = _SHORTCODE.sub("☺", text)
    return not re.search(r"[^\W_]", rest) and any(unicodedata.category(mark) == "So" for mark in rest)
