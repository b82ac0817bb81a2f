"""Putting work in the outbox, in the transaction that causes it.

A lane is one destination. Its jobs go out one at a time, so a slow destination delays no other.
"""

from typing import Any

from bridge.core.transaction import Tx
from storage.models import Job
from storage.queries import outbox as stored

LANE_TOPIC = "lane:"
WEBHOOK_LANE = "webhook"
PRIORITY = {"blocking": 0, "normal": 1, "low": 2}
FOLLOW_UP = 1
_UPDATES = "-update"


def queue(
    tx: Tx,
    kind: str,
    name: str,
    lane: str,
    payload: dict[str, Any],
    *,
    priority: int = FOLLOW_UP,
    due_at: float | None = None,
    unsure: bool = False,
) -> None:
    """Jobs of one kind and name are one job."""
    due_at = due_at or tx.now
    stored.put(
        tx.conn,
        key=f"{kind}:{name}",
        kind=kind,
        lane=lane,
        payload=payload,
        priority=priority,
        due_at=due_at,
        unsure=unsure,
    )
    if due_at <= tx.now:
        tx.topics.add(LANE_TOPIC + lane)


def queue_again(tx: Tx, job: Job) -> None:
    queue(tx, job.kind, job.key.removeprefix(f"{job.kind}:"), job.lane, job.payload, priority=job.priority)


def withdraw(tx: Tx, kind: str, name: str) -> bool:
    return stored.withdraw(tx.conn, f"{kind}:{name}")


def lane(channel: str, address: str, *, updates: bool = False) -> str:
    """Redrawing has a lane of its own, so that it never waits behind paced posts."""
    return f"{channel}{_UPDATES if updates else ''}:{address}"


def channel_of(lane: str) -> str:
    return lane.partition(":")[0].removesuffix(_UPDATES)


def is_for_updates(lane: str) -> bool:
    return lane.partition(":")[0].endswith(_UPDATES)
