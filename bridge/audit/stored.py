"""The chain in the database: checking it, and writing it out."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bridge.audit import upkeep
from bridge.audit.checking import Broken, Checker
from bridge.audit.files import CLOSES
from bridge.audit.signatures import Signer
from bridge.audit.upkeep import Sighting
from bridge.core import record_form, sealing
from bridge.core.errors import invalid
from bridge.core.record_form import START, Json, iso
from bridge.core.transaction import Tx
from storage.models import Event, RemovedEvent
from storage.queries import chain


@dataclass(frozen=True, slots=True)
class Period:
    since: float | None = None
    until: float | None = None

    def has(self, moment: float) -> bool:
        return (self.since is None or self.since <= moment) and (self.until is None or moment < self.until)

    def ids(self, tx: Tx) -> range:
        """Give the unbroken stretch of the chain that has all of the period's events."""
        end = head.id + 1 if (head := chain.head(tx.conn)) else 0
        first = chain.LOWEST_ID if self.since is None else chain.first_since(tx.conn, self.since) or end
        return range(first, end if self.until is None else (chain.last_before(tx.conn, self.until) or 0) + 1)


def public_key(tx: Tx) -> str:
    """Give the record's key, or refuse if this process's secret is not the one that it comes from."""
    key, in_use = Signer(tx.tokens).key, upkeep.key_in_use(tx)[0]
    if in_use not in (None, key):
        raise invalid(
            "The record is signed with a key from another secret than this command has. Run it with the server's "
            "ASKBRIDGE_SECRET_KEY or data folder. If you have just changed the secret, start the server first."
        )
    return key


def verify(tx: Tx, seen: Collection[Sighting], trusted_keys: Collection[str] = ()) -> list[str]:
    """Check the whole chain, against what was `seen` of it too, and say what it holds."""
    _require_begun(tx, seen)
    own_key = Signer(tx.tokens).key
    has_secret = not trusted_keys or own_key in trusted_keys
    checker = Checker(START)
    for _ in _checked(tx, checker, chain.LOWEST_ID, has_secret=has_secret):
        pass
    _check_sightings(tx, seen)
    if has_secret:
        return [*checker.report(), f"It is signed with {own_key}."]
    if checker.signed_with not in trusted_keys:
        signer = f"It is signed with {checker.signed_with}." if checker.signed_with else "It has no checkpoint."
        raise Broken(f"{Checker().remade(checker.last_id)}, or its key is not the one given. {signer}")
    unsigned = (
        f"Without the server's secret, nothing vouches for what follows the checkpoint at {checker.signed_up_to}."
    )
    is_all_signed = checker.signed_up_to == checker.last_id
    return [*checker.report(), f"It is signed with {checker.signed_with}.", *([] if is_all_signed else [unsigned])]


def export(tx: Tx, period: Period, seen: Collection[Sighting]) -> Iterator[str]:
    """Give the lines of a file. It is refused at once if it cannot be signed, and raises `Broken` at a fault."""
    _require_begun(tx, seen)
    public_key(tx)
    return (json.dumps(line) + "\n" for line in _export(tx, period, seen))


def _export(tx: Tx, period: Period, seen: Collection[Sighting]) -> Iterator[Json]:
    """Check on to the chain's end, even past the period. Only that shows that the period is ours to sign."""
    wanted, signer = period.ids(tx), Signer(tx.tokens)
    checker = Checker(START)
    if before := chain.link_before(tx.conn, wanted.start):
        checker.begin_after(_line_of(before))
    first = last = None
    for last in (line for line in _checked(tx, checker, wanted.start, has_secret=True) if line["id"] in wanted):
        first = first or last
        yield last
    _check_sightings(tx, seen)
    closing = {
        "type": "checkpoint",
        CLOSES: True,
        "at": iso(tx.now),
        "since": iso(period.since),
        "until": iso(period.until),
        "firstId": first and first["id"],
        "lastId": last and last["id"],
        "lastHash": last and last["hash"],
        "keys": list({**checker.keys, signer.key: None}),
        "key": signer.key,
    }
    yield closing | {"signature": signer.sign(closing)}


def check_period(tx: Tx, period: Period, seen: Collection[Sighting]) -> None:
    for _ in export(tx, period, seen):
        pass


def _checked(tx: Tx, checker: Checker, first: int, *, has_secret: bool) -> Iterator[Json]:
    """Give each line from an id on, once it has been checked."""
    own_key, (key_in_use, own_since) = Signer(tx.tokens).key, upkeep.key_in_use(tx)
    for link in chain.links(tx.conn, first):
        line = _line_of(link)
        checker.check(line)
        must_be_own = has_secret and key_in_use == own_key and link.id >= own_since
        if must_be_own and isinstance(link, Event) and not sealing.is_own(tx, link):
            raise Broken(f"Event {link.id} was added, or the chain was remade from there: the server did not seal it.")
        yield line
    if has_secret and not sealing.is_own(tx, chain.head(tx.conn)):
        raise Broken(
            f"The chain's end, {checker.place}, was not sealed with this command's secret. Either the chain was remade "
            "without the key, or the secret is not the server's. Without the secret, give the public key with --key."
        )
    checker.check_removers([*checker.keys, *([own_key] if has_secret else [])])


def _line_of(link: Event | RemovedEvent) -> Json:
    if isinstance(link, RemovedEvent):
        content = {"removed": True, "digest": link.digest, "key": link.key, "signature": link.signature}
    else:
        try:
            content = record_form.content_of(sealing.columns_of(link))
        except (ValueError, TypeError, OverflowError, OSError):
            raise Broken(f"Event {link.id} was changed: it holds a value that no event can.") from None
    return {"id": link.id, **content, "prev": link.prev, "hash": link.hash}


def _require_begun(tx: Tx, seen: Collection[Sighting]) -> None:
    if not chain.has_begun(tx.conn):
        _check_sightings(tx, seen)
        raise invalid("There is no record yet. Start `askbridge serve` once, which seals the events that are there.")


def _check_sightings(tx: Tx, seen: Collection[Sighting]) -> None:
    for each in seen:
        if upkeep.has_lost(tx, each):
            head = chain.head(tx.conn)
            raise Broken(
                f"The end was cut off or rewritten: the server has seen event {each.id}, which is gone or differs. The "
                f"last is {head and head.id}. If you have put a backup back by hand, start the server first."
            )
