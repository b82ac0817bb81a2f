"""Who a Slack user is."""

import time

from channels.protocol import ChannelHost
from channels.slack.api import Json, SlackApi, SlackError
from channels.values import Reply, Sender, Started

REMEMBER_SECONDS = 60
_NOT_FULL_MEMBERS = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")


class People:
    """Looks up Slack users, and remembers for a minute who is a full member."""

    def __init__(self, api: SlackApi, host: ChannelHost) -> None:
        self._api, self._host = api, host
        self._profiles: dict[str, tuple[float, Json]] = {}

    async def sender(self, user: str, team: str | None = None) -> Sender:
        """Identify a user. If membership matters and Slack cannot say, it raises `SlackError`, so nobody is let in."""
        return Sender("slack", user, full_member=self._host.admits_workspace() and await self._is_member(user, team))

    async def answering(self, question_id: str, user: str, team: str | None) -> Sender:
        """Identify someone who is answering. If that fails they may be a member, and must not count as silent."""
        try:
            return await self.sender(user, team)
        except SlackError:
            await self._host.submit(Reply(question_id, Sender("slack", user, full_member=True), Started()))
            raise

    async def _is_member(self, user: str, team: str | None) -> bool:
        ours = (await self._api.identity())["team_id"]
        checked_at, profile = self._profiles.get(user, (None, {}))
        if checked_at is None or time.monotonic() - checked_at > REMEMBER_SECONDS:
            profile = await profile_of(self._api, user)
            self._profiles[user] = (time.monotonic(), profile)
        return is_full_member(profile, ours, acts_as=team)

    async def by_email(self, address: str) -> str | None:
        try:
            return str((await self._api.call("users.lookupByEmail", email=address))["user"]["id"])
        except SlackError as error:
            if error.code == "users_not_found":
                return None
            raise


async def profile_of(api: SlackApi, user: str) -> Json:
    """Give a user's profile, which is empty if Slack does not know them."""
    try:
        return dict((await api.call("users.info", user=user))["user"])
    except SlackError as error:
        if error.code != "user_not_found":
            raise
        return {}


def is_full_member(profile: Json, ours: str, acts_as: str | None = None) -> bool:
    # On Enterprise Grid, someone in several workspaces always acts with just one of them as their team.
    on_grid = ours in profile.get("enterprise_user", {}).get("teams", ())
    belongs = on_grid or (profile.get("team_id") == ours and acts_as in (None, ours))
    return belongs and not any(profile.get(flag) for flag in _NOT_FULL_MEMBERS)
