"""What a server does for the record: beginning it, signing it, and keeping it whole under retention."""

from itertools import islice
from typing import NamedTuple

from bridge.audit import signatures
from bridge.audit.signatures import Signer
from bridge.core import events, record_form, sealing
from bridge.core.event_types.record import Checkpoint, EventsRemoved, RecordBroken, RecordStarted, SigningKeyReplaced
from bridge.core.event_types.records import Restored
from bridge.core.transaction import Core, Tx
from storage.models import Event
from storage.queries import chain, locks, retention, state
from storage.types import Sealed

CHECKPOINT_SECONDS = 60
SEALED_AT_ONCE = 2_000
# Retention keeps these, since they say how far the rest can be trusted.
LASTING = tuple(each.type for each in (RecordStarted, SigningKeyReplaced, RecordBroken, Restored))
_STATE = "record"


class Sighting(NamedTuple):
    """The chain's last event, as it was once seen. It is kept outside the database."""

    id: int
    hash: str


def take_up(tx: Tx, *, may_have_new_key: bool) -> None:
    """Make the chain this server's, as it starts. A key that it has used before is no new one."""
    key, former = Signer(tx.tokens).key, state.get(tx.conn, _STATE).get("key")
    if sealing.is_own(tx, chain.head(tx.conn)):
        return
    if not chain.has_begun(tx.conn):
        events.record_at_once(tx, RecordStarted(key=key, earlier_events=_seal_earlier(tx)))
    elif may_have_new_key and former not in (None, key):
        events.record_at_once(tx, SigningKeyReplaced(key=key, former_key=former))
    else:
        events.own_the_end(tx)
        return
    head = chain.head(tx.conn)
    state.put(tx.conn, _STATE, {"key": key, "since": head and head.id})
    events.put_all_in_order(tx, without_proof=Sealed.LATE)
    sign(tx)


def key_in_use(tx: Tx) -> tuple[str | None, int]:
    """Give the key that the database says is in use, and the id from which on. Nothing proves either."""
    stored = state.get(tx.conn, _STATE)
    return stored.get("key"), stored.get("since") or 0


def _seal_earlier(tx: Tx) -> int:
    """Seal the events of a release that kept no chain, and count them."""
    prev, count = record_form.START, 0
    unsealed = (link for link in chain.links(tx.conn) if isinstance(link, Event))
    while page := list(islice(unsealed, SEALED_AT_ONCE)):
        seals = []
        for event in page:
            seal = sealing.seal_of(tx, prev, event.id, sealing.columns_of(event) | {"sealed": Sealed.LATE})
            seals.append({"event": event.id, "sealed": Sealed.LATE, **seal})
            prev = seal["hash"]
        chain.seal(tx.conn, seals)
        count += len(page)
    return count


async def sign_if_grown(core: Core) -> None:
    await core.write_about(locks.named(chain.END), sign)


def sign(tx: Tx) -> None:
    """Add a checkpoint, unless the chain ends in one."""
    events.own_the_end(tx)
    events.put_all_in_order(tx)
    head, signer = chain.head(tx.conn), Signer(tx.tokens)
    if head and head.hash and head.type != Checkpoint.type:
        signature = signer.sign(signatures.of_checkpoint(head.id, head.hash))
        events.record_at_once(tx, Checkpoint(last_id=head.id, last_hash=head.hash, key=signer.key, signature=signature))


def remove(tx: Tx, old: retention.Old) -> None:
    """Remove old history. Each event leaves its hash, with a signature that says that its removal was ours."""
    events.own_the_end(tx)
    events.record_at_once(tx, EventsRemoved(older_than=events.iso(old.before)))  # first, so that the end stays
    signer = Signer(tx.tokens)
    for event in retention.remove(tx.conn, old):
        hashed = event.hash or ""
        chain.add_removed(
            tx.conn,
            id=event.id,
            prev=event.prev or "",
            digest=sealing.digest_of(sealing.columns_of(event)),
            hash=hashed,
            key=signer.key,
            signature=signer.sign(signatures.of_removal(event.id, hashed)),
        )
    sign(tx)  # every other checkpoint may have gone


def has_lost(tx: Tx, seen: Sighting) -> bool:
    """Say whether an event that was once the last is gone or changed, with no restore to explain that."""
    if chain.hash_of(tx.conn, seen.id) == seen.hash:
        return False
    return not chain.has_one_after(tx.conn, seen.id, Restored.type)


def note_loss(tx: Tx, seen: Sighting) -> None:
    events.record_for(tx, None, RecordBroken(event_id=seen.id, fault="missing"))
