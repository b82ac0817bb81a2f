"""The commands that channels declare, and the command line as those commands see it."""

from typing import NoReturn

import channels
from bridge.cli.support import fail, plain_errors
from bridge.settings import environment


def declared() -> dict[str, str]:
    """Give the import path of each channel's commands, by name."""
    commands: dict[str, str] = {}
    for name in channels.CHANNELS:
        commands.update(channels.setup_class(name).commands)
    return commands


class Host:
    """The `CommandHost` that a channel's command is given."""

    def settings(self) -> dict[str, str]:
        with plain_errors():
            return environment.load()

    def fail(self, message: str) -> NoReturn:
        fail(message)
