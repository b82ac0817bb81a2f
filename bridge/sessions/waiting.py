"""A waiter's held request. It ends when its session has news, or is stopped or resumed, and it consumes nothing."""

import asyncio
from typing import NamedTuple

from bridge.core import agents, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.transaction import Core, Tx
from bridge.questions import askers
from bridge.sessions import life, news, stops, unread
from bridge.sessions.arguments import Standing, WaitArguments
from storage.models import AgentSession
from storage.queries import locks, sessions
from storage.types import Activity

COMES_BACK_SECONDS = 15  # between one request of a waiter and its next


class _Look(NamedTuple):
    standing: Standing
    news_in: float | None  # seconds, if some is not yet due


async def wait(core: Core, agent: Agent, arguments: WaitArguments) -> Standing:
    clock = asyncio.get_running_loop().time
    until = clock() + arguments.hold_seconds
    session_id = agent.in_session(arguments.session_id).session_id
    assert session_id
    with core.signals.watch(events.session_topic(session_id)) as watch:
        try:
            look = await agents.write_call(core, agent, None, _begin, agent, arguments)
            while not _differs(look.standing, arguments) and clock() < until and not core.signals.closing:
                await watch.wait(min(until - clock(), look.news_in or arguments.hold_seconds))
                if not core.signals.closing:
                    look = await core.read_by_key(_look, agent, session_id)
        except asyncio.CancelledError:
            if not core.signals.closing:
                core.in_background(_release(core, session_id))
            raise
    return look.standing


def _begin(tx: Tx, agent: Agent, arguments: WaitArguments) -> _Look:
    before = life.described(tx, agent, arguments)
    session = askers.revive(tx, before) if before.was_lost else before
    if session.ended_at is None:
        session = _watch(tx, session, arguments)
    unread.show_change(tx, before, session)
    return _look(tx, agent, session.id)


def _watch(tx: Tx, session: AgentSession, arguments: WaitArguments) -> AgentSession:
    session = sessions.change(
        tx.conn,
        session.id,
        watched_until=tx.now + arguments.hold_seconds + COMES_BACK_SECONDS,
        activity=arguments.activity or session.activity,
    )
    if arguments.stopped and session.activity == Activity.IDLE:
        return stops.confirm(tx, session, has_refused=False)
    return session


def _look(tx: Tx, agent: Agent, session_id: str) -> _Look:
    session = sessions.get(tx.conn, session_id)
    if agents.is_revoked(tx, agent.name, agent.key_hash):
        raise Refusal("unauthorized", "This agent was revoked while it waited.")
    due_at = news.due_at(tx, session)
    news_in = due_at - tx.now if due_at is not None and due_at > tx.now else None
    return _Look(news.standing_of(tx, session), news_in)


def _differs(standing: Standing, known: WaitArguments) -> bool:
    pairs = [
        (known.news, standing["news"]),
        (known.stopped, standing["stopped"] is not None),
        (known.blocked, standing["blocked"]),
    ]
    return any(given is not None and given != present for given, present in pairs)


async def _release(core: Core, session_id: str) -> None:
    """Note that a waiter has hung up, unless another has taken its place here."""

    def release(tx: Tx) -> None:
        session = sessions.find(tx.conn, session_id)
        if session and session.ended_at is None and events.session_topic(session_id) not in core.signals.watches:
            sessions.update(tx.conn, session_id, watched_until=tx.now + COMES_BACK_SECONDS)

    await core.write_about(locks.owner(AgentSession, session_id), release)
