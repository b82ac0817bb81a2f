"""Noticing that the database was restored from a backup.

A backup that askbridge made, and any dump of PostgreSQL, shows by itself that it is a copy. Any other is known by being
behind what the data folder has witnessed.
"""

import asyncio
import logging
from pathlib import Path

from bridge.audit import upkeep, witness
from bridge.audit.upkeep import Sighting
from bridge.audit.witness import Seen
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.service import recovery
from storage.queries import keys, lineage

log = logging.getLogger(__name__)

RENEW_SECONDS = 60  # a witness is written this often when nothing changes


class RestoreWatch:
    """Keeps a database's witness up to date, and recovers when the database turns out to be an earlier one."""

    def __init__(self, core: Core, folder: Path) -> None:
        self._core, self._folder, self._place = core, folder, hash_secret(core.db.place)
        self._written = witness.latest_at(folder, core.db.place)
        self._has_warned = False

    def check(self, *, is_restored: bool = False, is_witnessed: bool = False) -> bool:
        """Recover if need be, and say whether it was. It blocks. `is_witnessed`: the witness has missed nothing."""
        # The files first: another process may add to both meanwhile, and the database must not then seem behind.
        seen = witness.read_all(self._folder)
        with self._core.reading() as tx:
            is_settled = not is_restored and lineage.id_of(tx.conn) is not None and self._is_as_seen(tx, seen)
        if not is_settled:
            with self._core.writing() as tx:
                is_restored = self._settle(tx, seen, is_restored, is_witnessed)
        self.record()
        return is_restored

    def has_signed_last(self, key: str) -> bool:
        """Say whether this is the key with which the record was last seen."""
        return self._written is not None and self._written.record_keys[-1:] == [key]

    def record(self) -> None:
        with self._core.reading() as tx:
            self._write(self._look(tx))

    async def sweep(self) -> bool:
        """Do as `check` does while the server runs, in case the database is restored under it."""
        seen = [self._written] if self._written else []
        now = await self._core.read(lambda tx: self._look(tx) if self._is_as_seen(tx, seen) else None)
        if now is None:
            is_restored = await self._core.write(self._settle, seen, False, False)
            await asyncio.to_thread(self.record)
            return is_restored
        old = self._written
        if old is None or now.at - old.at > RENEW_SECONDS or now.model_copy(update={"at": old.at}) != old:
            await asyncio.to_thread(self._write, now)
        return False

    def _settle(self, tx: Tx, seen: list[Seen], is_restored: bool, is_witnessed: bool) -> bool:
        if is_restored := is_restored or self._is_restored(tx, seen):
            database = lineage.id_of(tx.conn)
            ours = [each for each in seen if each.database == database or each.place == self._place]
            same = [each for each in ours[-1:] if each.database == database]
            # Another replica may have gone on after this one's witness, and a witness may be as old as the backup.
            is_whole = is_witnessed or (not self._core.db.has_replicas and any(_is_ahead(tx, each) for each in same))
            recovery.recover(tx, ours, is_sure=is_whole and bool(same))
        else:
            for lost in [each for each in self._sightings(tx, seen) if upkeep.has_lost(tx, each)]:
                upkeep.note_loss(tx, lost)
                recovery.end_allows(tx)
        lineage.settle(tx.conn)
        return is_restored

    def _look(self, tx: Tx) -> Seen:
        return witness.look(tx, self._place, self._written)

    def _is_as_seen(self, tx: Tx, seen: list[Seen]) -> bool:
        has_lost_events = any(upkeep.has_lost(tx, sighting) for sighting in self._sightings(tx, seen))
        return not (has_lost_events or self._is_restored(tx, seen))

    def _sightings(self, tx: Tx, seen: list[Seen]) -> list[Sighting]:
        here = [each for each in seen if each.place == self._place and each.is_of(tx)]
        return [each.sighting for each in here[-1:] if each.sighting]

    def _is_restored(self, tx: Tx, seen: list[Seen]) -> bool:
        database, here = lineage.id_of(tx.conn), [each for each in seen if each.place == self._place]
        if lineage.is_a_copy(tx.conn):
            return True
        if database is None:  # it is new, or from before format 0010
            return lineage.handed_out(tx.conn).event > 0 and any(_is_ahead(tx, each) for each in here[-1:])
        same = [each for each in seen if each.database == database]
        return any(_is_ahead(tx, each) for each in [each for each in same if each in here] or same)

    def _write(self, seen: Seen) -> None:
        self._written = seen
        try:
            witness.write(self._folder, seen)
        except OSError as error:
            if not self._has_warned:
                effect = "after a restore, it may not be known which keys were revoked"
                log.warning("witness.not_written", extra={"error": str(error), "effect": effect})
            self._has_warned = True


def _is_ahead(tx: Tx, seen: Seen) -> bool:
    revoked = {key["key_hash"] for key in seen.keys if key["revoked_at"] is not None}
    works_again = revoked and any(key.key_hash in revoked and key.revoked_at is None for key in keys.every(tx.conn))
    return seen.event > lineage.handed_out(tx.conn).event or bool(works_again)
