"""Stopping a session from afar, and letting it go on."""

from bridge.approvals.granting import grants
from bridge.core import agents, events
from bridge.core.agents import Agent
from bridge.core.event_types.sessions import SessionResumed, SessionStopped
from bridge.core.transaction import Tx
from bridge.questions import askers, closing
from bridge.sessions import unread
from channels.text import session_words
from channels.values import Receipt
from storage.models import AgentSession
from storage.queries import approvals, news, sessions
from storage.types import Activity


def stop(tx: Tx, session: AgentSession, by: str) -> Receipt:
    """End all that a session is allowed, and have its hooks refuse its tool calls."""
    title = session_words.title(askers.view_of(tx, session))
    if session.ended_at is not None:
        return Receipt("closed", f"{title} has ended, so there is nothing to stop.")
    if session.stopped_by:
        return Receipt("closed", f"{session.stopped_by} has stopped {title} already.")
    grants.end_for_session(tx, session.id, "session_stopped", f"The grant ended when {by} stopped its session")
    grants.take_back_from_session(tx, session.id, by)
    for question in sessions.open_questions(tx.conn, session.id):
        if approvals.find(tx.conn, question.id):
            closing.withdraw(tx, question, f"{by} stopped its session, and nothing ran.")
    events.record_for(tx, session.agent, SessionStopped(session=events.session_ref(session), by=by))
    unread.show_change(tx, session, sessions.change(tx.conn, session.id, stopped_by=by, resumed_by=None))
    if agents.is_revoked(tx, session.agent):
        return Receipt(
            "noted", f"The key of {title} was revoked, so the stop cannot reach it. Stop it at its terminal."
        )
    if session.is_followed:
        return Receipt("noted", f"Stop requested for {title}. A tool that is running goes on to its end.")
    return Receipt(
        "noted",
        f"{title} can no longer ask, or make a gated call. It is not followed, so its other tools still run.",
    )


def confirm(tx: Tx, session: AgentSession, *, has_refused: bool) -> AgentSession:
    """Note that a hook knows of the stop, and that no tool has started since."""
    if session.stopped_by is None:
        return session
    if has_refused:  # which ends the turn, and no hook says so
        session = sessions.change(tx.conn, session.id, was_interrupted=True, activity=Activity.IDLE)
    return sessions.change(tx.conn, session.id, stop_is_confirmed=bool(session.is_followed))


def refuse_call(tx: Tx, agent: Agent) -> str | None:
    """Give the reason, if a gate's call comes from a stopped session."""
    session = sessions.find(tx.conn, agent.session_id)
    if session is None or session.stopped_by is None:
        return None
    unread.show_change(tx, session, confirm(tx, session, has_refused=True))
    return askers.why_stopped(session)


def resume(tx: Tx, session: AgentSession, by: str) -> Receipt:
    title = session_words.title(askers.view_of(tx, session))
    if session.stopped_by is None:
        return Receipt("closed", f"{title} is not stopped.")
    unread.show_change(tx, session, _lift(tx, session, by))
    if not session.was_interrupted:
        return Receipt("noted", f"{title} may run tools again.")
    if session.can_wake and session.ended_at is None:
        return Receipt("noted", f"{title} is resumed, and is being woken to go on.")
    return Receipt("noted", f"{title} may run tools again. It cannot be woken, so it goes on at its next turn.")


def resume_at_terminal(tx: Tx, session: AgentSession) -> AgentSession:
    if session.stopped_by:
        return _lift(tx, session, None)
    if session.resumed_by:  # the user says what is next
        return sessions.change(tx.conn, session.id, resumed_by=None)
    return session


def _lift(tx: Tx, session: AgentSession, by: str | None) -> AgentSession:
    events.record_for(tx, session.agent, SessionResumed(session=events.session_ref(session), by=by))
    news.mark_untold(tx.conn, session.id)  # the stop may have refused the call that was to read it
    resumed_by = by if session.was_interrupted else None
    return sessions.change(
        tx.conn, session.id, stopped_by=None, stop_is_confirmed=None, was_interrupted=None, resumed_by=resumed_by
    )
