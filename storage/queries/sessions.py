"""Sessions."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import AgentSession, Question
from storage.queries import locks
from storage.types import Urgency

_rows = Rows(AgentSession, guard=locks.cover_session)
_questions = Rows(Question, guard=locks.cover_question)
_c = _rows.c
_all = _rows.table.select()
find, get, add, change, update = _rows.find, _rows.get, _rows.add, _rows.change, _rows.update
read_ahead = _rows.read_ahead

_IS_OPEN = _questions.c.closed_at.is_(None)
_OF_SESSION = _questions.c.session_id == bindparam("session_id")
_OPEN = Prepared(_questions.table.select().where(_OF_SESSION, _IS_OPEN).order_by(_questions.c.number))
_BLOCKING = Prepared(
    select(_questions.c.id).where(_OF_SESSION, _IS_OPEN, _questions.c.urgency == bindparam("urgency")).limit(1)
)
# No hook will speak of it again, so a later session in its folder may go on with its questions.
IS_OVER = _c.ended_at.is_not(None) | _c.client.is_(None)


def by_number(conn: Connection, number: int) -> AgentSession | None:
    return _rows.first(conn, _all.where(_c.number == number))


def listed(conn: Connection, agents: Collection[str] | None, ended_since: float) -> list[AgentSession]:
    """Give the sessions that have hooks and have not ended, and then those that ended lately. The newest lead."""
    hooked = _all.where(_c.client.is_not(None))
    if agents is not None:
        hooked = hooked.where(_c.agent.in_(agents))
    live = _rows.all(conn, hooked.where(_c.ended_at.is_(None)).order_by(_c.number.desc()))
    lately = hooked.where(_c.ended_at.is_not(None), _c.ended_at >= ended_since)
    return live + _rows.all(conn, lately.order_by(_c.ended_at.desc()))


def over_in(conn: Connection, agent: str, folder: str | None, limit: int) -> list[str]:
    """Give the ids of an agent's latest sessions in a folder that are over."""
    found = select(_c.id).where(_c.agent == agent, _c.folder == folder, IS_OVER)
    return list(conn.scalars(found.order_by(_c.number.desc()).limit(limit)))


def open_questions(conn: Connection, session_id: str) -> list[Question]:
    return _questions.all(conn, _OPEN, {"session_id": session_id})


def has_blocking_question(conn: Connection, session_id: str) -> bool:
    return bool(_BLOCKING.run(conn, {"session_id": session_id, "urgency": Urgency.BLOCKING.value}))


def with_blocking_questions(conn: Connection) -> set[str]:
    asking = select(_questions.c.session_id).where(_IS_OPEN, _questions.c.urgency == Urgency.BLOCKING)
    return set(conn.scalars(asking.where(_questions.c.session_id.is_not(None))))


def remove_ended(conn: Connection, before: float) -> None:
    """Remove those that ended long ago, unless a question still names them."""
    has_question = select(_questions.c.id).where(_questions.c.session_id == _c.id).exists()
    conn.execute(_rows.table.delete().where(_c.ended_at.is_not(None), _c.ended_at < before, ~has_question))
