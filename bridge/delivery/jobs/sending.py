"""What the jobs that go to a channel share. Each draws its card from the database as it is at that moment."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bridge.core import access
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import offers
from bridge.questions.views import timezone_of, vote_of
from channels import traits
from channels.protocol import Channel
from channels.values import Card, DeliveryError, Prompt
from storage.models import Delivery, Job, Question
from storage.queries import questions
from storage.types import Urgency

HAND_BACK_AFTER = 300  # seconds of retrying, after which whoever handed a question over is told


@dataclass(frozen=True, slots=True)
class Drawn:
    """A card, with the deliveries and the questions that it shows. Only a digest has more than one of each."""

    card: Card
    placed: Sequence[Delivery]
    questions: Sequence[Question]


def draw(tx: Tx, placed: Sequence[Delivery], job: Job | None = None) -> Drawn | None:
    if not placed:
        return None
    asked = [questions.get(tx.conn, delivery.question_id) for delivery in placed]
    first = placed[0]
    person = tx.team.at(first.channel, first.address)
    recipients = access.still_on(tx.team, asked[0], first.people)
    awaited = [each for each in recipients if not vote_of(asked[0], each)]
    needs_tokens, is_blocking = traits(first.channel).needs_reply_token, asked[0].urgency == Urgency.BLOCKING
    card = Card(
        id=first.card_id,
        address=first.address,
        prompts=tuple(_prompt_at(tx, *each, person) for each in zip(asked, placed, strict=True)),
        tokens=tuple(tx.tokens.reply(delivery.id) for delivery in placed) if needs_tokens else (),
        digest=first.digest,
        recipients=tuple(each.name for each in recipients),
        mentions=mentions_of(first.channel, awaited) if is_blocking else (),
        timezone=timezone_of(tx, first),
        handed_by=first.handed_by,
        without_files=any(delivery.without_files for delivery in placed),
        message_id=first.message_id,
        maybe_sent_since=min(first.due_at, job.created_at) if job and job.unsure else None,
    )
    return Drawn(card, placed, asked)


def _prompt_at(tx: Tx, question: Question, delivery: Delivery, person: Person | None) -> Prompt:
    prompt = offers.prompt_for(tx, question, person)
    return prompt if access.reaches(tx.team, question, delivery) else prompt.out_of_reach(tx.now)


def channel_of(channels: Mapping[str, Channel], delivery: Delivery) -> Channel:
    if delivery.channel not in channels:
        raise DeliveryError(f"The {delivery.channel} channel is no longer set up.", permanent=True)
    return channels[delivery.channel]


def mentions_of(channel: str, people: Iterable[Person]) -> tuple[str, ...]:
    return tuple(p.addresses[channel] for p in people if channel in p.addresses) if traits(channel).can_mention else ()


def is_reached(tx: Tx, delivery: Delivery) -> bool:
    return access.reaches(tx.team, questions.get(tx.conn, delivery.question_id), delivery)


def is_overdue(tx: Tx, job: Job) -> bool:
    """Say whether a hand-over has been retried for so long that its giver should be told."""
    return tx.now - (job.first_tried_at or tx.now) >= HAND_BACK_AFTER


def note_id(job: Job) -> str:
    """Name a note. It is the same on every attempt, so that a mail client can drop a second copy."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{job.key}:{job.id}").hex
