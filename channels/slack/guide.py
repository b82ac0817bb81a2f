"""What `askbridge init` says and asks to set up Slack."""

from channels.settings import Guide, GuidedSetting
from channels.slack.manifest import creation_link, manifest

GUIDE = Guide(
    introduction=f"Create the app with this link, and install it to your workspace:\n{creation_link(manifest(None))}\n",
    settings=(
        GuidedSetting("SLACK_BOT_TOKEN", "Bot User OAuth Token (xoxb-…)", is_secret=True),
        GuidedSetting("SLACK_APP_TOKEN", "App-level token with connections:write (xapp-…)", is_secret=True),
        GuidedSetting("ASKBRIDGE_SLACK_CHANNEL", "Channel id (C…), or your member id (U…) for DMs"),
        GuidedSetting(
            "ASKBRIDGE_SLACK_APPROVERS", "Who may answer in a channel: member ids, or `workspace`", default=""
        ),
    ),
)
