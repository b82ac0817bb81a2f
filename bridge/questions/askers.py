"""The session that a question comes from. `bridge.sessions` has the rest of a session's life."""

import re

from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from channels.session_values import SessionState, SessionView
from storage.models import AgentSession
from storage.queries import sessions, timers
from storage.types import Activity, TimerKind

SILENT_SECONDS = 86_400  # after which a session that has said nothing counts as ended


def find_or_add(tx: Tx, agent: Agent) -> AgentSession:
    """Give the session of a call that names one."""
    assert agent.session_id
    if session := sessions.find(tx.conn, agent.session_id):
        return session
    timers.put(tx.conn, agent.session_id, TimerKind.SILENCE, tx.now + SILENT_SECONDS)
    return sessions.add(
        tx.conn,
        id=agent.session_id,
        agent=agent.name,
        folder=agent.folder,
        activity=Activity.WORKING,
        started_at=tx.now,
        seen_at=tx.now,
    )


def admit(tx: Tx, agent: Agent) -> None:
    """Note that a call's session is alive, or refuse the call if the session is stopped."""
    if agent.session_id is None:
        return
    session = find_or_add(tx, agent)
    if session.stopped_by:
        raise Refusal("session_stopped", why_stopped(session))
    if session.was_lost:
        revive(tx, session)
    elif session.client is None:  # otherwise its hooks say so
        sessions.update(tx.conn, session.id, seen_at=tx.now)


def revive(tx: Tx, session: AgentSession) -> AgentSession:
    timers.put(tx.conn, session.id, TimerKind.SILENCE, tx.now + SILENT_SECONDS)
    return sessions.change(tx.conn, session.id, ended_at=None, was_lost=None, seen_at=tx.now)


def why_stopped(session: AgentSession) -> str:
    """Tell a model, and the user at the terminal, why nothing runs."""
    return (
        f"{session.stopped_by} has stopped this session through askbridge, so no tool runs. End your turn now. "
        "It goes on when someone presses Resume, or the user types at the terminal."
    )


def is_over(session: AgentSession) -> bool:
    """Say whether no hook will speak of it again, unless it is resumed."""
    return session.ended_at is not None or session.client is None


def is_in_touch(tx: Tx, session: AgentSession) -> bool:
    return (session.watched_until or 0) > tx.now


def view_of(tx: Tx, session: AgentSession, *, has_blocking_question: bool = False) -> SessionView:
    folder = session.folder or ""
    return SessionView(
        ref=events.session_ref(session),
        agent=session.agent,
        folder=folder,
        name=re.split(r"[/\\]", folder.rstrip("/\\"))[-1] or folder,
        host=session.host or "",
        state=_state_of(session, has_blocking_question),
        is_followed=bool(session.is_followed),
        can_wake=bool(session.can_wake),
        is_in_touch=is_in_touch(tx, session),
        seen_at=session.seen_at,
        stopped_by=session.stopped_by,
    )


def _state_of(session: AgentSession, has_blocking_question: bool) -> SessionState:
    if session.ended_at is not None:
        return "ended"
    if session.stopped_by:
        return "stopped" if session.stop_is_confirmed else "stop_requested"
    if has_blocking_question:
        return "waiting"
    return "idle" if session.activity == Activity.IDLE else "working"
