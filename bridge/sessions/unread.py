"""Keeping cards true about their session, and about what their agent has not read."""

from bridge.core import events
from bridge.core.event_types.sessions import InstructionExpired
from bridge.core.transaction import Tx
from bridge.questions import askers, cards, pickups
from bridge.questions.kinds import traits_of
from bridge.questions.views import prompt_of
from channels import traits
from channels.text import session_words
from storage.models import AgentSession, Question, Timer
from storage.queries import deliveries, news, questions, sessions, timers
from storage.queries.replies import comments
from storage.types import DeliveryState, Pickup, TimerKind

LOOK_AGAIN_SECONDS = 20
INSTRUCTION_SECONDS = 3_600  # after which "push it" may no longer be what its writer wants
_PASSING = (Pickup.WAKING, Pickup.BUSY)  # they stop being true without a word, if the session's machine goes
_FOR_LONG = (Pickup.ENDED, Pickup.CANNOT_WAKE, Pickup.STOPPED, Pickup.REVOKED)


def look(tx: Tx, timer: Timer) -> None:
    """Say on its cards why a question's news has not been read, if it still has not."""
    question = questions.find(tx.conn, timer.subject)
    if question is None or not _is_unread(tx, question):
        return
    if (expires_at := _expires_at(tx, question)) and expires_at <= tx.now:
        _expire(tx, question)
    else:
        _show(tx, question)


def show_change(tx: Tx, before: AgentSession, after: AgentSession) -> None:
    """Bring a session's cards in line with what has just happened to it."""
    if askers.view_of(tx, before).state != askers.view_of(tx, after).state:
        tx.topics.add(events.ANY_QUESTION_TOPIC)
    if _shown_of(before) != _shown_of(after):
        tx.topics.add(events.session_topic(after.id))
        notice = questions.find(tx.conn, after.notice_id)
        for question in filter(None, [*sessions.open_questions(tx.conn, after.id), notice]):
            cards.change(tx, question)
    for item in news.of_session(tx.conn, after.id):
        question = questions.get(tx.conn, item.question_id)
        if question.pickup in pickups.UNREAD:
            _show(tx, question)


def _shown_of(session: AgentSession) -> tuple[object, ...]:
    return session.stopped_by, session.stop_is_confirmed, session.ended_at


def _is_unread(tx: Tx, question: Question) -> bool:
    if question.session_id:
        return news.find(tx.conn, question.id) is not None
    if not traits_of(
        tx, question
    ).answer_is_collected:  # an approval's card has its own note, and a notice expects none
        return False
    if question.closed_at is not None and question.collected_at is None:
        return question.outcome is not None and question.outcome["by"] is not None
    return any(comment.returned_at is None for comment in comments.of_question(tx.conn, question))


def _show(tx: Tx, question: Question) -> None:
    pickup = pickups.standing(tx, question)
    pickups.show(tx, question, pickup)
    if pickup in _FOR_LONG and question.pickup not in _FOR_LONG:
        _tell_by_mail(tx, questions.get(tx.conn, question.id))
    if pickup in _PASSING:
        timers.put(tx.conn, question.id, TimerKind.PICKUP, tx.now + LOOK_AGAIN_SECONDS)
    elif expires_at := _expires_at(tx, question):
        timers.put(tx.conn, question.id, TimerKind.PICKUP, expires_at)


def _tell_by_mail(tx: Tx, question: Question) -> None:
    """Tell someone who has answered where no card can be redrawn that nothing follows for now."""
    if question.outcome is None:
        return
    line = f"{events.ref(question)}: {session_words.pickup_line(prompt_of(tx, question))}"
    for delivery in deliveries.of_question(tx.conn, question.id):
        has_answered_here = question.outcome["via"] == delivery.channel and question.outcome["by"] in delivery.people
        if has_answered_here and not traits(delivery.channel).can_redraw:
            cards.note(tx, delivery, "unread", line)


def _expires_at(tx: Tx, question: Question) -> float | None:
    """Give the end of an instruction. A comment on a question has none, since it may take an answer back."""
    item = news.find(tx.conn, question.id) if question.only_for else None
    return item.due_at + INSTRUCTION_SECONDS if item else None


def _expire(tx: Tx, question: Question) -> None:
    news.remove(tx.conn, question.id)
    comments.expire_unread(tx.conn, question.id, tx.now)
    pickups.show(tx, question, Pickup.EXPIRED)
    session = sessions.get(tx.conn, question.session_id)
    events.record(tx, question, InstructionExpired(session=events.session_ref(session)))
    line = session_words.pickup_line(prompt_of(tx, questions.get(tx.conn, question.id)))
    for delivery in deliveries.of_question(tx.conn, question.id):
        if delivery.state == DeliveryState.SENT:
            cards.note(tx, delivery, f"expired:{question.comment_count}", line)
