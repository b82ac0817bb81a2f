"""Mailing those who were spared a mail because they have a card in a chat, once that card lets them down."""

from bridge.approvals import reports
from bridge.core import access, events, outbox, presence
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.messages import notices
from bridge.questions import cards, closing, invitations, quiet
from bridge.questions.deadlines import late_mail
from bridge.questions.views import is_notice, is_wanted, outcome_of
from channels import traits
from channels.text import wording
from channels.text.plain import one_line, shorten
from channels.values import DeliveryError
from storage.models import Delivery, Job, Question, Timer
from storage.queries import deliveries, marks, questions
from storage.types import DeliveryState, UnsentCause

LONGEST_QUOTE = 300


def is_a_short_wait(tx: Tx, job: Job, error: DeliveryError) -> bool:
    """Say whether the provider has only asked for a pause, which ends before anyone would miss the message."""
    return error.retry_after is not None and _tried_for(tx, job) + error.retry_after <= cards.CHAT_PATIENCE


def has_lasted(tx: Tx, job: Job, error: DeliveryError) -> bool:
    return _tried_for(tx, job) + (error.retry_after or 0) > cards.CHAT_PATIENCE


def _tried_for(tx: Tx, job: Job) -> float:
    return tx.now - (job.first_tried_at or tx.now)


def mail_when_due(tx: Tx, timer: Timer) -> None:
    _spare_responders(tx, late_mail.look(tx, timer))


def mail_in_place_of_reminder(tx: Tx, card: Delivery) -> None:
    _spare_responders(tx, late_mail.release_now(tx, card))


def mail_instead(tx: Tx, card: Delivery) -> None:
    """Mail a card's people the question, or how it has ended, since the card cannot show them."""
    if not traits(card.channel).can_redraw:
        return
    question = questions.get(tx.conn, card.question_id)
    if is_wanted(tx, question):
        _spare_responders(tx, late_mail.release_now(tx, card))
    elif card.state == DeliveryState.SENT:
        _tell_how_it_ended(tx, question, card)


def _tell_how_it_ended(tx: Tx, question: Question, card: Delivery) -> None:
    for person in access.still_on(tx.team, question, card.people):
        if not quiet.sees_it_in_a_chat(tx, question, person) and not presence.is_away(tx, person):
            _tell_with_no_thread(tx, question, person)
    for mail in deliveries.of_question(tx.conn, question.id):
        is_sent_mail = mail.state == DeliveryState.SENT and not traits(mail.channel).can_redraw
        if is_sent_mail and quiet.recipient_of(tx, mail).among(card.people):
            closing.tell_outcome(tx, question, mail)
            reports.tell_by_mail(tx, question, mail)


def _tell_with_no_thread(tx: Tx, question: Question, person: Person) -> None:
    """Mail the news to someone who was never mailed the question."""
    outcome = outcome_of(tx, question)
    assert outcome
    ref = events.ref(question)
    if not quiet.has_decided(question, person):
        purpose = "closed"
        news = f"{ref} is closed; nothing is needed from you. {wording.outcome_line(outcome)}"
    elif question.execution_note:
        purpose, news = reports.note_of(question)
    else:
        return
    text = f"{news}\n\nIts card could not be updated. It asked: {shorten(one_line(question.question), LONGEST_QUOTE)}"
    due_at = cards.earliest_for(tx, question, person)
    for channel, address in _spared_places(tx, question, person):
        name = f"{question.id}:{address}:{purpose}"
        if marks.first_time(tx.conn, f"told:{name}", tx.now, question.id):
            job = outbox.TellJob(address=address, subject=f"{ref} is closed", text=text)
            outbox.queue(tx, outbox.TELL, name, outbox.lane(channel, address), job, priority=outbox.LAST, due_at=due_at)


def _spared_places(tx: Tx, question: Question, person: Person) -> list[tuple[str, str]]:
    """Give where a person would have been mailed the question, had it not closed first."""
    held_back = cards.not_yet_mailed(tx, question, person) if "email_after" in question.rules else []
    places = [(channel, person.addresses[channel]) for channel in held_back]
    for own in invitations.own_cards(tx, question, person):
        was_never_sent = own.state == DeliveryState.FAILED and own.cause == UnsentCause.CLOSED_FIRST
        if was_never_sent and not traits(own.channel).can_redraw:
            places.append((own.channel, own.address))
    return places


def _spare_responders(tx: Tx, queued: list[Delivery]) -> None:
    for mail in queued:
        question = questions.get(tx.conn, mail.question_id)
        if is_notice(tx, question):
            notices.hold_back_from_responder(tx, question, mail)
