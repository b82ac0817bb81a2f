"""Keeping the team up to date: the file as it is now, plus the Slack ids that were looked up by address."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bridge.core.team import Team, with_default
from bridge.core.transaction import Core
from bridge.settings.environment import ConfigError, read_text
from bridge.settings.model import Settings
from channels.values import DeliveryError
from storage.queries import state

log = logging.getLogger(__name__)

LOOK_UP_AGAIN = 3_600
RETRY_SECONDS = 10
_STORED = "slack_ids"


class TeamLoader:
    def __init__(self, settings: Settings) -> None:
        """Raises `ConfigError`: at start-up there is no last good version to keep."""
        self._settings, self._path = settings, settings.team_file and settings.team_file.expanduser()
        self._slack_ids: dict[str, str] = {}
        self._look_up_at: dict[str, float] = {}
        self._text = self._seen = read_text(self._path) if self._path else ""
        self._from_file = self._parse(self._text)
        self.problem: str | None = None

    def _parse(self, text: str) -> Team:
        team = Team()
        if self._path:
            from bridge.settings.team_file import parse_team

            team = parse_team(text, self._path)
        if not with_default(team, self._settings.default_route()).routes:
            fix = "Add a [routes.NAME], or set ASKBRIDGE_SLACK_CHANNEL or ASKBRIDGE_EMAIL_TO."
            raise ConfigError(f"{self._path}: routes: there are none, so nobody would be asked. {fix}")
        return team

    def team(self) -> Team:
        people = dict(self._from_file.people)
        taken = {person.slack for person in people.values()}
        for name, person in people.items():
            found = self._slack_ids.get(person.email or "")
            if found and not person.slack and found not in taken:
                people[name] = replace(person, slack=found)
                taken.add(found)
        return with_default(Team(people, self._from_file.routes), self._settings.default_route())

    def recall_slack_ids(self, core: Core) -> None:
        """They are stored, so that cards already sent still answer when Slack cannot be asked at start-up."""
        with core.reading() as tx:
            self._slack_ids = state.get(tx.conn, _STORED)
        core.team = self.team()

    async def reload(self, core: Core) -> None:
        """A version counts once it has been read twice: an editor's half-written file can be valid, and laxer."""
        assert self._path
        try:
            text = await asyncio.to_thread(read_text, self._path)
            steady, self._seen = text == self._seen, text
            if steady and (text != self._text or self.problem):
                self._from_file = await asyncio.to_thread(self._parse, text)
                self._text, self.problem, core.team = text, None, self.team()
                log.info("team.reloaded")
        except ConfigError as error:
            if str(error) != self.problem:
                log.error("team.invalid", extra={"error": str(error), "effect": "the last good version stays in force"})
            self.problem = str(error)

    async def look_up(self, core: Core, by_email: Callable[[str], Awaitable[str | None]]) -> None:
        known = dict(self._slack_ids)
        for person in self._from_file.people.values():
            if person.slack or not person.email or core.clock() < self._look_up_at.get(person.email, 0):
                continue
            try:
                self._slack_ids[person.email] = await by_email(person.email) or ""
                self._look_up_at[person.email] = core.clock() + LOOK_UP_AGAIN
                core.team = self.team()
            except DeliveryError as error:
                self._look_up_at[person.email] = core.clock() + (LOOK_UP_AGAIN if error.permanent else RETRY_SECONDS)
                log.warning("team.slack_look_up_failed", extra={"person": person.name, "error": str(error)})
        if (found := dict(self._slack_ids)) != known:
            await core.write(lambda tx: state.put(tx.conn, _STORED, found))
