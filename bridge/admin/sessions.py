"""Listing, stopping and resuming the sessions of every route."""

from typing_extensions import TypedDict

from bridge.admin.operation import NoArguments
from bridge.core.actors import Actor
from bridge.core.arguments import Arguments, Id
from bridge.core.errors import Refusal
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.sessions import people, stops
from channels.session_values import SessionView
from channels.text import session_words
from channels.text.plain import one_line
from storage.models import AgentSession


class Named(Arguments):
    ref: Id


class SessionWords(TypedDict):
    state: str
    program: str


class Session(TypedDict):
    ref: str
    state: str
    agent: str
    folder: str
    host: str | None
    followed: bool
    canWake: bool
    inTouch: bool
    stoppedBy: str | None
    seenAt: str
    inWords: SessionWords


class SessionList(TypedDict):
    items: list[Session]


class Done(TypedDict):
    message: str


def listed(tx: Tx, _: NoArguments) -> SessionList:
    return {"items": [_describe(session) for session in people.every(tx)]}


def _describe(session: SessionView) -> Session:
    return {
        "ref": session.ref,
        "state": session.state,
        "agent": session.agent,
        "folder": session.folder,
        "host": session.host,
        "followed": session.is_followed,
        "canWake": session.can_wake,
        "inTouch": session.is_in_touch,
        "stoppedBy": session.stopped_by,
        "seenAt": iso(session.seen_at),
        "inWords": {"state": session_words.state(session), "program": session_words.program(session)},
    }


def stop(tx: Tx, actor: Actor, named: Named) -> Done:
    return {"message": stops.stop(tx, _existing(tx, named.ref), actor.label).message}


def resume(tx: Tx, actor: Actor, named: Named) -> Done:
    return {"message": stops.resume(tx, _existing(tx, named.ref), actor.label).message}


def _existing(tx: Tx, ref: str) -> AgentSession:
    session = people.lookup(tx, ref)
    if session is None:
        raise Refusal("not_found", f"{one_line(ref)} is no session. `askbridge sessions` lists them.")
    return session
