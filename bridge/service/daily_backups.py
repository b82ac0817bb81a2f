"""The daily backup. Every replica looks whether one is due, and the one that claims it takes it."""

import asyncio
import logging
import socket
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from bridge.core import backup_record
from bridge.core.backup_record import BackupRecord, Claim, Failure, Success
from bridge.core.daily import DailyTime
from bridge.core.transaction import Core, Tx
from bridge.service import backup_folder
from bridge.settings.model import Settings
from channels.retry import Retry, Waits
from storage.engine.database import StorageError
from storage.engine.urls import parse_url
from storage.queries import locks

log = logging.getLogger(__name__)

_BACKUPS = locks.named("backups")
T = TypeVar("T")

RENEW_SECONDS = 5
LOOK_SECONDS = 10  # how often a replica looks at another's claim
ABANDONED_SECONDS = 30  # a claim that was not renewed for so long is taken over
FIRST_RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 3_600
LONGEST_BACKUP_SECONDS = 6 * 3_600
STOP_SECONDS = 1


class DailyBackups:
    """Takes the backup that is due. The record in the database says whether one is, so `run` can be called any time."""

    def __init__(self, core: Core, settings: Settings, schedule: DailyTime) -> None:
        self._core = core
        self._settings = settings
        self._schedule = schedule
        self._watched: Claim | None = None
        self._watched_since = 0.0

    async def run(self) -> float | None:
        """Take a backup if one is due. Give the seconds after which to look again, if it is not settled."""
        now = time.time()
        record = await self._core.read(backup_record.get)
        if record.covered_until is None:
            await self._core.write_about(_BACKUPS, _begin_record, now)
        wait = record.due_at(self._schedule, now) - now
        if wait > LOOK_SECONDS:
            return None
        if wait > 0:  # the clock has slipped back a little since the trigger fired
            return wait
        if record.claim and not self._is_abandoned(record.claim):
            return LOOK_SECONDS

        claim = Claim(id=uuid.uuid4().hex, at=now, host=socket.gethostname())
        if not await self._core.write_about(_BACKUPS, _claim, claim, record):
            return LOOK_SECONDS
        if record.claim:
            log.warning("backup.interrupted", extra={"host": record.claim.host})
        return await self._attempt(claim, is_first=record.success is None)

    def _is_abandoned(self, claim: Claim) -> bool:
        """Say whether the claim's replica is gone. It goes by elapsed time here, since replicas' clocks may differ."""
        if not self._core.db.has_replicas:
            return True
        if claim != self._watched:
            self._watched = claim
            self._watched_since = time.monotonic()
        return time.monotonic() - self._watched_since >= ABANDONED_SECONDS

    async def _attempt(self, claim: Claim, *, is_first: bool) -> float | None:
        try:
            path = await self._copy(claim)
        except asyncio.CancelledError:
            with suppress(StorageError, TimeoutError):
                await asyncio.wait_for(self._core.write_about(_BACKUPS, _release, claim), STOP_SECONDS)
            raise
        except (StorageError, OSError) as error:
            log.error("backup.failed", extra={"error": str(error)})
            failed = partial(_record_failure, claim=claim, error=str(error), now=time.time())
            return _retry_seconds(attempts=await self._store_outcome(failed))

        log.info("backup.taken", extra={"path": str(path)})
        success = Success(at=time.time(), host=claim.host, path=str(path))
        if not await self._store_outcome(partial(_record_success, claim=claim, success=success)):
            return LOOK_SECONDS
        # Someone who tries one backup after another must not lose the oldest with each restore.
        if not is_first:
            await self._prune(path)
        return None

    async def _copy(self, claim: Claim) -> Path:
        """Copy the database in a thread, and keep the claim meanwhile."""
        stop = threading.Event()
        url = parse_url(self._settings.database)
        copying = asyncio.create_task(asyncio.to_thread(backup_folder.add, self._settings.backup_dir, url, stop))
        give_up_at = time.monotonic() + LONGEST_BACKUP_SECONDS
        try:
            while True:
                await asyncio.wait([copying], timeout=RENEW_SECONDS)
                if copying.done():
                    return copying.result()
                if time.monotonic() > give_up_at:
                    raise StorageError(f"it did not finish in {LONGEST_BACKUP_SECONDS // 3_600} hours")
                if await self._has_lost(claim):
                    raise StorageError("another replica has taken it over, or the database was restored")
        finally:
            stop.set()
            with suppress(StorageError, OSError, TimeoutError):  # the thread removes its draft
                await asyncio.wait_for(copying, STOP_SECONDS)

    async def _has_lost(self, claim: Claim) -> bool:
        """Renew the claim, and say whether it is gone. A database that is slow to answer does not end the backup."""
        with suppress(StorageError):
            return not await self._core.write_about(_BACKUPS, _renew, claim)
        return False

    async def _store_outcome(self, rule: Callable[[Tx], T]) -> T:
        """Write how an attempt ended, waiting for the database if need be. Otherwise it would count as interrupted."""
        waits = Waits(first=RENEW_SECONDS, longest=RENEW_SECONDS)
        return await Retry(waits, on=StorageError).run(self._core.write, rule)

    async def _prune(self, newest: Path) -> None:
        try:
            await asyncio.to_thread(backup_folder.prune, newest, self._settings.backup_keep)
        except OSError as error:
            log.warning("backup.not_pruned", extra={"error": str(error)})


def _retry_seconds(attempts: int) -> float:
    return min(FIRST_RETRY_SECONDS << (attempts - 1), LONGEST_RETRY_SECONDS)


def _begin_record(tx: Tx, now: float) -> None:
    if backup_record.get(tx).covered_until is None:
        backup_record.change(tx, covered_until=now)


def _claim(tx: Tx, claim: Claim, seen: BackupRecord) -> bool:
    """Claim the backup, unless another replica has changed the record since it was seen."""
    if backup_record.get(tx) != seen:
        return False
    if seen.claim:
        _record_failure(tx, seen.claim, "its server stopped before it had finished", claim.at)
    backup_record.change(tx, claim=claim)
    return True


def _held(tx: Tx, claim: Claim) -> Claim | None:
    """Give the claim as it is stored, if it still holds."""
    stored = backup_record.get(tx).claim
    if stored and stored.id == claim.id:
        return stored
    return None


def _renew(tx: Tx, claim: Claim) -> bool:
    stored = _held(tx, claim)
    if stored is None:
        return False
    backup_record.change(tx, claim=stored.model_copy(update={"renewals": stored.renewals + 1}))
    return True


def _release(tx: Tx, claim: Claim) -> None:
    if _held(tx, claim):
        backup_record.change(tx, claim=None)


def _record_success(tx: Tx, claim: Claim, success: Success) -> bool:
    if not _held(tx, claim):
        return False
    covered_until = max(claim.at, success.at)  # the clock may have stepped back meanwhile
    backup_record.change(tx, covered_until=covered_until, success=success, failure=None, claim=None)
    return True


def _record_failure(tx: Tx, claim: Claim, error: str, now: float) -> int:
    """Record a failure, and give the number of attempts that have failed in a row."""
    attempts = 1
    if earlier := backup_record.get(tx).failure:
        attempts += earlier.attempts
    if _held(tx, claim):
        failure = Failure(at=now, host=claim.host, error=error, attempts=attempts)
        backup_record.change(tx, failure=failure, claim=None)
    return attempts
