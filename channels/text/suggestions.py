"""The option that typed words seem to mean. It is only ever offered, as "Did you mean…?", so these lists may guess."""

import difflib
import re
from dataclasses import dataclass

from channels.text import agreement, yes_no
from channels.text.picks import markers, trim
from channels.text.plain import fold
from channels.text.signatures import CONDITION
from channels.values import Prompt

_LONGEST = 200
_MOST_OTHER_WORDS = 6  # beside a label
_SHORTEST_START = 3  # of a word of a label
_WORD = re.compile(r"[^\W_]+(?:['.][^\W_]+)*")
_CLAUSE_BREAK = re.compile(r"[,.!;:\n、。]+| [-–—] ")
_DOUBT = re.compile(r"[?？؟]|\b(?:idea|clue|maybe|unsure|why|what|which|how|who|says|said)\b|n't\b")
_FILLER = frozenset(
    """
    i i'd i'll i'm we we'll let's lets let us it it's its is be the a an one that this to for with on in of use using go
    going take pick choose chose prefer vote want would will like think say just then do option number choice please pls
    thanks thank you ok okay yes yeah sure definitely obviously sounds looks seems good fine great best better works me
    by my bitte danke nimm nehmen wir die der das merci le la prends gracias por favor el usa
    """.split()  # noqa: SIM905
)
_ORDINALS = {
    word: index
    for index, words in enumerate(
        ("first 1st former top erste premier primero", "second 2nd zweite deuxième segundo", "third 3rd", "fourth 4th")
    )
    for word in words.split()
}
_LAST = ("last", "latter", "bottom")
_THANKS = re.compile(r"thanks|thank you|thx|cheers|please|danke|merci|gracias")
_LIKE_YES = re.compile(
    r"(?:(?:that|this|it|all) )?(?:sounds|looks|seems|is|that's|it's)? ?(?:good|great|fine|ok|okay|perfect)"
    r"(?: (?:to|by|with|for) me)?|(?:that )?works(?: for me)?|go|go for it|go on|ship it|let's (?:do it|go)|"
    r"proceed|continue|carry on|(?:i )?agreed?|i approve|(?:please|you can) (?:go ahead|proceed)|of course|absolutely|"
    r"definitely|sure thing|why not|no (?:problem|objections?)|green light|\+1|k|passt|einverstanden|gerne?|"
    r"ça marche|ça me va|claro|de acuerdo|va bene|akkoord|prima|(?:お願い|承知|了解)(?:します|しました|です)?"
)
_LIKE_NO = re.compile(
    r"nah|no way|negative|(?:please )?(?:don't|do not)(?: do (?:it|that))?|(?:absolutely|definitely|better|rather) not|"
    r"let's not|i'd rather not|stop|cancel|abort|-1|lieber nicht|auf keinen fall|surtout pas|mejor no"
)


@dataclass(frozen=True, slots=True)
class Suggestion:
    index: int
    is_all: bool  # the words say nothing else


def of(text: str, prompt: Prompt) -> Suggestion | None:
    """Give the one option that words seem to mean, unless they also ask, doubt or set a condition."""
    if not prompt.options or len(text) > _LONGEST:
        return None
    folded = "\n".join(fold(line) for line in text.split("\n"))
    is_yes = _yes_or_no(folded)
    if is_yes is not None:
        return _side(prompt, is_yes=is_yes)
    if _DOUBT.search(folded):
        return None
    return _by_label(folded, prompt) or _by_hint(folded, prompt)


def _yes_or_no(folded: str) -> bool | None:
    """Say which it is, if every clause says yes or every clause says no."""
    sides = set()
    for clause in map(str.strip, _CLAUSE_BREAK.split(folded)):
        if not clause or _THANKS.fullmatch(clause):
            continue
        if plain := agreement.read(clause):
            sides.add(plain.is_yes)
        elif _LIKE_YES.fullmatch(clause):
            sides.add(True)
        elif _LIKE_NO.fullmatch(clause):
            sides.add(False)
        else:
            return None
    if len(sides) != 1:
        return None
    return sides.pop()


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
        others, count = re.subn(rf"(?<![a-z0-9]){label}(?![a-z0-9])", " ", folded)
        if count:
            found.append((index, others))
    if len(found) != 1:
        return None
    [(index, others)] = found
    telling = _telling_words(others)
    if len(telling) > _MOST_OTHER_WORDS or CONDITION.search(" ".join(telling)):
        return None
    return Suggestion(index, is_all=not telling)


def _by_hint(folded: str, prompt: Prompt) -> Suggestion | None:
    """Find the one option to which every word points, as "prod" and "the second one" do."""
    telling = _telling_words(folded)
    if not telling:
        return None
    candidates = set.intersection(*(_hinted_by(word, prompt) for word in telling))
    if len(candidates) != 1:
        return None
    return Suggestion(candidates.pop(), is_all=True)


def _telling_words(folded: str) -> list[str]:
    return [word for word in _WORD.findall(folded) if word not in _FILLER]


def _hinted_by(word: str, prompt: Prompt) -> set[int]:
    found = set()
    for index, (mark, option) in enumerate(zip(markers(prompt), prompt.options, strict=True)):
        names = _WORD.findall(fold(f"{option.label} {option.value[:_LONGEST]}"))
        is_start = len(word) >= _SHORTEST_START and any(name.startswith(word) for name in names)
        is_position = word == mark.lower() or _ORDINALS.get(word) == index
        is_last = word in _LAST and index == len(prompt.options) - 1
        if is_start or is_position or is_last or difflib.get_close_matches(word, names, cutoff=0.8):
            found.add(index)
    return found
