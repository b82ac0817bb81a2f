"""Talk in a channel's thread, by someone who has already chosen.

No list holds every way to object, and its writer may never see that it was not sent. So it undoes their choice, unless
it plainly agrees or is small talk.
"""

from collections.abc import Collection
from typing import NamedTuple

from bridge.core.team import Person
from bridge.questions.replies import doubts, votes
from bridge.questions.replies.attempts import Attempt
from bridge.questions.views import vote_of
from channels.text import agreement, small_talk, suggestions
from channels.text.readings import Reading, emoji_may_object, is_courtesy
from channels.values import Prompt
from storage.models import Question


class Choice(NamedTuple):
    """A person's vote, or the answer that they gave."""

    values: Collection[str]
    at: float
    message: str | None  # the key of the chat message that made it


def is_harmless(attempt: Attempt, said: str) -> bool:
    """Say whether its writer has chosen, and adds nothing that could be against that."""
    choice = earlier_choice(attempt)
    return choice is not None and _adds_nothing(attempt, said, choice.values)


def keep_doubt(attempt: Attempt, said: str) -> None:
    """Keep the time of words that would undo a choice, since one may still be on its way."""
    choice = earlier_choice(attempt)
    if not _adds_nothing(attempt, said, choice.values if choice else ()):
        doubts.keep(attempt)


def undo_choice(attempt: Attempt, said: str) -> str:
    """Withdraw a vote, or undo what can still be undone of an outcome. Say so, or give nothing."""
    choice = earlier_choice(attempt)
    if choice is None or _adds_nothing(attempt, said, choice.values):
        return ""
    if not attempt.is_late:
        votes.withdraw(attempt.tx, attempt.question, attempt.person)
        return "Your vote no longer counts, since your message may be against it. If it stands, vote again."
    may_object = agreement.may_object(said)
    undone = attempt.kind.on_late_talk(attempt.tx, attempt.question, attempt.person, may_object=may_object)
    return undone and f"Your message may be an objection. {undone}"


def earlier_choice(attempt: Attempt) -> Choice | None:
    """Give what this person had chosen when they wrote."""
    choice = choice_of(attempt.question, attempt.person)
    return choice if choice and choice.at <= attempt.at_latest else None


def choice_of(question: Question, person: Person) -> Choice | None:
    outcome = question.outcome
    if vote := vote_of(question, person):
        return Choice([vote["value"]], vote["at"], vote.get("message"))
    if outcome and outcome["values"] and outcome["by"] in person.handles:
        return Choice(outcome["values"], outcome.get("chosen_at", question.closed_at or 0), outcome.get("message"))
    return None


def picks_the_same(prompt: Prompt, reading: Reading, choice: Choice) -> bool:
    picked = {prompt.options[index].value for index in reading.choices}
    is_confirmed = reading.confirmed or not prompt.needs_confirming(reading.choices)
    return reading.is_pick and is_confirmed and picked == set(choice.values)


def _adds_nothing(attempt: Attempt, said: str, chosen: Collection[str]) -> bool:
    if emoji_may_object(said, attempt.prompt):
        return False
    clauses = small_talk.other_clauses(said, attempt.question.people)
    return all(_agrees(attempt.prompt, clause, chosen) for clause in clauses)


def _names_its_verdict(clause: str) -> bool:
    """Say whether words mean the same whatever they follow, as "approved" does and "agreed" does not."""
    said = agreement.read(clause)
    return said is not None and said.is_verb


def _agrees(prompt: Prompt, clause: str, chosen: Collection[str]) -> bool:
    if ".." in clause:  # a doubt
        return False
    if prompt.talk.has_doubt and not _names_its_verdict(clause):
        return False
    if is_courtesy(clause):
        return True
    suggestion = suggestions.of(clause, prompt)
    if suggestion is None:
        return suggestions.only_approves(clause)
    pair = agreement.pair_of(prompt)
    if pair and suggestion.index == pair[True]:  # a plain yes also agrees with a wider one
        return suggestion.is_all and prompt.options[pair[False]].value not in chosen
    return suggestion.is_all and prompt.options[suggestion.index].value in chosen
