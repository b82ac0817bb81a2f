"""The routes that tasks and decisions belong to."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, literal, select

from storage.models import Decision, Placement, Task, table_of

_table = table_of(Placement)
_c = _table.c
_RECORDS = (table_of(Task), table_of(Decision))


def add(conn: Connection, subject: str, routes: Collection[str]) -> None:
    conn.execute(insert(_table), [{"subject": subject, "route": route} for route in dict.fromkeys(routes)])


def routes_of(conn: Connection, subject: str) -> list[str]:
    return list(conn.scalars(select(_c.route).where(_c.subject == subject).order_by(_c.route)))


def is_on(subject: ColumnElement[str], routes: Collection[str]) -> ColumnElement[bool]:
    """Give the condition that a task or a decision is on one of these routes."""
    return exists().where(_c.subject == subject, _c.route.in_(routes))


def projects(conn: Connection) -> set[str]:
    """List the projects of all tasks and decisions, as they are spelled there."""
    return {name for table in _RECORDS for name in conn.scalars(select(table.c.project).distinct()) if name}


def move_project(conn: Connection, project: str, route: str) -> None:
    for table in _RECORDS:
        conn.execute(delete(_table).where(_c.subject.in_(select(table.c.id).where(table.c.project == project))))
        placed = select(table.c.id, literal(route)).where(table.c.project == project)
        conn.execute(insert(_table).from_select(["subject", "route"], placed))


def move_route(conn: Connection, old: str, routes: Collection[str]) -> None:
    """Put all that is on one route on these in its place."""
    other = _table.alias("other")
    for route in routes:
        is_there = exists().where(other.c.subject == _c.subject, other.c.route == route)
        placed = select(_c.subject, literal(route)).where(_c.route == old, ~is_there)
        conn.execute(insert(_table).from_select(["subject", "route"], placed))
    conn.execute(delete(_table).where(_c.route == old))
