"""Tasks."""

from sqlalchemy import Connection, or_

from storage.engine.rows import Rows
from storage.models import Task

_rows = Rows(Task)
_c, _all = _rows.c, _rows.table.select()
find, get, add, change = _rows.find, _rows.get, _rows.add, _rows.change


def unfinished_for(conn: Connection, agent: str, limit: int) -> list[Task]:
    """The agent's own, then those that anyone may claim; each latest first."""
    theirs = _all.where(_c.finished_at.is_(None), or_(_c.agent == agent, _c.status == "open"))
    return _rows.all(conn, theirs.order_by(_c.agent != agent, _c.updated_at.desc()).limit(limit))


def finished_by(conn: Connection, agent: str, since: float, limit: int) -> list[Task]:
    recent = _all.where(_c.finished_at.is_not(None), _c.agent == agent, _c.finished_at >= since)
    return _rows.all(conn, recent.order_by(_c.finished_at.desc()).limit(limit))
