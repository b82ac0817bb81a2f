"""Queueing cards, their redrawing and the notes in their threads."""

import uuid
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from bridge.core import outbox, quiet_hours
from bridge.core.signing import hash_secret
from bridge.core.team import Person, Route, place
from bridge.core.transaction import Tx
from channels import traits
from storage.models import Delivery, Question
from storage.queries import deliveries, questions
from storage.types import DeliveryState, Urgency

DIGEST_SIZE = 20  # what one Slack message holds
NOT_SENT = "Not sent: the question closed first."
OFF_THE_ROUTE = "The recipient is no longer on the question's route."


def fan_out(tx: Tx, question: Question, route: Route, names: Sequence[str], start: float) -> list[Delivery]:
    """Queue a question's first cards: one in each of the route's groups, and one to each person where there is none."""
    people = [tx.team.people[name] for name in names]
    planned = {p.name: quiet_hours.send_at(p, question.urgency, start, question.expires_at) for p in people}
    places = {person.name: _places(tx, person, route.only_at) for person in people}
    sent = []
    in_group: set[tuple[str, str]] = set()
    for channel, group in route.groups.items():
        members = [p for p in people if any(on == channel for on, _ in places[p.name])]
        served = [p for p in members if not planned[p.name][1]]  # the others get it in their digest
        if channel in tx.policy.channels and (served or not members or route.workspace == channel):
            due_at = min((planned[p.name][0] for p in served), default=start)
            sent.append(_add(tx, question, channel, group, served, due_at, digest=False))
            in_group |= {(channel, person.name) for person in served}
    for person in people:
        due_at, in_digest = planned[person.name]
        for channel, address in places[person.name]:
            if (channel, person.name) not in in_group:
                sent.append(_add(tx, question, channel, address, [person], due_at, digest=in_digest))
    return sent


def reach(tx: Tx, question: Question, people: Iterable[Person]) -> None:
    """Ask more people, directly: they may not be in the route's group. A copy that waits for a digest leaves it."""
    existing = {(d.channel, d.address): d for d in deliveries.of_question(tx.conn, question.id)}
    for person in people:
        due_at = tx.now if question.urgency == Urgency.BLOCKING else quiet_hours.after_quiet(person, tx.now)
        for each in _places(tx, person, None):
            delivery = existing.get(each)
            if delivery is None:
                _add(tx, question, *each, [person], due_at, digest=False)
            elif delivery.digest and delivery.state == DeliveryState.QUEUED and delivery.due_at > due_at:
                alone = deliveries.change(tx.conn, delivery.id, card_id=delivery.id, digest=False, due_at=due_at)
                _queue_send(tx, alone, question)


def _places(tx: Tx, person: Person, only_at: Collection[tuple[str, str]] | None) -> list[tuple[str, str]]:
    """The channels that are on, each with the address at which this person gets a card."""
    if only_at is None:
        return [(channel, person.addresses[channel]) for channel in tx.policy.channels if channel in person.addresses]
    return [(c, a) for c in tx.policy.channels for a in person.addresses_on(c) if place(c, a) in only_at]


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
        if delivery.error != outbox.SET_ASIDE:  # or it would bring the process down again
            send_again(tx, delivery)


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
    tx: Tx, delivery_id: str, purpose: str, text: str, in_reply_to: str | None, read_back: str | None = None
) -> None:
    """Queue the reply to a person's own message. They are waiting for it, so it does not queue behind cards."""
    delivery = deliveries.get(tx.conn, delivery_id)
    payload: outbox.NoteJob = {"delivery": delivery.id, "text": text, "in_reply_to": in_reply_to}
    if read_back:
        payload["read_back"] = read_back
    lane = outbox.lane(delivery.channel, delivery.address, paced=False)
    outbox.queue(tx, outbox.NOTE, f"{delivery.id}:{purpose}", lane, payload)
