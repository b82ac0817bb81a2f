"""Queueing cards, their redrawing and the notes in their threads."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from bridge.core import outbox, quiet_hours
from bridge.core.signing import hash_secret
from bridge.core.team import Person, Route
from bridge.core.transaction import Tx
from storage.models import Delivery, Question
from storage.queries import deliveries, questions

DIGEST_SIZE = 20  # what one Slack message holds
NOT_SENT = "Not sent: the question closed first."


def fan_out(tx: Tx, question: Question, route: Route, names: Sequence[str], start: float) -> list[Delivery]:
    """The first cards of a question: the route's channel or each person's DM, and each person's mail."""
    people = [tx.team.people[name] for name in names]
    planned = {p.name: quiet_hours.send_at(p, question.urgency, start, question.expires_at) for p in people}
    sent = []
    in_channel: list[Person] = []
    if route.slack_channel and "slack" in tx.policy.channels:
        on_slack = [p for p in people if p.slack and (route.only_at is None or p.slack in route.only_at)]
        in_channel = [p for p in on_slack if not planned[p.name][1]]
        if in_channel or not on_slack or route.workspace:
            due_at = min((planned[p.name][0] for p in in_channel), default=start)
            sent.append(_add(tx, question, "slack", route.slack_channel, in_channel, due_at, digest=False))
    for person in people:
        due_at, in_digest = planned[person.name]
        for channel, address in _places(tx, person, route.only_at):
            if channel != "slack" or person not in in_channel:
                sent.append(_add(tx, question, channel, address, [person], due_at, digest=in_digest))
    return sent


def reach(tx: Tx, question: Question, people: Iterable[Person]) -> None:
    """Ask more people, directly: they may not be in the route's channel."""
    existing = {(delivery.channel, delivery.address) for delivery in deliveries.of_question(tx.conn, question.id)}
    for person in people:
        due_at = tx.now if question.urgency == "blocking" else quiet_hours.after_quiet(person, tx.now)
        for place in _places(tx, person, None):
            if place not in existing:
                _add(tx, question, *place, [person], due_at, digest=False)


def _places(tx: Tx, person: Person, only_at: frozenset[str] | None) -> list[tuple[str, str]]:
    places = [("slack", person.slack), ("email", person.email)]
    if only_at is not None:
        places = [(c, a) for c in ("slack", "email") for a in (person.slack, person.email, *person.aliases)]
        places = [(c, a) for c, a in places if a and ("@" in a) == (c == "email") and only_at & {a, a.lower()}]
    return [(channel, address) for channel, address in places if address and channel in tx.policy.channels]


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
        state="queued",
        due_at=due_at,
    )
    if channel == "email":
        deliveries.add_token(tx.conn, delivery_id, hash_secret(tx.tokens.reply(delivery_id)))
    _queue_send(tx, delivery, outbox.PRIORITY[question.urgency])
    return delivery


def _digest_id(tx: Tx, channel: str, address: str, due_at: float) -> str:
    part = 0
    while True:
        card_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"digest:{channel}:{address}:{due_at}:{part}"))
        if len(deliveries.of_card(tx.conn, card_id)) < DIGEST_SIZE:
            return card_id
        part += 1


def _queue_send(tx: Tx, delivery: Delivery, priority: int, *, unsure: bool = False) -> None:
    lane = outbox.lane(delivery.channel, delivery.address)
    due_at = max(delivery.due_at, tx.now)
    outbox.queue(
        tx, "send", delivery.card_id, lane, {"card": delivery.card_id}, priority=priority, due_at=due_at, unsure=unsure
    )


def send_again(tx: Tx, delivery: Delivery) -> None:
    """Give a failed delivery another go."""
    urgency = questions.get(tx.conn, delivery.question_id).urgency
    _queue_send(tx, deliveries.change(tx.conn, delivery.id, state="queued"), outbox.PRIORITY[urgency], unsure=True)


def send_failed_again(tx: Tx) -> None:
    for delivery in deliveries.of_open_questions(tx.conn, state="failed"):
        send_again(tx, delivery)


def change(tx: Tx, question: Question, **changes: Any) -> tuple[Question, list[Delivery]]:
    """Change something that the cards show, and redraw those that were sent."""
    question = questions.change(tx.conn, question.id, version=question.version + 1, **changes)
    placed = deliveries.of_question(tx.conn, question.id)
    for delivery in placed:
        if delivery.state == "sent":
            redraw(tx, delivery)
    return question, placed


def redraw(tx: Tx, delivery: Delivery) -> None:
    if delivery.channel == "slack":  # a mail cannot be changed; its links show the present
        lane = outbox.lane(delivery.channel, delivery.address, updates=True)
        outbox.queue(tx, "update", delivery.card_id, lane, {"card": delivery.card_id})


def note(tx: Tx, delivery: Delivery, purpose: str, text: str, *, in_reply_to: str | None = None) -> None:
    payload = {"delivery": delivery.id, "text": text, "in_reply_to": in_reply_to}
    outbox.queue(tx, "note", f"{delivery.id}:{purpose}", outbox.lane(delivery.channel, delivery.address), payload)
