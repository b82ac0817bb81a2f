"""Agents and their keys."""

import json
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Concatenate, Literal

from sqlalchemy import Connection

from bridge.core import actors, key_changes
from bridge.core.arguments import MAX_NAME
from bridge.core.errors import Refusal, invalid
from bridge.core.key_kinds import ADMIN_PREFIX, NOT_FOR_ADMINS, is_admin_key
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, P, T, Tx
from channels.text.plain import storable
from storage.engine.scope import Scope
from storage.models import AgentKey
from storage.queries import keys, locks, sessions

DEFAULT_AGENT = "default"
MAX_FOLDER = 500  # it is indexed, and PostgreSQL bounds an index's rows
HAS_KEY = "has_key"  # in the state of a request, once its key has been checked
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


ToolSet = Literal["questions", "all"]


@dataclass(frozen=True, slots=True)
class Agent:
    """The holder of a key, and the session that its present call comes from."""

    name: str
    max_hold: int | None = None
    routes: tuple[str, ...] = ()  # none means any
    tools: ToolSet = "all"
    session_id: str | None = None  # as `AgentSession.id`
    folder: str | None = None  # the session's, if the call says so
    key_hash: str | None = field(default=None, repr=False)  # of the key that the call came with

    def in_session(self, name: object, folder: str | None = None) -> "Agent":
        """Tie a call to the session that its program names so. Two agents never share a session."""
        if name is None or name == "":
            return self
        if not isinstance(name, str) or len(name) > MAX_NAME:
            raise invalid(f"`sessionId` is text of at most {MAX_NAME} characters. Hooks set it: leave it out.")
        session_id = hash_secret(json.dumps([self.name, name]))[:32]
        return replace(self, session_id=session_id, folder=storable(folder or "")[:MAX_FOLDER] or None)


def new_key() -> str:
    return "abk_" + secrets.token_urlsafe(32)


def authenticate(tx: Tx, key: str) -> Agent | None:
    row = keys.by_hash(tx.conn, hash_secret(key))
    return _agent(row) if row and row.revoked_at is None and not row.admin else None


def agent_named(tx: Tx, name: str) -> Agent:
    """Find an agent for work that goes on in its name, even after its key was revoked."""
    row = keys.find(tx.conn, name)
    return _agent(row) if row else Agent(name)


def is_revoked(tx: Tx, name: str, key_hash: str | None = None) -> bool:
    """Say whether an agent is revoked, or else this key of its. The name may have been given a new key since."""
    row = keys.find(tx.conn, name)
    return row is not None and (row.revoked_at is not None or key_hash not in (None, row.key_hash))


def _agent(row: AgentKey) -> Agent:
    tools: ToolSet = "questions" if row.tools == "questions" else "all"
    return Agent(row.name, row.max_hold, tuple(row.routes), tools, key_hash=row.key_hash)


def add(tx: Tx, name: str, *, max_hold: int | None = None, routes: Sequence[str] = (), admin: bool = False) -> str:
    """Make a key. A revoked name can be given a new one of the same kind, and keeps its questions."""
    if not _NAME.fullmatch(name):
        raise invalid("A name is up to 64 letters, digits, dots, dashes and underscores.")
    if name == DEFAULT_AGENT:
        raise invalid("The key of the agent `default` is set by ASKBRIDGE_API_KEY. Choose another name.")
    _check_routes(tx, routes)
    earlier = keys.find(tx.conn, name)
    if earlier and bool(earlier.admin) != admin:
        kind = "an admin key" if earlier.admin else "an agent"
        raise invalid(f"`{name}` is the name of {kind}, and stays so after it is revoked. Choose another name.")
    if earlier and earlier.revoked_at is None:
        raise invalid(f"`{name}` has a key already. To replace it, run `askbridge keys revoke {name}` first.")
    key = ADMIN_PREFIX + secrets.token_urlsafe(32) if admin else new_key()
    _store(tx, name, key, max_hold, routes, admin=admin)
    return key


def tie(tx: Tx, name: str, routes: Sequence[str]) -> None:
    """Tie an agent's key to these routes, in place of any others."""
    _check_routes(tx, routes)
    keys.change(tx.conn, name, routes=list(routes))


def set_owner(tx: Tx, name: str, person_name: str) -> None:
    """Say whose an agent is. The person is kept by id, which follows a rename.

    They need not be on its routes. Being its owner opens none of those to them, and none of its sessions.
    """
    person = tx.team.find(person_name)
    if person is None:
        raise invalid(f"The owner must be on the team, which has: {', '.join(tx.team.people) or 'nobody'}.")
    keys.change(tx.conn, name, session_owner=person.ids[0])


def set_tools(tx: Tx, name: str, tools: ToolSet) -> None:
    keys.change(tx.conn, name, tools=None if tools == "all" else tools)


def _check_routes(tx: Tx, routes: Sequence[str]) -> None:
    if unknown := [route for route in routes if route not in tx.team.routes]:
        raise invalid(f"There is no route `{unknown[0]}`. The routes are: {', '.join(tx.team.routes)}.")


def existing(tx: Tx, name: str) -> AgentKey:
    key = keys.find(tx.conn, name)
    if key is None:
        raise Refusal("not_found", f"There is no key named `{name}`. `askbridge keys list` shows them.")
    return key


def revoke(tx: Tx, name: str) -> None:
    keys.change(tx.conn, name, revoked_at=existing(tx, name).revoked_at or tx.now, disconnected=None)


def adopt_default(tx: Tx, key: str) -> bool:
    """Store the key from the settings, and say whether it works: a revoked key stays revoked until it is changed."""
    if is_admin_key(key):
        raise invalid(
            "ASKBRIDGE_API_KEY is an admin key, and a server takes that setting as the key of the agent `default`. "
            "Start the server without it, or with an agent's key."
        )
    holder = keys.by_hash(tx.conn, hash_secret(key))
    if holder is None:
        with key_changes.recorded(tx, actors.SETTINGS):
            _store(tx, DEFAULT_AGENT, key, None, ())
    return holder is None or holder.revoked_at is None


def _store(tx: Tx, name: str, key: str, max_hold: int | None, routes: Sequence[str], *, admin: bool = False) -> None:
    values = {"key_hash": hash_secret(key), "max_hold": max_hold, "routes": list(routes), "created_at": tx.now}
    values |= {"owner": None, "client": None, "client_name": None, "disconnected": None}
    values |= {"session_owner": None, "tools": None, "admin": admin or None}
    if keys.find(tx.conn, name):
        keys.change(tx.conn, name, revoked_at=None, **values)
    else:
        keys.add(tx.conn, name=name, **values)


def bearer_key(authorization: str | None) -> str:
    scheme, _, key = (authorization or "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


async def by_bearer(core: Core, authorization: str | None) -> Agent:
    key = bearer_key(authorization)
    agent = await core.read_at_once(authenticate, key) if key else None
    if agent is None and is_admin_key(key):
        raise Refusal("unauthorized", NOT_FOR_ADMINS)
    if agent is None:
        raise Refusal("unauthorized", "Send `Authorization: Bearer KEY`, with a key from `askbridge keys add NAME`.")
    return agent


async def write_call(
    core: Core,
    agent: Agent,
    scope: Scope | None,
    rule: Callable[Concatenate[Tx, P], T],
    /,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """Commit an agent's call, unless its key has been revoked since it was checked.

    With no `scope`, the call may touch all that is the agent's.
    """

    def read_caller(conn: Connection) -> None:
        keys.read_ahead(conn, agent.name)
        if agent.session_id:
            sessions.read_ahead(conn, agent.session_id)

    def call(tx: Tx) -> T:
        if is_revoked(tx, agent.name, agent.key_hash):
            raise Refusal("unauthorized", "This key has just been revoked.")
        return rule(tx, *args, **kwargs)

    return await core.write_about((scope or locks.agent(agent.name)).reading_ahead(read_caller), call)
