"""Tasks. A write that reads one holds its lock from then on."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, or_

from storage.engine.rows import Rows
from storage.models import Task
from storage.queries import locks, placements
from storage.types import TaskStatus

_rows = Rows(Task)
_c, _all = _rows.c, _rows.table.select()
add = _rows.add


def find(conn: Connection, task_id: str | None) -> Task | None:
    locks.take_task(conn, task_id)
    return _rows.find(conn, task_id)


def get(conn: Connection, task_id: str | None) -> Task:
    locks.take_task(conn, task_id)
    return _rows.get(conn, task_id)


def change(conn: Connection, task_id: str | None, /, **values: Any) -> Task:
    locks.take_task(conn, task_id)
    return _rows.change(conn, task_id, **values)


def _on(routes: Collection[str]) -> Select[Any]:
    return _all.where(placements.is_on(_c.id, routes)) if routes else _all


def unfinished_for(conn: Connection, agent: str, routes: Collection[str], limit: int) -> list[Task]:
    """The agent's own, then those that anyone may claim; each latest first. With no routes, those of all."""
    theirs = _on(routes).where(_c.finished_at.is_(None), or_(_c.agent == agent, _c.status == "open"))
    return _rows.all(conn, theirs.order_by(_c.agent != agent, _c.updated_at.desc()).limit(limit))


def finished_by(conn: Connection, agent: str, routes: Collection[str], since: float, limit: int) -> list[Task]:
    recent = _on(routes).where(_c.finished_at.is_not(None), _c.agent == agent, _c.finished_at >= since)
    return _rows.all(conn, recent.order_by(_c.finished_at.desc()).limit(limit))


def reopen(conn: Connection, task_id: str, rework: str, now: float) -> None:
    """Give a task back that is in review, with no verdict."""
    change(conn, task_id, status=TaskStatus.OPEN, review_id=None, verdict=None, rework=rework, updated_at=now)
