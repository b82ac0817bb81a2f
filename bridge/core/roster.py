"""Tracing people and routes from one version of the team to the next.

Stored things name people and routes, and a name can change or go to someone else. So the team is stored too, as a
roster. A person is traced by their addresses, and a route by its name, or else by its projects and people.
"""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from bridge.core.team import Person, Route, Team
from storage.types import Roster, RosterMember, RosterPerson, RosterRoute


@dataclass(frozen=True, slots=True)
class Change:
    """How the team differs from the roster before it. Keys are the names as they were."""

    team: Team  # with its people's ids, and its former routes
    roster: Roster
    renamed: Mapping[str, str]
    gone: Mapping[str, list[str]]  # the addresses of those who have left, or whose name is another's now
    split: set[str]  # those of whom an address is now someone else's, so that either may have acted
    renamed_routes: Mapping[str, str]
    moved_projects: Mapping[str, str]  # each with its new route

    def name_now(self, name: str) -> str | None:
        return None if name in self.gone else self.renamed.get(name, name)

    def names_now(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.name_now, names))))

    def handles_now(self, names: Iterable[str]) -> list[str]:
        """Like `names_now`, but someone who has left stays as their addresses, in case they come back."""
        handles = (self.gone.get(name, [self.renamed.get(name, name)]) for name in names)
        return list(dict.fromkeys(handle for some in handles for handle in some))


def trace(before: Roster, team: Team, today: str) -> Change:
    traced = _trace_people(before["people"], team)
    team = _with_ids(team, before["people"], traced)
    members_now = {_key(before["people"][old]): _member(team.people[new]) for old, new in traced.items()}
    earlier: dict[str, RosterRoute] = {
        name: {**route, "people": [members_now.get(_key(member), member) for member in route["people"]]}
        for name, route in before["routes"].items()
    }
    present = {name: _entry(team, route) for name, route in team.routes.items()}
    renamed_routes = _renamed_routes(earlier, present)
    renamed_routes |= _displaced_routes(earlier, present, renamed_routes, today)
    earlier = {renamed_routes.get(name, name): route for name, route in earlier.items()}
    deleted: dict[str, RosterRoute] = {
        name: {**route, "deleted": True, "projects": []} for name, route in earlier.items() if name not in present
    }
    for name in present.keys() & earlier.keys():
        present[name]["id"] = earlier[name]["id"]
    return Change(
        team=replace(team, former_routes=_readers(team, deleted)),
        roster={
            "people": {name: {**_member(person), "ids": list(person.ids)} for name, person in team.people.items()},
            "routes": present | deleted,
        },
        renamed={old: new for old, new in traced.items() if old != new},
        gone=_gone(before, traced),
        split={old for old, new in traced.items() if _holders(team, before["people"][old]) - {new}},
        renamed_routes=renamed_routes,
        moved_projects=_moved_projects(earlier, present),
    )


def between(before: Roster, after: Roster, team: Team) -> Change:
    """Say how two rosters of one database differ, however many edits lie between them."""
    people = {id_: name for name, person in after["people"].items() for id_ in person["ids"]}
    traced = {old: people[known["ids"][0]] for old, known in before["people"].items() if known["ids"][0] in people}
    routes = {route["id"]: name for name, route in after["routes"].items()}
    renamed_routes = {old: routes.get(route["id"], old) for old, route in before["routes"].items()}
    earlier = {renamed_routes[name]: route for name, route in before["routes"].items()}
    return Change(
        team=team,
        roster=after,
        renamed={old: new for old, new in traced.items() if old != new},
        gone=_gone(before, traced),
        split=set(),
        renamed_routes={old: new for old, new in renamed_routes.items() if old != new},
        moved_projects=_moved_projects(earlier, after["routes"]),
    )


def _gone(before: Roster, traced: Mapping[str, str]) -> dict[str, list[str]]:
    gone = {old: known for old, known in before["people"].items() if old not in traced}
    return {old: [address for _, address in known["places"]] for old, known in gone.items()}


def _moved_projects(earlier: Mapping[str, RosterRoute], present: Mapping[str, RosterRoute]) -> dict[str, str]:
    had = {project: name for name, route in earlier.items() for project in route["projects"]}
    return {each: name for name, route in present.items() for each in route["projects"] if had.get(each) != name}


def _trace_people(before: Mapping[str, RosterPerson], team: Team) -> dict[str, str]:
    """Give the present name of each person who is still here.

    Someone who was in the team file is still here only if they are in it now. An address of theirs that the settings
    still list does not make that a new name.
    """
    holders = {
        old: {name for name in _holders(team, known) if team.people[name].in_file or not known["in_file"]}
        for old, known in before.items()
    }
    traced = {old: old for old, names in holders.items() if old in names}
    unclaimed = {
        old: names - traced.keys() for old, names in holders.items() if old not in traced and before[old]["in_file"]
    }
    claims = Counter(name for names in unclaimed.values() for name in names)
    traced |= {old: min(names) for old, names in unclaimed.items() if len(names) == 1 and claims[min(names)] == 1}
    # Someone who was known by one address alone is whoever has it now.
    return {old: min(names) for old, names in holders.items() if names and not before[old]["in_file"]} | traced


def _holders(team: Team, member: RosterMember) -> set[str]:
    return {person.name for channel, address in member["places"] if (person := team.at(channel, address))}


def _with_ids(team: Team, before: Mapping[str, RosterPerson], traced: Mapping[str, str]) -> Team:
    ids: dict[str, list[str]] = {}
    for old in sorted(traced):
        ids.setdefault(traced[old], []).extend(before[old]["ids"])
    people = {
        name: replace(person, ids=tuple(ids.get(name) or [secrets.token_hex(8)]))
        for name, person in team.people.items()
    }
    return replace(team, people=people)


def _member(person: Person) -> RosterMember:
    return {"places": sorted(map(list, person.places)), "in_file": person.in_file}


def _key(member: RosterMember) -> str:
    return repr((member["places"], member["in_file"]))


def _people_of(route: RosterRoute) -> set[str]:
    return set(map(_key, route["people"]))


def _entry(team: Team, route: Route) -> RosterRoute:
    people = [_member(team.people[name]) for name in route.everyone]
    return {"id": secrets.token_hex(8), "people": people, "projects": sorted(route.projects), "deleted": False}


def _renamed_routes(earlier: Mapping[str, RosterRoute], present: Mapping[str, RosterRoute]) -> dict[str, str]:
    """Pair a route that has lost its name with one that has a new name, if each is like the other and like no third."""
    kept = {name for name in earlier.keys() & present.keys() if _share_people(earlier[name], present[name])}
    gone = [name for name, route in earlier.items() if name not in kept and not route["deleted"]]
    pairs = [
        (old, new)
        for old in gone
        for new in present.keys() - kept - {old}
        if _is_alike(earlier[old], present[new], must_be_equal=old in present or new in earlier)
    ]
    olds, news = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return {old: new for old, new in pairs if olds[old] == news[new] == 1}


def _share_people(one: RosterRoute, other: RosterRoute) -> bool:
    return not _people_of(one).isdisjoint(_people_of(other))


def _is_alike(old: RosterRoute, new: RosterRoute, *, must_be_equal: bool) -> bool:
    """Where a name is still in use, it takes more: people may only have been moved from one route to another."""
    has_same_people, has_same_work = _people_of(old) == _people_of(new), old["projects"] == new["projects"]
    if must_be_equal:
        return has_same_people and has_same_work and bool(old["projects"])
    has_other_work = bool(old["projects"] and new["projects"]) and set(old["projects"]).isdisjoint(new["projects"])
    return (has_same_people and not has_other_work) or (
        has_same_work and bool(old["projects"]) and _share_people(old, new)
    )


def _displaced_routes(
    earlier: Mapping[str, RosterRoute], present: Mapping[str, RosterRoute], renamed: Mapping[str, str], today: str
) -> dict[str, str]:
    """Give another name to each route that has gone, and whose name is now that of a route of other people."""
    displaced = {}
    for name in sorted(earlier.keys() & present.keys() - renamed.keys()):
        route = earlier[name]
        is_others = bool(route["people"]) and not _share_people(route, present[name])
        if name in renamed.values() or (route["deleted"] and is_others):
            label = f"{name} (removed, {today})"
            while label in earlier or label in present:
                label += "+"
            displaced[name] = label
    return displaced


def _readers(team: Team, deleted: Mapping[str, RosterRoute]) -> dict[str, frozenset[str]]:
    names = {_key(_member(person)): name for name, person in team.people.items()}
    return {name: frozenset(names[key] for key in _people_of(route) if key in names) for name, route in deleted.items()}
