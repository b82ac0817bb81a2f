"""The members of the team's user groups, as they were last seen."""

from typing import cast

from sqlalchemy import Connection

from storage.queries import locks, state
from storage.types import GroupMembers

_KEY = "user_groups"
SCOPE = locks.named(_KEY)


def get(conn: Connection) -> GroupMembers:
    return cast("GroupMembers", state.get(conn, _KEY)) or {"version": 0, "members": {}}


def put(conn: Connection, members: GroupMembers) -> None:
    state.put(conn, _KEY, dict(members))
