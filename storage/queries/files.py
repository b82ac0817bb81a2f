"""Uploaded files, and the questions that show them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, exists, func, select

from storage.engine.rows import Rows
from storage.models import File, FileContent, FileUse, Question, table_of

_rows, _contents, _uses, _questions = Rows(File), table_of(FileContent), table_of(FileUse), table_of(Question)
_c, _table = _rows.c, _rows.table
find, update = _rows.find, _rows.update

_UNUSED = ~exists().where(_uses.c.file_id == _c.id)


def add(conn: Connection, content: bytes, **values: Any) -> File:
    file = _rows.add(conn, **values)
    conn.execute(_contents.insert(), {"file_id": file.id, "content": content})
    return file


def content(conn: Connection, file_id: str) -> bytes | None:
    found: bytes | None = conn.scalar(select(_contents.c.content).where(_contents.c.file_id == file_id))
    return found


def same(conn: Connection, agent: str, digest: str, name: str) -> File | None:
    return _rows.first(conn, _table.select().where(_c.digest == digest, _c.agent == agent, _c.name == name))


def has_one_like(conn: Connection, agent: str, name: str, size: int) -> bool:
    return bool(conn.scalar(select(exists().where(_c.agent == agent, _c.name == name, _c.size == size))))


def use(conn: Connection, question_id: str, file_ids: Collection[str]) -> None:
    in_use = conn.scalars(select(_uses.c.file_id).where(_uses.c.question_id == question_id))
    for file_id in set(file_ids).difference(in_use):
        conn.execute(_uses.insert(), {"question_id": question_id, "file_id": file_id})


def is_used(conn: Connection, file_id: str) -> bool:
    return bool(conn.scalar(select(exists().where(_uses.c.file_id == file_id))))


def unused_sizes(conn: Connection, agent: str, since: float) -> list[int]:
    return list(conn.scalars(select(_c.size).where(_c.agent == agent, _c.uploaded_at > since, _UNUSED)))


def size_on_open_questions(conn: Connection, agent: str) -> int:
    open_ids = select(_questions.c.id).where(_questions.c.closed_at.is_(None), _questions.c.agent == agent)
    shown = select(_uses.c.file_id).where(_uses.c.question_id.in_(open_ids))
    return int(conn.scalar(select(func.sum(_c.size)).where(_c.id.in_(shown))) or 0)


def unused_before(conn: Connection, before: float) -> list[str]:
    return list(conn.scalars(select(_c.id).where(_c.uploaded_at < before, _UNUSED)))


def remove_if_unused(conn: Connection, file_id: str, before: float) -> None:
    conn.execute(_table.delete().where(_c.id == file_id, _c.uploaded_at < before, _UNUSED))
