"""Who has no need of a message: they did the thing themselves, or a card of theirs in a chat shows it."""

from bridge.core import outbox
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards
from bridge.questions.views import vote_of
from channels import traits
from storage.models import Delivery, Question
from storage.queries import marks
from storage.types import DeliveryState


def is_up_to_date(card: Delivery) -> bool:
    """Say whether a card in a chat stands, and has been redrawn whenever that was tried."""
    return card.state == DeliveryState.SENT and card.error is None


def has_decided(question: Question, person: Person) -> bool:
    """Say whether an outcome is a person's own: they closed the question, or voted for what it came to."""
    outcome = question.outcome
    if outcome is None or outcome["via"] == "relayed" or "comment_id" in outcome:
        return False
    vote = vote_of(question, person)
    return outcome["by"] in person.handles or (vote is not None and vote["value"] in outcome["values"])


def recipient_of(tx: Tx, delivery: Delivery) -> Person:
    """Give the person at a card's own address. A group's is nobody's."""
    return tx.team.at(delivery.channel, delivery.address) or Person(delivery.address)


def sees_it_in_a_chat(tx: Tx, question: Question, person: Person) -> bool:
    return any(is_up_to_date(card) for card in cards.in_chats(tx, question, person))


def is_reminded_elsewhere(tx: Tx, question: Question, person: Person, card: Delivery) -> bool:
    """Say whether a card is a group's, and this person also has one of their own in the same chat."""
    is_personal = traits(card.channel).is_personal
    if is_personal(card.address):
        return False
    in_this_chat = [each for each in cards.in_chats(tx, question, person) if each.channel == card.channel]
    return any(is_personal(each.address) and is_up_to_date(each) for each in in_this_chat)


def note_unless_shown(
    tx: Tx, question: Question, mail: Delivery, purpose: str, text: str, *, priority: int = outbox.FOLLOW_UP
) -> None:
    """Mail a line, unless a chat shows it. This is called again if that card cannot be redrawn, and still sends one."""
    in_chats = cards.in_chats(tx, question, recipient_of(tx, mail))
    if any(is_up_to_date(card) for card in in_chats):
        return
    if not in_chats or marks.first_time(tx.conn, f"told:{mail.id}:{purpose}", tx.now, question.id):
        cards.note(tx, mail, purpose, text, priority=priority)
