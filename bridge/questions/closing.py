"""The one place where a question gets its outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

from bridge.core import events, outbox
from bridge.core.event_types.questions import Answered, Cancelled, Closed, Declined, Expired
from bridge.core.transaction import Tx
from bridge.questions import cards, field_arguments, pickups, quiet
from bridge.questions.kinds import kind_of
from bridge.questions.views import in_doubt, outcome_of
from channels import traits
from channels.text import wording
from channels.text.fields import Checked
from channels.values import BY_SERVER
from storage.models import Delivery, Question
from storage.queries import timers
from storage.types import DeliveryState, Status, StoredOutcome, TimerKind

_EVENTS: dict[Status, type[Closed]] = {
    Status.ANSWERED: Answered,
    Status.DECLINED: Declined,
    Status.EXPIRED: Expired,
    Status.CANCELLED: Cancelled,
}


def close(
    tx: Tx,
    question: Question,
    status: Status,
    *,
    text: str | None = None,
    values: Sequence[str] = (),
    note: str | None = None,
    by: str | None = None,
    via: str | None = None,
    said: str | None = None,
    form: Checked | None = None,
    comment_id: str | None = None,
    chosen_at: float | None = None,
    message: str | None = None,
    **for_the_record: str | None,
) -> Question:
    """Store the outcome, stop all that was planned, and queue what makes every card true."""
    outcome = StoredOutcome(text=text, values=list(values), note=note, by=by, via=via)
    if form:
        outcome["fields"] = {name: field_arguments.as_json(value) for name, value in form.values.items()}
        outcome["edited"] = form.edited
    if said is not None:
        outcome["said"] = said
    if comment_id:
        outcome["comment_id"] = comment_id
    if chosen_at is not None:
        outcome["chosen_at"] = chosen_at
    if message:
        outcome["message"] = message
    was_held = (question.held_until or 0) > tx.now
    unconfirmed = [reply["by"] for reply in question.unconfirmed_replies or () if "proves" not in reply]
    voters = _voters_for(question, values)
    question, placed = cards.change(
        tx, question, status=status, outcome=outcome, closed_at=tx.now, held_until=None, unconfirmed_replies=None
    )
    timers.clear(tx.conn, question.id)
    events.record(tx, question, _event_of(status, outcome, {**for_the_record, "voters": voters or None}))
    kind = kind_of(tx, question)
    question = kind.on_close(tx, question, was_held=was_held)
    if kind.is_news(tx, question):
        pickups.announce(tx, question, is_held=was_held)
    elif question.pickup in pickups.UNREAD:  # a comment is unread, and its timer was cleared with the others
        timers.put(tx.conn, question.id, TimerKind.PICKUP, tx.now)
    if question.session_id:  # a run may linger for it
        tx.topics.add(events.session_topic(question.session_id))
    for delivery in placed:
        if delivery.state == DeliveryState.SENT:
            tell_outcome(tx, question, delivery, has_unconfirmed=not set(unconfirmed).isdisjoint(delivery.people))
        elif delivery.state == DeliveryState.QUEUED and not delivery.digest:
            _stop_sending(tx, delivery)
        elif delivery.state == DeliveryState.FAILED:
            cards.look_for_set_aside(tx, delivery)
    return question


def _stop_sending(tx: Tx, delivery: Delivery) -> None:
    if outbox.withdraw(tx, outbox.SEND, delivery.card_id):
        cards.give_up_as_closed(tx, delivery)


def withdraw(tx: Tx, question: Question, why: str) -> Question:
    """Close a question that neither its agent nor a person has closed, since no answer to it could stand."""
    return close(tx, question, Status.CANCELLED, text=why, via=BY_SERVER)


def tell_outcome(tx: Tx, question: Question, delivery: Delivery, *, has_unconfirmed: bool = False) -> None:
    """Send one line where a card cannot be redrawn, unless its recipient decided it or sees it in a chat."""
    if traits(delivery.channel).can_redraw or delivery.digest:
        return
    outcome = outcome_of(tx, question)
    assert outcome
    if outcome.status == "sent" or quiet.has_decided(question, quiet.recipient_of(tx, delivery)):
        return
    if has_unconfirmed:  # no card shows that
        line = (
            f"{events.ref(question)} has closed before you confirmed your reply, so the agent has none of it. "
            f"To pass it on as a comment, reply “send”. {wording.outcome_line(outcome)}"
        )
        cards.note(tx, delivery, "closed", line, priority=outbox.LAST)
        return
    line = f"{events.ref(question)} is closed; nothing is needed from you. {wording.outcome_line(outcome)}"
    quiet.note_unless_shown(tx, question, delivery, "closed", line, priority=outbox.LAST)


def _voters_for(question: Question, values: Sequence[str]) -> list[dict[str, Any]]:
    counted = [vote for vote in question.votes if vote["value"] in values and vote["by"] not in in_doubt(question)]
    return [{name: said for name, said in vote.items() if name in ("by", "via", "address")} for vote in counted]


def _event_of(status: Status, outcome: StoredOutcome, more: Mapping[str, Any]) -> Closed:
    return _EVENTS[status](
        text=outcome["text"] or None,
        values=outcome["values"] or None,
        note=outcome["note"] or None,
        by=outcome["by"],
        via=outcome["via"],
        fields=outcome.get("fields"),
        edited=outcome.get("edited"),
        comment_id=outcome.get("comment_id"),
        **more,
    )
