"""The outbox's job that puts an agent's message in a card's thread."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bridge.core import events, outbox
from bridge.core.event_types.deliveries import MessageFailed
from bridge.core.transaction import Core, Tx
from bridge.delivery.dispatcher import Handler, Record
from bridge.delivery.jobs import uploads
from bridge.delivery.jobs.sending import channel_of, draw, is_reached, note_id
from bridge.questions.views import remark_of
from channels import traits
from channels.protocol import Channel
from channels.values import Card, DeliveryError, Note, Offer
from storage.models import AgentMessage, Delivery, Job
from storage.queries import deliveries, questions
from storage.queries.replies import agent_messages


@dataclass(frozen=True, slots=True)
class _Drawn:
    delivery: Delivery
    message: AgentMessage
    card: Card
    note: Note


def handler(core: Core, channels: Mapping[str, Channel]) -> Handler:
    async def run(job: Job) -> Record | None:
        drawn = await core.read_by_key(_draw, job)
        if drawn is None:
            return None
        channel = channel_of(channels, drawn.delivery)
        async with channel.turn(drawn.card) as has_waited:
            if has_waited:
                drawn = await core.read_by_key(_draw, job)
            if drawn is None:
                return None
            await channel.note(drawn.card, drawn.note)
        delivery = drawn.delivery
        attached = drawn.message.attachments
        if not traits(delivery.channel).uploads_files:
            return None
        return lambda tx: uploads.queue(tx, delivery, attached)

    return Handler(run, _failed, takes_turns=True)


def _draw(tx: Tx, job: Job) -> _Drawn | None:
    payload = outbox.MESSAGE.payload(job)
    delivery = deliveries.find(tx.conn, payload["delivery"])
    message = agent_messages.find(tx.conn, payload["message"])
    if delivery is None or message is None or not is_reached(tx, delivery):
        return None
    thread = draw(tx, [delivery], job)
    assert thread
    prompt = replace(thread.card.prompt, agent=message.agent, attachments=remark_of(message).attachments)
    card = replace(thread.card, prompts=(prompt,), mentions=())
    offer = None if prompt.outcome else Offer()
    note = Note(id=note_id(job), text=message.text, from_agent=True, offer=offer)
    return _Drawn(delivery, message, card, note)


def _failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    payload = outbox.MESSAGE.payload(job)
    delivery = deliveries.find(tx.conn, payload["delivery"])
    if delivery and final:
        failed = MessageFailed(
            channel=delivery.channel, to=delivery.address, message_id=payload["message"], error=str(error)
        )
        agent_messages.update(tx.conn, payload["message"], error=f"{traits(delivery.channel).title}: {error}")
        events.record(tx, questions.get(tx.conn, delivery.question_id), failed)
