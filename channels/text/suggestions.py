"""The option that typed words seem to mean. It is only ever offered, as "Did you mean…?", so these lists may guess."""

import difflib
import re
from dataclasses import dataclass

from channels.text import agreement, yes_no
from channels.text.picks import markers, trim
from channels.text.plain import fold
from channels.text.signatures import CONDITION
from channels.values import Option, Prompt


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LONGEST = 200
_MOST_OTHER_WORDS = 6  # beside those that name an option
_SHORTEST_START = 3  # of a word of a label
_SHORTEST_STEM = 4
_WORD = re.compile(r"[^\W_]+(?:['.][^\W_]+)*")
_DOUBT = re.compile(r"[?？؟~]|\b(?:idea|clue|maybe|unsure|what|which|how|who|says|said|not sure|let me)\b")
_FILLER = _words(
    """
    i i'd i'll i'm we we'll let's lets let us it it's its is be the a an one that that's this to for with on in of use
    using take pick choose chose prefer vote want would will like think say just then do option number choice please
    pls thanks thank you thx cheers sounds looks seems me by my from all can thing very totally definitely obviously
    bitte danke nimm nehmen wir die der das ist mich für merci le la prends pour moi ça me va
    gracias por favor el usa de
    """
)
# Beside a label these say nothing more. With no label, they say yes.
_APPROVING = _words(
    """
    go going ahead fine good great best better perfect works happy agree agreed proceed continue confirmed ship course
    absolutely green light k passt einverstanden gerne gern marche claro acuerdo bene akkoord prima
    お願いします 承知しました 了解 了解です 了解しました
    """
)
_REFUSING = _words("nah negative don't not way stop cancel abort sorry rather lieber nicht pas")
_APPROVING_IDIOM = re.compile(r"\b(?:no (?:problem|objections?|concerns?)|why not|(?<!n't )(?<!not )do it)\b|^\+1$")
_NOT_APPROVED = re.compile(r"not (?:approved|allowed|accepted)|[-−]1")
_NEGATIVE_NUMBER = re.compile(r"(?<!\w)[-−]\d")  # "-1" is a vote against, and not the first option
_CLAUSE_BREAK = re.compile(r"[,.!;:] | [-–—] ")
_CHOOSING = re.compile(
    r"(?:let's |please )?(?:use|stick with|(?:deploy|ship|send|move|push|release|switch)(?: it| this)? to) "
    r"(?P<option>.+?)(?: for now| then| this time)?\W*"
)
_POSITIONS = (
    _words("first 1st former top erste premier primero"),
    _words("second 2nd two zweite deuxième segundo"),
    _words("third 3rd three dritte"),
    _words("fourth 4th four"),
)
_LAST = _words("last latter bottom")


@dataclass(frozen=True, slots=True)
class Suggestion:
    index: int
    is_all: bool  # the words say nothing else


def of(text: str, prompt: Prompt) -> Suggestion | None:
    """Give the one option that words seem to mean, unless they also ask, doubt or set a condition."""
    if not prompt.options or len(text) > _LONGEST:
        return None
    folded = fold(text)
    if _DOUBT.search(folded):
        return None
    if _NEGATIVE_NUMBER.search(folded):
        refusal = _by_side(folded, prompt) if _NOT_APPROVED.fullmatch(trim(folded)) else None
        return None if refusal is None else Suggestion(refusal, is_all=True)
    whole = _whole(folded, prompt)
    if whole is not None:
        return Suggestion(whole, is_all=True)
    if prompt.is_form:  # the other words may be a value, which the option's button would not send
        return None
    part = _in_part(folded, prompt)
    return None if part is None else Suggestion(part, is_all=False)


def only_approves(text: str) -> bool:
    """Say whether words do nothing but approve, as "looks good" does."""
    if len(text) > _LONGEST or _DOUBT.search(folded := fold(text)):
        return False
    words = _telling_words(_APPROVING_IDIOM.sub("yes", folded))
    return bool(words) and all(map(_side_of, words))


def _whole(folded: str, prompt: Prompt) -> int | None:
    """Find the one option that words mean, if they say nothing else."""
    for find in (_by_label, _by_hints, _by_side):
        if (index := find(folded, prompt)) is not None:
            return index
    return None


def _in_part(folded: str, prompt: Prompt) -> int | None:
    """Find an option that has a reason after it, or that follows a verb of choosing: "deploy to prod"."""
    first, *others = _CLAUSE_BREAK.split(folded, maxsplit=1)
    rest = _WORD.findall("".join(others))
    chosen = _CHOOSING.fullmatch(first)
    index = _whole(chosen["option"] if chosen else first, prompt)
    if index is None or not _may_stand_beside(rest):
        return None
    # As in "no, go ahead", or "staging, production".
    against = {_whole(word, prompt) for word in rest if word not in _FILLER} - {None, index}
    return None if against else index


def _by_label(folded: str, prompt: Prompt) -> int | None:
    found = []
    for index, option in enumerate(prompt.options):
        label = re.escape(trim(fold(option.label)))
        rest, count = re.subn(rf"(?<![a-z0-9]){label}(?![a-z0-9])", " ", folded)
        if count and all(map(_side_of, _telling_words(rest))):
            found.append(index)
    return found[0] if len(found) == 1 else None


def _by_hints(folded: str, prompt: Prompt) -> int | None:
    """Find the one option to which every word points, as "prod" and "the second one" do."""
    hints = {word: _hinted_by(word, prompt) for word in _telling_words(folded)}
    needed = [hinted for word, hinted in hints.items() if hinted or not _side_of(word)]
    common = set.intersection(*needed) if needed else set()
    return common.pop() if len(common) == 1 else None


def _by_side(folded: str, prompt: Prompt) -> int | None:
    """Find the yes or the no, for words that all say the one or the other."""
    if _NOT_APPROVED.fullmatch(trim(folded)):
        return _side(prompt, is_yes=False)
    words = _telling_words(_APPROVING_IDIOM.sub("yes", folded))
    if words and words == _verb_of(prompt):  # "send it", to "Shall I send the invoice?"
        return _side(prompt, is_yes=True)
    sides = set(map(_side_of, words))
    if len(sides) != 1 or None in sides or set(words) <= {"sorry", "way", "rather"}:
        return None
    return _side(prompt, is_yes=bool(sides.pop()))


def _side(prompt: Prompt, *, is_yes: bool) -> int | None:
    labels = [option.label for option in prompt.options]
    yes = yes_no.consents(labels)
    no = yes_no.refusals(labels)
    if no and fold(prompt.question).startswith(fold(no[0]) + " "):  # as in "Reject this invoice?"
        is_yes = not is_yes
    meant = yes if is_yes else no
    if not meant or (not no and agreement.is_turned_around(prompt)):
        return None
    return labels.index(meant[0])


def _side_of(word: str) -> bool | None:
    """Say whether a word says yes or no. None if it says neither."""
    if said := agreement.read(word):
        return said.is_yes
    if word in _APPROVING or word in _REFUSING:
        return word in _APPROVING
    return None


def _verb_of(prompt: Prompt) -> list[str]:
    """Give the first word of a question, after any such as "Shall I"."""
    return [word for word in _telling_words(fold(prompt.question)) if word not in ("shall", "should", "may")][:1]


def _may_stand_beside(words: list[str]) -> bool:
    """Say whether other words are few, and hold no refusal, condition or figure."""
    telling = " ".join(word for word in words if word not in _FILLER)
    return len(words) <= _MOST_OTHER_WORDS and not (CONDITION.search(telling) or re.search(r"n't|\d|\bsi\b", telling))


def _telling_words(folded: str) -> list[str]:
    return [word for word in _WORD.findall(folded) if word not in _FILLER]


def _hinted_by(word: str, prompt: Prompt) -> set[int]:
    found = set()
    for index, (mark, option) in enumerate(zip(markers(prompt), prompt.options, strict=True)):
        is_position = word == mark.lower() or (index < len(_POSITIONS) and word in _POSITIONS[index])
        is_last = word in _LAST and index == len(prompt.options) - 1
        if is_position or is_last or _is_like_a_name(word, option):
            found.add(index)
    return found


def _is_like_a_name(word: str, option: Option) -> bool:
    """Say whether a word is the start of one of an option's, or has its stem, or is a slip away from it."""
    names = _WORD.findall(fold(f"{option.label} {option.value[:_LONGEST]}"))
    if word[0].isdigit():  # 22 is no slip for 12
        return re.sub(r"(?:st|nd|rd|th)$", "", word) in names
    start = word if len(word) <= _SHORTEST_STEM else word[:-1]
    is_start = word in names or (len(start) >= _SHORTEST_START and any(name.startswith(start) for name in names))
    return is_start or bool(difflib.get_close_matches(word, names, cutoff=0.8))
