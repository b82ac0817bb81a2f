"""Queueing cards, their redrawing and the notes in their threads."""

import uuid
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from bridge.core import outbox, quiet_hours
from bridge.core.signing import hash_secret
from bridge.core.team import Person, Route, place
from bridge.core.transaction import Tx
from channels import traits
from channels.values import DeliveryError, Offer
from storage.models import Delivery, Question
from storage.queries import deliveries, questions
from storage.types import DeliveryState, UnsentCause, Urgency

DIGEST_SIZE = 20  # what one Slack message holds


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


def send_to(tx: Tx, question: Question, person: Person, channel: str, due_at: float) -> Delivery:
    """Queue one card, to one person's own address."""
    return _add(tx, question, channel, person.addresses[channel], [person], due_at, digest=False)


class _Recipient(NamedTuple):
    person: Person
    places: list[tuple[str, str]]
    due_at: float
    in_digest: bool


def _recipient(tx: Tx, question: Question, route: Route, person: Person, start: float) -> _Recipient:
    due_at, in_digest = quiet_hours.send_at(person, question.urgency, start, question.expires_at)
    return _Recipient(person, _places(tx, person, route.only_at), due_at, in_digest)


def add_people(tx: Tx, question: Question, people: Sequence[Person]) -> None:
    """Ask more people, directly: they may not be in the route's group. A copy that waits for a digest leaves it."""
    names = dict.fromkeys([*question.people, *(person.name for person in people)])
    questions.update(tx.conn, question.id, people=list(names))
    existing = {(d.channel, d.address): d for d in deliveries.of_question(tx.conn, question.id)}
    for person in people:
        due_at = earliest_for(tx, question, person)
        for channel, address in _places(tx, person, None):
            delivery = existing.get((channel, address))
            if delivery is None:
                _add(tx, question, channel, address, [person], due_at, digest=False)
            elif _waits_for_digest(delivery) and delivery.due_at > due_at:
                alone = deliveries.change(tx.conn, delivery.id, card_id=delivery.id, digest=False, due_at=due_at)
                _queue_send(tx, alone, question)


def earliest_for(tx: Tx, question: Question, person: Person) -> float:
    """Give the first moment at which a person may be disturbed about a question."""
    if question.urgency == Urgency.BLOCKING:
        return tx.now
    return quiet_hours.after_quiet(person, tx.now)


def _waits_for_digest(delivery: Delivery) -> bool:
    return delivery.digest and delivery.state == DeliveryState.QUEUED


def _places(tx: Tx, person: Person, only_at: Collection[tuple[str, str]] | None) -> list[tuple[str, str]]:
    """Give the channels that are on, each with the address at which this person gets a card."""
    if only_at is None:
        return [(channel, person.addresses[channel]) for channel in tx.policy.channels if channel in person.addresses]
    everywhere = [(channel, address) for channel in tx.policy.channels for address in person.addresses_on(channel)]
    return [each for each in everywhere if place(*each) in only_at]


def _add(
    tx: Tx, question: Question, channel: str, address: str, people: Sequence[Person], due_at: float, *, digest: bool
) -> Delivery:
    delivery_id = str(uuid.uuid4())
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
    return delivery


def _digest_id(tx: Tx, channel: str, address: str, due_at: float) -> str:
    part = 0
    while True:
        card_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"digest:{channel}:{address}:{due_at}:{part}"))
        if len(deliveries.of_card(tx.conn, card_id)) < DIGEST_SIZE:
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


def send_failed_again(tx: Tx) -> None:
    for delivery in deliveries.of_open_questions(tx.conn, state=DeliveryState.FAILED):
        if delivery.cause != UnsentCause.SET_ASIDE:  # or it would bring the process down again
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
