"""Who has changed a key, ended a grant or stopped a session."""

from dataclasses import dataclass

from bridge.core.event_types.keys import ChangedVia


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    via: ChangedVia

    @property
    def label(self) -> str:
        """What a card or a timeline calls them. A key may have a person's name, and must not pass for that person."""
        if self.via == "admin_key":
            return f"the admin key {self.name}"
        return self.name


OPERATOR = Actor("the operator", "command")
SETTINGS = Actor("the settings", "settings")
TEAM_FILE = Actor("the team file", "team_file")
RESTORE = Actor("a restore", "restore")
