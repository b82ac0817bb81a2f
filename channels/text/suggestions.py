"""The option that typed words seem to mean. It is only ever offered, as "Did you mean…?", so these lists may guess."""

import difflib
import re
from dataclasses import dataclass, replace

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
_DOUBT = re.compile(r"[?？؟]|\b(?:idea|clue|maybe|unsure|what|which|how|who|says|said|not sure)\b")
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
_APPROVING_IDIOM = re.compile(r"\b(?:no (?:problem|objections?)|why not|do it)\b|^\+1$")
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
    return (
        _only_yes_or_no(folded, prompt)
        or _by_label(folded, prompt)
        or _by_hint(folded, prompt)
        or _opening_yes_or_no(folded, prompt)
    )


def _only_yes_or_no(folded: str, prompt: Prompt) -> Suggestion | None:
    """Read words that all say yes, or that all say no."""
    is_negated = bool(re.search(r"(?:n't|not) do it", folded))
    words = _telling_words(folded if is_negated else _APPROVING_IDIOM.sub("yes", folded))
    sides = set(map(_side_of, words))
    if len(sides) != 1 or None in sides or set(words) <= {"sorry", "way", "rather"}:
        return None
    return _side(prompt, is_yes=bool(sides.pop()))


def _opening_yes_or_no(folded: str, prompt: Prompt) -> Suggestion | None:
    """Read a yes or a no that has a few more words after it, such as a reason."""
    first, *others = _WORD.findall(folded) or [""]
    said = agreement.read(first)
    if said is None or (not said.is_yes) in map(_side_of, others) or not _may_stand_beside(others):
        return None
    side = _side(prompt, is_yes=said.is_yes)
    return replace(side, is_all=False) if side else None


def _side_of(word: str) -> bool | None:
    """Say whether a word says yes or no. None if it says neither."""
    if said := agreement.read(word):
        return said.is_yes
    if word in _APPROVING or word in _REFUSING:
        return word in _APPROVING
    return None


def _side(prompt: Prompt, *, is_yes: bool) -> Suggestion | None:
    labels = [option.label for option in prompt.options]
    yes = yes_no.consents(labels)
    no = yes_no.refusals(labels)
    if not (yes and no):
        return None
    asks_to_refuse = fold(prompt.question).startswith(fold(no[0]) + " ")  # as in "Reject this invoice?"
    meant = yes if is_yes != asks_to_refuse else no
    return Suggestion(labels.index(meant[0]), is_all=True)


def _by_label(folded: str, prompt: Prompt) -> Suggestion | None:
    """Find the one whole label that stands among a few other words."""
    found = []
    for index, option in enumerate(prompt.options):
        label = re.escape(trim(fold(option.label)))
        rest, count = re.subn(rf"(?<![a-z0-9]){label}(?![a-z0-9])", " ", folded)
        if count:
            found.append((index, rest))
    if len(found) != 1:
        return None
    [(index, rest)] = found
    others = [word for word in _telling_words(rest) if not _side_of(word)]
    if not _may_stand_beside(others):
        return None
    return Suggestion(index, is_all=not others)


def _by_hint(folded: str, prompt: Prompt) -> Suggestion | None:
    """Find the one option to which the words point, as "prod" and "the second one" do."""
    hints = {word: _hinted_by(word, prompt) for word in _telling_words(folded) if not _side_of(word)}
    others = [word for word, hinted in hints.items() if not hinted]
    candidates = [hinted for hinted in hints.values() if hinted]
    if not candidates or len(common := set.intersection(*candidates)) != 1:
        return None
    # In a sentence, "first" or "2" is seldom an option's position.
    is_only_a_position = not any(_is_like_a_name(word, prompt.options[min(common)]) for word in hints)
    if others and (is_only_a_position or not _may_stand_beside(others)):
        return None
    return Suggestion(common.pop(), is_all=not others)


def _may_stand_beside(words: list[str]) -> bool:
    """Say whether other words are few, and neither refuse nor set a condition."""
    telling = " ".join(word for word in words if word not in _FILLER)
    return len(words) <= _MOST_OTHER_WORDS and not (CONDITION.search(telling) or "n't" in telling)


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
    start = word if len(word) <= _SHORTEST_STEM else word[:-1]
    is_start = len(start) >= _SHORTEST_START and any(name.startswith(start) for name in names)
    return is_start or bool(difflib.get_close_matches(word, names, cutoff=0.8))
