"""Listing, adding and revoking keys."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from bridge.admin.operation import NoArguments
from bridge.core import agents, connections, key_changes
from bridge.core.actors import Actor
from bridge.core.agents import ToolSet
from bridge.core.arguments import Arguments, Id
from bridge.core.errors import invalid
from bridge.core.event_types.keys import KeyState
from bridge.core.events import iso
from bridge.core.transaction import Tx
from storage.models import AgentKey
from storage.queries import keys

_LARGEST_STORED = 2**31 - 1


class Named(Arguments):
    name: Id


class NewKey(Named):
    admin: bool = False
    max_hold: Annotated[int | None, Field(ge=0, le=_LARGEST_STORED)] = None
    routes: list[str] = Field(default_factory=list)
    owner: Id | None = None
    tools: ToolSet = "all"


class Key(TypedDict):
    name: str
    admin: bool
    state: KeyState
    createdAt: str
    revokedAt: str | None
    maxHold: int | None
    routes: list[str]
    owner: str | None
    ownerHasLeft: bool
    tools: str
    connectedBy: str | None
    client: str | None


class AddedKey(Key):
    key: str


class KeyList(TypedDict):
    items: list[Key]


def listed(tx: Tx, _: NoArguments) -> KeyList:
    return {"items": [_describe(tx, key) for key in keys.every(tx.conn)]}


def add(tx: Tx, actor: Actor, wanted: NewKey) -> AddedKey:
    with key_changes.recorded(tx, actor):
        key = _add_for_admin(tx, wanted) if wanted.admin else _add_for_agent(tx, wanted)
    return {**_describe(tx, agents.existing(tx, wanted.name)), "key": key}


def _add_for_admin(tx: Tx, wanted: NewKey) -> str:
    if _has_limits(wanted):
        raise invalid("An admin key asks nothing, so it takes no route, owner, tools or longest hold. Leave those out.")
    return agents.add(tx, wanted.name, admin=True)


def _has_limits(wanted: NewKey) -> bool:
    return any([wanted.routes, wanted.owner, wanted.max_hold is not None, wanted.tools != "all"])


def _add_for_agent(tx: Tx, wanted: NewKey) -> str:
    key = agents.add(tx, wanted.name, max_hold=wanted.max_hold, routes=wanted.routes)
    agents.set_tools(tx, wanted.name, wanted.tools)
    if wanted.owner:
        agents.set_owner(tx, wanted.name, wanted.owner)
    return key


def revoke(tx: Tx, actor: Actor, named: Named) -> Key:
    with key_changes.recorded(tx, actor):
        agents.revoke(tx, named.name)
    return _describe(tx, agents.existing(tx, named.name))


def reinstate(tx: Tx, actor: Actor, named: Named) -> Key:
    with key_changes.recorded(tx, actor):
        key = connections.reinstate(tx, named.name)
    return _describe(tx, key)


def _describe(tx: Tx, key: AgentKey) -> Key:
    owner = key_changes.owner_of(tx, key)
    return {
        "name": key.name,
        "admin": bool(key.admin),
        "state": key_changes.state_of(key),
        "createdAt": iso(key.created_at),
        "revokedAt": iso(key.revoked_at),
        "maxHold": key.max_hold,
        "routes": list(key.routes),
        "owner": owner,
        "ownerHasLeft": key.session_owner is not None and owner is None,
        "tools": key.tools or "all",
        "connectedBy": key.owner,
        "client": key.client_name,
    }
