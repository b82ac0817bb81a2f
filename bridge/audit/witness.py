"""A file in the data folder, which outlasts a restore. It says how far a database had come, with its keys and team."""

import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bridge.audit.signatures import Signer
from bridge.audit.upkeep import Sighting
from bridge.core import sealing
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from storage.models import AgentKey
from storage.queries import chain, keys, lineage, rosters
from storage.types import Roster

log = logging.getLogger(__name__)


class Seen(BaseModel):
    """A database as it was last seen in one place. A copy that is used elsewhere has a file of its own."""

    database: str
    place: str
    at: float
    ref: int
    event: int
    keys: list[dict[str, Any]]
    roster: Roster
    event_hash: str | None = None
    first_hash: str | None = None
    record_keys: list[str] = []  # the public keys that have signed the record, the latest last

    @property
    def sighting(self) -> Sighting | None:
        return Sighting(self.event, self.event_hash) if self.event_hash else None

    def is_of(self, tx: Tx) -> bool:
        """Say whether it is of this database. Whoever cuts its end off could change its id too, but not its chain."""
        if self.database == lineage.id_of(tx.conn):
            return True
        return self.first_hash is not None and self.first_hash == chain.first_hash(tx.conn)


def look(tx: Tx, place: str, earlier: Seen | None) -> Seen:
    head = chain.head(tx.conn)
    record_keys = earlier.record_keys if earlier else []
    if sealing.is_own(tx, head):
        own = Signer(tx.tokens).key
        record_keys = [*(key for key in record_keys if key != own), own]
    rows = [{name: getattr(key, name) for name in AgentKey.model_fields} for key in keys.every(tx.conn)]
    progress = lineage.stored(tx.conn)._asdict()
    return Seen(
        database=lineage.id_of(tx.conn) or "",
        place=place,
        at=tx.now,
        keys=rows,
        roster=rosters.get(tx.conn),
        event_hash=head.hash if head else None,
        first_hash=chain.first_hash(tx.conn),
        record_keys=record_keys,
        **progress,
    )


def read_all(folder: Path) -> list[Seen]:
    """Give what was seen, the latest last. A file that a power cut has damaged is as good as none."""
    found = []
    for path in folder.glob("witness-*.json"):
        with suppress(OSError, ValidationError):
            found.append(Seen.model_validate_json(path.read_bytes()))
    return sorted(found, key=lambda seen: seen.at)


def latest_at(folder: Path, place: str) -> Seen | None:
    """Give what was last seen of the database that is in this place."""
    return next((seen for seen in reversed(read_all(folder)) if seen.place == hash_secret(place)), None)


def sightings(tx: Tx, seen: Seen | None) -> list[Sighting]:
    """Give the event that the chain must have. Read `seen` before the transaction begins, or it may be ahead."""
    is_of_this = seen is not None and seen.is_of(tx) and not lineage.is_a_copy(tx.conn)
    return [seen.sighting] if seen and seen.sighting and is_of_this else []


def write(folder: Path, seen: Seen) -> None:
    path = folder / f"witness-{hash_secret(f'{seen.database} {seen.place}')[:16]}.json"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = tempfile.NamedTemporaryFile("w", dir=folder, prefix=".witness-", delete=False)  # noqa: SIM115
    try:
        with draft:
            draft.write(seen.model_dump_json())
        os.replace(draft.name, path)
    finally:
        Path(draft.name).unlink(missing_ok=True)
