"""Comments."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, func, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Comment, Question, table_of
from storage.queries.questions import Asker, asked_by
from storage.types import Kind

_rows = Rows(Comment, "number")
_c = _rows.c
_questions = table_of(Question)
add = _rows.add_unnumbered

_UNREAD = _c.returned_at.is_(None)
_OF_QUESTION = Prepared(_rows.table.select().where(_c.question_id == bindparam("question_id")).order_by(_c.number))


def of_question(conn: Connection, question: Question) -> list[Comment]:
    """Oldest first."""
    if not question.comment_count:
        return []
    return _rows.all(conn, _OF_QUESTION, {"question_id": question.id})


def mark_returned(conn: Connection, question_id: str, now: float) -> None:
    conn.execute(_rows.table.update().where(_c.question_id == question_id, _UNREAD).values(returned_at=now))


def expire_unread(conn: Connection, question_id: str, now: float, text: str | None = None) -> None:
    """Keep a question's unread comments from the agent: all of them, or those with this text."""
    unread = _rows.table.update().where(_c.question_id == question_id, _UNREAD)
    if text is not None:
        unread = unread.where(_c.text == text)
    conn.execute(unread.values(returned_at=now, has_expired=True))


def unread_by(conn: Connection, agent: Asker, limit: int) -> list[Comment]:
    """Latest first, so that those which an agent never reads do not hide a new one."""
    is_theirs = select(_questions.c.id).where(_questions.c.id == _c.question_id, asked_by(agent)).exists()
    return _rows.all(conn, _rows.table.select().where(_UNREAD, is_theirs).order_by(_c.number.desc()).limit(limit))


def count_mailed(conn: Connection, question: Question, writers: Collection[str], since: float) -> int:
    """Count these people's recent comments by mail on a question. An agent's recent notices count as one."""
    threads = _c.question_id == question.id
    if question.kind == Kind.NOTICE:
        recent = (_questions.c.agent == question.agent) & (_questions.c.closed_at >= since)
        threads |= _c.question_id.in_(select(_questions.c.id).where(recent, _questions.c.kind == Kind.NOTICE))
    mailed = select(func.count()).where(threads, _c.mailed.is_(True), _c.by.in_(list(writers)), _c.at >= since)
    return conn.scalar(mailed) or 0
