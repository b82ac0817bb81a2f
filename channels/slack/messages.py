"""What a person's message says of itself: its name, its time and its workspace."""

from channels.slack.api import Json
from channels.values import Message


def message_of(channel: str, message: Json) -> Message:
    """Name a message and its last edit. A retry may be the only copy, or the third."""
    return Message(key=f"slack:{channel}:{message['ts']}", version=_edited_at(message))


def written_at(message: Json) -> float:
    """Give the time of its present text."""
    return float(_edited_at(message) or message["ts"])


def workspace_of(message: Json) -> str | None:
    return message.get("user_team") or message.get("team")


def _edited_at(message: Json) -> str | None:
    at: str | None = message.get("edited", {}).get("ts")
    return at
