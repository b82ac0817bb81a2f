"""Runs. A write that reads one holds its task's lock from then on."""

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import Run
from storage.queries import locks

_rows = Rows(Run)
add, change = _rows.add, _rows.change


def find(conn: Connection, run_id: str) -> Run | None:
    locks.take_task_of_run(conn, run_id)
    return _rows.find(conn, run_id)


def get(conn: Connection, run_id: str) -> Run:
    locks.take_task_of_run(conn, run_id)
    return _rows.get(conn, run_id)
