"""People and routes, whether they come from the settings or from the team file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import time
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import channels
from channels.protocol import Audience
from channels.values import Sender

if TYPE_CHECKING:
    from bridge.approvals.rules.book import RuleBook

DEFAULT_ROUTE = "default"

Role = Literal["auditor", "admin"]


@dataclass(frozen=True)
class Person:
    """Someone who can be asked. `addresses` says where on each channel; `aliases` are others that they answer from."""

    name: str
    addresses: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    timezone: str = "UTC"
    quiet: tuple[time, time] | None = None
    digest_at: time | None = None
    in_file: bool = True  # otherwise only one address of theirs is known, which is also their name
    ids: tuple[str, ...] = ()  # stay with them through a rename, and never go to someone else
    role: Role | None = None

    def addresses_on(self, channel: str) -> list[str]:
        return [*filter(None, [self.addresses.get(channel)]), *self.aliases.get(channel, ())]

    @cached_property
    def places(self) -> set[tuple[str, str]]:
        """Each channel and address of theirs, in the form in which addresses are compared."""
        return {place(channel, a) for channel in {*self.addresses, *self.aliases} for a in self.addresses_on(channel)}

    @cached_property
    def handles(self) -> set[str]:
        """Everything that a question may know them by."""
        return {self.name, *(address for _, address in self.places)}

    def among(self, names: Collection[str]) -> bool:
        return not self.handles.isdisjoint(names)


def place(channel: str, address: str) -> tuple[str, str]:
    return channel, channels.traits(channel).normalise(address)


def unnamed(channel: str, address: str) -> Person:
    """Make the person behind an address that the team file does not list."""
    return Person(place(channel, address)[1], {channel: address}, in_file=False)


@dataclass(frozen=True, slots=True)
class UserGroup:
    """People whom a channel keeps a list of. `bridge.core.user_groups` puts them on the team."""

    channel: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.channel}_group {self.name}"

    @property
    def title(self) -> str:
        return f"the {channels.traits(self.channel).title} group {self.name}"


@dataclass(frozen=True, slots=True)
class Step:
    """One step of an escalation."""

    after: float
    ask: tuple[str, ...]
    user_group: UserGroup | None = None


@dataclass(frozen=True)
class Route:
    """Who is asked, where, and under which rules."""

    name: str
    ask: tuple[str, ...]
    groups: Mapping[str, str] = field(default_factory=dict)  # by channel: where one card serves them all
    workspace: str | None = None  # the channel on which any full member may answer
    projects: tuple[str, ...] = ()
    quorum: int = 1
    allow_relay: bool = True
    irreversible: bool = False
    self_approval: bool = True
    verified: bool = False  # every answer by mail needs proof of who gave it
    email_after: float | None = None  # for someone who has a card in a chat
    remind_every: float | None = None
    max_reminders: int = 5
    escalate: tuple[Step, ...] = ()
    # The route from the settings reaches people only where the settings say, whatever else is known of them.
    only_at: frozenset[tuple[str, str]] | None = None
    user_group: UserGroup | None = None  # its members are in `ask` too, as a step's are in the step's
    only_by_group: frozenset[str] = frozenset()  # those whom the file does not name on this route

    @cached_property
    def user_groups(self) -> tuple[UserGroup, ...]:
        groups = [self.user_group, *(step.user_group for step in self.escalate)]
        return tuple(dict.fromkeys(filter(None, groups)))

    @property
    def safeguards(self) -> int:
        """Count what it asks beyond one press by anyone on it: further votes, a second step, and no self-approval."""
        return self.quorum - 1 + self.irreversible + (not self.self_approval)

    @property
    def everyone(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.ask, *(name for step in self.escalate for name in step.ask)]))

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.everyone)

    @property
    def strict(self) -> bool:
        """Whether only a person's own act may close its questions."""
        return self.irreversible or self.quorum > 1 or not self.allow_relay or not self.self_approval


@dataclass(frozen=True)
class Team:
    """Everyone and every route, by name, and the rules. It is replaced whole when the team file changes."""

    people: Mapping[str, Person] = field(default_factory=dict)
    routes: Mapping[str, Route] = field(default_factory=dict)
    former_routes: Mapping[str, frozenset[str]] = field(default_factory=dict)  # each with who may still read it
    rules: "RuleBook | None" = None
    group_members: Mapping[UserGroup, tuple[str, ...]] = field(default_factory=dict)  # by name, as last seen
    group_problems: Mapping[UserGroup, str] = field(default_factory=dict)  # why the last look at one failed
    are_groups_stale: bool = False  # that look got no answer at all, so anyone may have joined since

    @cached_property
    def user_groups(self) -> tuple[UserGroup, ...]:
        return tuple(dict.fromkeys(group for route in self.routes.values() for group in route.user_groups))

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], Person]:
        return {each: person for person in reversed(list(self.people.values())) for each in person.places}

    def at(self, channel: str, address: str) -> Person | None:
        return self._by_place.get(place(channel, address))

    def with_id(self, id_: str) -> Person | None:
        return next((person for person in self.people.values() if id_ in person.ids), None)

    def behind(self, sender: Sender) -> Person | None:
        """Find who wrote. An address counts only on its own channel, so that it cannot pose as a name."""
        if sender.via in channels.CHANNELS:
            return self.at(sender.via, sender.address)
        return self.with_id(sender.person_id) if sender.person_id else None

    def id_behind(self, sender: Sender) -> str:
        """Give what names a writer on every channel, or their address if they are not on the team."""
        person = self.behind(sender)
        return person.ids[0] if person else sender.address

    def find(self, handle: str) -> Person | None:
        """Find someone by what was stored of them: a name, or an address on any channel."""
        if person := self.people.get(handle):
            return person
        return next(filter(None, (self.at(channel, handle) for channel in channels.CHANNELS)), None)

    def route_of_project(self, project: str | None) -> Route | None:
        wanted = project.casefold() if project else None
        return next((route for route in self.routes.values() if wanted in route.projects), None)


def with_default(team: Team, audiences: Mapping[str, Audience]) -> Team:
    """Add the route `default` from each channel's settings, unless the team file has its own."""
    if DEFAULT_ROUTE in team.routes or not any(each.group or each.reached_at for each in audiences.values()):
        return team
    listed = [(channel, address) for channel, audience in audiences.items() for address in audience.people]
    asked = {person.name: person for person in (team.find(entry[1]) or unnamed(*entry) for entry in listed)}
    route = Route(
        DEFAULT_ROUTE,
        ask=tuple(asked),
        groups={channel: audience.group for channel, audience in audiences.items() if audience.group},
        workspace=next((channel for channel, audience in audiences.items() if audience.workspace), None),
        only_at=frozenset(place(channel, a) for channel, audience in audiences.items() for a in audience.reached_at),
    )
    return replace(team, people={**team.people, **asked}, routes={**team.routes, DEFAULT_ROUTE: route})
