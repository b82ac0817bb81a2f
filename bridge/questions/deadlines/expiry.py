"""Deadlines. A default is an answer that nobody gave, so it applies only with proof that people were silent."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from bridge.core import outbox, replicas
from bridge.core.transaction import Core, Tx
from bridge.questions import closing, routing
from bridge.questions.deadlines import defaults
from bridge.questions.kinds import rules_of
from bridge.questions.views import awaiting, prompt_of, sent_card_of
from channels import traits
from channels.protocol import Channel
from channels.values import DeliveryError, SentCard
from storage.models import Delivery, Question, Timer
from storage.queries import deliveries, marks, questions, timers
from storage.types import DeliveryState, Status

# How long an expiry waits for a channel to read the replies that were sent in time.
CATCH_UP_SECONDS = 60
# After a pause, requests that were made in time may still be on their way in from the sockets.
SETTLE_SECONDS = 0.3
# A replica that was seen so shortly before the deadline may hold an answer, and is waited for so long after it.
REPLICA_SEEN_SECONDS, REPLICA_WAIT_SECONDS = 60, 15


@dataclass(frozen=True, slots=True)
class _Due:
    has_default: bool
    sent: list[SentCard]
    is_looking: bool  # for a card that may have been posted, and may have a reply


async def expire(core: Core, channels: Mapping[str, Channel], timer: Timer, awake_since: float) -> None:
    """Close a question at its deadline, or leave it for the next sweep while a reply may still be read."""
    due = await core.read_by_key(_load, timer)
    if due is None:
        return
    obstacles = ["askbridge was not running at the deadline"] if awake_since > timer.due_at else []
    unread = ["a card may have been posted, and could not be found"] if due.is_looking else []
    for sent in due.sent:
        title = traits(sent.channel).title
        try:
            if sent.channel not in channels:
                obstacles.append(f"{title} is no longer set up")
            elif not await channels[sent.channel].heard_until(sent, timer.due_at):
                unread.append(f"replies could not be read at the deadline ({title})")
        except DeliveryError as error:
            obstacles.append(str(error))
    if unread and core.clock() < max(timer.due_at, awake_since) + CATCH_UP_SECONDS:
        return
    if due.has_default and not (obstacles or unread):
        await asyncio.sleep(SETTLE_SECONDS)
    await core.write(_close, core, timer, next(iter(obstacles + unread), None))


def _load(tx: Tx, timer: Timer) -> _Due | None:
    question = questions.get(tx.conn, timer.subject)
    if question.closed_at is not None:
        return None
    placed = deliveries.of_question(tx.conn, question.id)
    sent = [card for d in placed if d.state == DeliveryState.SENT and (card := sent_card_of(tx, d))]
    has_default = question.default_option is not None
    return _Due(has_default, sent, has_default and any(_may_be_posted(tx, delivery) for delivery in placed))


def _may_be_posted(tx: Tx, delivery: Delivery) -> bool:
    is_findable = delivery.state == DeliveryState.QUEUED and traits(delivery.channel).can_find_sent_card
    return is_findable and outbox.may_have_gone(tx, outbox.SEND, delivery.card_id)


def _close(tx: Tx, core: Core, timer: Timer, obstacle: str | None) -> None:
    """Close it. Writes are committed in order, so every answer that this process has received comes before."""
    question = questions.get(tx.conn, timer.subject)
    if question.closed_at is not None:
        return
    if question.default_option is not None:
        obstacle = obstacle or _in_the_way(tx, question, core.unstored)
        if obstacle is None and core.db.has_replicas and not _all_replicas_agree(tx, core.db.origin, timer):
            if tx.now < timer.due_at + REPLICA_WAIT_SECONDS:
                return
            obstacle = "one of askbridge's servers was not heard from at the deadline"
    elif by := defaults.withdrawn_by(tx, question):
        obstacle = f"{by} had tried to answer"
    else:
        obstacle = None
    timers.take(tx.conn, timer.subject, timer.kind)
    if obstacle:
        closing.close(tx, question, Status.EXPIRED, text=f"The default was not applied, because {obstacle}.")
    elif question.default_option is None:
        closing.close(tx, question, Status.EXPIRED, text=rules_of(question).on_expiry)
    else:
        label = prompt_of(question).default
        closing.close(tx, question, Status.ANSWERED, text=label, values=[question.default_option], via="default")


def _in_the_way(tx: Tx, question: Question, unstored: Mapping[str, object]) -> str | None:
    sent = [d for d in deliveries.of_question(tx.conn, question.id) if d.state == DeliveryState.SENT]
    if names := ", ".join(awaiting(question)):
        return f"a reply from {names} was still waiting for them to confirm it"
    if question.id in unstored:
        return "someone's answer could not be stored"
    if not sent:
        return "no card was delivered"
    if not any(routing.can_be_answered_at(tx, question, delivery) for delivery in sent):
        return "no card was delivered where someone who was asked could answer it"
    return None


def _all_replicas_agree(tx: Tx, this: str, timer: Timer) -> bool:
    """Record that this replica has heard nothing, and say whether all have. Slack gives a click to any one of them."""
    marks.first_time(tx.conn, f"silent:{timer.subject}:{this}", tx.now, timer.subject)
    others = replicas.seen_since(tx, timer.due_at - REPLICA_SEEN_SECONDS)
    return all(marks.find(tx.conn, f"silent:{timer.subject}:{name}") for name in others)
