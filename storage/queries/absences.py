"""Who is away. Every ask reads this and it seldom changes, so it is one row. A write to it runs alone."""

from sqlalchemy import Connection

from storage.queries import state

_KEY = "away"


def get(conn: Connection) -> dict[str, float]:
    """Give when each is back, by the person's id."""
    return state.get(conn, _KEY)


def put(conn: Connection, absences: dict[str, float]) -> None:
    state.put(conn, _KEY, absences)


def read_ahead(conn: Connection) -> None:
    state.read_ahead(conn, _KEY)
