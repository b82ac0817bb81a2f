"""Reading a mail line by line, to tell its answer from the greeting, signature and footer around it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from channels.text import form_lines, readings, signatures
from channels.text.picks import Pick, Picker, without_confirm
from channels.text.plain import fold
from channels.text.readings import Reading
from channels.text.signatures import Names, line_key
from channels.values import Delegate, Dismiss, Prompt, Snooze

_LONGEST_POLITE_PICK = 400  # a line that holds a greeting or a sign-off beside its pick

# In lower case, since a footer may well begin with "If" or "Only".
_CONTINUES_SENTENCE = re.compile(
    r"[-–—,(… ]*(?:[Bb]ut|[Uu]nless|[Ee]xcept|[Aa]ber|[Mm]ais|[Pp]ero|only|and|or|if|once|after|provided|assuming|"
    r"as long as|though|not|until|when|nur|erst|wenn|mas|maar|men|ale|ma|но)[ ,]"
)
_COMMAND = re.compile(r"/(?P<verb>dismiss|later|hand(?: to)?)(?:[ ,:.–—-]+(?P<more>.*))?", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"(?:[,.!]| [-–—]) ")


@dataclass(frozen=True, slots=True)
class Writer:
    """What is known of the person who wrote a mail."""

    names: Collection[str] = ()
    signature: Sequence[str] = ()  # the lines that they have confirmed, each as its `line_key`


class MailLines:
    """A mail's lines, sorted into those that are accounted for and the `core`, which are not.

    A line is known by its number, `n`. It is accounted for if it is boilerplate from a closed list, or if the writer
    has confirmed it as their signature.
    """

    def __init__(self, written: str, prompt: Prompt, writer: Writer) -> None:
        self.picker = Picker(prompt)
        self._prompt = prompt
        self._names = Names(writer.names)
        self._lines = [line.rstrip() for line in written.strip().split("\n")]
        self.keys = [line_key(line) for line in self._lines]
        self._filled = [n for n, key in enumerate(self.keys) if key]
        self._picks = self._find_picks()
        self._boilerplate = {n for n in self._filled if self._is_boilerplate(n)}
        others = [n for n in self._filled if n not in self._boilerplate]
        self._signature = self._find_signature(others, writer.signature)
        self.core = [n for n in others if n not in self._signature]

    def text_of(self, numbers: Sequence[int]) -> list[str]:
        """Give the lines that have these numbers."""
        return [self._lines[n].strip() for n in numbers]

    def is_only_courtesy(self) -> bool:
        """Say whether the mail only thanks or acknowledges."""
        return all(readings.is_courtesy(self.keys[n]) for n in self.core)

    def _above_signature(self) -> list[int]:
        """Give the core's first line, and those that follow it up to the writer's name or sign-off."""
        names = [n for n in self.core if self._names.may_open_a_signature(self.keys[n])]
        signed_at = self._first_below(self.core[0], [*self._boilerplate, *self._signature, *names])
        return [n for n in self.core if n < signed_at]

    # As a command

    def read_command(self) -> Reading | None:
        """Read `/dismiss`, `/later` or `/hand NAME`, which `mailto:` buttons write."""
        first = self.core[0]
        match = _COMMAND.fullmatch(self._lines[first].strip())
        if not match or first in self._picks:
            return None
        verb = match["verb"].lower()
        more = match["more"] or ""
        if verb == "dismiss":
            return None if more else self._with_rest(Reading("command", command=Dismiss()), [first])

        name = ""
        if verb != "later":
            name, more = self._colleague(more)
        above = self._above_signature()
        below = tuple(self.text_of(self.core[len(above) :]))
        comment = ""
        if more or len(above) > 1:
            comment = "\n".join([more, *self.text_of(self.core[1:])]).strip()
            below = ()
        command = Snooze(comment) if verb == "later" else Delegate(name, comment)
        return Reading("command", command=command, rest=below)

    def _colleague(self, typed: str) -> tuple[str, str]:
        """Split what follows `/hand` into a name, as the team spells it, and the words after that."""
        for name in sorted(self._prompt.hand_to, key=len, reverse=True):
            if match := re.match(rf"{re.escape(name)}(?:[ ,:.–—-]+|\Z)", typed, re.IGNORECASE):
                return name, typed[match.end() :]
        name, _, more = typed.partition(" ")
        return fold(name), more

    # As a form

    def read_form(self) -> Reading | None:
        """Read `name: value` lines."""
        entries = self._find_entries()
        numbers = sorted({*self.core, *entries})
        may_be_entries = [n in entries for n in numbers]
        reading = readings.from_form(self.text_of(numbers), self.picker, self._prompt, may_be_entries)
        if reading is None:
            return None
        if any(_CONTINUES_SENTENCE.match(line) for line in reading.rest):
            return self.read_words()
        # A value below a sign-off may be a signature's, so it is read back.
        signed_at = self._first_below(numbers[0], self._boilerplate)
        if all(n < signed_at for n in entries):
            return reading
        return replace(reading, sure=False)

    def _find_entries(self) -> set[int]:
        """Find the `name: value` lines. One that may be a footer's counts only where it goes on from the answer."""
        entries: set[int] = set()
        for n, line in enumerate(self._lines):
            opens_answer = n in self.core[:1]
            follows_answer = n - 1 in entries or n - 1 in self._picks
            if opens_answer or follows_answer:
                is_entry = form_lines.parse_entry(line, self._prompt) is not None
            else:
                is_entry = form_lines.is_unambiguous_entry(line, self._prompt)
            if is_entry:
                entries.add(n)
        return entries

    # As a pick

    def read_pick(self) -> Reading | None:
        """Read a pick that stands on a line of its own."""
        if noted := self.picker.with_note(self._span(self.core[0], self.core[-1])):
            return readings.from_pick(noted)
        used = self._first_run_of_picks()
        if not used:
            if self.core[0] in self._picks:  # it names no option
                return Reading("unclear")
            return None
        if self._is_continued(used[-1]):
            return None
        picks = [self._picks[n] for n in used]
        choices = {choice for pick in picks for choice in pick.choices}
        confirms = [n for n in self._find_confirms() if n not in used]
        confirmed = bool(confirms) or any(pick.confirmed for pick in picks)
        reading = readings.from_pick(Pick(tuple(sorted(choices)), confirmed=confirmed))
        return self._with_rest(reading, used + confirms)

    def _first_run_of_picks(self) -> list[int]:
        """Find the first line that is a pick, with those right below it where several options may be chosen."""
        picked = [n for n in self.core if n in self._picks]
        if len(self.core) > 1:  # a postcode on a line of its own names no option, and must not hide a pick that does
            picked = [n for n in picked if self._picks[n].choices]
        run = picked[:1]
        if run and self._prompt.multiple:
            while run[-1] + 1 in picked:
                run.append(run[-1] + 1)
        return run

    def _is_continued(self, n: int) -> bool:
        """Say whether the next line goes on with this one's sentence, as "but only staging" does."""
        following = self._first_below(n, self._filled)
        return following in self.core and bool(_CONTINUES_SENTENCE.match(self._lines[following]))

    def _find_confirms(self) -> list[int]:
        if not self._prompt.irreversible:
            return []
        return [n for n in self.core if readings.is_confirm(self.keys[n])]

    def _with_rest(self, reading: Reading, used: Collection[int]) -> Reading:
        """Mark a reading for a read-back if the core has other lines than those that it used."""
        if reading.kind == "unclear" or all(n in used for n in self.core):
            return reading
        rest = [n for n in self.core if n not in used]
        is_signed = set(self._above_signature()).isdisjoint(rest)
        return replace(reading, rest=tuple(self.text_of(rest)), sure=False, is_signed=is_signed)

    # As words

    def read_words(self) -> Reading:
        """Read the writer's words whole, less the device footer or known signature that surrounds them."""
        above = self._above_signature()
        core = self._span(self.core[0], self.core[-1]).strip()
        reading = readings.from_words(core, self._prompt, opening=self._span(above[0], above[-1]).strip())
        if reading.kind == "send":
            return replace(reading, rest=tuple(self.text_of(self.core[len(above) :])))
        if reading.kind not in ("words", "comment") or reading.confirmed:
            return reading
        if self._may_be_only_signed():
            return Reading("comment", text=self._own_words(), sure=False)
        return replace(reading, text=self._own_words(), confirmed=self._confirms_part_way())

    def read_lone_name(self) -> Reading:
        """Read a mail that has no core. The writer's name alone may be the answer, unless there are options."""
        typed = [n for n in self._filled if not signatures.is_device_footer(self.keys[n])]
        if self._prompt.options or len(typed) != 1:
            return Reading("empty")
        [only] = typed
        if self._names.is_name(self.keys[only]):
            return Reading("words", text=self._lines[only].strip())
        return Reading("empty")

    def _own_words(self) -> str:
        """Give the core, with any greeting or sign-off that was typed above the signature."""
        signed_at = self._first_below(self.core[-1], self._signature)
        kept = list(self.core)
        for n in self._boilerplate:
            if n < signed_at and not signatures.is_device_footer(self.keys[n]):
                kept.append(n)
        return self._span(min(kept), max(kept)).strip()

    def _confirms_part_way(self) -> bool:
        """Say whether the words end in "confirm" on any line, since an unknown signature may stand below it."""
        if not self._prompt.irreversible:
            return False
        return any(without_confirm(self._span(self.core[0], last)) for last in self.core)

    def _may_be_only_signed(self) -> bool:
        """Say whether the mail opens like a signature, which may stand under a reply that was sent empty."""
        first = self.core[0]
        above = [self.keys[n] for n in self._boilerplate if n < first]
        if any(key == "--" or self._names.is_name(key) for key in above):
            return True
        return len(self.core) > 1 and self._names.may_open_a_signature(self.keys[first])

    # Sorting the lines

    def _find_picks(self) -> dict[int, Pick]:
        picks = {}
        for n, line in enumerate(self._lines):
            if line and (pick := self._pick_on(line)):
                picks[n] = pick
        return picks

    def _pick_on(self, line: str) -> Pick | None:
        """Read a line that is a pick, perhaps between a greeting and a sign-off: `Hi, 2` or `2 - thanks, Ana`."""
        if pick := self.picker.pick(line):
            return pick
        if len(line) > _LONGEST_POLITE_PICK:
            return None
        bare = self._without_sign_off(_without_greeting(line))
        if bare == line:
            return None
        return self.picker.pick(bare)

    def _without_sign_off(self, line: str) -> str:
        """Cut a sign-off from the end of a line. A name alone stays, since it may be part of the answer."""
        for gap in _CLAUSE_BREAK.finditer(line):
            ending = fold(line[gap.end() :])
            if self._names.is_sign_off(ending) and not self._names.is_name(ending):
                return line[: gap.start()]
        return line

    def _is_boilerplate(self, n: int) -> bool:
        """Say whether a line is only a greeting, a sign-off, a device's footer or a thanks."""
        key = self.keys[n]
        if n in self._picks or len(key) > signatures.LONGEST_LINE:
            return False
        return bool(
            signatures.GREETING.fullmatch(key)
            or self._names.is_sign_off(key)
            or signatures.is_device_footer(key)
            or readings.is_bare_thanks(key)
        )

    def _find_signature(self, numbers: Sequence[int], signature: Sequence[str]) -> set[int]:
        """Find the confirmed lines. One of them may be the answer too, so the last copy is the signature's."""
        known = sorted(signatures.find_known_lines(self.keys, signature).intersection(numbers))
        last_by_key = {self.keys[n]: n for n in known}
        last_copies = set(last_by_key.values())
        no_picks = last_copies.difference(self._picks)
        found = set(no_picks)
        # A line that is also a pick is a signature's only among other lines of it.
        for n in last_copies.intersection(self._picks):
            has_neighbour = n - 1 in no_picks or n + 1 in no_picks
            if n > 0 and has_neighbour:
                found.add(n)
        if len(known) < len(numbers):  # a gateway's banner may stand both above the reply and in the quote
            found.update(n for n in known if n not in self._picks)
        return found

    def _span(self, first: int, last: int) -> str:
        return "\n".join(self._lines[first : last + 1])

    def _first_below(self, line: int, numbers: Collection[int]) -> int:
        """Give the first of `numbers` that is below a line, or else the end of the mail."""
        return min((n for n in numbers if n > line), default=len(self._lines))


def _without_greeting(line: str) -> str:
    greeting = signatures.GREETING.match(line)
    if greeting and greeting[0].endswith(" "):
        return line[greeting.end() :]
    return line
