"""An agent's messages in the threads of a question's cards."""

import uuid

from bridge.core import access, events, outbox
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.event_types.deliveries import MessageFailed
from bridge.core.event_types.questions import Messaged
from bridge.core.quiet_hours import after_quiet
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.messages import responders
from bridge.messages.arguments import MessageArguments
from bridge.questions import cards, files, offers, shapes
from bridge.questions.views import is_wanted
from storage.models import AgentMessage, Delivery, Question
from storage.queries import files as stored_files
from storage.queries import marks
from storage.queries.replies import agent_messages, comments
from storage.types import DeliveryState, Urgency

MAX_MESSAGES = 50
AWAKE_SECONDS = 1_800  # someone who has just written is waiting for the reply, whatever the hour


def create(
    tx: Tx, agent: Agent, question: Question, arguments: MessageArguments
) -> tuple[AgentMessage, list[shapes.Delivery]]:
    """Store a message and queue it for each card's thread. Also gives how it stands at each."""
    count = question.message_count or 0
    if count >= MAX_MESSAGES:
        raise Refusal(
            "rate_limited", f"{events.ref(question)} has {MAX_MESSAGES} messages of yours, which is the limit."
        )
    attachments = files.to_attach(tx, agent, arguments.attachments)
    message = agent_messages.add(
        tx.conn,
        id=str(uuid.uuid4()),
        question_id=question.id,
        agent=agent.name,
        text=arguments.text,
        attachments=attachments,
        comments_before=question.comment_count or 0,
        at=tx.now,
    )
    stored_files.use(tx.conn, question.id, [file["id"] for file in attachments])
    question, placed = cards.change(tx, question, message_count=count + 1)
    names = [file["name"] for file in attachments]
    events.record(tx, question, Messaged(message_id=message.id, text=message.text, attachments=names or None))
    return message, [_send(tx, question, delivery, message) for delivery in placed]


def follow_card(tx: Tx, question: Question, delivery: Delivery) -> None:
    """Queue the messages that were written before a card had gone out, and so had no thread."""
    for message in agent_messages.of_question(tx.conn, question):
        _queue(tx, question, delivery, message)


def _send(tx: Tx, question: Question, delivery: Delivery, message: AgentMessage) -> shapes.Delivery:
    is_coming = delivery.state == DeliveryState.QUEUED and is_wanted(tx, question)
    error = None
    if not access.reaches(tx.team, question, delivery):
        error = "The recipient is no longer on the question's route."
    elif delivery.state != DeliveryState.SENT and not is_coming:
        error = "The question's card was not delivered here, so there is no thread to write in."
    elif responders.may_be_answering(tx, question, delivery):
        error = responders.PAUSED
        _pause(tx, question, delivery, message)
    elif delivery.state == DeliveryState.SENT:
        _queue(tx, question, delivery, message)
    state = DeliveryState.FAILED if error else DeliveryState.QUEUED
    return {"channel": delivery.channel, "to": delivery.address, "state": state, "error": error}


def _pause(tx: Tx, question: Question, delivery: Delivery, message: AgentMessage) -> None:
    failed = MessageFailed(
        channel=delivery.channel, to=delivery.address, message_id=message.id, error=responders.PAUSED
    )
    events.record(tx, question, failed)
    if marks.first_time(tx.conn, f"paused:{delivery.id}", tx.now, question.id):
        text = (
            "So many replies have come from your address that they may be automatic. For up to an hour, the agent's "
            f"messages are not mailed to you. They are at {offers.page_of(tx, question)}, and your replies still count."
        )
        cards.note(tx, delivery, "paused", text)


def _queue(tx: Tx, question: Question, delivery: Delivery, message: AgentMessage) -> None:
    people = access.still_on(tx.team, question, delivery.people)
    outbox.queue(
        tx,
        outbox.MESSAGE,
        f"{delivery.id}:{message.id}",
        outbox.lane(delivery.channel, delivery.address),
        outbox.MessageJob(delivery=delivery.id, message=message.id),
        priority=outbox.PRIORITY[question.urgency],
        agent=question.agent,
        due_at=min((_earliest_for(tx, question, person) for person in people), default=tx.now),
    )


def _earliest_for(tx: Tx, question: Question, person: Person) -> float:
    """Give the first moment at which a person may be disturbed. Only a question that blocks its agent is urgent."""
    if question.closed_at is None and question.urgency == Urgency.BLOCKING:
        return tx.now
    quiet_until = after_quiet(person, tx.now)
    if quiet_until > tx.now and has_just_written(tx, question, person):
        return tx.now
    return quiet_until


def has_just_written(tx: Tx, question: Question, person: Person) -> bool:
    recent = [each for each in comments.of_question(tx.conn, question) if tx.now - each.at < AWAKE_SECONDS]
    return any(each.by in person.handles and not each.sounds_automatic for each in recent)
