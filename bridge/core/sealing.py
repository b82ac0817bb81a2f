"""Adding events to the chain. Each is hashed with the one before it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from bridge.core import record_form
from bridge.core.signing import Tokens
from bridge.core.transaction import Tx
from storage.models import Event, NewEvent
from storage.queries import chain
from storage.queries.chain import Head

Columns = Mapping[str, Any]  # an event's type, at, agent, question_id and details, and perhaps how it is sealed
CONTENT = ("type", "at", "agent", "question_id", "details")


def is_own(tx: Tx, link: Head | Event | None) -> bool:
    """Say whether an event was sealed with this process's secret."""
    return link is not None and link.hash is not None and link.mac == _mac_of(tx.tokens, link.hash)


def append(tx: Tx, events: Sequence[Columns]) -> list[Event]:
    """Seal events at the chain's end, whoever's that is."""
    head = chain.head(tx.conn)
    prev = (head and head.hash) or record_form.START
    added = []
    for event_id, columns in zip(chain.next_ids(tx.conn, len(events)), events, strict=True):
        seal = seal_of(tx, prev, event_id, columns)
        added.append(chain.add(tx.conn, id=event_id, **columns, **seal))
        prev = seal["hash"]
    return added


def seal_of(tx: Tx, prev: str, event_id: int, columns: Columns) -> dict[str, str]:
    hashed = record_form.hash_of(prev, event_id, digest_of(columns))
    return {"prev": prev, "hash": hashed, "mac": _mac_of(tx.tokens, hashed)}


def set_aside(tx: Tx, columns: Columns) -> NewEvent:
    """Store an event to be sealed later, with proof that it is ours."""
    return chain.add_new(tx.conn, **columns, needs_webhook=tx.policy.webhooks, mac=_proof_of(tx, columns))


def is_proven(tx: Tx, new: NewEvent) -> bool:
    return new.mac == _proof_of(tx, columns_of(new))


def columns_of(event: Event | NewEvent) -> dict[str, Any]:
    columns = {name: getattr(event, name) for name in CONTENT}
    return columns | {"sealed": event.sealed} if isinstance(event, Event) else columns


def digest_of(columns: Columns) -> str:
    return record_form.digest_of(record_form.content_of(columns))


@lru_cache(maxsize=1)  # the next event checks this one's
def _mac_of(tokens: Tokens, hashed: str) -> str:
    return tokens.derive("chain", hashed)


def _proof_of(tx: Tx, columns: Columns) -> str:
    return tx.tokens.derive("new event", digest_of(columns))
