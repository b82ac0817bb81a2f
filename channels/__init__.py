"""Where people are reached. A channel is handed plain values and a `ChannelHost`, and never sees the database.

This is the registry. A channel's set-up is imported when it is first asked for, and its SDK only when it is opened.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from channels.protocol import ChannelSetup, Traits

# Cards are queued in this order. A name is stored with each delivery and answer, so it must never change.
CHANNELS = {
    "slack": "channels.slack.setup:SlackSetup",
    "email": "channels.email.setup:EmailSetup",
}

_loaded: dict[str, "type[ChannelSetup[Any, Any]]"] = {}


def setup_class(name: str) -> "type[ChannelSetup[Any, Any]]":
    if name not in _loaded:
        _loaded[name] = resolve_name(CHANNELS[name])
    return _loaded[name]


def traits(name: str) -> "Traits":
    """What a channel can do. The rules ask this, and never for a channel's name."""
    return setup_class(name).traits
