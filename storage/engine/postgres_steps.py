"""The steps of a transaction on PostgreSQL. Those of the event loop are sent in as few round trips as can be."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from psycopg import errors
from psycopg.pq import TransactionStatus
from sqlalchemy import Text, bindparam, exc, func, select

from storage.engine import ongoing
from storage.engine.database import T, Transaction, Work
from storage.engine.links import Link
from storage.engine.prepared import Prepared
from storage.engine.scope import Conflict, Scope

WRITE_LOCK = 0x61736B62  # "askb". Every write shares it, but for one that runs alone
NOTIFY_CHANNEL = "askbridge"
TOPICS_PER_NOTIFY = 20  # a payload holds 8,000 bytes
# A replica that freezes in a transaction holds its locks no longer than this.
STALLED_TRANSACTION_MS = 5_000
# Its other writes, which wait for those locks, are ended sooner. Or else each would hold them as long again in turn.
LOCK_WAIT_MS = 2_000

# Set for each transaction, since a pooler may run the next one on another connection.
_LIMIT = func.set_config("idle_in_transaction_session_timeout", str(STALLED_TRANSACTION_MS), True).label("limited")
_IMPATIENT = func.set_config("lock_timeout", str(LOCK_WAIT_MS), True).label("impatient")
_EVERYTHING = func.pg_advisory_xact_lock(WRITE_LOCK).label("locked")
_BESIDE_OTHERS = Prepared(select(_LIMIT, _IMPATIENT, func.pg_advisory_xact_lock_shared(WRITE_LOCK).label("locked")))
_ALONE = Prepared(select(_LIMIT, _IMPATIENT, _EVERYTHING))
ALONE_AND_PATIENT = Prepared(select(_LIMIT, _EVERYTHING))  # for a command, or a server that starts
_NOTIFY = Prepared(select(func.pg_notify(NOTIFY_CHANNEL, bindparam("payload", type_=Text)).label("sent")))


@dataclass(slots=True)
class Progress:
    """How far a write has come."""

    may_have_committed: bool = False
    has_committed: bool = False


def notify(transaction: Transaction, origin: str) -> None:
    topics = sorted(transaction.topics)
    for start in range(0, len(topics), TOPICS_PER_NOTIFY):
        _NOTIFY.send(transaction.conn, {"payload": json.dumps([origin, *topics[start : start + TOPICS_PER_NOTIFY]])})


def write(link: Link, work: Work[T], scopes: Sequence[Scope], origin: str, progress: Progress) -> T:
    """Lock, work and commit. It runs in a greenlet."""
    transaction = Transaction(link.conn)
    try:
        _begin(link, scopes)
        result = work(transaction)
    except exc.DBAPIError:
        raise  # the connection is closed, which undoes it
    except Exception:
        _roll_back(link)
        raise
    _commit(link, transaction, origin, progress)
    return result


def _begin(link: Link, scopes: Sequence[Scope]) -> None:
    """Wait for the locks. Only then may a rule look at the clock, and each later statement sees what they guarded."""
    begun = ongoing.begin(link.conn, link.pipeline)
    link.pipeline.add("BEGIN ISOLATION LEVEL READ COMMITTED")
    (_BESIDE_OTHERS if scopes else _ALONE).send(link.conn, {})
    begun.held = set() if scopes else None
    for scope in scopes:
        scope.lock(link.conn)
    link.pipeline.send()


def _roll_back(link: Link) -> None:
    link.pipeline.discard()
    link.pipeline.add("ROLLBACK")
    link.pipeline.send()


def _commit(link: Link, transaction: Transaction, origin: str, progress: Progress) -> None:
    """NOTIFY follows the commit. Inside it, PostgreSQL would make all commits wait for the disk in turn."""

    def on_commit(_: object) -> None:
        progress.has_committed = True

    for step in ongoing.required(link.conn).last_steps:
        step()
    link.pipeline.add("COMMIT", on_rows=on_commit)
    notify(transaction, origin)
    progress.may_have_committed = True
    try:
        link.pipeline.send()
    except exc.DBAPIError:
        if not progress.has_committed:  # otherwise the other replicas' sweeps make up for the NOTIFY
            raise


def read(link: Link, work: Work[T], *, in_snapshot: bool) -> T:
    """Read, in a greenlet. A snapshot is left open, for `end_read`."""
    ongoing.begin(link.conn, link.pipeline)
    if in_snapshot:
        link.pipeline.add("BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        return work(Transaction(link.conn))
    finally:
        link.pipeline.discard()


async def end_read(link: Link) -> None:
    if link.status == TransactionStatus.INTRANS:
        link.pipeline.add("COMMIT")
        await link.pipeline.exchange()


def waited_too_long(error: Exception) -> bool:
    return isinstance(getattr(error, "orig", None), errors.LockNotAvailable)


def is_conflict(error: Exception, *, was_alone: bool) -> bool:
    """Say whether a write failed only because of another, and was undone."""
    cause: Any = getattr(error, "orig", error)
    if isinstance(cause, errors.UniqueViolation):
        return not was_alone
    return isinstance(cause, Conflict | errors.DeadlockDetected | errors.SerializationFailure)
