"""Approvals and their grants, each by the id of its question."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, false, func, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Approval, Comment, Grant, GrantedCall, Question, table_of
from storage.queries import locks

_rows, _grants, _questions = (
    Rows(Approval, "question_id"),
    Rows(Grant, "question_id"),
    Rows(Question, guard=locks.cover_question),
)
find, get, add, change, update = _rows.find, _rows.get, _rows.add, _rows.change, _rows.update
get_grant, add_grant, change_grant = _grants.get, _grants.add, _grants.change
read_ahead = _rows.read_ahead
_calls = Rows(GrantedCall, "key")

_GRANTED = _questions.table.select().where(_questions.c.granted_until.is_not(None))
_IN_SCOPE = Prepared(
    _GRANTED.join(_grants.table, _grants.c.question_id == _questions.c.id).where(_grants.c.scope == bindparam("scope"))
)
_comments = table_of(Comment)
_UNREAD = select(_comments.c.number).where(
    _comments.c.question_id == _questions.c.id, _comments.c.returned_at.is_(None)
)
_UNREAD_IN_SCOPE = Prepared(
    _questions.table.select()
    .join(_grants.table, _grants.c.question_id == _questions.c.id)
    .where(_grants.c.scope == bindparam("scope"), _UNREAD.exists())
    .order_by(_questions.c.number)
)


def asked_after(conn: Connection, number: int, since: float, limit: int) -> list[Question]:
    """The next questions that are approvals, the oldest first."""
    asked = _questions.table.select().join(_rows.table, _rows.c.question_id == _questions.c.id)
    later = asked.where(_questions.c.number > number, _questions.c.created_at >= since)
    return _questions.all(conn, later.order_by(_questions.c.number).limit(limit))


def granted(conn: Connection) -> list[Question]:
    """The questions whose grants have not been ended, the one that ends last first."""
    return _questions.all(conn, _GRANTED.order_by(_questions.c.granted_until.desc()))


def in_force(
    conn: Connection, now: float, routes: Collection[str] | None, skipped: int, limit: int | None
) -> list[Question]:
    """The questions whose grants have not run out, the one that ends last first."""
    chosen = _GRANTED.where(_questions.c.granted_until > now)
    chosen = chosen if routes is None else chosen.where(_questions.c.route.in_(routes))
    ordered = chosen.order_by(_questions.c.granted_until.desc(), _questions.c.number.desc())
    return _questions.all(conn, ordered.offset(skipped).limit(limit))


def granted_to(conn: Connection, session_id: str) -> list[Question]:
    return _questions.all(conn, _GRANTED.where(_questions.c.session_id == session_id))


def unclaimed_by(conn: Connection, session_id: str, since: float) -> list[Question]:
    """A session's approvals that closed lately, and whose outcomes no call has taken."""
    closed = _questions.table.select().where(_questions.c.session_id == session_id, _questions.c.closed_at >= since)
    joined = closed.join(_rows.table, _rows.c.question_id == _questions.c.id)
    return _questions.all(conn, joined.where(_rows.c.returned_at.is_(None), _rows.c.reported.is_(None)))


def granted_in(conn: Connection, scope: str) -> list[Question]:
    return _questions.all(conn, _IN_SCOPE, {"scope": scope})


def with_unread_comments_in(conn: Connection, scope: str) -> list[Question]:
    """The approvals that offered a grant of this scope and have a comment that no call has returned, oldest first."""
    return _questions.all(conn, _UNREAD_IN_SCOPE, {"scope": scope})


def open_in(conn: Connection, scope: str) -> list[Question]:
    """The open approvals that a grant of this scope would cover, oldest first."""
    offering = _questions.table.select().join(_grants.table, _grants.c.question_id == _questions.c.id)
    is_covered = (_grants.c.scope == scope) | (_grants.c.wider_scope == scope)
    chosen = offering.where(is_covered, _questions.c.closed_at.is_(None))
    return _questions.all(conn, chosen.order_by(_questions.c.number))


def report_all(conn: Connection, reported: str, now: float) -> None:
    """Give this report to every closed approval that has none, and take it for returned."""
    closed = select(_questions.c.id).where(_questions.c.closed_at.is_not(None))
    chosen = _rows.table.update().where(_rows.c.reported.is_(None), _rows.c.question_id.in_(closed))
    conn.execute(chosen.values(reported=reported, returned_at=func.coalesce(_rows.c.returned_at, now)))


def allowed_by(conn: Connection, grant_id: str) -> list[Approval]:
    return _rows.all(conn, _rows.table.select().where(_rows.c.grant_id == grant_id))


def find_granted_call(conn: Connection, agent: str, call_id: str) -> GrantedCall | None:
    return _calls.find(conn, _call_key(agent, call_id))


def add_granted_call(conn: Connection, grant: Question, call_id: str, fingerprint: str, now: float) -> None:
    key = _call_key(grant.agent, call_id)
    _calls.add(conn, key=key, question_id=grant.id, fingerprint=fingerprint, returned_at=now, reported=False)


def report_granted_calls(conn: Connection, grant: Question, call_id: str | None) -> None:
    """Mark one call of a grant as reported. With no id, mark them all."""
    chosen = _calls.table.update().where(_calls.c.question_id == grant.id, _calls.c.reported == false())
    if call_id is not None:
        chosen = chosen.where(_calls.c.key == _call_key(grant.agent, call_id))
    conn.execute(chosen.values(reported=True))


def _call_key(agent: str, call_id: str) -> str:
    return f"{agent} {call_id}"
