"""Reading the team file. An error gives the file, the key and the fix."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import time
from decimal import Decimal
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    create_model,
)
from pydantic_core import ErrorDetails

from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.model import Rule
from bridge.core.team import DEFAULT_ROUTE, Person, Role, Route, Step, Team, UserGroup
from bridge.settings import times
from bridge.settings.environment import ConfigError
from bridge.settings.rule_file import parse_rules
from bridge.settings.types import Duration
from channels import CHANNELS, traits

_NAME = re.compile(r"\w[\w. -]{0,59}")


def _quiet(value: Any) -> tuple[time, time]:
    ends = [times.wall_time(part) for part in re.split("[-–—]", str(value))]
    if len(ends) != 2 or ends[0] == ends[1]:
        raise ValueError('write a start and a different end, like "22:00-07:00"')
    return ends[0], ends[1]


def _suggest(value: str, known: Any) -> str:
    close = difflib.get_close_matches(value, list(known), 1)
    return f"Did you mean `{close[0]}`?" if close else ""


_one_or_more = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Names = Annotated[list[str], _one_or_more]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class _Person(_Entry):
    timezone: Annotated[str, AfterValidator(times.timezone)] = "UTC"
    quiet: Annotated[tuple[time, time], BeforeValidator(_quiet)] | None = None
    digest_at: Annotated[time, BeforeValidator(times.wall_time)] | None = None
    role: Role | None = None


class _Step(_Entry):
    after: Duration
    ask: Names = []


class _Route(_Entry):
    ask: Names = []
    projects: Annotated[list[str], _one_or_more] = []
    quorum: int = Field(1, ge=1)
    allow_relay: StrictBool = True
    irreversible: StrictBool = False
    self_approval: StrictBool = True
    verified: StrictBool = False
    email_after: Duration | None = None
    remind_every: Duration | None = None
    max_reminders: int = Field(5, ge=1, le=100)
    escalate: list[_Step] = []


class _File(_Entry):
    people: dict[str, _Person] = {}
    routes: dict[str, _Route] = {}
    rules: Any = []  # `rule_file` reads them


def _group_key(channel: str) -> str:
    return f"{channel}_channel"


def _user_group_key(channel: str) -> str:
    return f"{channel}_group"


def _with_channels() -> tuple[type[_File], type[_Person], type[_Route], type[_Step]]:
    """Give the entries each channel's keys: a person's address and aliases, a route's group, and a user group."""
    of_step: dict[str, Any] = {}
    of_person: dict[str, Any] = {}
    of_route: dict[str, Any] = {}
    for channel in CHANNELS:
        own = traits(channel)
        of_person[channel] = (own.address_type | None, None)
        if own.aliases_key:
            of_person[own.aliases_key] = (Annotated[GenericAlias(list, own.address_type), _one_or_more], [])
        if own.group_type:
            of_route[_group_key(channel)] = (own.group_type | None, None)
        if own.user_group_type:
            of_step[_user_group_key(channel)] = (own.user_group_type | None, None)
    person = create_model("Person", __base__=_Person, **of_person)
    step = create_model("Step", __base__=_Step, **of_step)
    of_route["escalate"] = (GenericAlias(list, step), [])
    route = create_model("Route", __base__=_Route, **of_route, **of_step)
    tables: dict[str, Any] = {
        "people": (GenericAlias(dict, (str, person)), {}),
        "routes": (GenericAlias(dict, (str, route)), {}),
    }
    return create_model("File", __base__=_File, **tables), person, route, step


def _user_group(entry: _Route | _Step) -> UserGroup | None:
    for channel in CHANNELS:
        if name := getattr(entry, _user_group_key(channel), None):
            return UserGroup(channel, name)
    return None


def _person(name: str, entry: _Person) -> Person:
    addresses = {channel: traits(channel).normalise(a) for channel in CHANNELS if (a := getattr(entry, channel))}
    aliases = {channel: tuple(map(traits(channel).normalise, _aliases(entry, channel))) for channel in CHANNELS}
    return Person(name, addresses, aliases, entry.timezone, entry.quiet, entry.digest_at, role=entry.role)


def _aliases(entry: _Person, channel: str) -> list[str]:
    return getattr(entry, traits(channel).aliases_key or "", [])


def parse_team(text: str, path: Path) -> Team:
    if not text.strip():  # as an editor or a full disk may leave it
        fix = "Add a [people.NAME] or a [[rules]] entry. For neither, leave a comment in it."
        raise ConfigError(f"{path}: it is empty, so nobody is listed. {fix}")
    models = _with_channels()
    try:
        file = models[0].model_validate(tomllib.loads(text, parse_float=Decimal))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: not valid TOML: {error}. Look for a curly quote or a no-break space.") from None
    except ValidationError as error:
        raise ConfigError("\n".join(f"{path}: {_explain(problem, *models)}" for problem in error.errors())) from None
    names = {name.casefold(): name for name in file.people}
    people = {name: _person(name, entry) for name, entry in file.people.items()}
    rules, mistakes = parse_rules(file.rules, dict.fromkeys([*file.routes, DEFAULT_ROUTE]))
    if problems := [*_check_people(file), *_check_routes(file, names), *mistakes]:
        raise ConfigError("\n".join(f"{path}: {problem}" for problem in problems))

    def resolve(given: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names[name.casefold()] for name in given))

    routes = {
        name: Route(
            name,
            ask=resolve(route.ask),
            projects=tuple(project.casefold() for project in route.projects),
            escalate=tuple(
                Step(step.after, resolve(step.ask), _user_group(step))
                for step in sorted(route.escalate, key=lambda s: s.after)
            ),
            user_group=_user_group(route),
            groups={c: group for c in CHANNELS if (group := getattr(route, _group_key(c), None))},
            **route.model_dump(include=_Route.model_fields.keys() - {"ask", "projects", "escalate"}),
        )
        for name, route in file.routes.items()
    }
    ranked = [_with_safeguards(rule, routes) for rule in rules.rules]
    return Team(people, routes, rules=RuleBook(ranked) if ranked else None)


def _with_safeguards(rule: Rule, routes: Mapping[str, Route]) -> Rule:
    route = routes.get(rule.route or "")
    return replace(rule, route_safeguards=route.safeguards) if route else rule


def _explain(
    problem: ErrorDetails, file: type[_Entry], person: type[_Entry], route: type[_Entry], step: type[_Entry]
) -> str:
    place = problem["loc"]
    key = ".".join(map(str, place))
    if problem["type"] == "extra_forbidden":
        entry = file if len(place) == 1 else person if place[0] == "people" else route if len(place) == 3 else step
        hint = _suggest(str(place[-1]), entry.model_fields) or f"The keys here are: {', '.join(entry.model_fields)}."
        return f"{key}: unknown key. {hint}"
    if problem["type"] == "missing":
        return f"{key}: this key is required"
    if problem["type"] == "bool_type":
        return f"{key}: write true or false, with no quotes."
    if problem["type"] == "literal_error":
        return f"{key}: {problem['input']!r} is not known. Write {problem['ctx']['expected']}, or leave the key out."
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}"


def _check_people(file: _File) -> Iterator[str]:
    keys = " or ".join(f"`{channel}`" for channel in CHANNELS)
    owners: dict[str, str] = {}
    for name, person in file.people.items():
        if not _NAME.fullmatch(name) or name.casefold() in {"default", *map(str.casefold, file.routes)}:
            yield f"people.{name}: use a name of letters, digits, dots and dashes that no route has."
        if not any(getattr(person, channel) for channel in CHANNELS):
            yield f"people.{name}: cannot be reached. Give {keys}."
        for handle in filter(None, [name, *(a for c in CHANNELS for a in (getattr(person, c), *_aliases(person, c)))]):
            if owners.setdefault(handle.casefold(), name) != name:
                yield f"people.{name}: {handle} is also {owners[handle.casefold()]}'s. List each person once."


def _check_routes(file: _File, names: Mapping[str, str]) -> Iterator[str]:
    owners: dict[str, str] = {}
    for name, route in file.routes.items():
        lists = {"ask": route.ask} | {f"escalate.{n}.ask": step.ask for n, step in enumerate(route.escalate)}
        for key, person in ((key, person) for key, people in lists.items() for person in people):
            if person.casefold() not in names:
                hint = _suggest(person, file.people) or f"Add [people.{person}], or remove the name."
                yield f"routes.{name}.{key}: unknown person `{person}`. {hint}"
        yield from _check_someone_is_asked(f"routes.{name}", route)
        for number, step in enumerate(route.escalate):
            yield from _check_someone_is_asked(f"routes.{name}.escalate.{number}", step)
        asked = len({person.casefold() for person in route.ask})
        has_a_group = _user_group(route) or any(map(_user_group, route.escalate))
        if 0 < asked < route.quorum and not _user_group(route):  # a group is counted when a question is asked
            yield f"routes.{name}.quorum: {route.quorum} cannot be met by the {asked} in `ask`. Lower it or add people."
        elif not route.self_approval and route.quorum >= len(file.people) and not has_a_group:
            yield (
                f"routes.{name}.self_approval: one of the file's {len(file.people)} people starts each question, so a "
                f"quorum of {route.quorum} can never be met. Lower it or add people."
            )
        for project in route.projects:
            if owners.setdefault(project.casefold(), name) != name:
                yield f"routes.{name}.projects: `{project}` is also on {owners[project.casefold()]}. Keep it on one."


def _check_someone_is_asked(key: str, entry: _Route | _Step) -> Iterator[str]:
    if not (entry.ask or _user_group(entry)):
        others = " or ".join(f"`{_user_group_key(name)}`" for name in CHANNELS if traits(name).user_group_type)
        yield f"{key}.ask: nobody would be asked. Name people here, or give {others}."


def check_channels(team: Team, channels_on: Collection[str]) -> Iterator[str]:
    """Find the keys that need a channel which is off."""
    for name, route in team.routes.items():
        needs = {_user_group_key(group.channel): group.channel for group in route.user_groups}
        if route.email_after is not None:
            needs["email_after"] = "email"
        for key, channel in needs.items():
            if channel not in channels_on:
                title = traits(channel).title
                yield f"routes.{name}: `{key}` needs {title}, which is off. Set it up, or remove the key."
