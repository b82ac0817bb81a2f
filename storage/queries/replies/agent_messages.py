"""Agents' messages."""

from sqlalchemy import Connection, bindparam, func, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import AgentMessage, Question

_rows = Rows(AgentMessage)
_c = _rows.c
add, find, update = _rows.add, _rows.find, _rows.update

_OF_QUESTION = Prepared(_rows.table.select().where(_c.question_id == bindparam("question_id")).order_by(_c.number))


def of_question(conn: Connection, question: Question) -> list[AgentMessage]:
    """Oldest first."""
    if not question.message_count:
        return []
    return _rows.all(conn, _OF_QUESTION, {"question_id": question.id})


def error_of_latest(conn: Connection, question: Question) -> str | None:
    if not question.message_count:
        return None
    error: str | None = conn.scalar(
        select(_c.error).where(_c.question_id == question.id).order_by(_c.number.desc()).limit(1)
    )
    return error


def count_since(conn: Connection, agent: str, since: float) -> int:
    return conn.scalar(select(func.count()).where(_c.agent == agent, _c.at > since)) or 0
