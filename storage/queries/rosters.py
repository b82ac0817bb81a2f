"""The team as it was last seen."""

from typing import cast

from sqlalchemy import Connection

from storage.queries import state
from storage.types import Roster

_KEY = "team"


def get(conn: Connection) -> Roster:
    return cast("Roster", state.get(conn, _KEY)) or {"people": {}, "routes": {}}


def put(conn: Connection, roster: Roster) -> None:
    state.put(conn, _KEY, dict(roster))
