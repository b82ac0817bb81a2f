"""The Slack app that askbridge needs."""

import json
from typing import Any
from urllib.parse import quote

SCOPES = (
    "chat:write",
    "im:write",
    "channels:history",
    "groups:history",
    "im:history",
    "channels:read",
    "groups:read",
    "users:read",
    "users:read.email",
    "commands",
)
FILES_SCOPE = "files:write"  # an app without it works, and its cards say where the files are
GROUPS_SCOPE = "usergroups:read"  # only a team file with `slack_group` needs it
EVENTS = ("message.channels", "message.groups", "message.im", "app_home_opened")


def manifest(public_url: str | None) -> dict[str, Any]:
    """Make the app's manifest: for HTTP mode at this address, or for Socket Mode without one."""
    url = f"{public_url}/slack/events"
    request_url = {"request_url": url} if public_url else {}
    command = {
        "command": "/askbridge",
        "description": "List the questions waiting for you, or stop a session",
        "usage_hint": "[inbox | away 3d | back | sessions | stop | resume | help]",
    }
    return {
        "display_information": {"name": "askbridge", "description": "Your agents' questions, where you already are."},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "askbridge", "always_online": True},
            "slash_commands": [command | ({"url": url} if public_url else {})],
        },
        "oauth_config": {"scopes": {"bot": [*SCOPES, FILES_SCOPE, GROUPS_SCOPE]}},
        "settings": {
            "event_subscriptions": {**request_url, "bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True, **request_url},
            "socket_mode_enabled": not public_url,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


def creation_link(app: dict[str, Any]) -> str:
    return (
        f"https://api.slack.com/apps?new_app=1&manifest_json={quote(json.dumps(app, separators=(',', ':')), safe='')}"
    )
