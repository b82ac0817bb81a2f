"""What people say to each other once they have voted. A vote stands beside it, so the list is of whole phrases."""

import re
from collections.abc import Iterable

from channels.text import suggestions
from channels.text.plain import fold
from channels.text.readings import is_courtesy

_LONGEST = 200
_MENTION = re.compile(r"(?<![\w@])@[\w.-]+")
_SHORTCODE = re.compile(r":[a-z0-9_+-]*[a-z][a-z0-9_+-]*:|:\+1:|:100:")
_CLAUSE_BREAK = re.compile(r"(?<![.])[,.!;:](?:\s|$)|(?<=\?)\s|\s[-–—]\s|\sand\s")  # "?" and "..." stay, as doubts
_THANKS = re.compile(r"^(?:thanks|thank you|thx) ")
_VOTE = r"(?:approver|approval|vote|pair of eyes)"
_PHRASE = re.compile(
    r"(?:i |i've |just )?(?:done|voted)|all good|sieht gut aus|no (?:rush|worries)|anyone(?: else)?\??|"
    r"(?:it is |it's )?(?:your turn|over to you)|ptal|fyi|cc|ping|bump|np|any takers\??|one more,? please|"
    r"i(?: have|'ve)? approved|(?:approved|good|fine|ok) (?:from my side|by me)|good to go|"
    r"(?:the )?(?:ci|tests|build|checks|pipeline) (?:(?:is|are) (?:all )?(?:green|passing)|pass(?:ed|es)?)|"
    r"(?:nice|good|great) (?:work|job)|good (?:morning|afternoon|evening)|"
    rf"(?:we |it |this )?(?:still |just )?(?:needs?|waiting for) (?:one more|a second|another)(?: {_VOTE})?|"
    r"(?:(?:can|could|would) (?:you|someone|somebody)(?: else)? )?(?:please |also ){0,2}"
    r"(?:(?:take|have) a look|approve|review|vote)(?: this| it)?(?: too| as well)?(?: please)?\??|"
    r"(?:i |i've )?(?:checked|reviewed|read)(?: it| the (?:diff|changes?|plan))?|"
    r"(?:thanks|thank you|thx)(?: for the (?:quick )?(?:fix|heads[ -]up|work))?"
)


def other_clauses(text: str, colleagues: Iterable[str]) -> list[str]:
    """Give the clauses of a message that are neither small talk nor a colleague's name. Emoji are left out."""
    if len(text) > _LONGEST:
        return [text]
    names = set(map(fold, colleagues))
    words = _SHORTCODE.sub(" ", _MENTION.sub(" ", fold(text)))
    clauses = (clause.strip() for clause in _CLAUSE_BREAK.split(words))
    return [each for each in clauses if each and not (_THANKS.sub("", each) in names or _PHRASE.fullmatch(each))]


def beyond_agreement(text: str, colleagues: Iterable[str]) -> list[str]:
    """Give those of them that do more than thank or approve."""
    clauses = other_clauses(text, colleagues)
    return [clause for clause in clauses if not (is_courtesy(clause) or suggestions.only_approves(clause))]
