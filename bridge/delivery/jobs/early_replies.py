"""The outbox's job that fetches the replies to a card which stood for a while before that was stored.

Such a reply was acknowledged when nobody knew what it was to. So the read is stored too, and outlives a crash.
"""

from collections.abc import Mapping

from bridge.core import outbox
from bridge.core.transaction import Tx
from bridge.delivery.dispatcher import Handler
from channels.protocol import Channel
from storage.models import Delivery, Job


def queue(tx: Tx, delivery: Delivery, message_id: str) -> None:
    # A lane of their own, so that no card or redraw waits behind a read that is refused.
    lane = outbox.lane(delivery.channel, f"{delivery.address}/replies", paced=False)
    outbox.queue(tx, outbox.READ, message_id, lane, outbox.ReadJob(card=delivery.card_id, message_id=message_id))


def handler(channels: Mapping[str, Channel]) -> Handler:
    async def run(job: Job) -> None:
        if channel := channels.get(outbox.channel_of(job.lane)):
            await channel.read_replies(outbox.READ.payload(job)["message_id"])

    return Handler(run)
