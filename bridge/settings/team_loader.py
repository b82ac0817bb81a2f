"""Keeping the team up to date: the file as it is now, plus the addresses that channels have looked up."""

import asyncio
import logging
from dataclasses import replace

from bridge.core.team import Person, Team, UserGroup, with_default
from bridge.core.transaction import Core
from bridge.settings.environment import ConfigError, read_text
from bridge.settings.model import Settings
from bridge.settings.team_file import check_channels, parse_team
from channels import CHANNELS, traits
from channels.protocol import Channel
from channels.values import DeliveryError
from storage.queries import locks, state

log = logging.getLogger(__name__)

LOOK_UP_AGAIN = 3_600
RETRY_SECONDS = 10


class TeamLoader:
    """Builds the team from the file and the settings, and says when either source has changed."""

    def __init__(self, settings: Settings, *, for_server: bool = False) -> None:
        """Read the file, or raise `ConfigError`: at start-up there is no last good version to keep.

        Only a server needs the channels that the file relies on. A command may run without their settings.
        """
        self._for_server = for_server
        self._path = settings.team_file and settings.team_file.expanduser()
        self._audiences = {name: setup.audience() for name, setup in settings.setups_on().items()}
        # For each channel that can look people up: their address there, by their address on the other channel.
        self._found: dict[str, dict[str, str]] = {name: {} for name in CHANNELS if traits(name).finds_people_by}
        self._look_up_at: dict[tuple[str, str], float] = {}
        self._text = self._seen = read_text(self._path) if self._path else ""
        self._from_file = self._parse(self._text)
        self._reloading = asyncio.Lock()  # so that an earlier read never lands after a later one
        self.problem: str | None = None
        self.edition = 0  # goes up whenever `team` gives another
        self.group_problems: dict[UserGroup, str] = {}
        self._are_groups_stale = False
        self._members_version: int | None = None

    def _parse(self, text: str) -> Team:
        team = parse_team(text, self._path) if self._path else Team()
        routes = with_default(team, self._audiences).routes
        for rule in team.rules.rules if team.rules else ():
            if rule.route and rule.route not in routes:
                problem = f"unknown route `{rule.route}`. Choose from: {', '.join(routes)}."
                raise ConfigError(f"{self._path}: rule “{rule.name}”: {problem}")
        if not routes:
            fix = "Add a [routes.NAME], or name who is asked in a channel's settings."
            raise ConfigError(f"{self._path}: routes: there are none, so nobody would be asked. {fix}")
        if self._for_server and (problems := list(check_channels(team, self._audiences))):
            raise ConfigError("\n".join(f"{self._path}: {problem}" for problem in problems))
        return team

    def team(self) -> Team:
        """Give the team, short of its user groups' members, which are read in the write that follows it."""
        people = dict(self._from_file.people)
        for channel, known in self._found.items():
            taken = {person.addresses.get(channel) for person in people.values()}
            for name, person in people.items():
                found = known.get(_to_look_up(person, channel) or "")
                if found and found not in taken:
                    people[name] = replace(person, addresses={**person.addresses, channel: found})
                    taken.add(found)
        team = replace(
            self._from_file, people=people, group_problems=self.group_problems, are_groups_stale=self._are_groups_stale
        )
        return with_default(team, self._audiences)

    @property
    def user_groups(self) -> tuple[UserGroup, ...]:
        return self._from_file.user_groups

    def note_members(self, version: int) -> None:
        """Learn which version of the user groups' members is stored."""
        self.edition += version != self._members_version
        self._members_version = version

    def note_group_problems(self, problems: dict[UserGroup, str], *, are_stale: bool) -> None:
        self.edition += (problems, are_stale) != (self.group_problems, self._are_groups_stale)
        self.group_problems, self._are_groups_stale = problems, are_stale

    def load_found_addresses(self, core: Core) -> None:
        """Read what was looked up before, so that sent cards still answer when a channel is away at start-up."""
        with core.reading() as tx:
            self._found = {channel: state.get(tx.conn, _state_key(channel)) for channel in self._found}

    async def reload(self) -> None:
        """Read the file again. A version counts once it has been read twice: a half-written one can be laxer."""
        async with self._reloading:
            await self._reload()

    async def _reload(self) -> None:
        assert self._path
        try:
            text = await asyncio.to_thread(read_text, self._path)
            steady, self._seen = text == self._seen, text
            if steady and (text != self._text or self.problem):
                self._from_file = await asyncio.to_thread(self._parse, text)
                self._text, self.problem = text, None
                self.edition += 1
                log.info("team.reloaded")
        except ConfigError as error:
            if str(error) != self.problem:
                log.error("team.invalid", extra={"error": str(error), "effect": "the last good version stays in force"})
            self.problem = str(error)

    async def look_up(self, core: Core, name: str, channel: Channel) -> None:
        """Ask a channel for the address of each person who has none on it."""
        before = dict(self._found[name])
        for person in self._from_file.people.values():
            other = _to_look_up(person, name)
            if other is None or core.clock() < self._look_up_at.get((name, other), 0):
                continue
            try:
                address = await channel.look_up(other) or ""
                self.edition += address != self._found[name].get(other, "")
                self._found[name][other] = address
                self._look_up_at[name, other] = core.clock() + LOOK_UP_AGAIN
            except DeliveryError as error:
                self._look_up_at[name, other] = core.clock() + (LOOK_UP_AGAIN if error.permanent else RETRY_SECONDS)
                log.warning(f"team.{name}_look_up_failed", extra={"person": person.name, "error": str(error)})
        if (found := dict(self._found[name])) != before:
            await core.write_about(
                locks.only_rows(_state_key(name)), lambda tx: state.put(tx.conn, _state_key(name), found)
            )


def _to_look_up(person: Person, channel: str) -> str | None:
    return None if channel in person.addresses else person.addresses.get(traits(channel).finds_people_by or "")


def _state_key(channel: str) -> str:
    return f"{channel}_ids"
