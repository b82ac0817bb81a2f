"""The outbox's jobs that send a short message: a note or a reminder in a card's thread, or a sign-in link."""

from collections.abc import Mapping
from dataclasses import replace

from bridge.core import access, events, outbox
from bridge.core.event_types.deliveries import ReminderFailed
from bridge.core.team import unnamed
from bridge.core.transaction import Core, Tx
from bridge.delivery.dispatcher import Handler
from bridge.delivery.jobs import fallbacks
from bridge.delivery.jobs.sending import Drawn, channel_of, draw, is_overdue, is_reached, mentions_of, note_id
from bridge.inbox import sign_in
from bridge.questions import quiet
from bridge.questions.deadlines import hand_overs, reminders
from bridge.questions.views import read_back_of
from channels.protocol import Channel
from channels.text import wording
from channels.values import DeliveryError, Note, Offer
from storage.models import Job
from storage.queries import deliveries, questions
from storage.types import Urgency


class NoteHandlers:
    """Sends notes, reminders and sign-in links."""

    def __init__(self, core: Core, channels: Mapping[str, Channel]) -> None:
        self._core, self._channels = core, channels

    def handlers(self) -> dict[str, Handler]:
        return {
            outbox.NOTE.name: Handler(self._note),
            outbox.REMIND.name: Handler(self._remind, _reminder_failed, takes_turns=True),
            outbox.SIGN_IN.name: Handler(self._send_sign_in_link),
            outbox.TELL.name: Handler(self._tell),
        }

    async def _note(self, job: Job) -> None:
        payload = outbox.NOTE.payload(job)
        if drawn := await self._core.read_by_key(_thread_of, payload["delivery"], job):
            note = Note(id=note_id(job), text=payload["text"], in_reply_to=payload["in_reply_to"])
            if "offer" in payload and not drawn.card.prompt.outcome:
                note = replace(note, offer=Offer(**payload["offer"]))
            elif "offer" in payload:  # it would say that the question is still open
                return
            if "read_back" in payload:
                reply = next(
                    (r for r in drawn.questions[0].unconfirmed_replies or () if r["id"] == payload["read_back"]), None
                )
                if reply is None:  # another answer has replaced it
                    return
                note = replace(note, read_back=read_back_of(drawn.card.prompt, reply))
                if drawn.card.prompt.needs_proof:
                    note = replace(note, token=self._core.tokens.read_back(payload["delivery"], reply["id"]))
            await channel_of(self._channels, drawn.placed[0]).note(drawn.card, note)

    async def _remind(self, job: Job) -> None:
        reminder = await self._core.read_by_key(_reminder, job)
        if reminder is None:
            return
        channel = channel_of(self._channels, reminder[0].placed[0])
        async with channel.turn(reminder[0].card, is_reminder=True) as has_waited:
            if reminder := await self._core.read_by_key(_reminder, job) if has_waited else reminder:
                await channel.note(reminder[0].card, reminder[1])

    async def _tell(self, job: Job) -> None:
        payload = outbox.TELL.payload(job)
        if channel := self._channels.get(outbox.channel_of(job.lane)):
            await channel.tell(payload["address"], payload["subject"], Note(id=note_id(job), text=payload["text"]))

    async def _send_sign_in_link(self, job: Job) -> None:
        """Make the link only as it is sent, so that the outbox never holds one."""
        name, payload = outbox.channel_of(job.lane), outbox.SIGN_IN.payload(job)
        person = self._core.team.find(payload["person"])
        if person and name in person.addresses and name in self._channels:
            place, at_once = (name, person.addresses[name]), self._core.policy.is_local
            card = f"/a/{self._core.tokens.reply(payload['delivery'])}" if "delivery" in payload else ""
            seconds = payload.get("seconds", sign_in.SIGN_IN_SECONDS)
            then = card + payload.get("next", "")
            link = sign_in.sign_in_link(self._core, person, sent_to=place, then=then, at_once=at_once, seconds=seconds)
            await self._channels[name].send_sign_in_link(person.addresses[name], link, seconds // 60)


def _thread_of(tx: Tx, delivery_id: str, job: Job) -> Drawn | None:
    delivery = deliveries.find(tx.conn, delivery_id)
    return draw(tx, [delivery], job) if delivery and is_reached(tx, delivery) else None


def _reminder(tx: Tx, job: Job) -> tuple[Drawn, Note] | None:
    """Draw a reminder for those who are still awaited at this last moment, so that none follows a vote."""
    payload = outbox.REMIND.payload(job)
    drawn = _thread_of(tx, payload["delivery"], job)
    if drawn is None or drawn.questions[0].closed_at is not None:
        return None
    question, channel = drawn.questions[0], drawn.placed[0].channel
    names = [name for name in payload["people"] if access.counts(tx.team, question, name)]
    people = [tx.team.find(name) or unnamed(channel, name) for name in names]
    people = [person for person in people if reminders.is_awaited(tx, question, person)]
    people = [person for person in people if not quiet.is_reminded_elsewhere(tx, question, person, drawn.placed[0])]
    if not people:
        return None
    mention = question.urgency == Urgency.BLOCKING or payload.get("asked_for") or "handed_by" in payload
    card = replace(drawn.card, mentions=mentions_of(channel, people) if mention else ())
    awaited, ref = ", ".join(person.name for person in people if person.in_file), events.ref(question)
    text = f"Reminder: {ref} is still waiting for {awaited or 'an answer'}."
    if giver := payload.get("handed_by"):
        text = wording.handed_over_line(giver, card.prompt)
    elif card.handed_by:
        text += f" {wording.handed_over_line(card.handed_by, card.prompt)}"
    return replace(drawn, card=card), Note(id=note_id(job), text=payload.get("text", text), reminder=True)


def _reminder_failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    payload = outbox.REMIND.payload(job)
    delivery = deliveries.find(tx.conn, payload["delivery"])
    if delivery and (final or job.attempts == 1):
        question = questions.get(tx.conn, delivery.question_id)
        events.record(
            tx, question, ReminderFailed(channel=delivery.channel, to=delivery.address, error=str(error), final=final)
        )
    if delivery and (final or fallbacks.has_lasted(tx, job, error)):
        fallbacks.mail_in_place_of_reminder(tx, delivery)
    if delivery and "handed_by" in payload and (final or is_overdue(tx, job)):
        hand_overs.did_not_arrive(tx, delivery, str(error))
