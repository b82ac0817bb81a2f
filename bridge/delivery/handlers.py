"""The outbox jobs that go to a channel. Each draws from the database as it is at that moment."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bridge.core import events
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.delivery.dispatcher import Handler, Record
from bridge.questions import cards, closing, followups
from bridge.questions.views import prompt_of, timezone_of
from channels.values import Card, Channel, DeliveryError, Note
from storage.models import Delivery, Job, Question
from storage.queries import deliveries, marks, questions


@dataclass(frozen=True, slots=True)
class _Drawn:
    card: Card
    placed: Sequence[Delivery]
    questions: Sequence[Question]


class CardHandlers:
    def __init__(self, core: Core, channels: Mapping[str, Channel]) -> None:
        self._core, self._channels = core, channels

    def handlers(self) -> dict[str, Handler]:
        return {
            "send": Handler(self._send, _send_failed, draws_present=True),
            "update": Handler(self._update, draws_present=True, overwrites=True),
            "note": Handler(self._note),
            "remind": Handler(self._remind),
        }

    def _channel(self, drawn: _Drawn) -> Channel:
        name = drawn.placed[0].channel
        if name not in self._channels:
            raise DeliveryError(f"The {name} channel is no longer set up.", permanent=True)
        return self._channels[name]

    async def _send(self, job: Job) -> Record:
        drawn = await self._core.read_by_key(_to_send, job)
        message_id = await self._channel(drawn).send(drawn.card) if drawn else None
        return lambda tx: _sent(tx, job, drawn, message_id)

    async def _update(self, job: Job) -> None:
        def load(tx: Tx) -> _Drawn | None:
            return _draw(tx, [d for d in deliveries.of_card(tx.conn, job.payload["card"]) if d.state == "sent"])

        if drawn := await self._core.read_by_key(load):
            await self._channel(drawn).update(drawn.card)

    async def _note(self, job: Job) -> None:
        if drawn := await self._core.read_by_key(_thread_of, job):
            note = Note(id=_note_id(job), text=job.payload["text"], in_reply_to=job.payload["in_reply_to"])
            await self._channel(drawn).note(drawn.card, note)

    async def _remind(self, job: Job) -> None:
        if reminder := await self._core.read_by_key(_reminder, job):
            drawn, note = reminder
            await self._channel(drawn).note(drawn.card, note)


def _draw(tx: Tx, placed: Sequence[Delivery], job: Job | None = None) -> _Drawn | None:
    if not placed:
        return None
    asked = [questions.get(tx.conn, delivery.question_id) for delivery in placed]
    first = placed[0]
    card = Card(
        id=first.card_id,
        address=first.address,
        prompts=tuple(prompt_of(question) for question in asked),
        tokens=tuple(tx.tokens.reply(delivery.id) for delivery in placed) if first.channel == "email" else (),
        digest=first.digest,
        mentions=_slack_ids(tx, first.people) if asked[0].urgency == "blocking" else (),
        timezone=timezone_of(tx, first),
        message_id=first.message_id,
        maybe_sent_since=min(first.due_at, job.created_at) if job and job.unsure else None,
    )
    return _Drawn(card, placed, asked)


def _slack_ids(tx: Tx, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(person.slack for name in names if (person := tx.team.find(name)) and person.slack)


def _has_left(tx: Tx, delivery: Delivery) -> bool:
    """Whether the card is for one person, who is no longer on the team."""
    return (delivery.channel == "email" or delivery.address[0] in "UW") and tx.team.find(delivery.address) is None


def _to_send(tx: Tx, job: Job) -> _Drawn | None:
    """A question that has closed is not worth anyone's attention, unless its card may be out there already."""
    queued = [d for d in deliveries.of_card(tx.conn, job.payload["card"]) if d.state == "queued"]
    if queued and _has_left(tx, queued[0]):
        raise DeliveryError("The recipient is no longer on the team.", permanent=True)
    drawn = _draw(tx, queued, job)
    if drawn is None or (job.unsure and queued[0].channel == "slack"):
        return drawn
    still_open = [d for d, question in zip(queued, drawn.questions, strict=True) if question.closed_at is None]
    return drawn if len(still_open) == len(queued) else _draw(tx, still_open, job)


def _sent(tx: Tx, job: Job, drawn: _Drawn | None, message_id: str | None) -> None:
    versions = {question.id: question.version for question in drawn.questions} if drawn else {}
    for delivery in deliveries.of_card(tx.conn, job.payload["card"]):
        if delivery.state != "queued":
            continue
        question = questions.get(tx.conn, delivery.question_id)
        if question.id in versions:
            deliveries.update(tx.conn, delivery.id, state="sent", error=None, message_id=message_id)
            events.record(
                tx, "delivered", question, channel=delivery.channel, to=delivery.address, people=delivery.people
            )
            # The question may have moved on while the card was under way, or the card was found from an earlier try.
            if job.unsure or question.version != versions[question.id]:
                cards.redraw(tx, delivery)
            if question.closed_at is not None:
                closing.tell_outcome(tx, question, delivery)
        elif question.closed_at is not None:
            deliveries.update(tx.conn, delivery.id, state="failed", error=delivery.error or cards.NOT_SENT)


def _send_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    for delivery in deliveries.of_card(tx.conn, job.payload["card"]):
        if delivery.state == "queued" and final:
            _fail(tx, delivery, str(error))
        elif delivery.state == "queued":
            deliveries.update(tx.conn, delivery.id, error=str(error))


def bounced(tx: Tx, delivery_id: str, reason: str, key: str) -> None:
    delivery = deliveries.get(tx.conn, delivery_id)
    if marks.first_time(tx.conn, key, tx.now, delivery.question_id):
        for part in deliveries.of_card(tx.conn, delivery.card_id):
            # A quick bounce can come before the send is recorded. A late one is about a note, not the question.
            if part.state != "failed" and questions.get(tx.conn, part.question_id).closed_at is None:
                _fail(tx, part, reason)


def _fail(tx: Tx, delivery: Delivery, reason: str) -> None:
    deliveries.update(tx.conn, delivery.id, state="failed", error=reason)
    question = questions.get(tx.conn, delivery.question_id)
    events.record(tx, "delivery_failed", question, channel=delivery.channel, to=delivery.address, error=reason)
    followups.escalate_if_unreached(tx, question.id)


def _thread_of(tx: Tx, job: Job) -> _Drawn | None:
    delivery = deliveries.find(tx.conn, job.payload["delivery"])
    return _draw(tx, [delivery], job) if delivery and not _has_left(tx, delivery) else None


def _reminder(tx: Tx, job: Job) -> tuple[_Drawn, Note] | None:
    """Checked at the last moment, so that no reminder follows an outcome or a vote."""
    drawn = _thread_of(tx, job)
    if drawn is None or drawn.questions[0].closed_at is not None:
        return None
    question = drawn.questions[0]
    people = [tx.team.find(name) or Person(name, slack=name) for name in job.payload["people"]]
    people = [person for person in people if followups.is_awaited(tx, question, person)]
    if not people:
        return None
    mention = question.urgency == "blocking" or job.payload.get("asked_for")
    card = replace(drawn.card, mentions=tuple(p.slack for p in people if p.slack and mention))
    names = ", ".join(person.name for person in people if person.in_file)
    text = f"Reminder: {events.ref(question)} is still waiting for {names or 'an answer'}."
    return replace(drawn, card=card), Note(id=_note_id(job), text=text, reminder=True)


def _note_id(job: Job) -> str:
    """The same on every attempt, so that a mail client can drop a second copy."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{job.key}:{job.id}").hex
