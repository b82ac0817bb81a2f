"""Agents that a person has connected by OAuth, and their codes and tokens.

Such an agent is an ordinary one whose key nobody is given. Its tokens work while that key does, and while its person is
on the team.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bridge.core import access, agents, events, key_changes
from bridge.core.actors import Actor
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.event_types.records import AgentConnected
from bridge.core.roster import Change
from bridge.core.signing import hash_secret
from bridge.core.team import Person
from bridge.core.transaction import Tx
from storage.models import AgentKey, OAuthToken
from storage.queries import keys, oauth_tokens

ACCESS_PREFIX, REFRESH_PREFIX = "aba_", "abr_"
MAX_HOLD = 50  # the hosted clients give a call up after about a minute
CODE_SECONDS = 300
ACCESS_SECONDS = 30 * 86_400  # long, since hosted clients often fail to refresh
REFRESH_SECONDS = 180 * 86_400
REPEAT_SECONDS = 120  # in which a refresh whose response was lost may be repeated

TokenKind = Literal["code", "access", "refresh"]


@dataclass(frozen=True, slots=True)
class Issued:
    access: str
    refresh: str


def owned_by(tx: Tx, person: Person) -> list[AgentKey]:
    return [key for key in keys.every(tx.conn) if key.owner == person.name]


def in_use(tx: Tx, person: Person) -> list[tuple[AgentKey, list[str]]]:
    """List a person's agents that are not revoked, each with the routes on which a token of its can ask now."""
    theirs = access.routes_of(tx.team, person)
    working = oauth_tokens.key_hashes_in_force(tx.conn, tx.now)
    return [
        (key, [route for route in key.routes if key.key_hash in working and route in theirs])
        for key in owned_by(tx, person)
        if key.revoked_at is None
    ]


def connect(tx: Tx, person: Person, client: str, client_name: str, name: str, routes: Sequence[str]) -> AgentKey:
    """Make the agent of this person and client, or take up the one that they have, with its questions."""
    theirs = access.routes_of(tx.team, person)
    if not routes or not set(routes) <= set(theirs):
        raise invalid(f"Choose one or more of your own routes: {', '.join(theirs) or 'you have none'}.")
    earlier = next((key for key in owned_by(tx, person) if key.client == client), None)
    if earlier and is_barred(earlier):
        raise invalid(
            f"Whoever runs askbridge has revoked {earlier.name}, so it cannot be connected until they lift that."
        )
    if earlier is None and keys.find(tx.conn, name):  # also if it is revoked: its questions are not theirs
        raise invalid(f"There is an agent named {name} already. Choose another name.")
    name = earlier.name if earlier else name
    with key_changes.recorded(tx, Actor(person.name, "oauth")):
        if earlier is None or earlier.revoked_at is not None:
            agents.add(tx, name, max_hold=MAX_HOLD)
        key = keys.change(tx.conn, name, owner=person.name, client=client, client_name=client_name, routes=list(routes))
    events.record_for(tx, name, AgentConnected(by=person.name, client=client_name, routes=list(routes)))
    return key


def disconnect(tx: Tx, person: Person, key: AgentKey) -> None:
    """End a person's own agent, in a way that they can undo. One that the operator has revoked stays so."""
    if key.revoked_at is None:
        with key_changes.recorded(tx, Actor(person.name, "web")):
            keys.change(tx.conn, key.name, revoked_at=tx.now, disconnected=True)


def is_barred(key: AgentKey) -> bool:
    return key.revoked_at is not None and not key.disconnected


def reinstate(tx: Tx, name: str) -> AgentKey:
    """Lift the operator's revocation, so that the agent's person may connect it again."""
    key = agents.existing(tx, name)
    if key.owner is None:
        raise invalid(f"`{name}` is no agent that someone on the team has connected. `askbridge keys add` makes a key.")
    if not is_barred(key):
        raise invalid(f"You have not revoked `{name}`, so there is nothing to lift.")
    return keys.change(tx.conn, name, disconnected=True)


def follow_team(tx: Tx, change: Change) -> None:
    """Keep an agent with its person when they are renamed, and revoke it when they have left."""
    for key in keys.every(tx.conn):
        owner = change.name_now(key.owner) if key.owner else None
        if key.owner and owner not in change.roster["people"]:
            keys.change(tx.conn, key.name, owner=None, revoked_at=key.revoked_at or tx.now)
        elif owner != key.owner:
            keys.change(tx.conn, key.name, owner=owner)


def new_code(tx: Tx, key: AgentKey, client_hash: str, resource: str, request: dict[str, Any]) -> str:
    code = secrets.token_urlsafe(32)
    about = {"consent_id": secrets.token_hex(16), "agent": key.name, "key_hash": key.key_hash, "resource": resource}
    _store(tx, code, "code", CODE_SECONDS, about | {"client_hash": client_hash, "details": request})
    return code


def find(tx: Tx, kind: TokenKind, secret: str) -> OAuthToken | None:
    """Find a code or a token that has not run out, and whose agent still works."""
    token = oauth_tokens.find(tx.conn, hash_secret(secret))
    return token if token and token.kind == kind and token.expires_at > tx.now and _agent(tx, token) else None


def authenticate(tx: Tx, secret: str, resource: str) -> Agent | None:
    token = find(tx, "access", secret)
    return _agent(tx, token) if token and token.resource == resource else None


def exchange(tx: Tx, kind: TokenKind, secret: str) -> Issued | None:
    """Spend a code or a refresh token. Using one again means that it was stolen, and ends all tokens of its consent."""
    token = find(tx, kind, secret)
    if token is None:
        return None
    # Derived from what was spent, so that a repeat gets the same pair and starts no second line of tokens.
    issued = Issued(*(prefix + tx.tokens.derive(prefix, secret) for prefix in (ACCESS_PREFIX, REFRESH_PREFIX)))
    if token.used_at is not None:
        # Once its successor has been used, the response that had it was not lost.
        successor = oauth_tokens.find(tx.conn, hash_secret(issued.refresh))
        if kind == "refresh" and tx.now - token.used_at <= REPEAT_SECONDS and successor and successor.used_at is None:
            return issued
        oauth_tokens.remove_consent(tx.conn, token.consent_id)
        return None
    oauth_tokens.update(tx.conn, token.token_hash, used_at=tx.now)
    oauth_tokens.end_access_by(tx.conn, token.consent_id, tx.now + REPEAT_SECONDS)
    about = {name: getattr(token, name) for name in ("consent_id", "agent", "key_hash", "client_hash", "resource")}
    about["details"] = {"scopes": token.details["scopes"]}
    _store(tx, issued.access, "access", ACCESS_SECONDS, about)
    _store(tx, issued.refresh, "refresh", REFRESH_SECONDS, about)
    return issued


def revoke(tx: Tx, secret: str) -> None:
    if token := oauth_tokens.find(tx.conn, hash_secret(secret)):
        oauth_tokens.remove_consent(tx.conn, token.consent_id)


def _store(tx: Tx, secret: str, kind: TokenKind, seconds: float, about: Mapping[str, Any]) -> None:
    oauth_tokens.add(tx.conn, token_hash=hash_secret(secret), kind=kind, expires_at=tx.now + seconds, **about)


def _agent(tx: Tx, token: OAuthToken) -> Agent | None:
    """Give a token's agent, on those of its routes that are still its person's."""
    key = keys.find(tx.conn, token.agent)
    person = tx.team.people.get(key.owner or "") if key else None
    if key is None or person is None or key.revoked_at is not None or key.key_hash != token.key_hash:
        return None
    routes = tuple(route for route in key.routes if access.is_on(tx.team, person, route))
    return Agent(key.name, key.max_hold, routes, key_hash=key.key_hash) if routes else None
