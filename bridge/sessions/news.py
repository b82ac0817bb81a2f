"""Telling a session what it has not read.

The text only names questions. So a person's words reach the model as a tool's result, and never pass for the program's.
"""

from bridge.core import access, agents, events
from bridge.core.event_types.sessions import SessionTold
from bridge.core.transaction import Tx
from bridge.questions import askers, pickups
from bridge.sessions.arguments import Standing
from storage.models import AgentSession, News, Question
from storage.queries import news as stored
from storage.queries import questions, sessions

MOST_NAMED = 20
LONGEST_GATHERING = 1  # seconds, by which later news may hold back the first


def standing_of(tx: Tx, session: AgentSession) -> Standing:
    due = due_at(tx, session)
    is_due = due is not None and due <= tx.now
    is_coming = due is not None and not is_due
    return {
        "news": is_due,
        "stopped": askers.why_stopped(session) if session.stopped_by else None,
        "blocked": is_coming or sessions.has_blocking_question(tx.conn, session.id),
    }


def due_at(tx: Tx, session: AgentSession) -> float | None:
    """Give the moment at which a session is to be told, if it has news."""
    if session.stopped_by or session.ended_at is not None:
        return None
    if session.resumed_by:
        return tx.now
    untold = [item.due_at for item in stored.of_session(tx.conn, session.id) if item.told_at is None]
    if not untold:
        return None
    return min(untold[-1], untold[0] + LONGEST_GATHERING)


def collect(tx: Tx, session: AgentSession, key: str, *, again: bool) -> str | None:
    """Give a session's news in words, once. With `again`, that includes what it was told of and has not read."""
    if session.last_news_key == key:
        return session.last_news
    if session.stopped_by or session.ended_at is not None:
        return None
    agent = agents.agent_named(tx, session.agent)
    items = [item for item in stored.of_session(tx.conn, session.id) if again or _is_ready(tx, item)]
    told = [_mark_told(tx, session, item) for item in items[:MOST_NAMED]]
    readable = [question for question in told if access.key_may_use(agent, [question.route])]
    text = _in_words(readable, session.resumed_by)
    sessions.update(tx.conn, session.id, resumed_by=None, last_news=text, last_news_key=key)
    tx.topics.add(events.session_topic(session.id))
    return text


def _is_ready(tx: Tx, item: News) -> bool:
    """Say whether it is untold, and no held call is about to take it."""
    return item.told_at is None and item.due_at <= tx.now + pickups.GATHER_SECONDS


def _mark_told(tx: Tx, session: AgentSession, item: News) -> Question:
    question = questions.get(tx.conn, item.question_id)
    stored.update(tx.conn, question.id, told_at=tx.now)
    events.record(tx, question, SessionTold(session=events.session_ref(session)))
    if question.pickup in pickups.UNREAD:
        pickups.show(tx, question, pickups.standing(tx, question))
    return question


def _in_words(told: list[Question], resumed_by: str | None) -> str | None:
    parts = []
    if resumed_by:
        parts.append("This session was stopped, and a person has resumed it. Go on with your work.")
    if told:
        refs = [events.ref(question) for question in sorted(told, key=lambda question: question.number)]
        parts.append(
            f"There is an outcome or a person's message for you on {', '.join(refs)}. "
            f'Read {"it" if len(refs) == 1 else "each"} now with the tool wait_for_answer (questionId "{refs[0]}", '
            "holdSeconds 0), and go on as its result says."
        )
    if not parts:
        return None
    return " ".join(["askbridge:", *parts])
