"""Queueing cards, their redrawing and the notes in their threads."""

import uuid
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from bridge.core import outbox, quiet_hours
from bridge.core.signing import hash_secret
from bridge.core.team import Person, Route, place
from bridge.core.transaction import Tx
from channels import traits
from channels.values import DeliveryError, Offer
from storage.ids import new_id
from storage.models import Delivery, Question
from storage.queries import deliveries, marks, questions, timers
from storage.types import DeliveryState, TimerKind, UnsentCause, Urgency

DIGEST_SIZE = 20  # what one Slack message holds
CHAT_PATIENCE = 30  # seconds for which a chat may be late with a card, before mail stands in for it


def fan_out(tx: Tx, question: Question, route: Route, names: Sequence[str], start: float) -> list[Delivery]:
    """Queue a question's first cards: one in each of the route's groups, and one to each person where there is none."""
    recipients = [_recipient(tx, question, route, tx.team.people[name], start) for name in names]
    placed = []
    in_group: set[tuple[str, str]] = set()
    for channel, group in route.groups.items():
        members = [each for each in recipients if channel in dict(each.places)]
        served = [each for each in members if not each.in_digest]
        is_wanted = served or not members or route.workspace == channel
        if is_wanted and channel in tx.policy.channels:
            due_at = min((each.due_at for each in served), default=start)
            people = [each.person for each in served]
            placed.append(_add(tx, question, channel, group, people, due_at, digest=False))
            in_group |= {(channel, person.name) for person in people}
    for each in recipients:
        for channel, address in each.places:
            if (channel, each.person.name) not in in_group:
                placed.append(_add(tx, question, channel, address, [each.person], each.due_at, digest=each.in_digest))
    return placed


def send_to(
    tx: Tx, question: Question, person: Person, channel: str, due_at: float, *, digest: bool = False
) -> Delivery:
    """Queue one card, to one person's own address."""
    return _add(tx, question, channel, person.addresses[channel], [person], due_at, digest=digest)


def in_chats(tx: Tx, question: Question, person: Person) -> list[Delivery]:
    """Give a person's cards that can be redrawn: their own, and those of groups in which they were asked."""
    placed = deliveries.of_question(tx.conn, question.id)
    return [card for card in placed if traits(card.channel).can_redraw and person.among(card.people)]


def not_yet_mailed(tx: Tx, question: Question, person: Person) -> list[str]:
    """Give a person's channels that are no chats, and on which they have no card."""
    taken = {(delivery.channel, delivery.address) for delivery in deliveries.of_question(tx.conn, question.id)}
    free = [channel for channel, address in _places(tx, person, None) if (channel, address) not in taken]
    return [channel for channel in free if not traits(channel).can_redraw]


class _Recipient(NamedTuple):
    person: Person
    places: list[tuple[str, str]]
    due_at: float
    in_digest: bool


def _recipient(tx: Tx, question: Question, route: Route, person: Person, start: float) -> _Recipient:
    due_at, in_digest = quiet_hours.send_at(person, question.urgency, start, question.expires_at)
    return _Recipient(person, _first_places(tx, question, person, route.only_at), due_at, in_digest)


def add_people(tx: Tx, question: Question, people: Sequence[Person], *, is_handed: bool = False) -> None:
    """Ask more people, directly: they may not be in the route's group. A copy that waits for a digest leaves it.

    Someone who was asked in the group gets no second card there, unless the question `is_handed` to them.
    """
    names = dict.fromkeys([*question.people, *(person.name for person in people)])
    questions.update(tx.conn, question.id, people=list(names))
    existing = {(d.channel, d.address): d for d in deliveries.of_question(tx.conn, question.id)}
    for person in people:
        due_at = earliest_for(tx, question, person)
        in_group = set() if is_handed else _channels_with_group_card(existing.values(), person)
        for channel, address in _first_places(tx, question, person, None):
            delivery = existing.get((channel, address))
            if delivery is None:
                if channel not in in_group:
                    _add(tx, question, channel, address, [person], due_at, digest=False)
            elif _waits_for_digest(delivery) and delivery.due_at > due_at:
                alone = deliveries.change(tx.conn, delivery.id, card_id=delivery.id, digest=False, due_at=due_at)
                _queue_send(tx, alone, question)
                _hold_mail_behind(tx, question, alone)


def _channels_with_group_card(placed: Iterable[Delivery], person: Person) -> set[str]:
    working = [card for card in placed if card.state != DeliveryState.FAILED and card.error is None]
    theirs = [card for card in working if person.among(card.people)]
    return {card.channel for card in theirs if not traits(card.channel).is_personal(card.address)}


def earliest_for(tx: Tx, question: Question, person: Person) -> float:
    """Give the first moment at which a person may be disturbed about a question."""
    if question.urgency == Urgency.BLOCKING:
        return tx.now
    return quiet_hours.after_quiet(person, tx.now)


def _waits_for_digest(delivery: Delivery) -> bool:
    return delivery.digest and delivery.state == DeliveryState.QUEUED


def _first_places(
    tx: Tx, question: Question, person: Person, only_at: Collection[tuple[str, str]] | None
) -> list[tuple[str, str]]:
    """Give the places at which a person is asked from the start. Under `email_after`, a chat is enough."""
    places = _places(tx, person, only_at)
    chats = [(channel, address) for channel, address in places if traits(channel).can_redraw]
    if chats and "email_after" in question.rules:
        return chats
    return places


def _hold_mail_behind(tx: Tx, question: Question, card: Delivery) -> None:
    """Plan the first look at a card in a chat, which sees that it was posted. `deadlines.late_mail` does the rest."""
    wait = question.rules.get("email_after")
    if wait and card.people and traits(card.channel).can_redraw:
        timers.put(tx.conn, question.id, TimerKind.LATE_MAIL, card.due_at + min(wait, CHAT_PATIENCE), person=card.id)


def _places(tx: Tx, person: Person, only_at: Collection[tuple[str, str]] | None) -> list[tuple[str, str]]:
    """Give the channels that are on, each with the address at which this person gets a card."""
    if only_at is None:
        return [(channel, person.addresses[channel]) for channel in tx.policy.channels if channel in person.addresses]
    everywhere = [(channel, address) for channel in tx.policy.channels for address in person.addresses_on(channel)]
    return [each for each in everywhere if place(*each) in only_at]


def _add(
    tx: Tx, question: Question, channel: str, address: str, people: Sequence[Person], due_at: float, *, digest: bool
) -> Delivery:
    delivery_id = new_id()
    delivery = deliveries.add(
        tx.conn,
        id=delivery_id,
        question_id=question.id,
        card_id=_digest_id(tx, channel, address, due_at) if digest else delivery_id,
        channel=channel,
        address=address,
        people=[person.name for person in people],
        digest=digest,
        state=DeliveryState.QUEUED,
        due_at=due_at,
    )
    if traits(channel).needs_reply_token:
        deliveries.add_token(tx.conn, delivery_id, hash_secret(tx.tokens.reply(delivery_id)))
    _queue_send(tx, delivery, question)
    _hold_mail_behind(tx, question, delivery)
    return delivery


def _digest_id(tx: Tx, channel: str, address: str, due_at: float) -> str:
    part = 0
    while True:
        card_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"digest:{channel}:{address}:{due_at}:{part}"))
        if deliveries.count_on_card(tx.conn, card_id) < DIGEST_SIZE:
            return card_id
        part += 1


def _queue_send(tx: Tx, delivery: Delivery, question: Question, *, unsure: bool = False) -> None:
    lane = outbox.lane(delivery.channel, delivery.address)
    due_at = max(delivery.due_at, tx.now)
    outbox.queue(
        tx,
        outbox.SEND,
        delivery.card_id,
        lane,
        outbox.CardJob(card=delivery.card_id),
        priority=outbox.PRIORITY[question.urgency],
        agent=question.agent,
        due_at=due_at,
        unsure=unsure,
    )


def send_again(tx: Tx, delivery: Delivery) -> None:
    """Give a failed delivery another go."""
    question = questions.get(tx.conn, delivery.question_id)
    _queue_send(tx, deliveries.change(tx.conn, delivery.id, state=DeliveryState.QUEUED), question, unsure=True)


def look_for_set_aside(tx: Tx, delivery: Delivery) -> None:
    """Look once for a closed question's card that was set aside, since one of its attempts may have posted it."""
    may_stand = delivery.cause == UnsentCause.SET_ASIDE and traits(delivery.channel).can_find_sent_card
    if may_stand and marks.first_time(tx.conn, f"looked:{delivery.id}", tx.now, delivery.question_id):
        send_again(tx, delivery)  # for a closed question, that only looks


def send_failed_again(tx: Tx) -> None:
    for delivery in deliveries.of_open_questions(tx.conn, state=DeliveryState.FAILED):
        # One that was set aside would bring the process down again.
        if delivery.cause not in (UnsentCause.SET_ASIDE, UnsentCause.AWAY):
            send_again(tx, delivery)


def give_up(tx: Tx, delivery: Delivery, error: DeliveryError) -> None:
    cause = error.cause if isinstance(error, outbox.Unsent) else None
    deliveries.update(tx.conn, delivery.id, state=DeliveryState.FAILED, error=str(error), cause=cause)


def give_up_as_closed(tx: Tx, delivery: Delivery) -> None:
    """End a delivery whose question has closed before it was sent. An earlier error stays, since it says more."""
    if delivery.error:
        deliveries.update(tx.conn, delivery.id, state=DeliveryState.FAILED)
    else:
        give_up(tx, delivery, outbox.Unsent(UnsentCause.CLOSED_FIRST))


def change(tx: Tx, question: Question, **changes: Any) -> tuple[Question, list[Delivery]]:
    """Change something that the cards show, and redraw those that were sent."""
    question = questions.change(tx.conn, question.id, version=question.version + 1, **changes)
    placed = deliveries.of_question(tx.conn, question.id)
    for delivery in placed:
        if delivery.state == DeliveryState.SENT:
            redraw(tx, delivery)
    return question, placed


def redraw(tx: Tx, delivery: Delivery) -> None:
    if traits(delivery.channel).can_redraw:
        lane = outbox.lane(delivery.channel, delivery.address, paced=False)
        outbox.queue(tx, outbox.UPDATE, delivery.card_id, lane, outbox.CardJob(card=delivery.card_id))


def note(tx: Tx, delivery: Delivery, purpose: str, text: str, *, priority: int = outbox.FOLLOW_UP) -> None:
    payload: outbox.NoteJob = {"delivery": delivery.id, "text": text, "in_reply_to": None}
    lane = outbox.lane(delivery.channel, delivery.address)
    outbox.queue(tx, outbox.NOTE, f"{delivery.id}:{purpose}", lane, payload, priority=priority)


def write_back(
    tx: Tx,
    delivery_id: str,
    purpose: str,
    text: str,
    in_reply_to: str | None,
    read_back: str | None = None,
    offer: Offer | None = None,
) -> None:
    """Queue the reply to a person's own message. They are waiting for it, so it does not queue behind cards."""
    delivery = deliveries.get(tx.conn, delivery_id)
    payload: outbox.NoteJob = {"delivery": delivery.id, "text": text, "in_reply_to": in_reply_to}
    if read_back:
        payload["read_back"] = read_back
    elif offer:
        payload["offer"] = {"suggested": offer.suggested, "draft": offer.draft, "as_answer": offer.as_answer}
    lane = outbox.lane(delivery.channel, delivery.address, paced=False)
    outbox.queue(tx, outbox.NOTE, f"{delivery.id}:{purpose}", lane, payload)
