"""The locks that let writes on PostgreSQL run side by side. SQLite has one writer, and takes none of them.

Nearly all that is stored belongs to one agent, so its lock guards all of that. A plain question, which has no session
and no task, touches nothing else of its agent's. A write about one shares the agent's lock, and takes the question's.

Locks are taken in this order: an agent, an ask, a question, what a rule asks for by `take`, and a limit. A write that
reads a question, a delivery or a session which its locks do not cover is undone, and runs again alone.
"""

from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Integer, Table, Text, bindparam, case, func, literal_column, select

from storage.engine import ongoing
from storage.engine.ongoing import Row
from storage.engine.prepared import Prepared
from storage.engine.scope import Scope
from storage.models import AgentSession, Delivery, Question, Run, Task, table_of
from storage.types import Kind

_AN_AGENT = "an agent"  # among the names of the locks held: there is one whose lock is not shared
_questions, _deliveries, _runs = table_of(Question), table_of(Delivery), table_of(Run)
_NAME, _ID = bindparam("name", type_=Text), bindparam("id", type_=Text)


def _lock(name: ColumnElement[str]) -> ColumnElement[Any]:
    return func.pg_advisory_xact_lock(func.hashtextextended(name, literal_column("0")))


def _shared_lock(name: ColumnElement[str]) -> ColumnElement[Any]:
    return func.pg_advisory_xact_lock_shared(func.hashtextextended(name, literal_column("0")))


def _named(kind: str, column: ColumnElement[Any]) -> ColumnElement[str]:
    return literal_column(f"'{kind}:'", Text) + column


_q = _questions.c
_IS_PLAIN = (_q.kind == literal_column(f"'{Kind.QUESTION}'")) & _q.session_id.is_(None) & _q.task_id.is_(None)
_ITS_AGENT, _ITSELF = _named("agent", _q.agent), _named("question", _q.id)
_OF_QUESTION = select(
    case((_IS_PLAIN, _ITSELF), else_=_ITS_AGENT).label("name"),
    case((_IS_PLAIN, _shared_lock(_ITS_AGENT)), else_=_lock(_ITS_AGENT)).label("agent_locked"),
    _lock(_ITSELF).label("locked"),
)
_QUESTION = Prepared(_OF_QUESTION.where(_q.id == _ID))
_DELIVERY = Prepared(_OF_QUESTION.where(_q.id == _deliveries.c.question_id, _deliveries.c.id == _ID))
_TAKE = Prepared(select(_lock(_NAME).label("locked")))
_SHARE = Prepared(select(_shared_lock(_NAME).label("locked")))
_CHECK_COUNT = Prepared(select(func.check_open_count(_NAME, bindparam("most", type_=Integer)).label("checked")))


def _locking(table: Table, name: ColumnElement[str]) -> Prepared:
    return Prepared(select(name.label("name"), _lock(name).label("locked")).where(table.c.id == _ID))


_OWNER = {
    model: _locking(table_of(model), _named("agent", table_of(model).c.agent)) for model in (AgentSession, Run, Task)
}
_TASK_OF_RUN = _locking(_runs, _named("task", _runs.c.task_id))


def locking_plain_question(among: ColumnElement[bool]) -> Prepared:
    """Make the statement that locks the latest question among these, if it is a plain one."""
    latest = select(_q.id).where(among).order_by(_q.number.desc()).limit(1).correlate(None).scalar_subquery()
    return Prepared(select(_ITSELF.label("name"), _lock(_ITSELF).label("locked")).where(_q.id == latest, _IS_PLAIN))


def agent(name: str) -> Scope:
    return named(f"agent:{name}")


def named(name: str) -> Scope:
    """For what belongs to no agent, such as a value that replicas share."""
    return Scope(name, partial(take, name=name))


def only_rows(line: str) -> Scope:
    """For a write whose statements each lock the rows that they change, and rely on no others."""
    return Scope(line, lambda conn: None)


def question(question_id: str) -> Scope:
    return Scope(f"question:{question_id}", partial(take_found, statement=_QUESTION, values={"id": question_id}))


def delivery(delivery_id: str) -> Scope:
    """For the question of a delivery. A card has the id of its delivery, unless it is a digest."""
    return Scope(f"delivery:{delivery_id}", partial(take_found, statement=_DELIVERY, values={"id": delivery_id}))


def owner(model: type[AgentSession | Run | Task], row_id: str) -> Scope:
    """For the agent that a session, a run or a task belongs to."""
    return Scope(f"owner:{row_id}", partial(take_found, statement=_OWNER[model], values={"id": row_id}))


def share_agent(conn: Connection, name: str) -> None:
    _SHARE.send(conn, {"name": f"agent:{name}"})


def take(conn: Connection, name: str) -> None:
    """Lock something until the commit. Call it before reading what it guards. It costs no round trip."""
    if (held := _held(conn)) is not None and name not in held:
        _TAKE.send(conn, {"name": name})
        _hold(held, [{"name": name}])


def take_found(conn: Connection, statement: Prepared, values: Row) -> None:
    """Run a statement that finds the name of a lock, and takes it."""
    if (held := _held(conn)) is not None:
        statement.send(conn, values, partial(_hold, held))


def take_task(conn: Connection, task_id: object) -> None:
    """Lock a task and its runs, which any agent may claim."""
    take(conn, f"task:{task_id}")


def take_task_of_run(conn: Connection, run_id: object) -> None:
    take_found(conn, _TASK_OF_RUN, {"id": run_id})


def hold_new_question(conn: Connection, question_id: str) -> None:
    """A new question needs no lock, since no other write can see it."""
    if (held := _held(conn)) is not None:
        held.add(f"question:{question_id}")


def keep_open_count_within(conn: Connection, agent: str, most: int) -> None:
    """Count an agent's open questions again with the commit, since its other asks may have run beside this one."""
    if (held := _held(conn)) is not None and f"agent:{agent}" not in held:
        check = partial(_CHECK_COUNT.send, conn, {"name": f"agent:{agent}", "most": most})
        ongoing.required(conn).last_steps.append(check)


def is_plain(kind: Kind, *belongs_to: object) -> bool:
    """Say whether a question of this kind is plain, given its session, its task and the like."""
    return kind == Kind.QUESTION and not any(belongs_to)


def cover_question(held: set[str], row: Question) -> bool:
    has_own_lock = f"question:{row.id}" in held and is_plain(row.kind, row.session_id, row.task_id)
    return has_own_lock or f"agent:{row.agent}" in held


def cover_delivery(held: set[str], row: Delivery) -> bool:
    """A delivery names no agent. A write with an agent's lock comes to it by its question, which is checked."""
    return _AN_AGENT in held or f"question:{row.question_id}" in held


def cover_session(held: set[str], row: AgentSession) -> bool:
    return f"agent:{row.agent}" in held


def _held(conn: Connection) -> set[str] | None:
    now = ongoing.of(conn)
    return now.held if now else None


def _hold(held: set[str], found: list[Row]) -> None:
    for row in found:
        held.add(row["name"])
        if row["name"].startswith("agent:"):
            held.add(_AN_AGENT)
