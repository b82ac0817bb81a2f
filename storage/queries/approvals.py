"""Approvals and their grants, each by the id of its question."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Approval, Grant, Question

_rows, _grants, _questions = Rows(Approval, "question_id"), Rows(Grant, "question_id"), Rows(Question)
find, get, add, update = _rows.find, _rows.get, _rows.add, _rows.update
get_grant, add_grant, update_grant = _grants.get, _grants.add, _grants.update

_GRANTED = _questions.table.select().where(_questions.c.granted_until.is_not(None))
_IN_SCOPE = Prepared(
    _GRANTED.join(_grants.table, _grants.c.question_id == _questions.c.id).where(_grants.c.scope == bindparam("scope"))
)


def granted(conn: Connection) -> list[Question]:
    """The questions whose grants have not been ended, the one that ends last first."""
    return _questions.all(conn, _GRANTED.order_by(_questions.c.granted_until.desc()))


def granted_in(conn: Connection, scope: str) -> list[Question]:
    return _questions.all(conn, _IN_SCOPE, {"scope": scope})
