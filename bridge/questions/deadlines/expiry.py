"""Closing a question at its deadline, once every reply that was sent in time has been read."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from bridge.core import outbox
from bridge.core.transaction import Core, Tx
from bridge.questions import closing
from bridge.questions.deadlines import defaults
from bridge.questions.kinds import traits_of
from bridge.questions.views import prompt_of, sent_card_of
from channels import traits
from channels.protocol import Channel
from channels.values import DeliveryError, SentCard
from storage.models import Delivery, Question, Timer
from storage.queries import deliveries, questions
from storage.types import DeliveryState, Status

# How long an expiry waits for a channel to read the replies that were sent in time.
CATCH_UP_SECONDS = 60
# After a pause, requests that were made in time may still be on their way in from the sockets.
SETTLE_SECONDS = 0.3
# How long after the deadline a replica that may hold an answer is waited for.
REPLICA_WAIT_SECONDS = 15
# How long someone needs to try again, whose answer was refused before its question could be looked up.
TRY_AGAIN_SECONDS = 60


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
    obstacles = []
    if awake_since > timer.due_at:
        obstacles.append("askbridge was not running at the deadline")
    unread = []
    if due.is_looking:
        unread.append("a card may have been posted, and could not be found")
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
    await core.write_about(questions.about(timer.subject), _close, core, timer, next(iter(obstacles + unread), None))


def _load(tx: Tx, timer: Timer) -> _Due | None:
    question = questions.get(tx.conn, timer.subject)
    if question.closed_at is not None:
        return None
    placed = deliveries.of_question(tx.conn, question.id)
    sent = [sent_card_of(tx, delivery) for delivery in placed if delivery.state == DeliveryState.SENT]
    has_default = question.default_option is not None
    return _Due(has_default, sent, has_default and any(_may_be_posted(tx, delivery) for delivery in placed))


def _may_be_posted(tx: Tx, delivery: Delivery) -> bool:
    is_findable = delivery.state == DeliveryState.QUEUED and traits(delivery.channel).can_find_sent_card
    return is_findable and outbox.may_have_gone(tx, outbox.SEND, delivery.card_id)


def _close(tx: Tx, core: Core, timer: Timer, obstacle: str | None) -> None:
    """Close it. A question's writes are committed in order, so each answer that has come here is before it."""
    question = questions.get(tx.conn, timer.subject)
    if question.closed_at is not None:
        return
    if question.id in core.replies_under_way:  # it waits for a user group to be read, so the next sweep tries again
        return
    if question.default_option is None:
        _close_with_no_default(tx, question)
        return
    if core.unreadable_at > max(question.created_at, timer.due_at - TRY_AGAIN_SECONDS):
        obstacle = obstacle or "the database was away near the deadline, so an answer may have been refused"
    obstacle = obstacle or defaults.obstacle(tx, question, core.unsaved_replies)
    must_hear_replicas = obstacle is None and core.db.has_replicas
    if must_hear_replicas and not defaults.all_replicas_agree(tx, question, core.db.origin, timer.due_at):
        if tx.now < timer.due_at + REPLICA_WAIT_SECONDS:
            return
        obstacle = "one of askbridge's servers was not heard from at the deadline"
    if obstacle:
        _close_over_obstacle(tx, question, obstacle)
    else:
        label = prompt_of(tx, question).default
        closing.close(tx, question, Status.ANSWERED, text=label, values=[question.default_option], via="default")


def _close_with_no_default(tx: Tx, question: Question) -> None:
    if question.default_withdrawn_by:
        _close_over_obstacle(tx, question, f"{question.default_withdrawn_by} had tried to answer")
    else:
        closing.close(tx, question, Status.EXPIRED, text=traits_of(tx, question).on_expiry)


def _close_over_obstacle(tx: Tx, question: Question, obstacle: str) -> None:
    closing.close(tx, question, Status.EXPIRED, text=f"The default was not applied, because {obstacle}.")
