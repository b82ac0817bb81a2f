"""Questions."""

from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, exists, func, literal_column, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.engine.scope import Scope
from storage.models import AgentSession, Delivery, OpenCount, Question, table_of
from storage.queries import absences, deliveries, locks
from storage.queries.sessions import IS_OVER
from storage.types import Kind, Rules, Status, StoredVote, Urgency

_rows, _counts = Rows(Question, guard=locks.cover_question), Rows(OpenCount, "key")
_c, _all = _rows.c, _rows.table.select()
find, get, change, update = _rows.find, _rows.get, _rows.change, _rows.update

# Spelled as in the partial indexes, which SQLite matches by their text.
_OPEN, _CLOSED = _c.closed_at.is_(None), _c.closed_at.is_not(None)

_HAS_CONTENT = _c.fingerprint == bindparam("fingerprint")
_HAS_KEY = (_c.agent == bindparam("agent")) & (_c.idempotency_key == bindparam("key"))
_BY_CONTENT = Prepared(_all.where(_HAS_CONTENT).order_by(_c.number.desc()).limit(1), known_until="questions")
_BY_KEY = Prepared(_all.where(_HAS_KEY), known_until="questions")
_LOCK_BY_CONTENT, _LOCK_BY_KEY = map(locks.locking_plain_question, (_HAS_CONTENT, _HAS_KEY))
_deliveries = table_of(Delivery)
_IS_REACHABLE = exists().where(_deliveries.c.question_id == _c.id, _deliveries.c.state != literal_column("'failed'"))
_UNCHANGED = Prepared(
    select(_c.number).where(_c.id == bindparam("id"), _c.version == bindparam("version"), _IS_REACHABLE)
)
_COUNT = Prepared(
    select(func.sum(_counts.c.size).label("size")).where(_counts.c.key == bindparam("key")), known_until="questions"
)


class Brief(NamedTuple):
    """What it takes to say whom a question waits for, and how pressing it is."""

    number: int
    kind: Kind
    urgency: Urgency
    route: str
    rules: Rules
    people: list[str]
    votes: list[StoredVote]
    paused: dict[str, float | None]
    held_until: float | None
    closed_at: float | None


class Asker(Protocol):
    """An agent, the session of its call, and the routes to which its key is tied. With none, it has them all."""

    @property
    def name(self) -> str: ...
    @property
    def routes(self) -> Collection[str]: ...
    @property
    def session_id(self) -> str | None: ...


class Position(NamedTuple):
    """A place in the history. Several questions can close at the same moment."""

    closed_at: float
    number: int


def add(conn: Connection, /, **values: Any) -> Question:
    locks.hold_new_question(conn, values["id"])
    return _rows.add(conn, **values)


def about(question_id: str) -> Scope:
    """Give the scope of a write about a question, which begins by reading it and its deliveries."""
    return locks.question(question_id).reading_ahead(partial(read_ahead, question_id=question_id))


def read_ahead(conn: Connection, question_id: str) -> None:
    _rows.read_ahead(conn, question_id)
    deliveries.read_ahead(conn, question_id)


def read_ahead_for_ask(conn: Connection, agent: str, fingerprint: str, key: str | None) -> None:
    """Read the question that an ask may repeat, its agent's count, and who is away."""
    absences.read_ahead(conn)
    if key is None:
        _BY_CONTENT.read_ahead(conn, {"fingerprint": fingerprint})
    else:
        _BY_KEY.read_ahead(conn, {"agent": agent, "key": key})
    _COUNT.read_ahead(conn, {"key": f"agent:{agent}"})


def about_plain_ask(agent: str, fingerprint: str, key: str | None) -> Scope:
    """Give the scope of an ask with no session, task or file. Only its own repeats need wait for it."""
    name = f"ask:{fingerprint}" if key is None else f"key:{agent}:{key}"

    def lock(conn: Connection) -> None:
        locks.share_agent(conn, agent)
        locks.take(conn, name)
        if key is None:
            locks.take_found(conn, _LOCK_BY_CONTENT, {"fingerprint": fingerprint})
        else:
            locks.take_found(conn, _LOCK_BY_KEY, {"agent": agent, "key": key})

    return Scope(name, lock)


def by_number(conn: Connection, number: int) -> Question | None:
    return _rows.first(conn, _all.where(_c.number == number))


def latest_with_fingerprint(conn: Connection, fingerprint: str) -> Question | None:
    return _rows.first(conn, _BY_CONTENT, {"fingerprint": fingerprint})


def by_idempotency_key(conn: Connection, agent: str, key: str) -> Question | None:
    return _rows.first(conn, _BY_KEY, {"agent": agent, "key": key})


def latest_with_key(conn: Connection, agent: str, keys: Collection[str]) -> Question | None:
    return _rows.first(conn, _all.where(_c.agent == agent, _c.idempotency_key.in_(keys)).order_by(_c.number.desc()))


def has_moved_on(conn: Connection, question_id: str, version: int) -> bool:
    """Say whether a question has changed since this version, or all its deliveries have failed."""
    return not _UNCHANGED.run(conn, {"id": question_id, "version": version})


def count_open_for(conn: Connection, agent: str) -> int:
    return _count(conn, f"agent:{agent}")


def count_open_on(conn: Connection, route: str) -> int:
    return _count(conn, f"route:{route}")


def read_count_ahead(conn: Connection, route: str) -> None:
    _COUNT.read_ahead(conn, {"key": f"route:{route}"})


def _count(conn: Connection, key: str) -> int:
    return _COUNT.run(conn, {"key": key})[0]["size"] or 0


def every_open(conn: Connection) -> list[Question]:
    return _rows.all(conn, _all.where(_OPEN))


def open_with_votes(conn: Connection) -> list[Question]:
    return _rows.all(conn, _all.where(_OPEN, cast(_c.votes, Text) != "[]").order_by(_c.number))


def closed_since(conn: Connection, routes: Collection[str], since: float) -> list[Question]:
    return _rows.all(conn, _all.where(_CLOSED, _c.route.in_(routes), _c.closed_at >= since).order_by(_c.number))


def rename_route(conn: Connection, old: str, new: str) -> None:
    """Put a route's questions on another. The triggers count only opening and closing."""
    size = count_open_on(conn, new) + count_open_on(conn, old)
    conn.execute(_counts.table.delete().where(_counts.c.key.in_([f"route:{old}", f"route:{new}"])))
    _counts.add(conn, key=f"route:{new}", slot=0, size=size)
    conn.execute(_rows.table.update().where(_c.route == old).values(route=new))


def mark_all_returned(conn: Connection, now: float) -> None:
    """Take every outcome that waits to be collected for one that has been returned."""
    waiting = _rows.table.update().where(_CLOSED, _c.collected_at.is_(None), _c.first_returned_at.is_(None))
    conn.execute(waiting.values(first_returned_at=now))


def unclaimed(conn: Connection) -> list[Question]:
    return _rows.all(conn, _all.where(_c.unclaimed.is_(True)))


def open_on(conn: Connection, routes: Collection[str], limit: int) -> list[Question]:
    """Oldest first."""
    return _rows.all(conn, _all.where(_OPEN, _c.route.in_(routes)).order_by(_c.number).limit(limit))


def briefs_open_on(conn: Connection, routes: Collection[str]) -> list[Brief]:
    chosen = select(*(_c[name] for name in Brief._fields)).where(_OPEN, _c.route.in_(routes))
    return [Brief(*row) for row in conn.execute(chosen)]


def numbered(conn: Connection, numbers: Collection[int]) -> list[Question]:
    """In the order given."""
    found = {row.number: row for row in _rows.all(conn, _all.where(_c.number.in_(numbers)))}
    return [found[number] for number in numbers if number in found]


def closed_on(
    conn: Connection,
    routes: Collection[str],
    limit: int,
    before: Position | None = None,
    *,
    kinds: Collection[Kind] = (),
    since: float | None = None,
) -> list[Question]:
    """Latest first, less those for one person. One query a route, so that each reads only the end of its index."""
    newest = _all.where(_CLOSED, _c.only_for.is_(None)).order_by(_c.closed_at.desc(), _c.number.desc()).limit(limit)
    if kinds:
        newest = newest.where(_c.kind.in_(kinds))
    if since is not None:
        newest = newest.where(_c.closed_at >= since)
    if before is not None:
        at, number = before
        newest = newest.where(_c.closed_at <= at, (_c.closed_at < at) | (_c.number < number))
    found = [row for route in routes for row in _rows.all(conn, newest.where(_c.route == route))]
    return sorted(found, key=lambda row: (row.closed_at or 0, row.number), reverse=True)[:limit]


def of_task(conn: Connection, task_id: str) -> list[Question]:
    return _rows.all(conn, _all.where(_c.task_id == task_id).order_by(_c.number))


def asked_by(agent: Asker) -> ColumnElement[bool]:
    chosen = _c.agent == agent.name
    if agent.routes:
        chosen &= _c.route.in_(agent.routes)
    if agent.session_id:
        chosen &= _is_for_session(agent.session_id)
    return chosen


def _is_for_session(session_id: str) -> ColumnElement[bool]:
    """Leave out other sessions' questions, but for those that a session in the same folder has left behind."""
    sessions = table_of(AgentSession)
    own = sessions.alias()
    folder = select(own.c.folder).where(own.c.id == session_id).scalar_subquery()
    left_behind = select(sessions.c.id).where(
        sessions.c.id == _c.session_id, IS_OVER, sessions.c.folder.is_not_distinct_from(folder)
    )
    return _c.session_id.is_(None) | (_c.session_id == session_id) | left_behind.exists()


def open_of(conn: Connection, agent: Asker, limit: int) -> list[Question]:
    return _rows.all(conn, _all.where(_OPEN, asked_by(agent)).order_by(_c.closed_at, _c.number).limit(limit))


def uncollected_by(conn: Connection, agent: Asker, limit: int) -> list[Question]:
    """Oldest first."""
    waiting = _all.where(_CLOSED, _c.collected_at.is_(None), asked_by(agent))
    return _rows.all(conn, waiting.order_by(_c.closed_at).limit(limit))


def closed_of(conn: Connection, agent: Asker, limit: int) -> list[Question]:
    """Latest first."""
    closed = _all.where(_CLOSED, asked_by(agent), _c.kind != Kind.NOTICE)
    return _rows.all(conn, closed.order_by(_c.closed_at.desc()).limit(limit))


def count_notices_since(conn: Connection, agent: str, since: float) -> int:
    recent = select(func.count()).where(_CLOSED, _c.agent == agent, _c.closed_at > since, _c.kind == Kind.NOTICE)
    return conn.scalar(recent.where(_c.only_for.is_(None))) or 0


def page(
    conn: Connection, limit: int, *, agent: Asker | None, before: int | None, status: Status | None
) -> list[Question]:
    """Newest first."""
    statement = (_all.where(asked_by(agent)) if agent else _all).order_by(_c.number.desc()).limit(limit)
    if status:
        statement = statement.where(_OPEN if status == Status.PENDING else _c.status == status)
        statement = statement.where(_c.kind != Kind.NOTICE)
    return _rows.all(conn, statement if before is None else statement.where(_c.number < before))


def after(conn: Connection, number: int, limit: int) -> list[Question]:
    return _rows.all(conn, _all.where(_c.number > number).order_by(_c.number).limit(limit))


def seconds_to_answer(conn: Connection, routes: Collection[str], limit: int) -> list[float]:
    """Among each route's latest outcomes."""
    latest = select(_c.closed_at - _c.created_at, _c.status).where(_CLOSED).order_by(_c.closed_at.desc()).limit(limit)
    rows = (row for route in routes for row in conn.execute(latest.where(_c.route == route)))
    return [seconds for seconds, status in rows if status == Status.ANSWERED]
