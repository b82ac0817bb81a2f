"""People and routes, whether they come from the settings or from the team file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import time

DEFAULT_ROUTE = "default"


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    slack: str | None = None
    email: str | None = None
    aliases: tuple[str, ...] = ()
    timezone: str = "UTC"
    quiet: tuple[time, time] | None = None
    digest_at: time | None = None
    in_file: bool = True  # otherwise the settings list only their Slack id or address, which is also their name

    @property
    def addresses(self) -> set[str]:
        return {address.lower() for address in (self.email, *self.aliases) if address}

    @property
    def handles(self) -> set[str]:
        """Everything that a question may know them by."""
        return {self.name, *filter(None, [self.slack]), *self.addresses}

    def among(self, names: Collection[str]) -> bool:
        return not self.handles.isdisjoint(names)


@dataclass(frozen=True, slots=True)
class Step:
    after: float
    ask: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    ask: tuple[str, ...]
    slack_channel: str | None = None
    workspace: bool = False  # any full member of the Slack workspace may answer
    projects: tuple[str, ...] = ()
    quorum: int = 1
    allow_relay: bool = True
    irreversible: bool = False
    remind_every: float | None = None
    max_reminders: int = 5
    escalate: tuple[Step, ...] = ()
    # The route from the settings reaches people only where the settings say, whatever else is known of them.
    only_at: frozenset[str] | None = None

    @property
    def everyone(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.ask, *(name for step in self.escalate for name in step.ask)]))

    @property
    def strict(self) -> bool:
        """Whether only a person's own act may close its questions."""
        return self.irreversible or self.quorum > 1 or not self.allow_relay


@dataclass(frozen=True)
class Team:
    people: Mapping[str, Person] = field(default_factory=dict)
    routes: Mapping[str, Route] = field(default_factory=dict)

    def find(self, handle: str) -> Person | None:
        """By name, Slack id or address."""
        if handle in self.people:
            return self.people[handle]
        return next((p for p in self.people.values() if p.slack == handle or handle.lower() in p.addresses), None)

    def routes_of(self, person: Person | None, *, full_member: bool = False) -> list[str]:
        return [
            route.name
            for route in self.routes.values()
            if (person and person.among(route.everyone)) or (full_member and route.workspace)
        ]


@dataclass(frozen=True, slots=True)
class DefaultRoute:
    """What the settings say about who is asked."""

    slack_channel: str | None = None  # a channel id, or a user id for DMs
    approvers: tuple[str, ...] = ()
    workspace: bool = False
    email_to: tuple[str, ...] = ()


def with_default(team: Team, settings: DefaultRoute) -> Team:
    """Add the route `default` from the settings, unless the team file has its own."""
    dm = settings.slack_channel if settings.slack_channel and settings.slack_channel[0] in "UW" else None
    slack_ids = dict.fromkeys([*filter(None, [dm]), *settings.approvers])
    if DEFAULT_ROUTE in team.routes or not (settings.slack_channel or settings.email_to):
        return team
    listed = [Person(id_, slack=id_, in_file=False) for id_ in slack_ids]
    listed += [Person(address.lower(), email=address, in_file=False) for address in settings.email_to]
    asked = {person.name: person for person in (team.find(entry.name) or entry for entry in listed)}
    route = Route(
        DEFAULT_ROUTE,
        ask=tuple(asked),
        slack_channel=None if dm else settings.slack_channel,
        workspace=settings.workspace,
        only_at=frozenset([*([dm] if dm else slack_ids), *(address.lower() for address in settings.email_to)]),
    )
    return Team({**team.people, **asked}, {**team.routes, DEFAULT_ROUTE: route})
