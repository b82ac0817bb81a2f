"""What the routes are given."""

from collections.abc import Mapping
from dataclasses import dataclass

from bridge.core.transaction import Core
from bridge.delivery.dispatcher import Dispatcher
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader
from channels.protocol import Channel, ChannelHost


@dataclass(frozen=True, slots=True)
class Services:
    """The running parts of the service."""

    core: Core
    settings: Settings
    host: ChannelHost
    channels: Mapping[str, Channel]
    team_loader: TeamLoader
    dispatcher: Dispatcher

    async def channel_states(self) -> dict[str, str]:
        """Each part of each channel: `ok`, or what is wrong."""
        return {part: state for channel in self.channels.values() for part, state in (await channel.health()).items()}
