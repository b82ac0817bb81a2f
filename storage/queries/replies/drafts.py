"""Drafts, each by the key of its message."""

from sqlalchemy import Connection, exists, select

from storage.engine.rows import Rows
from storage.models import Draft

_rows = Rows(Draft, "message_key")
_c = _rows.c
find, add, remove, update = _rows.find, _rows.add, _rows.remove, _rows.update

_LATEST = _rows.table.select().order_by(_c.at.desc().nulls_last()).limit(1)


def has_other_author(conn: Connection, question_id: str, author: str) -> bool:
    return bool(conn.scalar(select(exists().where(_c.question_id == question_id, _c.author != author))))


def latest_by(conn: Connection, question_id: str, author: str) -> Draft | None:
    return _rows.first(conn, _LATEST.where(_c.question_id == question_id, _c.author == author))


def with_id(conn: Connection, question_id: str, draft_id: str) -> Draft | None:
    return _rows.first(conn, _LATEST.where(_c.question_id == question_id, _c.id == draft_id))
