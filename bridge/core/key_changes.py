"""Recording changes to keys as events."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bridge.core import events
from bridge.core.actors import Actor
from bridge.core.event_types.keys import KeyAdded, KeyChanged, KeyEvent, KeyRevoked, KeyState
from bridge.core.transaction import Tx
from storage.models import AgentKey
from storage.queries import keys


@contextmanager
def recorded(tx: Tx, actor: Actor) -> Iterator[None]:
    """Record what the block does to keys. A key that it adds and then sets up has one event, with all its settings."""
    before = {key.name: key for key in keys.every(tx.conn)}
    yield
    for key in keys.every(tx.conn):
        for happened in _changes(tx, actor, before.get(key.name), key):
            events.record_for(tx, None, happened)  # with no agent, so that it is in no agent's stream


def state_of(key: AgentKey) -> KeyState:
    if key.revoked_at is None:
        return "working"
    return "disconnected" if key.disconnected else "revoked"


def owner_of(tx: Tx, key: AgentKey) -> str | None:
    owner = tx.team.with_id(key.session_owner) if key.session_owner else None
    return owner.name if owner else None


def _changes(tx: Tx, actor: Actor, old: AgentKey | None, new: AgentKey) -> Iterator[KeyEvent]:
    if old is None or old.key_hash != new.key_hash:
        if old and old.revoked_at is None:  # the new key has taken its place
            yield replace(_event(KeyRevoked, tx, actor, old), state="revoked")
        yield _event(KeyAdded, tx, actor, new)
    elif _has_been_ended(old, new):
        yield _event(KeyRevoked, tx, actor, new)
    elif any(getattr(old, name) != getattr(new, name) for name in AgentKey.model_fields):
        yield _event(KeyChanged, tx, actor, new)


def _has_been_ended(old: AgentKey, new: AgentKey) -> bool:
    """Say whether a key has stopped working, or one that its person had disconnected has been barred."""
    was, now = state_of(old), state_of(new)
    return was != now and (was == "working" or now == "revoked")


def _event(event_type: type[KeyEvent], tx: Tx, actor: Actor, key: AgentKey) -> KeyEvent:
    return event_type(
        name=key.name,
        admin=bool(key.admin),
        state=state_of(key),
        routes=list(key.routes),
        by=actor.name,
        via=actor.via,
        max_hold=key.max_hold,
        owner=owner_of(tx, key),
        tools=key.tools,
        connected_by=key.owner,
        client=key.client_name,
    )
