"""Sending a question to people, less those who are away.

Someone who is away is still among a question's people, so they can answer it if they come across it. Their cards are
stored as not sent, which tells the agent why, and go out when they are back.
"""

from collections.abc import Sequence

from bridge.core import access, outbox, presence
from bridge.core.events import iso
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards
from bridge.questions.routing import Routed
from bridge.questions.views import vote_of
from channels import traits
from channels.text.wording import format_time
from storage.models import Delivery, Question
from storage.queries import deliveries
from storage.types import DeliveryState, UnsentCause


def send_first(tx: Tx, question: Question, routed: Routed, start: float) -> list[Delivery]:
    """Queue a question's first cards, and give those that will go out."""
    away = presence.away_among(tx, [tx.team.people[name] for name in question.people])
    away_names = {person.name for person in away}
    present = [name for name in question.people if name not in away_names]
    are_all_left_out = bool(routed.people) and not present and not routed.workspace
    placed = [] if are_all_left_out else cards.fan_out(tx, question, routed.route, present, start)
    if away:
        add(tx, question, away)
    return placed


def add(tx: Tx, question: Question, people: Sequence[Person]) -> None:
    """Ask more people."""
    cards.add_people(tx, question, people)
    for person in presence.away_among(tx, people):
        hold_back(tx, question, person)


def hold_back(tx: Tx, question: Question, person: Person) -> None:
    """Keep back the cards that have not yet gone to someone who is away."""
    why = f"{person.name} is away until {iso(presence.away_until(tx, person))}."
    for delivery in own_cards(tx, question, person):
        is_waiting = delivery.state == DeliveryState.QUEUED
        if is_waiting and outbox.may_have_gone(tx, outbox.SEND, delivery.card_id):
            continue
        if is_waiting and not delivery.digest:
            outbox.withdraw(tx, outbox.SEND, delivery.card_id)
        if is_waiting or delivery.cause == UnsentCause.AWAY:
            deliveries.update(tx.conn, delivery.id, state=DeliveryState.FAILED, error=why, cause=UnsentCause.AWAY)


def send_held_back(tx: Tx, question: Question, person: Person) -> None:
    """Send the cards that were kept back, to someone who is back and whose answer is still wanted."""
    is_wanted = bool(access.still_on(tx.team, question, [person.name])) and vote_of(question, person) is None
    held_back = [delivery for delivery in own_cards(tx, question, person) if delivery.cause == UnsentCause.AWAY]
    if not (is_wanted and held_back):
        return
    for delivery in held_back:
        deliveries.remove(tx.conn, delivery.id)
    cards.add_people(tx, question, [person])
    # Under `email_after` that has sent no mail, but one that was kept back was due already.
    for channel in cards.not_yet_mailed(tx, question, person):
        if any(delivery.channel == channel for delivery in held_back):
            cards.send_to(tx, question, person, channel, cards.earliest_for(tx, question, person))


def own_cards(tx: Tx, question: Question, person: Person) -> list[Delivery]:
    placed = deliveries.of_question(tx.conn, question.id)
    personal = [delivery for delivery in placed if traits(delivery.channel).is_personal(delivery.address)]
    return [delivery for delivery in personal if tx.team.at(delivery.channel, delivery.address) == person]


def missing(tx: Tx, question: Question) -> list[Person]:
    """Give those who are away and have not voted."""
    if not presence.is_anyone_away(tx):
        return []
    asked = access.still_on(tx.team, question, question.people)
    return [person for person in presence.away_among(tx, asked) if vote_of(question, person) is None]


def has_too_few(tx: Tx, question: Question) -> bool:
    """Say whether so many are away, or have started it, that the others cannot close a question."""
    if access.open_workspace(tx.team, question):
        return False
    away = missing(tx, question)
    if not away and "starters" not in question.rules:
        return False
    return len(access.still_on(tx.team, question, question.people)) - len(away) < question.quorum


def has_nobody(tx: Tx, question: Question) -> bool:
    """Say whether all who could answer a question are away."""
    asked = access.still_on(tx.team, question, question.people)
    are_all_away = bool(asked) and len(presence.away_among(tx, asked)) == len(asked)
    return are_all_away and not access.open_workspace(tx.team, question)


def who_is_away(tx: Tx, question: Question) -> str:
    """Say who is missing, and for how long. The agent reads it, and so do people on a withdrawn card."""
    ends = {person.name: presence.away_until(tx, person) for person in missing(tx, question)}
    return " ".join(f"{name} is away until {format_time(until)}." for name, until in ends.items() if until)
