"""Asking the channels who is in the team's user groups: now and then, and whenever someone acts."""

import asyncio
import logging
import math
import random
from collections.abc import Collection, Mapping

from bridge.core.team import UserGroup
from bridge.core.transaction import Core, Tx
from bridge.settings.team_loader import TeamLoader
from channels import traits
from channels.protocol import Channel, Members
from channels.values import DeliveryError
from storage.queries import user_groups as stored
from storage.types import GroupMembers

log = logging.getLogger(__name__)

REFRESH_SECONDS = 20  # Slack allows 20 calls a minute, which replicas and people's answers share
ANSWER_SECONDS = 5
SPOT_CHECKS = 3  # so many members' accounts are looked at again each time, to find those that were deactivated


class UserGroupWatch:
    """Stores the groups' members, and tells the team's loader of each change and each failure."""

    def __init__(self, core: Core, loader: TeamLoader, channels: Mapping[str, Channel]) -> None:
        self._core, self._loader, self._channels = core, loader, channels
        self._asked_at = -math.inf
        self._asked_about: Collection[UserGroup] = ()

    async def sweep(self) -> None:
        """Ask if it is time, and follow what other replicas have learned."""
        if self._loader.user_groups:
            await self.refresh(max_age=REFRESH_SECONDS)
            self._loader.note_members((await self._stored())["version"])

    async def learn_new_groups(self) -> None:
        """Ask about a group that the file has just gained, so that its members are not first taken off its route."""
        if any(group not in self._asked_about for group in self._loader.user_groups):
            await self.refresh()

    async def refresh(self, acting: Collection[str] = (), max_age: float = 0) -> None:
        """Ask now, unless that was done within `max_age` seconds. The accounts at `acting` are looked at too."""
        groups = self._loader.user_groups
        now = asyncio.get_running_loop().time()
        if not groups or now - self._asked_at < max_age:
            return
        self._asked_at = now
        are_stale = False
        try:
            problems = await self._ask_and_store(groups, acting)
        except DeliveryError as error:
            problems = dict.fromkeys(groups, str(error))
            are_stale = True
        self._asked_about = groups
        for group, problem in problems.items():
            if problem != self._loader.group_problems.get(group):
                log.warning("team.user_group_unread", extra={"group": group.key, "error": problem})
        self._loader.note_members((await self._stored())["version"])
        self._loader.note_group_problems(problems, are_stale=are_stale)

    async def _ask_and_store(self, groups: Collection[UserGroup], acting: Collection[str]) -> dict[UserGroup, str]:
        """Give the lasting problems. It asks again if others have stored meanwhile, since theirs may be newer."""
        while True:
            before = await self._stored()
            found = await self._ask(groups, _trusted(before, acting))
            members = {group.key: sorted(each.addresses) for group, each in found.items()}
            is_stored = members.items() <= (await self._stored())["members"].items()
            if is_stored or await self._core.write_about(stored.SCOPE, _store, members, before["version"]):
                return {group: each.problem for group, each in found.items() if each.problem}

    async def _ask(self, groups: Collection[UserGroup], trusted: Collection[str]) -> dict[UserGroup, Members]:
        found: dict[UserGroup, Members] = {}
        for channel in {group.channel for group in groups}:
            names = [group.name for group in groups if group.channel == channel]
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    by_name = await self._channels[channel].user_groups(names, trusted)
            except TimeoutError:
                raise DeliveryError(f"{traits(channel).title} did not answer in time.") from None
            found |= {UserGroup(channel, name): members for name, members in by_name.items()}
        return found

    async def _stored(self) -> GroupMembers:
        return await self._core.read_at_once(lambda tx: stored.get(tx.conn))


def _trusted(known: GroupMembers, acting: Collection[str]) -> set[str]:
    """Give the members whose accounts need no new look."""
    members = {address for addresses in known["members"].values() for address in addresses}
    spot_checked = random.sample(sorted(members), min(SPOT_CHECKS, len(members)))
    return members.difference(acting, spot_checked)


def _store(tx: Tx, members: Mapping[str, list[str]], known_version: int) -> bool:
    present = stored.get(tx.conn)
    if present["version"] != known_version:
        return False
    stored.put(tx.conn, {"version": known_version + 1, "members": {**present["members"], **members}})
    return True
