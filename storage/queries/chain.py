"""The events as a chain: those that wait to be sealed, its end, and what retention leaves."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from pydantic_core import from_json
from sqlalchemy import (
    Connection,
    Integer,
    Select,
    Text,
    bindparam,
    cast,
    column,
    func,
    literal_column,
    select,
    table,
    union_all,
)

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Event, NewEvent, RemovedEvent
from storage.queries import locks

END = "the end of the chain"  # the name of a lock
PAGE = 200
LOWEST_ID = -(2**63)  # that anyone could put there

_events, _new, _removed = Rows(Event), Rows(NewEvent, "number"), Rows(RemovedEvent)
_c = _events.c
add_new, add_removed = _new.add_unnumbered, _removed.add

_HEAD = Prepared(select(_c.id, _c.type, _c.hash, _c.mac).order_by(_c.id.desc()).limit(1), known_until="events")
_ONE_NEW = Prepared(select(_new.c.number).limit(1))
_OLDEST_NEW = select(_new.c.number).order_by(_new.c.number).limit(bindparam("most"))
_TAKE_NEW = Prepared(_new.table.delete().where(_new.c.number.in_(_OLDEST_NEW)).returning(*_new.c))
_NEXT_ID = func.nextval(func.pg_get_serial_sequence("events", "id")).label("id")
_NEXT_IDS = Prepared(select(_NEXT_ID).select_from(func.generate_series(1, bindparam("count", type_=Integer))))
_sequences = table("sqlite_sequence", column("name"), column("seq"))
_LAST_ID = Prepared(select(_sequences.c.seq).where(_sequences.c.name == literal_column("'events'")))

Link = TypeVar("Link", Event, RemovedEvent)


class Head(NamedTuple):
    """The last event."""

    id: int
    type: str
    hash: str | None
    mac: str | None


def has_one_writer(conn: Connection) -> bool:
    return conn.dialect.name == "sqlite"


def head(conn: Connection) -> Head | None:
    """Give the last event. In a write, no other adds one until this has committed."""
    locks.take(conn, END)
    return next((Head(**row) for row in _HEAD.run(conn, {})), None)


def next_ids(conn: Connection, count: int) -> Sequence[int]:
    if not has_one_writer(conn):
        return sorted(row["id"] for row in _NEXT_IDS.run(conn, {"count": count}))
    handed_out = [row["seq"] for row in _LAST_ID.run(conn, {})]
    last = max([0, *handed_out, *(row["id"] for row in _HEAD.run(conn, {}))])
    return range(last + 1, last + 1 + count)


def add(conn: Connection, /, **values: Any) -> Event:
    """Add an event at the end."""
    event = _events.add_unnumbered(conn, **values)
    _HEAD.remember(conn, {}, [{name: values[name] for name in Head._fields}])
    return event


def any_new(conn: Connection) -> bool:
    return bool(_ONE_NEW.run(conn, {}))


def take_new(conn: Connection, most: int) -> list[NewEvent]:
    """Remove the oldest events that wait, and give them in order."""
    return sorted(_new.all(conn, _TAKE_NEW, {"most": most}), key=lambda new: new.number)


def has_begun(conn: Connection) -> bool:
    return conn.scalar(select(_c.id).where(_c.hash.is_not(None)).limit(1)) is not None


def seal(conn: Connection, seals: list[dict[str, Any]]) -> None:
    """Set columns of events that are there. Each has the event's id as `event`."""
    conn.execute(_events.table.update().where(_c.id == bindparam("event")), seals)


def links(conn: Connection, first: int = LOWEST_ID) -> Iterator[Event | RemovedEvent]:
    """Give the chain from an id on, a page at a time. Details that are not JSON come as their text."""
    columns = (cast(each, Text).label("details") if each is _c.details else each for each in _c)
    events = map(_with_details, _paged(conn, _events, select(*columns), first))
    return heapq.merge(events, _paged(conn, _removed, _removed.table.select(), first), key=lambda link: link.id)


def _with_details(event: Any) -> Any:
    with suppress(ValueError, TypeError):
        event.__dict__["details"] = from_json(event.details)
    return event


def _paged(conn: Connection, rows: Rows[Link], chosen: Select[Any], first: int) -> Iterator[Link]:
    following = rows.c.id >= first
    while page := rows.all(conn, chosen.where(following).order_by(rows.c.id).limit(PAGE)):
        yield from page
        following = rows.c.id > page[-1].id


def hash_of(conn: Connection, event_id: int) -> str | None:
    hashes = (select(rows.c.hash).where(rows.c.id == event_id) for rows in (_events, _removed))
    found: str | None = conn.scalar(union_all(*hashes))
    return found


def first_hash(conn: Connection) -> str | None:
    """Give what tells this chain from any other. Retention keeps it."""
    firsts = (conn.execute(select(rows.c.id, rows.c.hash).order_by(rows.c.id).limit(1)) for rows in (_events, _removed))
    first = min((row for rows in firsts for row in rows), key=lambda row: row.id, default=None)
    return first.hash if first else None


def link_before(conn: Connection, event_id: int) -> Event | RemovedEvent | None:
    lasts = (conn.scalar(select(func.max(rows.c.id)).where(rows.c.id < event_id)) for rows in (_events, _removed))
    last = max((each for each in lasts if each is not None), default=None)
    return None if last is None else next(links(conn, last))


def first_since(conn: Connection, moment: float) -> int | None:
    found: int | None = conn.scalar(select(func.min(_c.id)).where(_c.at >= moment))
    return found


def last_before(conn: Connection, moment: float) -> int | None:
    found: int | None = conn.scalar(select(func.max(_c.id)).where(_c.at < moment))
    return found


def has_one_after(conn: Connection, event_id: int, type_: str) -> bool:
    """Say whether an event of this type follows an id, or waits to."""
    sealed = select(_c.id).where(_c.id > event_id, _c.type == type_).limit(1)
    waiting = select(_new.c.number).where(_new.c.type == type_).limit(1)
    return bool(conn.scalar(sealed) or conn.scalar(waiting))


def take(conn: Connection, question_ids: Collection[str], event_ids: Collection[int]) -> list[Event]:
    """Remove these questions' events and these others, and give them."""
    chosen = _c.question_id.in_(question_ids) | _c.id.in_(event_ids)
    return _events.all(conn, _events.table.delete().where(chosen).returning(*_c))
