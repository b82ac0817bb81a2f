"""Whether an agent has read a question's outcome and comments. Until it has, they are its session's news."""

from bridge.core import agents, events
from bridge.core.transaction import Tx
from bridge.questions import askers, cards
from storage.models import Question
from storage.queries import news, sessions, timers
from storage.queries.replies import form_receipts
from storage.types import Activity, Pickup, TimerKind

SHOWN_AFTER = 3  # seconds. Most are read by then, and their cards need not say so
GATHER_SECONDS = 0.5  # so that answers which come together make one wake
UNREAD = frozenset(Pickup) - {Pickup.READ, Pickup.EXPIRED, Pickup.USER_IS_BACK}


def announce(tx: Tx, question: Question, *, is_held: bool) -> None:
    """Note that there is something to read. A call that is held gets the first chance to."""
    if question.session_id:
        news.put(tx.conn, question.id, question.session_id, tx.now + (SHOWN_AFTER if is_held else GATHER_SECONDS))
        tx.topics.add(events.session_topic(question.session_id))
    if question.pickup or question.only_for:  # whoever writes an instruction watches what becomes of it
        show(tx, question, standing(tx, question))
    if question.session_id or not is_held:
        timers.put(tx.conn, question.id, TimerKind.PICKUP, tx.now + SHOWN_AFTER)


def mark_read(tx: Tx, question: Question) -> None:
    if question.session_id and news.remove(tx.conn, question.id):
        tx.topics.add(events.session_topic(question.session_id))
    if question.pickup in UNREAD:
        show(tx, question, Pickup.READ)


def show(tx: Tx, question: Question, pickup: Pickup | None) -> None:
    if question.pickup != pickup:
        shown, _ = cards.change(tx, question, pickup=pickup)
        if not question.only_for:  # only an instruction's receipt says whether it was read
            form_receipts.carry_over(tx.conn, question.id, before=question.version, after=shown.version)
        tx.topics.add(events.ANY_QUESTION_TOPIC)


def standing(tx: Tx, question: Question) -> Pickup:
    """Say why what is unread has not been read."""
    if agents.is_revoked(tx, question.agent):
        return Pickup.REVOKED
    session = sessions.find(tx.conn, question.session_id) if question.session_id else None
    if session is None or session.client is None:
        return Pickup.NO_SESSION
    if session.ended_at is not None:
        return Pickup.ENDED
    if session.stopped_by:
        return Pickup.STOPPED
    item = news.find(tx.conn, question.id)
    if item and item.told_at is not None:
        return Pickup.TOLD
    is_idle = session.activity == Activity.IDLE
    if is_idle and not session.can_wake:
        return Pickup.CANNOT_WAKE
    if not askers.is_in_touch(tx, session):
        return Pickup.OUT_OF_TOUCH
    return Pickup.WAKING if is_idle else Pickup.BUSY
