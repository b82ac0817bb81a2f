"""What `askbridge doctor` says of the routes' safeguards, their user groups and people's roles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bridge.core import user_groups
from bridge.core.team import Route, Team, UserGroup
from bridge.core.transaction import Tx
from bridge.questions import starters
from bridge.settings.model import Settings
from channels.protocol import Members
from channels.values import CheckResult, DeliveryError
from storage.queries import keys

_ROLES = {"admin": "reads every route's history, and manages keys and grants", "auditor": "reads every route's history"}
_UNITS = {"d": 86_400, "h": 3_600, "m": 60}


class WorkingKey(NamedTuple):
    name: str
    routes: list[str]  # none if it may use any
    owners: set[str]


async def examine(settings: Settings, team: Team, agent_keys: Sequence[WorkingKey]) -> list[CheckResult]:
    """Check a team that has no group's members yet."""
    found = await _read_groups(settings, team)
    team = user_groups.with_members(team, {group.key: members.addresses for group, members in found.items()})
    results = [_examine_group(team, group, members) for group, members in found.items()]
    for route in team.routes.values():
        results += _safeguards(route)
        may_ask = [key for key in agent_keys if not key.routes or route.name in key.routes]
        if not route.self_approval:
            results += _keys_with_no_owner(route, may_ask)
        is_counted = route.user_group is None or found[route.user_group].problem is None
        if is_counted:
            results += _examine_quorum(route)
        if is_counted and not route.self_approval:
            results += _keys_with_needed_owner(route, may_ask)
        results += _people_in_doubt(team, route)
    return [*results, *_roles(team)]


def working_keys(tx: Tx) -> list[WorkingKey]:
    return [
        WorkingKey(key.name, key.routes, {owner.name for owner in starters.owners_of(tx.team, key)})
        for key in keys.every(tx.conn)
        if key.revoked_at is None and not key.admin
    ]


async def _read_groups(settings: Settings, team: Team) -> dict[UserGroup, Members]:
    found: dict[UserGroup, Members] = {}
    for channel, setup in settings.setups_on().items():
        names = [group.name for group in team.user_groups if group.channel == channel]
        try:
            by_name = await setup.user_groups(names) if names else {}
        except DeliveryError as error:
            by_name = dict.fromkeys(names, Members(problem=str(error)))
        found |= {UserGroup(channel, name): members for name, members in by_name.items()}
    return found


def _examine_group(team: Team, group: UserGroup, members: Members) -> CheckResult:
    if members.problem:
        return CheckResult(group.key, "it cannot be read, so it lets nobody in", members.problem)
    if not members.addresses:
        return CheckResult(group.key, "it has no full members", "Add people to the group.", is_warning=True)
    return CheckResult(group.key, f"its members are {', '.join(team.group_members[group])}")


def _safeguards(route: Route) -> Iterator[CheckResult]:
    said = []
    if route.user_group:
        said.append(f"it asks {route.user_group.title}")
    for step in route.escalate:
        if step.user_group:
            said.append(f"after {_duration(step.after)}, it asks {step.user_group.title}")
    if not route.self_approval:
        said.append("self_approval = false, so whoever starts a request cannot answer it")
    if route.email_after is not None:
        said.append(f"email_after = {_duration(route.email_after)}, so the mail waits for those who have a Slack card")
    if route.verified:
        said.append("verified = true, so every answer by mail needs proof of who gave it")
    for detail in said:
        yield CheckResult(f"Route {route.name}", detail)


def _keys_with_no_owner(route: Route, may_ask: Sequence[WorkingKey]) -> Iterator[CheckResult]:
    names = [key.name for key in may_ask if not key.owners]
    if names:
        detail = f"it refuses the keys that have no owner: {', '.join(names)}"
        fix = "For an agent that asks here, make a key with `askbridge keys add NAME --owner PERSON`."
        yield CheckResult(f"Route {route.name}", detail, fix, is_warning=True)


def _keys_with_needed_owner(route: Route, may_ask: Sequence[WorkingKey]) -> Iterator[CheckResult]:
    everyone = set(route.everyone)
    names = [key.name for key in may_ask if len(everyone - key.owners) < route.quorum <= len(everyone)]
    if names:
        detail = f"it refuses the keys without whose owner too few are left to answer: {', '.join(names)}"
        fix = "Add people to the route, or give such a key an owner who is not on it."
        yield CheckResult(f"Route {route.name}", detail, fix, is_warning=True)


def _examine_quorum(route: Route) -> Iterator[CheckResult]:
    asked = len(route.ask)
    fix = "Add people, or lower the quorum."
    if route.user_group and asked < route.quorum:
        yield CheckResult(f"Route {route.name}", f"it needs {route.quorum} to answer, and asks only {asked}", fix)
    elif not route.self_approval and len(route.everyone) == route.quorum:
        detail = "it needs everyone whom it asks, so it refuses a request that one of them starts"
        yield CheckResult(f"Route {route.name}", detail, fix, is_warning=True)


def _people_in_doubt(team: Team, route: Route) -> Iterator[CheckResult]:
    if problem := user_groups.why_not_told_apart(team, route, route.quorum):
        yield CheckResult(
            f"Route {route.name}", "one person could vote twice, so it refuses questions", problem, is_warning=True
        )


def _roles(team: Team) -> Iterator[CheckResult]:
    for role, may in _ROLES.items():
        if names := [person.name for person in team.people.values() if person.role == role]:
            yield CheckResult(f"Role {role}", f"{', '.join(names)} ({may})")


def _duration(seconds: float) -> str:
    for unit, length in _UNITS.items():
        if seconds % length == 0:
            return f"{seconds / length:g}{unit}"
    return f"{seconds:g}s"
