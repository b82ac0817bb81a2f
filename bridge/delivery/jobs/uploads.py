"""The outbox's job that puts a file in a card's thread.

It runs twice. The first run sends the bytes, which nobody sees yet and so is safe to repeat. The second shows the file,
by the ticket that the first one stored. A crash between or within them therefore leaves the file there once.
"""

import asyncio
from collections.abc import Iterable, Mapping

from bridge.core import events, outbox
from bridge.core.event_types.deliveries import UploadFailed
from bridge.core.transaction import Core, Tx
from bridge.delivery.dispatcher import Handler, Record
from bridge.delivery.jobs.sending import channel_of, is_reached
from bridge.questions import cards, offers
from channels.protocol import SEND_SECONDS, Channel
from channels.values import Attachment, DeliveryError
from storage.models import Delivery, Job
from storage.queries import deliveries, files, marks, questions
from storage.types import StoredAttachment

MOST_AT_ONCE = 2  # each has its file in memory


def queue(tx: Tx, delivery: Delivery, attached: Iterable[StoredAttachment]) -> None:
    for file in attached:
        _queue(tx, delivery, {"delivery": delivery.id, "file": file["id"]})


def handler(core: Core, channels: Mapping[str, Channel]) -> Handler:
    at_once = asyncio.Semaphore(MOST_AT_ONCE)

    async def run(job: Job) -> Record | None:
        async with at_once, asyncio.timeout(SEND_SECONDS):
            return await send(job)

    async def send(job: Job) -> Record | None:
        payload = outbox.UPLOAD.payload(job)
        found = await core.read_by_key(_find, payload)
        if found is None:
            return None
        delivery, file = found
        channel = channel_of(channels, delivery)
        if "ticket" in payload:
            await channel.share(delivery.message_id or "", file, payload["ticket"], unsure=job.unsure)
            return None
        content = await core.read(lambda tx: files.content(tx.conn, file.id))
        ticket = await channel.upload(file, content or b"")

        def record(tx: Tx) -> None:
            # A replica that had stalled may have uploaded it too.
            if _find(tx, payload) and marks.first_time(tx.conn, job.key, tx.now, delivery.question_id):
                _queue(tx, delivery, {**payload, "ticket": ticket})

        return record

    return Handler(run, _failed, takes_turns=True)


def _queue(tx: Tx, delivery: Delivery, payload: outbox.UploadJob) -> None:
    name = f"{delivery.id}:{payload['file']}:{'ticket' in payload}"
    # A lane of their own, so that no card waits behind a large file.
    outbox.queue(
        tx, outbox.UPLOAD, name, outbox.lane(delivery.channel, f"{delivery.address}/files", paced=False), payload
    )


def _find(tx: Tx, payload: outbox.UploadJob) -> tuple[Delivery, Attachment] | None:
    delivery = deliveries.find(tx.conn, payload["delivery"])
    if delivery is None or not is_reached(tx, delivery):
        return None
    file = files.find(tx.conn, payload["file"])
    assert file  # it stays for as long as its question
    return delivery, Attachment(file.id, file.name, file.size)


def _failed(tx: Tx, job: Job, error: DeliveryError, final: bool) -> None:
    if final and (found := _find(tx, outbox.UPLOAD.payload(job))):
        delivery, file = found
        question = questions.get(tx.conn, delivery.question_id)
        events.record(
            tx, question, UploadFailed(channel=delivery.channel, to=delivery.address, name=file.name, error=str(error))
        )
        if marks.first_time(tx.conn, f"upload-failed:{delivery.id}", tx.now, question.id):
            page = offers.page_of(tx, question)
            text = f"{file.name} could not be put in this thread. All files are at {page} ({error})"
            cards.note(tx, delivery, "upload", text)
