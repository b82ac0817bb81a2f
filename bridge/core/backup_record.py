"""How the daily backup is going. It is kept in the database, so every replica, `doctor` and the metrics agree."""

from typing import Any

from pydantic import BaseModel

from bridge.core.daily import DailyTime
from bridge.core.transaction import Tx
from storage.queries import state

_KEY = "daily_backup"
_DAY = 86_400


class Success(BaseModel):
    """A backup that is whole, and where it is."""

    at: float
    host: str
    path: str


class Failure(BaseModel):
    """The latest of the attempts that have failed in a row."""

    at: float
    host: str
    error: str
    attempts: int


class Claim(BaseModel):
    """An attempt that is under way. Its replica counts up `renewals`, to show that it is alive."""

    id: str
    at: float
    host: str
    renewals: int = 0


class BackupRecord(BaseModel):
    """The whole record. Its times are those of the machine's clock."""

    covered_until: float | None = None  # no backup is owed for a time up to this. None until a server has the setting
    success: Success | None = None
    failure: Failure | None = None
    claim: Claim | None = None

    def due_at(self, schedule: DailyTime, now: float) -> float:
        """Say when the next backup is due, which may be in the past."""
        if self.covered_until is None:
            return schedule.next_after(now)
        if self.covered_until > now + _DAY:  # the clock was far ahead then, and waiting for it would stop the backups
            return now
        return schedule.next_after(self.covered_until)


def get(tx: Tx) -> BackupRecord:
    return BackupRecord.model_validate(state.get(tx.conn, _KEY))


def change(tx: Tx, **values: Any) -> None:
    state.put(tx.conn, _KEY, get(tx).model_copy(update=values).model_dump())


def reset_after_restore(tx: Tx) -> None:
    """Forget the record, and make a backup due. A restored record is out of date, and may be another machine's."""
    state.put(tx.conn, _KEY, BackupRecord(covered_until=0).model_dump())
