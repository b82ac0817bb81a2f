"""The outbox's jobs that send and redraw cards, and the table of all jobs that go to a channel."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from bridge.core import events, outbox
from bridge.core.event_types.deliveries import Delivered, DeliveryDelayed, DeliveryFailed, RedrawFailed
from bridge.core.transaction import Core, Tx
from bridge.delivery.dispatcher import Handler, Record
from bridge.delivery.jobs import early_replies, fallbacks, messages, uploads
from bridge.delivery.jobs.notes import NoteHandlers
from bridge.delivery.jobs.sending import Drawn, channel_of, draw, is_overdue, is_reached
from bridge.messages import threads
from bridge.questions import cards, closing
from bridge.questions.deadlines import escalation, hand_overs
from bridge.questions.views import is_wanted
from channels import traits
from channels.protocol import Channel
from channels.values import Card, CardDeleted, DeliveryError
from storage.models import Delivery, Job
from storage.queries import deliveries, marks, questions
from storage.types import DeliveryState, UnsentCause

REDRAW_FOR = 90 * 86_400  # a card with live buttons misleads for as long as it stands


class CardHandlers:
    """Sends and redraws cards. `handlers` adds the other jobs that go to a channel."""

    def __init__(self, core: Core, channels: Mapping[str, Channel]) -> None:
        self._core, self._channels = core, channels

    def handlers(self) -> dict[str, Handler]:
        return {
            outbox.SEND.name: Handler(
                self._send, _send_failed, draws_present=True, failed_late=_sent_perhaps, takes_turns=True
            ),
            outbox.UPDATE.name: Handler(
                self._update, _update_failed, draws_present=True, overwrites=True, give_up_after=REDRAW_FOR
            ),
            outbox.READ.name: early_replies.handler(self._channels),
            outbox.UPLOAD.name: uploads.handler(self._core, self._channels),
            outbox.MESSAGE.name: messages.handler(self._core, self._channels),
            **NoteHandlers(self._core, self._channels).handlers(),
        }

    async def _send(self, job: Job) -> Record:
        drawn = await self._core.read_by_key(_to_send, job)
        if drawn is None:
            return lambda tx: _sent(tx, job, None, None)
        channel = channel_of(self._channels, drawn.placed[0])
        async with channel.turn(drawn.card) as has_waited:
            return await self._post(channel, job, await self._core.read_by_key(_to_send, job) if has_waited else drawn)

    async def _post(self, channel: Channel, job: Job, drawn: Drawn | None) -> Record:
        if drawn is None:
            return lambda tx: _sent(tx, job, None, None)
        found = await channel.find(drawn.card) if job.unsure else []
        if not found and all(prompt.outcome and not prompt.is_notice for prompt in drawn.card.prompts):
            return lambda tx: _sent(tx, job, None, None)
        message_id = found[0] if found else await channel.send(drawn.card)

        def record(tx: Tx) -> None:
            _sent(tx, job, drawn, message_id)
            if message_id and channel.may_have_replies(drawn.card, message_id):
                early_replies.queue(tx, drawn.placed[0], message_id)
            tx.after_commit.append(partial(channel.now_known, drawn.card, message_id))

        return record

    async def _update(self, job: Job) -> Record | None:
        drawn = await self._core.read_by_key(lambda tx: draw(tx, _standing(tx, job)))
        if drawn is None:
            return None
        channel, first = channel_of(self._channels, drawn.placed[0]), drawn.placed[0]
        stands = [await _redraw(channel, drawn.card, each) for each in (first.message_id, *(first.twins or ()))]
        if first.unsure_since and any(question.closed_at is not None for question in drawn.questions):
            for message_id in await channel.find(replace(drawn.card, maybe_sent_since=first.unsure_since)):
                if message_id not in (first.message_id, *(first.twins or ())):
                    await _redraw(channel, drawn.card, message_id)
        if not any(stands):
            return partial(_deleted, job=job)
        return partial(_redrawn, job=job) if any(delivery.error for delivery in drawn.placed) else None


async def _redraw(channel: Channel, card: Card, message_id: str | None) -> bool:
    """Redraw one copy of a card, and say whether it is still there."""
    try:
        await channel.update(replace(card, message_id=message_id))
    except CardDeleted:
        return False
    return True


def _to_send(tx: Tx, job: Job) -> Drawn | None:
    """Draw a queued card. A closed question is left out, unless its card may have been posted already."""
    queued = [
        d for d in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]) if d.state == DeliveryState.QUEUED
    ]
    reached = [delivery for delivery in queued if is_reached(tx, delivery)]
    if queued and not reached:
        raise outbox.Unsent(UnsentCause.OFF_THE_ROUTE)
    queued = reached
    drawn = draw(tx, queued, job)
    if drawn is None or (job.unsure and traits(queued[0].channel).can_find_sent_card):
        return drawn
    still_open = [d for d, question in zip(queued, drawn.questions, strict=True) if is_wanted(tx, question)]
    return drawn if len(still_open) == len(queued) else draw(tx, still_open, job)


def _sent(tx: Tx, job: Job, drawn: Drawn | None, message_id: str | None) -> None:
    versions = {question.id: question.version for question in drawn.questions} if drawn else {}
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        can_find = traits(delivery.channel).can_find_sent_card
        if can_find and message_id and delivery.state == DeliveryState.SENT and message_id != delivery.message_id:
            # This replica had stalled, and another has posted the card meanwhile.
            deliveries.add_twin(tx.conn, delivery, message_id)
            cards.redraw(tx, delivery)
        was_given_up = can_find and delivery.state == DeliveryState.FAILED and delivery.question_id in versions
        if delivery.state != DeliveryState.QUEUED and not was_given_up:
            continue
        if drawn and delivery.without_files and not drawn.card.without_files:  # it has bounced already
            continue
        question = questions.get(tx.conn, delivery.question_id)
        if question.id in versions:
            since = min(delivery.due_at, job.created_at) if job.unsure and can_find else None
            deliveries.update(
                tx.conn, delivery.id, state=DeliveryState.SENT, error=None, message_id=message_id, unsure_since=since
            )
            events.record(
                tx, question, Delivered(channel=delivery.channel, to=delivery.address, people=delivery.people)
            )
            if traits(delivery.channel).uploads_files:
                uploads.queue(tx, delivery, question.attachments or ())
            threads.follow_card(tx, question, delivery)
            # The question may have moved on while the card was under way, or the card was found from an earlier try.
            if job.unsure or question.version != versions[question.id]:
                cards.redraw(tx, delivery)
            if question.closed_at is not None:
                closing.tell_outcome(tx, question, delivery)
        elif not is_wanted(tx, question):
            cards.give_up_as_closed(tx, delivery)
        elif not is_reached(tx, delivery):  # it was left out of a digest
            _fail(tx, delivery, outbox.Unsent(UnsentCause.OFF_THE_ROUTE))


def _sent_perhaps(tx: Tx, job: Job) -> None:
    """Look again for copies of a card, since a replica that had stalled may have posted one just now."""
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        if traits(delivery.channel).can_find_sent_card and delivery.state == DeliveryState.SENT:
            deliveries.update(tx.conn, delivery.id, unsure_since=min(delivery.due_at, job.created_at))
            cards.redraw(tx, delivery)
        elif traits(delivery.channel).can_find_sent_card and delivery.cause == UnsentCause.CLOSED_FIRST:
            cards.send_again(tx, delivery)  # for a closed question, that only looks


def _standing(tx: Tx, job: Job) -> list[Delivery]:
    return [d for d in deliveries.of_card(tx.conn, outbox.UPDATE.payload(job)["card"]) if d.state == DeliveryState.SENT]


def _update_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    """Show on the delivery, and once in the log, that its card is out of date."""
    problem = f"The card is out of date, and {'cannot' if final else 'could not yet'} be redrawn. {error}"
    for delivery in _standing(tx, job):
        if final or delivery.error is None:
            question = questions.get(tx.conn, delivery.question_id)
            events.record(tx, question, RedrawFailed(channel=delivery.channel, to=delivery.address, error=problem))
        deliveries.update(tx.conn, delivery.id, error=problem)
        if final or fallbacks.has_lasted(tx, job, error):
            fallbacks.mail_instead(tx, delivery)


def _deleted(tx: Tx, job: Job) -> None:
    for delivery in _standing(tx, job):
        deliveries.update(tx.conn, delivery.id, error=str(CardDeleted()))
        fallbacks.mail_instead(tx, delivery)


def _redrawn(tx: Tx, job: Job) -> None:
    for delivery in _standing(tx, job):
        deliveries.update(tx.conn, delivery.id, error=None)


def _send_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    for delivery in deliveries.of_card(tx.conn, outbox.SEND.payload(job)["card"]):
        if delivery.state == DeliveryState.QUEUED and final:
            _fail(tx, delivery, error)
        elif delivery.state == DeliveryState.QUEUED:
            deliveries.update(tx.conn, delivery.id, error=str(error))
            if delivery.error is None:
                question = questions.get(tx.conn, delivery.question_id)
                events.record(
                    tx, question, DeliveryDelayed(channel=delivery.channel, to=delivery.address, error=str(error))
                )
            if not fallbacks.is_a_short_wait(tx, job, error):
                fallbacks.mail_instead(tx, delivery)
            if delivery.handed_by and is_overdue(tx, job):
                hand_overs.did_not_arrive(tx, delivery, str(error))


def bounced(tx: Tx, delivery_id: str, reason: str, key: str) -> None:
    delivery = deliveries.get(tx.conn, delivery_id)
    if marks.first_time(tx.conn, key, tx.now, delivery.question_id):
        parts = deliveries.of_card(tx.conn, delivery.card_id)
        has_files = any(questions.get(tx.conn, part.question_id).attachments for part in parts)
        may_be_a_file = has_files and not any(part.without_files for part in parts)
        for part in parts:
            # A quick bounce can come before the send is recorded. A late one is about a note, not the question.
            question = questions.get(tx.conn, part.question_id)
            if part.state == DeliveryState.FAILED or not is_wanted(tx, question):
                continue
            if may_be_a_file:
                error = f"{reason} It is sent again without its files."
                cards.send_again(tx, deliveries.change(tx.conn, part.id, without_files=True, error=error))
                events.record(tx, question, DeliveryDelayed(channel=part.channel, to=part.address, error=error))
            else:
                _fail(tx, part, DeliveryError(reason))


def _fail(tx: Tx, delivery: Delivery, error: DeliveryError) -> None:
    cards.give_up(tx, delivery, error)
    reason = str(error)
    question = questions.get(tx.conn, delivery.question_id)
    events.record(tx, question, DeliveryFailed(channel=delivery.channel, to=delivery.address, error=reason))
    fallbacks.mail_instead(tx, deliveries.get(tx.conn, delivery.id))
    if delivery.handed_by:
        hand_overs.did_not_arrive(tx, delivery, reason)
    escalation.escalate_if_unreached(tx, question.id)
    if not is_wanted(tx, question):
        cards.look_for_set_aside(tx, deliveries.get(tx.conn, delivery.id))
