"""Recording what has changed in the team file."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pydantic_core import to_jsonable_python

from bridge.core import events
from bridge.core.event_types.record import RulesChanged, TeamChanged
from bridge.core.record_form import Json
from bridge.core.team import Team
from bridge.core.transaction import Tx
from storage.queries import state

_STATE = "recorded team"


def note(tx: Tx, team: Team) -> None:
    now = {
        "people": _entries(team.people.values()),
        "routes": _entries(team.routes.values()),
        "rules": _entries(team.rules.rules if team.rules else ()),
    }
    before = state.get(tx.conn, _STATE)
    people, routes, rules = (_differences(before.get(part, {}), entries) for part, entries in now.items())
    if people or routes:
        events.record_for(tx, None, TeamChanged(people=people, routes=routes))
    if rules:
        events.record_for(tx, None, RulesChanged(rules=rules))
    if now != before:
        state.put(tx.conn, _STATE, now)


def _entries(named: Iterable[Any]) -> dict[str, Json]:
    return {each.name: _as_json(each) for each in named}


def _as_json(entry: Any) -> Json:
    """Leave out what is empty, so that a new setting is no change. A set has no order of its own."""
    values = {name: sorted(value) if isinstance(value, frozenset) else value for name, value in asdict(entry).items()}
    plain: Json = to_jsonable_python(values)
    return {name: value for name, value in plain.items() if name != "name" and value not in (None, [], {})}


def _differences(before: Mapping[str, Json], now: Mapping[str, Json]) -> dict[str, Json | None]:
    return {name: now.get(name) for name in {**before, **now} if before.get(name) != now.get(name)}
