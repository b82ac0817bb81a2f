"""What a message says of itself: who wrote it, its name, its time and its workspace."""

from channels.slack.api import Json
from channels.values import Message

_HUMAN_SUBTYPES = (None, "thread_broadcast", "file_share")


def is_human(message: Json) -> bool:
    """Say whether a person typed this message.

    An edit or a link's preview has a subtype. A message sent by an app in someone's name has an app's ids.
    """
    from_app = any(message.get(field) for field in ("bot_id", "app_id", "bot_profile"))
    return message.get("subtype") in _HUMAN_SUBTYPES and not from_app and message.get("user") not in (None, "USLACKBOT")


def is_ours(message: Json, identity: Json) -> bool:
    return bool(message.get("user") == identity["user_id"] or message.get("bot_id", "") == identity.get("bot_id"))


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
