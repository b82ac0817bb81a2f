"""Slack's entry in the registry."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from channels.protocol import Audience, ChannelHost, ChannelSetup, Members, Site, Summary, Traits
from channels.slack.guide import GUIDE
from channels.slack.settings import ChannelId, MemberId, SlackSettings, UserGroupName, is_member_id
from channels.values import CheckResult

if TYPE_CHECKING:
    from starlette.routing import Route

    from channels.slack.channel import SlackChannel


class SlackSetup(ChannelSetup[SlackSettings, "SlackChannel"]):
    """Slack, by Socket Mode or HTTP."""

    settings_model = SlackSettings
    guide = GUIDE
    commands: ClassVar[Mapping[str, str]] = {"slack-manifest": "channels.slack.commands:slack_manifest"}
    traits = Traits(
        title="Slack",
        place="in Slack",
        can_redraw=True,
        needs_reply_token=False,
        can_find_sent_card=True,
        can_mention=True,
        uploads_files=True,
        is_personal=is_member_id,
        finds_people_by="email",
        address_type=MemberId,
        group_type=ChannelId,
        user_group_type=UserGroupName,
    )

    @staticmethod
    def is_set_up(settings: SlackSettings) -> bool:
        return bool(settings.bot_token)

    def problems(self) -> Iterator[str]:
        needs = self.settings.needs
        yield from needs("app_token signing_secret slack_channel slack_approvers", "bot_token")
        yield from needs("bot_token", "app_token signing_secret", "too: the first for Socket Mode, the second for HTTP")
        if not self.server.has_team_file:
            yield from needs("bot_token", "slack_channel", "or ASKBRIDGE_TEAM_FILE too, to say where questions go")
        yield from needs("slack_approvers", "slack_channel")
        if self.audience().group:
            ending = "too: member ids, comma-separated, or `workspace` for its full members"
            yield from needs("slack_channel", "slack_approvers", ending)

    def audience(self) -> Audience:
        where = self.settings.slack_channel
        approvers = self.settings.slack_approvers
        named = tuple(entry for entry in approvers if entry != "workspace")
        workspace = "workspace" in approvers
        if where and is_member_id(where):
            return Audience(people=(where, *named), reached_at=(where,), workspace=workspace)
        return Audience(people=named, reached_at=named, group=where, workspace=workspace)

    def summary(self) -> Summary:
        over_http = f"HTTP, at {self.server.base_url}/slack/events"
        return Summary({"Slack": "Socket Mode" if self.settings.app_token else over_http})

    def open(self, host: ChannelHost) -> "SlackChannel":
        from channels.slack.channel import SlackChannel

        return SlackChannel(self.settings, host)

    async def check(self, groups: Collection[str], people: Collection[str], *, round_trip: bool) -> list[CheckResult]:
        from channels.slack.doctor import examine

        return await examine(self.settings, groups, people)

    async def user_groups(self, names: Collection[str]) -> dict[str, Members]:
        from channels.slack.api import SlackApi
        from channels.slack.user_groups import members_of

        api = SlackApi(self.settings)
        try:
            return await members_of(api, names)
        finally:
            await api.close()

    def routes(self, channel: "SlackChannel | None", site: Site) -> "list[Route]":
        from channels.slack.routes import routes

        return routes(channel, site)
