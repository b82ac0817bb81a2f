"""The outbox jobs that go to a channel. Each draws from the database as it is at that moment."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bridge.core import events, outbox
from bridge.core.team import Person, unnamed
from bridge.core.transaction import Core, Tx
from bridge.delivery import uploads
from bridge.delivery.dispatcher import Handler, Record
from bridge.inbox import sign_in
from bridge.questions import cards, closing, followups, hand_overs, offers
from bridge.questions.views import read_back_of, timezone_of
from channels import traits
from channels.protocol import Channel
from channels.text import wording
from channels.values import Card, DeliveryError, Note
from storage.models import Delivery, Job, Question
from storage.queries import deliveries, marks, questions
from storage.types import DeliveryState, Urgency

REDRAW_FOR = 90 * 86_400  # a card with live buttons misleads for as long as it stands
HAND_BACK_AFTER = 300  # seconds of retrying, after which whoever handed a question over is told


@dataclass(frozen=True, slots=True)
class _Drawn:
    card: Card
    placed: Sequence[Delivery]
    questions: Sequence[Question]


class CardHandlers:
    """Runs the jobs that go to a channel: cards, their redrawing, notes, reminders and sign-in links."""

    def __init__(self, core: Core, channels: Mapping[str, Channel]) -> None:
        self._core, self._channels = core, channels

    def handlers(self) -> dict[str, Handler]:
        return {
            outbox.SEND.name: Handler(self._send, _send_failed, draws_present=True, failed_late=_sent_perhaps),
            outbox.UPDATE.name: Handler(
                self._update, _update_failed, draws_present=True, overwrites=True, give_up_after=REDRAW_FOR
            ),
            outbox.NOTE.name: Handler(self._note),
            outbox.REMIND.name: Handler(self._remind, _reminder_failed),
            outbox.UPLOAD.name: uploads.handler(self._core, self._channels),
            outbox.SIGN_IN.name: Handler(self._send_sign_in_link),
        }

    def _channel(self, drawn: _Drawn) -> Channel:
        name = drawn.placed[0].channel
        if name not in self._channels:
            raise DeliveryError(f"The {name} channel is no longer set up.", permanent=True)
        return self._channels[name]

    async def _send(self, job: Job) -> Record:
        drawn = await self._core.read_by_key(_to_send, job)
        if drawn is None:
            return lambda tx: _sent(tx, job, None, None)
        channel = self._channel(drawn)
        found = await channel.find(drawn.card) if job.unsure else []
        if not found and all(question.closed_at is not None for question in drawn.questions):
            return lambda tx: _sent(tx, job, None, None)
        message_id = found[0] if found else await channel.send(drawn.card)

        def record(tx: Tx) -> None:
            _sent(tx, job, drawn, message_id)
            tx.after_commit.append(partial(channel.now_known, drawn.card, message_id))

        return record

    async def _update(self, job: Job) -> Record | None:
        drawn = await self._core.read_by_key(lambda tx: _draw(tx, _standing(tx, job)))
        if drawn is None:
            return None
        channel, first = self._channel(drawn), drawn.placed[0]
        for message_id in (first.message_id, *(first.twins or ())):
            await channel.update(replace(drawn.card, message_id=message_id))
        if first.unsure_since and any(question.closed_at is not None for question in drawn.questions):
            for message_id in await channel.find(replace(drawn.card, maybe_sent_since=first.unsure_since)):
                if message_id not in (first.message_id, *(first.twins or ())):
                    await channel.update(replace(drawn.card, message_id=message_id))
        return partial(_redrawn, job=job) if any(delivery.error for delivery in drawn.placed) else None

    async def _note(self, job: Job) -> None:
        payload = outbox.NOTE.payload(job)
        if drawn := await self._core.read_by_key(_thread_of, payload["delivery"], job):
            note = Note(id=_note_id(job), text=payload["text"], in_reply_to=payload["in_reply_to"])
            if "read_back" in payload:
                reply = next((r for r in drawn.questions[0].waiting or () if r["id"] == payload["read_back"]), None)
                if reply is None:  # another answer has replaced it
                    return
                note = replace(note, read_back=read_back_of(drawn.card.prompt, reply))
            await self._channel(drawn).note(drawn.card, note)

    async def _remind(self, job: Job) -> None:
        if reminder := await self._core.read_by_key(_reminder, job):
            drawn, note = reminder
            await self._channel(drawn).note(drawn.card, note)

    async def _send_sign_in_link(self, job: Job) -> None:
        """Make the link only as it is sent, so that the outbox never holds one."""
        name, payload = outbox.channel_of(job.lane), outbox.SIGN_IN.payload(job)
        person = self._core.team.find(payload["person"])
        if person and name in person.addresses and name in self._channels:
            link = sign_in.sign_in_link(
                self._core, person, then=payload.get("next"), at_once=self._core.policy.is_local
            )
            await self._channels[name].send_sign_in_link(person.addresses[name], link)


def _draw(tx: Tx, placed: Sequence[Delivery], job: Job | None = None) -> _Drawn | None:
    if not placed:
        return None
    asked = [questions.get(tx.conn, delivery.question_id) for delivery in placed]
    first = placed[0]
    person = tx.team.at(first.channel, first.address)
    card = Card(
        id=first.card_id,
        address=first.address,
        prompts=tuple(offers.prompt_for(tx, question, person) for question in asked),
        tokens=tuple(tx.tokens.reply(delivery.id) for delivery in placed)
        if traits(first.channel).needs_reply_token
        else (),
        digest=first.digest,
        recipients=tuple(first.people),
        mentions=_mentions(first.channel, filter(None, map(tx.team.find, first.people)))
        if asked[0].urgency == Urgency.BLOCKING
        else (),
        timezone=timezone_of(tx, first),
        handed_by=first.handed_by,
        message_id=first.message_id,
        maybe_sent_since=min(first.due_at, job.created_at) if job and job.unsure else None,
    )
    return _Drawn(card, placed, asked)


def _mentions(channel: str, people: Iterable[Person]) -> tuple[str, ...]:
    return tuple(p.addresses[channel] for p in people if channel in p.addresses) if traits(channel).can_mention else ()


def _has_left(tx: Tx, delivery: Delivery) -> bool:
    """Whether the card is for one person, who is no longer on the team."""
    return traits(delivery.channel).is_personal(delivery.address) and not tx.team.at(delivery.channel, delivery.address)


def _to_send(tx: Tx, job: Job) -> _Drawn | None:
    """Draw a queued card. A closed question is left out, unless its card may have been posted already."""
    queued = [
        d for d in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]) if d.state == DeliveryState.QUEUED
    ]
    if queued and _has_left(tx, queued[0]):
        raise DeliveryError("The recipient is no longer on the team.", permanent=True)
    drawn = _draw(tx, queued, job)
    if drawn is None or (job.unsure and traits(queued[0].channel).can_find_sent_card):
        return drawn
    still_open = [d for d, question in zip(queued, drawn.questions, strict=True) if question.closed_at is None]
    return drawn if len(still_open) == len(queued) else _draw(tx, still_open, job)


def _sent(tx: Tx, job: Job, drawn: _Drawn | None, message_id: str | None) -> None:
    versions = {question.id: question.version for question in drawn.questions} if drawn else {}
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        can_find = traits(delivery.channel).can_find_sent_card
        if can_find and message_id and delivery.state == DeliveryState.SENT and message_id != delivery.message_id:
            # This replica had stalled, and another has posted the card meanwhile.
            deliveries.add_twin(tx.conn, delivery, message_id, tx.now)
            cards.redraw(tx, delivery)
        was_given_up = can_find and delivery.state == DeliveryState.FAILED and delivery.question_id in versions
        if delivery.state != DeliveryState.QUEUED and not was_given_up:
            continue
        question = questions.get(tx.conn, delivery.question_id)
        if question.id in versions:
            since = min(delivery.due_at, job.created_at) if job.unsure and can_find else None
            deliveries.update(
                tx.conn, delivery.id, state=DeliveryState.SENT, error=None, message_id=message_id, unsure_since=since
            )
            events.record(
                tx, "delivered", question, channel=delivery.channel, to=delivery.address, people=delivery.people
            )
            if traits(delivery.channel).uploads_files:
                uploads.queue(tx, delivery, question)
            # The question may have moved on while the card was under way, or the card was found from an earlier try.
            if job.unsure or question.version != versions[question.id]:
                cards.redraw(tx, delivery)
            if question.closed_at is not None:
                closing.tell_outcome(tx, question, delivery)
        elif question.closed_at is not None:
            deliveries.update(tx.conn, delivery.id, state=DeliveryState.FAILED, error=delivery.error or cards.NOT_SENT)


def _sent_perhaps(tx: Tx, job: Job) -> None:
    """Look again for copies of a card, since a replica that had stalled may have posted one just now."""
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        if traits(delivery.channel).can_find_sent_card and delivery.state == DeliveryState.SENT:
            deliveries.update(tx.conn, delivery.id, unsure_since=min(delivery.due_at, job.created_at))
            cards.redraw(tx, delivery)
        elif traits(delivery.channel).can_find_sent_card and delivery.error == cards.NOT_SENT:
            cards.send_again(tx, delivery)  # for a closed question, that only looks


def _standing(tx: Tx, job: Job) -> list[Delivery]:
    return [d for d in deliveries.of_card(tx.conn, outbox.UPDATE.payload(job)["card"]) if d.state == DeliveryState.SENT]


def _update_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    """Show on the delivery, and once in the log, that its card is out of date."""
    problem = f"The card is out of date, and {'cannot' if final else 'could not yet'} be redrawn. {error}"
    for delivery in _standing(tx, job):
        if final or delivery.error is None:
            question = questions.get(tx.conn, delivery.question_id)
            events.record(tx, "redraw_failed", question, channel=delivery.channel, to=delivery.address, error=problem)
        deliveries.update(tx.conn, delivery.id, error=problem)


def _redrawn(tx: Tx, job: Job) -> None:
    for delivery in _standing(tx, job):
        deliveries.update(tx.conn, delivery.id, error=None)


def _send_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        if delivery.state == DeliveryState.QUEUED and final:
            _fail(tx, delivery, str(error))
        elif delivery.state == DeliveryState.QUEUED:
            deliveries.update(tx.conn, delivery.id, error=str(error))
            if delivery.error is None:
                question, place = questions.get(tx.conn, delivery.question_id), _place(delivery)
                events.record(tx, "delivery_delayed", question, **place, error=str(error))
            if delivery.handed_by and _is_overdue(tx, job):
                hand_overs.did_not_arrive(tx, delivery, str(error))


def _reminder_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    payload = outbox.REMIND.payload(job)
    delivery = deliveries.find(tx.conn, payload["delivery"])
    if delivery and (final or job.attempts == 1):
        question = questions.get(tx.conn, delivery.question_id)
        events.record(tx, "reminder_failed", question, **_place(delivery), error=str(error), final=final)
    if delivery and "handed_by" in payload and (final or _is_overdue(tx, job)):
        hand_overs.did_not_arrive(tx, delivery, str(error))


def _is_overdue(tx: Tx, job: Job) -> bool:
    return tx.now - (job.first_tried_at or tx.now) >= HAND_BACK_AFTER


def _place(delivery: Delivery) -> dict[str, str]:
    return {"channel": delivery.channel, "to": delivery.address}


def bounced(tx: Tx, delivery_id: str, reason: str, key: str) -> None:
    delivery = deliveries.get(tx.conn, delivery_id)
    if marks.first_time(tx.conn, key, tx.now, delivery.question_id):
        for part in deliveries.of_card(tx.conn, delivery.card_id):
            # A quick bounce can come before the send is recorded. A late one is about a note, not the question.
            if part.state != DeliveryState.FAILED and questions.get(tx.conn, part.question_id).closed_at is None:
                _fail(tx, part, reason)


def _fail(tx: Tx, delivery: Delivery, reason: str) -> None:
    deliveries.update(tx.conn, delivery.id, state=DeliveryState.FAILED, error=reason)
    question = questions.get(tx.conn, delivery.question_id)
    events.record(tx, "delivery_failed", question, channel=delivery.channel, to=delivery.address, error=reason)
    if delivery.handed_by:
        hand_overs.did_not_arrive(tx, delivery, reason)
    followups.escalate_if_unreached(tx, question.id)


def _thread_of(tx: Tx, delivery_id: str, job: Job) -> _Drawn | None:
    delivery = deliveries.find(tx.conn, delivery_id)
    return _draw(tx, [delivery], job) if delivery and not _has_left(tx, delivery) else None


def _reminder(tx: Tx, job: Job) -> tuple[_Drawn, Note] | None:
    """Draw a reminder for those who are still awaited at this last moment, so that none follows a vote."""
    payload = outbox.REMIND.payload(job)
    drawn = _thread_of(tx, payload["delivery"], job)
    if drawn is None or drawn.questions[0].closed_at is not None:
        return None
    question, channel = drawn.questions[0], drawn.placed[0].channel
    people = [tx.team.find(name) or unnamed(channel, name) for name in payload["people"]]
    people = [person for person in people if followups.is_awaited(tx, question, person)]
    if not people:
        return None
    mention = question.urgency == Urgency.BLOCKING or payload.get("asked_for") or "handed_by" in payload
    card = replace(drawn.card, mentions=_mentions(channel, people) if mention else ())
    names, ref = ", ".join(person.name for person in people if person.in_file), events.ref(question)
    text = f"Reminder: {ref} is still waiting for {names or 'an answer'}."
    if giver := payload.get("handed_by"):
        text = wording.handed(giver, card.prompt)
    elif card.handed_by:
        text += f" {wording.handed(card.handed_by, card.prompt)}"
    return replace(drawn, card=card), Note(id=_note_id(job), text=payload.get("text", text), reminder=True)


def _note_id(job: Job) -> str:
    """Name a note. It is the same on every attempt, so that a mail client can drop a second copy."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{job.key}:{job.id}").hex
