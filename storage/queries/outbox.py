"""The outbox: what is still to be sent. A finished job is deleted."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, bindparam, case, false, func, or_, select, true

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Job

_rows = Rows(Job)
_c, _table = _rows.c, _rows.table
update = _rows.update

_PUT = _rows.upsert("key", replace=("again",))
_FIND = Prepared(_table.select().where(_c.id == bindparam("job_id")).with_for_update())
_NEXT = (
    select(_c.id)
    .where(_c.lane == bindparam("in_lane"), _c.due_at <= bindparam("now"))
    .order_by(_c.priority, _c.turn, _c.id)
    .limit(1)
    .with_for_update(skip_locked=True)
    .scalar_subquery()
)
_CLAIM = Prepared(
    _table.update()
    .where(_c.id == _NEXT)
    .values(
        owner=bindparam("claimant"),
        due_at=bindparam("until"),
        attempts=_c.attempts + 1,
        first_tried_at=func.coalesce(_c.first_tried_at, bindparam("now")),
        # A job that still has an owner was left by a process that died, perhaps after sending it.
        unsure=or_(_c.unsure == true(), _c.owner.is_not(None)),
        losses=case((_c.owner.is_(None), 0), else_=_c.losses + 1),
        again=false(),
    )
    .returning(*_c)
)
_ALIKE = select(_c.turn).where(_c.lane == bindparam("in_lane"), _c.priority == bindparam("with_priority")).limit(1)
_PRESENT_TURN = _ALIKE.where(_c.due_at <= bindparam("now"), _c.turn > 0).order_by(_c.turn).scalar_subquery()
_OWN_TURN = _ALIKE.where(_c.agent == bindparam("whose")).order_by(_c.turn.desc()).scalar_subquery()


def _turn(dialect: str) -> dict[str, Any]:
    larger = func.max if dialect == "sqlite" else func.greatest
    return {"turn": larger(func.coalesce(_PRESENT_TURN, 0), func.coalesce(_OWN_TURN, 0) + 1)}


_PUT_IN_TURN = _rows.upsert("key", replace=("again",), computed=_turn)
_DUE_LANES = select(_c.lane).where(_c.due_at <= bindparam("now")).distinct()
_REMOVE = Prepared(_table.delete().where(_c.id == bindparam("job_id")))
_FINISH = Prepared(
    _table.delete()
    .where(_c.id == bindparam("job_id"), _c.owner == bindparam("claimant"), _c.again == false())
    .returning(_c.id)
)
_WITHDRAW = Prepared(
    _table.delete().where(_c.key == bindparam("job_key"), _c.owner.is_(None), _c.unsure == false()).returning(_c.id)
)


def put(
    conn: Connection,
    *,
    key: str,
    kind: str,
    lane: str,
    payload: dict[str, Any],
    priority: int,
    due_at: float,
    unsure: bool = False,
    agent: str | None = None,
) -> None:
    """Queue a job. If one with this key is there, it is marked to run again should it be under way."""
    values = {"key": key, "kind": kind, "lane": lane, "payload": payload, "priority": priority, "unsure": unsure}
    values |= {"created_at": due_at, "due_at": due_at, "attempts": 0, "again": True, "losses": 0, "agent": agent}
    if agent:
        _PUT_IN_TURN.send(conn, values | {"in_lane": lane, "with_priority": priority, "now": due_at, "whose": agent})
    else:
        _PUT.send(conn, values | {"turn": 0})


def find(conn: Connection, job_id: int) -> Job | None:
    """Give a job, which no other write can claim or change until this one has committed."""
    return _rows.first(conn, _FIND, {"job_id": job_id})


def hurry(conn: Connection, key: str, now: float) -> str | None:
    """End a job's wait and give its lane, unless it is under way."""
    waiting = _table.update().where(_c.key == key, _c.owner.is_(None))
    lane: str | None = conn.scalar(waiting.values(due_at=now).returning(_c.lane))
    return lane


def by_key(conn: Connection, key: str) -> Job | None:
    return _rows.first(conn, _table.select().where(_c.key == key))


def retry_now(conn: Connection, now: float) -> None:
    """End the wait of every job that has failed before."""
    conn.execute(_table.update().where(_c.attempts > 0, _c.owner.is_(None), _c.due_at > now).values(due_at=now))


def mark_unsure(conn: Connection, kind: str) -> None:
    """Take every job of a kind for one that may have gone through."""
    conn.execute(_table.update().where(_c.kind == kind).values(unsure=True))


def claim(conn: Connection, lane: str, owner: str, now: float, until: float) -> Job | None:
    return _rows.first(conn, _CLAIM, {"in_lane": lane, "claimant": owner, "now": now, "until": until})


def renew(conn: Connection, owners: Collection[str], until: float) -> None:
    """Extend leases. One that another write is changing waits for the next time, or the two could deadlock."""
    free = select(_c.id).where(_c.owner.in_(owners)).with_for_update(skip_locked=True)
    conn.execute(_table.update().where(_c.id.in_(free)).values(due_at=until))


def remove(conn: Connection, job_id: int) -> None:
    _REMOVE.run(conn, {"job_id": job_id})


def finish(conn: Connection, job: Job) -> bool:
    """Remove a job that was sent, unless it has lost its lease or was queued anew meanwhile."""
    return bool(_FINISH.run(conn, {"job_id": job.id, "claimant": job.owner}))


def withdraw(conn: Connection, key: str) -> bool:
    """Remove a job that has certainly not been sent and is not being sent."""
    return bool(_WITHDRAW.run(conn, {"job_key": key}))


def due_lanes(conn: Connection, now: float) -> list[str]:
    return list(conn.execute(_DUE_LANES, {"now": now}).scalars())


def backlog(conn: Connection, now: float) -> tuple[int, float | None]:
    """How many jobs should have gone out by now, and since when the oldest has waited."""
    count, oldest = conn.execute(select(func.count(), func.min(_c.created_at)).where(_c.created_at <= now)).one()
    return count, oldest
