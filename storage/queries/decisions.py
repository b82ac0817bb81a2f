"""Decisions, and their full-text search: FTS5 on SQLite, tsvector on PostgreSQL."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Connection, Select, column, exists, func, literal_column, select, table

from storage.engine.rows import Rows
from storage.models import Decision
from storage.queries import placements

# Only the newest matches are ranked, so that a common word costs the same however many decisions there are.
RANKED = 300
MOST_TERMS = 12

_rows = Rows(Decision)
_c, _all, _later = _rows.c, _rows.table.select(), _rows.table.alias("later")
find, add = _rows.find, _rows.add

_IS_RECORD = _c.kind != literal_column("'verdict'")
_IN_FORCE = ~exists().where(_later.c.supersedes_id == _c.id) & (_c.status != "deprecated")
_fts = table("decision_search", column("rowid"), column("rank"), column("words"))


def terms(text: str) -> list[str]:
    """Words with no case, accents or punctuation: the same in both databases, and never query syntax."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    # Chinese and Japanese have no spaces, so each character is a word.
    return [word[:100] for word in re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", plain)]


def latest_with_fingerprint(conn: Connection, fingerprint: str) -> Decision | None:
    return _rows.first(conn, _all.where(_c.fingerprint == fingerprint).order_by(_c.number.desc()).limit(1))


def successors(conn: Connection, ids: Collection[str]) -> dict[str, Decision]:
    """By the id of the decision that each supersedes."""
    return {row.supersedes_id or "": row for row in _rows.all(conn, _all.where(_c.supersedes_id.in_(ids)))}


def after(conn: Connection, number: int, limit: int) -> list[Decision]:
    return _rows.all(conn, _all.where(_c.number > number).order_by(_c.number).limit(limit))


def search(
    conn: Connection,
    limit: int,
    *,
    query: str = "",
    project: str | None = None,
    task_id: str | None = None,
    routes: Collection[str] = (),
    superseded: bool = False,
) -> list[Decision]:
    """Best match first, or newest first with no query. Verdicts are found only by their task.

    With no `routes`, all are searched.
    """
    about = _c.task_id == task_id if task_id else _IS_RECORD
    if project:  # a decision with no project holds for all of them
        in_project = _IS_RECORD & ((_c.project == project) | _c.project.is_(None))
        about = about | in_project if task_id else in_project
    wanted = about if superseded else about & _IN_FORCE
    if routes:
        wanted &= placements.is_on(_c.id, routes)
    words = list(dict.fromkeys(terms(query)))[:MOST_TERMS]
    if not words:
        return _rows.all(conn, _all.where(wanted).order_by(_c.number.desc()).limit(limit))
    found: dict[str, Decision] = {}
    for every in (True, False)[: len(words)]:  # all the words, then any of them
        matches = _matching(conn, words, every, wanted).subquery()
        best = _all.join(matches, matches.c.number == _c.number).order_by(matches.c.rank, _c.number.desc())
        found |= {row.id: row for row in _rows.all(conn, best.limit(limit)) if row.id not in found}
        if len(found) >= limit:
            break
    return list(found.values())[:limit]


def projects(conn: Connection) -> list[str]:
    """List the projects, by one step in their index for each."""
    found: list[str] = []
    while project := conn.scalar(select(func.min(_c.project)).where(_c.project > (found[-1] if found else ""))):
        found.append(project)
    return found


def browse(
    conn: Connection, limit: int, words: Mapping[str, Collection[str]], routes: Collection[str], before: int | None
) -> list[Decision]:
    """Newest first. Each word must begin a word of the text, unless the project is one of those given with it."""
    wanted = _IS_RECORD & placements.is_on(_c.id, routes)
    if before is not None:
        wanted &= _c.number < before
    for word, in_projects in words.items():
        wanted &= _has_prefix(conn, word) | _c.project.in_(in_projects) if in_projects else _has_prefix(conn, word)
    return _rows.all(conn, _all.where(wanted).order_by(_c.number.desc()).limit(limit))


def _has_prefix(conn: Connection, word: str) -> ColumnElement[bool]:
    if conn.dialect.name == "postgresql":
        vector: ColumnElement[str] = literal_column("search")
        return vector.bool_op("@@")(func.to_tsquery(literal_column("'askbridge_search'"), f"{word}:*"))
    return _c.number.in_(select(_fts.c.rowid).where(_fts.c.words.op("MATCH")(f'"{word}"*')))


def _matching(conn: Connection, words: list[str], every: bool, wanted: ColumnElement[bool]) -> Select[int, float]:
    """(number, rank), where a lower rank is better."""
    if conn.dialect.name == "postgresql":
        vector: ColumnElement[str] = literal_column("search")
        query = func.to_tsquery(literal_column("'askbridge_search'"), (" & " if every else " | ").join(words))
        ranked = select(_c.number, (-func.ts_rank(vector, query, 1)).label("rank")).where(
            vector.op("@@")(query), wanted
        )
        return ranked.order_by(_c.number.desc()).limit(RANKED)
    match = _fts.c.words.op("MATCH")((" AND " if every else " OR ").join(f'"{word}"' for word in words))
    ranked = select(_c.number, _fts.c.rank).select_from(_fts.join(_rows.table, _c.number == _fts.c.rowid))
    return ranked.where(match, wanted).order_by(_fts.c.rowid.desc()).limit(RANKED)
