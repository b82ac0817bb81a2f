"""Mail that a route's `email_after` holds back behind a card in a chat.

It is no delivery until it is needed, so one that never is cannot count as failed. Until then there is only a timer for
each card in a chat, which `cards` sets.
"""

from bridge.core import access, presence
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, quiet
from bridge.questions.views import is_wanted, vote_of
from storage.models import Delivery, Question, Timer
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, TimerKind

DIGEST_MINUTE = (
    60  # each question of a digest has its own timer, so their mails wait for the full minute, and share one
)
SHORTEST_PAUSE = 60
_ON_TIME = 5  # a timer that fires later shows that askbridge was not running, and so could not post the card
_SECOND_CHANCE = 1  # the timer's step


def look(tx: Tx, timer: Timer) -> list[Delivery]:
    """Queue the mail whose time has come, or whose card is still not posted."""
    card = deliveries.find(tx.conn, timer.person)
    if card is None:
        return []
    is_untried = card.state == DeliveryState.QUEUED and card.error is None
    if is_untried and timer.step != _SECOND_CHANCE and tx.now - timer.due_at > _ON_TIME:
        _look_again(tx, card, tx.now + cards.CHAT_PATIENCE, step=_SECOND_CHANCE)
        return []
    digest_at = (tx.now // DIGEST_MINUTE + 1) * DIGEST_MINUTE
    return _release(tx, card, has_failed=card.state != DeliveryState.SENT, digest_at=digest_at)


def release_now(tx: Tx, card: Delivery) -> list[Delivery]:
    """Queue the mail that waits behind a card which has failed."""
    if timers.take(tx.conn, card.question_id, TimerKind.LATE_MAIL, person=card.id) is None:
        return []
    return _release(tx, card, has_failed=True, digest_at=tx.now)


def _release(tx: Tx, card: Delivery, *, has_failed: bool, digest_at: float) -> list[Delivery]:
    question = questions.get(tx.conn, card.question_id)
    is_needed = is_wanted(tx, question) if has_failed else question.closed_at is None
    if not is_needed:
        return []
    queued = []
    later = []
    for person in access.still_on(tx.team, question, card.people):
        channels = cards.not_yet_mailed(tx, question, person)
        if not channels:
            continue
        is_cut_off = has_failed and _needs_another_way(tx, question, person, card)
        needed_at = tx.now if is_cut_off else _needed_at(tx, question, person, card)
        if needed_at > tx.now:
            later.append(needed_at)
            continue
        due_at = cards.earliest_for(tx, question, person)
        if card.digest:
            due_at = max(due_at, digest_at)
        for channel in channels:
            mail = cards.send_to(tx, question, person, channel, due_at, digest=card.digest)
            queued.append(_with_giver(tx, question, person, mail))
    if later and question.closed_at is None:
        _look_again(tx, card, min(later))
    return queued


def _needs_another_way(tx: Tx, question: Question, person: Person, failed: Delivery) -> bool:
    others = [card for card in cards.in_chats(tx, question, person) if card.id != failed.id]
    return not _is_out(tx, question, person) and not any(quiet.is_up_to_date(card) for card in others)


def _is_out(tx: Tx, question: Question, person: Person) -> bool:
    return vote_of(question, person) is not None or presence.is_away(tx, person)


def _needed_at(tx: Tx, question: Question, person: Person, card: Delivery) -> float:
    """Give the time of a person's mail, or else when to look again. A vote, an absence or a hand-over may yet end."""
    wait = question.rules["email_after"]
    paused_until = question.paused.get(person.name, 0)
    if paused_until is None or _is_out(tx, question, person):
        return tx.now + max(wait, SHORTEST_PAUSE)
    return max(card.due_at + wait, paused_until, cards.earliest_for(tx, question, person))


def _with_giver(tx: Tx, question: Question, person: Person, mail: Delivery) -> Delivery:
    """Have a mail carry on a hand-over, whose giver is then told only if this fails too."""
    for card in cards.in_chats(tx, question, person):
        if card.handed_by:
            return deliveries.change(tx.conn, mail.id, handed_by=card.handed_by)
    return mail


def _look_again(tx: Tx, card: Delivery, at: float, *, step: int = 0) -> None:
    timers.put(tx.conn, card.question_id, TimerKind.LATE_MAIL, at, person=card.id, step=step)
