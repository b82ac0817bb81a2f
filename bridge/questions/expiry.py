"""Deadlines. A default is an answer that nobody gave, so it applies only if someone could have answered."""

from collections.abc import Mapping

from bridge.core.transaction import Core, Tx
from bridge.questions import closing
from bridge.questions.views import awaiting, prompt_of
from channels.protocol import Channel
from storage.models import Timer
from storage.queries import deliveries, questions, timers
from storage.types import DeliveryState, Status

# How long an expiry waits for a channel to read the replies that were sent in time.
CATCH_UP_SECONDS = 60


async def expire(core: Core, channels: Mapping[str, Channel], timer: Timer, awake_since: float) -> None:
    placed = await core.read(lambda tx: deliveries.of_question(tx.conn, timer.subject))
    sent = [delivery for delivery in placed if delivery.state == DeliveryState.SENT]
    heard = [await channels[d.channel].heard_until(d.id, timer.due_at) for d in sent if d.channel in channels]
    if not all(heard) and core.clock() < max(timer.due_at, awake_since) + CATCH_UP_SECONDS:
        return
    obstacle = None
    if awake_since > timer.due_at:
        obstacle = "askbridge was not running at the deadline"
    elif not sent:
        obstacle = "no card was delivered"
    elif not all(heard):
        obstacle = "replies could not be read at the deadline"
    await core.write(_close, timer, obstacle)


def _close(tx: Tx, timer: Timer, obstacle: str | None) -> None:
    if timers.take(tx.conn, timer.subject, timer.kind) is None:
        return
    question = questions.get(tx.conn, timer.subject)
    if not any(delivery.state == DeliveryState.SENT for delivery in deliveries.of_question(tx.conn, question.id)):
        obstacle = obstacle or "no card was delivered"  # it has bounced meanwhile
    if names := ", ".join(awaiting(question)):
        obstacle = f"a reply from {names} was still waiting for them to confirm it"
    if question.default_option is None:
        closing.close(tx, question, Status.EXPIRED)
    elif obstacle:
        closing.close(tx, question, Status.EXPIRED, text=f"The default was not applied, because {obstacle}.")
    else:
        label = prompt_of(question).default
        closing.close(tx, question, Status.ANSWERED, text=label, values=[question.default_option], via="default")
