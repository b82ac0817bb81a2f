"""How to reach Slack."""

from dataclasses import dataclass, field

SLACK_API = "https://slack.com/api/"


@dataclass(frozen=True, slots=True)
class SlackSettings:
    bot_token: str = field(repr=False)
    app_token: str | None = field(default=None, repr=False)  # with it, Socket Mode
    signing_secret: str | None = field(default=None, repr=False)
    api_url: str = SLACK_API
    posts_per_second: float = 1
