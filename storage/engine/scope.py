"""What a write is about, which decides the writes that may run beside it."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection


@dataclass(frozen=True, slots=True)
class Scope:
    """`storage.queries.locks` makes them. A write that has none runs alone."""

    line: str  # one process commits the writes of a line in the order in which they came
    lock: Callable[[Connection], None]  # takes its locks

    def reading_ahead(self, read: Callable[[Connection], None]) -> "Scope":
        """Have what the write will read come back with its locks, in the same round trip."""

        def lock(conn: Connection) -> None:
            self.lock(conn)
            read(conn)

        return Scope(self.line, lock)


class Conflict(Exception):
    """A write cannot go on beside others. It is undone and runs again alone, so no caller sees this."""
