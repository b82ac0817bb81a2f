"""What one person is offered besides answering. Only what can be done is offered, and only that is taken."""

from dataclasses import replace
from functools import cached_property

from bridge.core import access, events, presence
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions.kinds import traits_of
from bridge.questions.views import prompt_of, vote_of
from channels import traits
from channels.values import Prompt
from storage.models import Delivery, Question
from storage.queries import deliveries

SNOOZE_SECONDS = 3_600
_NOT_ON_THE_ROUTE = "That is nobody on its route."


def prompt_for(tx: Tx, question: Question, person: Person | None) -> Prompt:
    """Give a question as this person should see it now. With no person, it is for a group."""
    prompt = prompt_of(tx, question)
    if prompt.fields or prompt.attachments or prompt.exchange:
        prompt = replace(prompt, page=page_of(tx, question))
    if prompt.outcome:
        return prompt
    hand_overs = _HandOvers(tx, question, person)
    return replace(
        prompt,
        hand_to=tuple(name for name in prompt.hand_to if hand_overs.why_not(name) is None),
        can_snooze=why_not_snooze(tx, question, person) is None,
        own_vote=next((vote for vote in prompt.votes if person and vote.by in person.handles), None),
    )


def page_of(tx: Tx, question: Question) -> str:
    return f"{tx.policy.base_url}/inbox/q/{events.ref(question)}"


def why_not_snooze(tx: Tx, question: Question, person: Person | None) -> str | None:
    if not traits_of(tx, question).can_snooze:
        return "It cannot be put off."
    if question.expires_at is not None and question.expires_at <= tx.now + SNOOZE_SECONDS:
        return "It expires within the hour, so it cannot wait."
    if person and vote_of(question, person):
        return "You have voted on it, so there is nothing to remind you of."
    return None


def why_not_hand(tx: Tx, question: Question, giver: Person | None, name: str) -> str | None:
    if name not in question.rules["hand_to"]:
        return _NOT_ON_THE_ROUTE
    return _HandOvers(tx, question, giver).why_not(name)


class _HandOvers:
    """Says to whom one person can hand a question. Each card asks about everyone, so all is read once."""

    def __init__(self, tx: Tx, question: Question, giver: Person | None) -> None:
        self._tx = tx
        self._question = question
        self._giver = giver
        self._voters = {vote["by"] for vote in question.votes}

    @cached_property
    def _errors(self) -> dict[tuple[str, str], str]:
        return deliveries.errors_of_unsent(self._tx.conn, self._question.id)

    def why_not(self, name: str) -> str | None:
        team = self._tx.team
        target = team.find(name)
        if target is None or not access.is_on(team, target, self._question.route):
            return _NOT_ON_THE_ROUTE
        if self._giver and target.name == self._giver.name:
            return "You cannot hand it to yourself."
        if access.has_started(self._question, target):
            return f"{target.name} started it, and its route forbids self-approval."
        if presence.is_away(self._tx, target):
            return f"{target.name} is away."
        if target.addresses.keys().isdisjoint(self._tx.policy.channels):
            return f"{target.name} has no address on a channel that is set up."
        if self._voters and not target.handles.isdisjoint(self._voters):
            return f"{target.name} has voted on it already."
        if self._giver and self._errors:
            return self._why_unreachable(target)
        return None

    def _why_unreachable(self, person: Person) -> str | None:
        """Give the error, if the question has been tried on every channel of a person's and none has worked."""
        places = [(channel, to) for channel, to in person.addresses.items() if channel in self._tx.policy.channels]
        errors = [self._errors.get(place) for place in places]
        if all(errors):
            return f"It is not getting through to {person.name}: {errors[0]}"
        return None


def own_deliveries(tx: Tx, question: Question, person: Person) -> list[Delivery]:
    """Give the cards that went to this person alone."""
    placed = deliveries.of_question(tx.conn, question.id)
    personal = [delivery for delivery in placed if traits(delivery.channel).is_personal(delivery.address)]
    return [delivery for delivery in personal if delivery.address == person.addresses.get(delivery.channel)]
