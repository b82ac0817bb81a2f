"""What rules have decided."""

from typing import Any

from sqlalchemy import Connection, bindparam, text
from sqlalchemy.dialects import postgresql, sqlite

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Event, RuleCount, RuledCall, RuleUse
from storage.queries import locks

_counts = Rows(RuleCount, "rule")
_uses = Rows(RuleUse, "number")
_calls = Rows(RuledCall, "key")
_events = Rows(Event)


def _counting(dialect: str) -> Any:
    insert = (sqlite if dialect == "sqlite" else postgresql).insert(_counts.table).inline()
    again = {"uses": _counts.c.uses + insert.excluded.uses, "last_used_at": insert.excluded.last_used_at}
    return insert.on_conflict_do_update(index_elements=["rule", "decision", "route"], set_=again)


_COUNT = Prepared(_counting)
_OF_RULE = _uses.table.select().where(_uses.c.rule == bindparam("rule"))
_LATEST = Prepared(_OF_RULE.order_by(_uses.c.nth.desc()).limit(1))
_NTH = Prepared(_OF_RULE.where(_uses.c.nth == bindparam("nth")))
# The type is written out, since a partial index is not chosen for a parameter.
_APPLIED = _events.table.select().where(text("type = 'rule_applied'"))


def count(conn: Connection, rule: str, decision: str, route: str, now: float) -> None:
    _COUNT.run(conn, {"rule": rule, "decision": decision, "route": route, "uses": 1, "last_used_at": now})


def counts(conn: Connection) -> list[RuleCount]:
    return _counts.all(conn, _counts.table.select().order_by(_counts.c.rule))


def move_counts(conn: Connection, old_route: str, new_route: str) -> None:
    moved = _counts.table.delete().where(_counts.c.route == old_route).returning(*_counts.c)
    for each in _counts.all(conn, moved):
        kept = {"rule": each.rule, "decision": each.decision, "uses": each.uses, "last_used_at": each.last_used_at}
        _COUNT.run(conn, kept | {"route": new_route})


def applied_after(conn: Connection, event_id: int, since: float, limit: int) -> list[Event]:
    """Give the next `rule_applied` events, the oldest first."""
    later = _APPLIED.where(_events.c.id > event_id, _events.c.at >= since)
    return _events.all(conn, later.order_by(_events.c.id).limit(limit))


def applied_between(conn: Connection, after_id: int, before_id: int, limit: int) -> list[Event]:
    """Give the last `rule_applied` events between two ids, the newest first."""
    between = _APPLIED.where(_events.c.id > after_id, _events.c.id < before_id)
    return _events.all(conn, between.order_by(_events.c.id.desc()).limit(limit))


def add_use(conn: Connection, rule: str, now: float) -> None:
    latest = _uses.first(conn, _LATEST, {"rule": rule})
    _uses.add_unnumbered(conn, rule=rule, nth=latest.nth + 1 if latest else 1, at=now)


def has_had(conn: Connection, rule: str, uses: int, since: float) -> bool:
    """Say whether a rule has allowed so many calls since then. No other write adds one until this one has committed."""
    locks.take(conn, "uses of rules")  # one for all rules, since a call may come to several, in any order
    latest = _uses.first(conn, _LATEST, {"rule": rule})
    if latest is None:
        return False
    earliest = _uses.first(conn, _NTH, {"rule": rule, "nth": latest.nth - uses + 1})
    return earliest is not None and earliest.at > since


def remove_uses(conn: Connection, before: float) -> None:
    conn.execute(_uses.table.delete().where(_uses.c.at < before))


def find_call(conn: Connection, agent: str, call_id: str) -> RuledCall | None:
    return _calls.find(conn, f"{agent} {call_id}")


def add_call(conn: Connection, agent: str, call_id: str, rule: str, fingerprint: str, now: float) -> None:
    _calls.add(conn, key=f"{agent} {call_id}", rule=rule, fingerprint=fingerprint, returned_at=now)


def remove_calls(conn: Connection, before: float) -> None:
    conn.execute(_calls.table.delete().where(_calls.c.returned_at < before))
