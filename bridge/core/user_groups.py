"""A channel's user groups, such as Slack's, as people on the team.

The members are stored, and each version of the team is made from what is stored. So replicas agree, and a channel
that is away takes nobody off a route. `bridge.service.user_group_watch` asks the channels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bridge.core.team import Person, Route, Team, UserGroup, unnamed
from storage.types import Roster, Starter


def with_members(team: Team, members: Mapping[str, Sequence[str]]) -> Team:
    """Put each group's members on its routes. `members` has their addresses, by the group's key."""
    if not team.user_groups:
        return team
    people = dict(team.people)
    names: dict[UserGroup, tuple[str, ...]] = {}
    for group in team.user_groups:
        found = [_person_at(team, group.channel, address) for address in members.get(group.key, ())]
        # An address must not pass for someone who has it as their name.
        found = [person for person in found if people.setdefault(person.name, person) == person]
        names[group] = tuple(person.name for person in found)
    routes = {name: _with_names(route, names) for name, route in team.routes.items()}
    return replace(team, people=people, routes=routes, group_members=names)


def with_unnamed_kept(team: Team, before: Roster) -> Team:
    """Keep those who are known by an address alone on the team, while they may be in a group of their former route."""
    people = dict(team.people)
    for name, route in before["routes"].items():
        if may_have_others(team, name):
            places = [member["places"][0] for member in route["people"] if not member["in_file"]]
            for channel, address in places:
                person = _person_at(team, channel, address)
                people.setdefault(person.name, person)
    return replace(team, people=people)


def _person_at(team: Team, channel: str, address: str) -> Person:
    return team.at(channel, address) or unnamed(channel, address)


def _with_names(route: Route, names: Mapping[UserGroup, tuple[str, ...]]) -> Route:
    def joined(listed: tuple[str, ...], group: UserGroup | None) -> tuple[str, ...]:
        if group is None:
            return listed
        return tuple(dict.fromkeys([*listed, *names[group]]))

    steps = tuple(replace(step, ask=joined(step.ask, step.user_group)) for step in route.escalate)
    expanded = replace(route, ask=joined(route.ask, route.user_group), escalate=steps)
    return replace(expanded, only_by_group=expanded.members - route.members)


def problem_on(team: Team, route_name: str) -> str | None:
    """Say why the members of one of a route's groups are not known for sure, if that is so."""
    route = team.routes.get(route_name)
    for group in route.user_groups if route else ():
        if group in team.group_problems:
            return _in_words(team, group)
    return None


def may_have_others(team: Team, route_name: str) -> bool:
    """Say whether a route's groups may have members who are not known, since their channel does not answer."""
    return team.are_groups_stale and problem_on(team, route_name) is not None


def doubt_about(team: Team, route_name: str, name: str) -> str | None:
    """Say why someone cannot be let in now, if only a group that could not be read could have them on a route."""
    route = team.routes.get(route_name)
    if route and name not in route.members and may_have_others(team, route_name):
        return problem_on(team, route_name)
    if route is None or name not in route.only_by_group:
        return None
    theirs = [group for group in route.user_groups if name in team.group_members[group]]
    if all(group in team.group_problems for group in theirs):
        return _in_words(team, theirs[0])
    return None


def why_not_told_apart(team: Team, route: Route, quorum: int, starters: Sequence[Starter] = ()) -> str | None:
    """Find a voter or a starter who could also be in a route's group, at an address that is not known to be theirs."""
    if not route.user_groups:
        return None
    places = {starter["name"]: _places_of(team, starter) for starter in starters}
    if quorum > 1:
        places |= {name: team.people[name].places for name in route.everyone}
    for group in route.user_groups:
        for name, theirs in places.items():
            if all(channel != group.channel for channel, _ in theirs):
                fix = f"Give {name} a `{group.channel}` id in the team file."
                return f"{name} cannot be told from the members of {group.title}. {fix}"
    return None


def _places_of(team: Team, starter: Starter) -> set[tuple[str, str]]:
    places = {(channel, address) for channel, address in starter["places"]}
    person = team.with_id(starter["ids"][0])
    return places | person.places if person else places


def _in_words(team: Team, group: UserGroup) -> str:
    return f"The members of {group.title} could not be checked. {team.group_problems[group]}"
