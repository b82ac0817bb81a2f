"""Slack's settings, and the forms of its ids."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from channels.settings import SettingsModel, Url, matching

SLACK_API = "https://slack.com/api/"


def is_member_id(address: str) -> bool:
    return address[0] in "UW"


def _not_a_member(address: str) -> str:
    if is_member_id(address):
        raise ValueError("this is a member id. For DMs, leave the key out.")
    return address


def _user_group(value: Any) -> str:
    """Give an id as it is, and a handle in small letters after an @."""
    text = value.strip() if isinstance(value, str) else ""
    if re.fullmatch(r"S[A-Z0-9]+", text):
        return text
    if re.fullmatch(r"@[\w.-]+", text):
        return text.lower()
    raise ValueError('must be one user group: its id, like "S0123ABCD", or its handle, like "@release-managers"')


def _listed(value: Any) -> Any:
    return list(dict.fromkeys(filter(None, re.split(r"[\s,;]+", value)))) if isinstance(value, str) else value


def _starting_with(prefix: str, where: str) -> AfterValidator:
    def check(value: str) -> str:
        if not value.startswith(prefix):
            raise ValueError(f"must start with {prefix} ({where})")
        return value

    return AfterValidator(check)


MemberId = Annotated[str, matching(r"[UW][A-Z0-9_]+", "a member id, like U0123ABCD (in a profile: ⋮, Copy member ID)")]
ConversationId = Annotated[
    str,
    matching(r"[CGDUW][A-Z0-9_]+", "an id, like C0123ABCD (at the foot of the channel's details). Names do not work"),
]
ChannelId = Annotated[ConversationId, AfterValidator(_not_a_member)]
UserGroupName = Annotated[str, BeforeValidator(_user_group)]
_BotToken = Annotated[str, _starting_with("xoxb-", "the Bot User OAuth Token")]
_AppToken = Annotated[str, _starting_with("xapp-", "an app-level token")]


class SlackSettings(SettingsModel):
    bot_token: _BotToken = Field("", alias="SLACK_BOT_TOKEN")
    app_token: _AppToken | None = Field(None, alias="SLACK_APP_TOKEN")  # with it, Socket Mode
    signing_secret: str | None = Field(None, alias="SLACK_SIGNING_SECRET")
    api_url: Annotated[Url, AfterValidator(lambda url: url.rstrip("/") + "/")] = Field(SLACK_API, alias="SLACK_API_URL")
    slack_channel: ConversationId | None = None
    slack_approvers: Annotated[list[Literal["workspace"] | MemberId], BeforeValidator(_listed)] = Field([])
    slack_posts_per_second: float = Field(1, gt=0)
