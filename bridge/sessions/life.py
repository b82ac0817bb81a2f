"""A session's life, as its hooks report it: from its start, through its turns, to its end."""

from bridge.approvals.granting import grants
from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.transaction import Tx
from bridge.questions import askers
from bridge.sessions import following, news, stops, unread
from bridge.sessions.arguments import Described, ReportArguments, Reported
from storage.models import AgentSession, Timer
from storage.queries import sessions, timers
from storage.types import Activity, TimerKind

FIRST_WAIT_SECONDS = 10  # a waiter follows a report within this time


def report(tx: Tx, agent: Agent, arguments: ReportArguments) -> Reported:
    before = described(tx, agent, arguments)
    session = _act(tx, before, arguments)
    text = None
    if arguments.collect:
        text = news.collect(tx, session, arguments.collect, again=arguments.again or arguments.event == "start")
    unread.show_change(tx, before, session)
    return {**news.standing_of(tx, sessions.get(tx.conn, session.id)), "text": text}


def described(tx: Tx, agent: Agent, arguments: Described) -> AgentSession:
    """Store what a hook says of its session. The first folder stays, though its commands may go elsewhere."""
    agent = agent.in_session(arguments.session_id, arguments.folder)
    session = askers.find_or_add(tx, agent)
    if session.client is None:  # it is listed from now on
        tx.topics.add(events.ANY_QUESTION_TOPIC)
    return sessions.change(
        tx.conn,
        session.id,
        client=arguments.client,
        folder=session.folder or agent.folder,
        host=arguments.host,
        can_wake=arguments.can_wake,
        is_followed=arguments.follow,
        seen_at=tx.now,
    )


def _act(tx: Tx, session: AgentSession, arguments: ReportArguments) -> AgentSession:
    if arguments.event in ("quit", "end"):
        if arguments.event == "quit":
            session = following.settle(tx, session)
        return _end(tx, session)
    if arguments.event == "look":
        return session
    session = _expect_waiter(tx, session)
    match arguments.event:
        case "start":
            return sessions.change(tx.conn, session.id, activity=Activity.IDLE)
        case "prompt":
            session = stops.resume_at_terminal(tx, following.settle(tx, session))
            return sessions.change(tx.conn, session.id, activity=Activity.WORKING)
        case "woken":
            return sessions.change(tx.conn, following.forget_message(tx, session).id, activity=Activity.WORKING)
        case "refused":
            return stops.confirm(tx, session, has_refused=True)
    session = stops.confirm(tx, sessions.change(tx.conn, session.id, activity=Activity.IDLE), has_refused=False)
    return following.plan_notice(tx, session, arguments)


def _expect_waiter(tx: Tx, session: AgentSession) -> AgentSession:
    if session.ended_at is not None:
        session = askers.revive(tx, session)
    watched_until = max(session.watched_until or 0, tx.now + FIRST_WAIT_SECONDS)
    return sessions.change(tx.conn, session.id, watched_until=watched_until)


def _end(tx: Tx, session: AgentSession, *, was_lost: bool = False) -> AgentSession:
    if session.ended_at is not None:
        return session
    grants.end_for_session(tx, session.id, "session_ended", "The grant ended with its session")
    timers.remove(tx.conn, session.id, TimerKind.SILENCE)
    return sessions.change(tx.conn, session.id, ended_at=tx.now, watched_until=None, was_lost=was_lost or None)


def end_if_silent(tx: Tx, timer: Timer) -> None:
    """End a session whose machine has gone without a word."""
    session = sessions.get(tx.conn, timer.subject)
    silent_at = session.seen_at + askers.SILENT_SECONDS
    if silent_at > tx.now:
        timers.put(tx.conn, session.id, TimerKind.SILENCE, silent_at)
    else:
        unread.show_change(tx, session, _end(tx, session, was_lost=True))
