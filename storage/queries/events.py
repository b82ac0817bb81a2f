"""The event log. Ids are committed in order, so reading on from an id leaves no gap.

`storage.queries.chain` adds to it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from storage.engine.rows import Rows
from storage.models import Event, Question, table_of

PAGE = 20
SOON = 2_000  # events of one question

_rows = Rows(Event)
_c, _all = _rows.c, _rows.table.select().order_by(_rows.c.id)
get = _rows.get

_AFTER = _all.where(_c.id > bindparam("after")).limit(bindparam("most"))
_AFTER_FOR_AGENT = _AFTER.where(_c.agent == bindparam("agent"))
_questions = table_of(Question)
_ITS_SESSION = select(_questions.c.session_id).where(_questions.c.id == _c.question_id).scalar_subquery()
_CHANGES = select(_c.id, _c.type, _c.question_id, _ITS_SESSION).where(_c.id > bindparam("after")).order_by(_c.id)


class Change(NamedTuple):
    """An event without its details."""

    id: int
    type: str
    question_id: str | None
    session_id: str | None  # that question's


def after(conn: Connection, event_id: int, limit: int, agent: str | None = None) -> list[Event]:
    statement = _AFTER if agent is None else _AFTER_FOR_AGENT
    return _rows.all(conn, statement, {"after": event_id, "most": limit, "agent": agent})


def changes_after(conn: Connection, event_id: int) -> list[Change]:
    return [Change(*row) for row in conn.execute(_CHANGES, {"after": event_id})]


def of_question(conn: Connection, question_id: str, after: int, limit: int) -> list[Event]:
    return _rows.all(conn, _all.where(_c.question_id == question_id, _c.id > after).limit(limit))


def each_of_question(conn: Connection, question_id: str) -> Iterator[Event]:
    last = 0
    while page := of_question(conn, question_id, last, PAGE):
        yield from page
        last = page[-1].id


def next_with(conn: Connection, earlier: Event, type_: str, field: str) -> Event | None:
    """Find a question's event of this type that comes soon after another, and has the same value in a field."""
    soon = _all.where(_c.question_id == earlier.question_id, _c.id > earlier.id).limit(SOON).subquery()
    alike = soon.select().where(soon.c.type == type_, soon.c.details[field].as_string() == earlier.details[field])
    return _rows.first(conn, alike.limit(1))


def last_id(conn: Connection) -> int:
    return conn.execute(select(func.max(_c.id))).scalar() or 0
