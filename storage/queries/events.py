"""The event log. Ids are committed in order, so reading on from an id leaves no gap."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Event

_rows = Rows(Event)
_c, _all = _rows.c, _rows.table.select().order_by(_rows.c.id)
add, get = _rows.add, _rows.get

_AFTER = _all.where(_c.id > bindparam("after")).limit(bindparam("most"))
_AFTER_FOR_AGENT = _AFTER.where(_c.agent == bindparam("agent"))
_CHANGES = select(_c.id, _c.type, _c.agent, _c.question_id).where(_c.id > bindparam("after")).order_by(_c.id)
_ONE_ABOUT = Prepared(
    select(_c.id).where(_c.question_id == bindparam("question_id"), _c.id > bindparam("after")).limit(1)
)


class Change(NamedTuple):
    """An event without its details."""

    id: int
    type: str
    agent: str | None
    question_id: str | None


def after(conn: Connection, event_id: int, limit: int, agent: str | None = None) -> list[Event]:
    statement = _AFTER if agent is None else _AFTER_FOR_AGENT
    return _rows.all(conn, statement, {"after": event_id, "most": limit, "agent": agent})


def changes_after(conn: Connection, event_id: int) -> list[Change]:
    return [Change(*row) for row in conn.execute(_CHANGES, {"after": event_id})]


def any_about(conn: Connection, question_id: str, after: int) -> bool:
    return bool(_ONE_ABOUT.run(conn, {"question_id": question_id, "after": after}))


def of_question(conn: Connection, question_id: str, after: int, limit: int) -> list[Event]:
    return _rows.all(conn, _all.where(_c.question_id == question_id, _c.id > after).limit(limit))


def last_id(conn: Connection) -> int:
    return conn.execute(select(func.max(_c.id))).scalar() or 0
