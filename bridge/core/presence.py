"""Whether a person is away. It is kept by their id, so it follows a rename."""

from collections.abc import Iterable

from bridge.core.team import Person
from bridge.core.transaction import Tx
from storage.queries import absences


def away_until(tx: Tx, person: Person) -> float | None:
    stored = absences.get(tx.conn)
    until = max((stored.get(id_, 0) for id_ in person.ids), default=0)
    return until if until > tx.now else None


def is_away(tx: Tx, person: Person) -> bool:
    return away_until(tx, person) is not None


def is_anyone_away(tx: Tx) -> bool:
    return bool(absences.get(tx.conn))


def away_among(tx: Tx, people: Iterable[Person]) -> list[Person]:
    if not is_anyone_away(tx):
        return []
    return [person for person in people if is_away(tx, person)]
