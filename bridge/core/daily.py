"""Things that happen once a day, at a time on the wall clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, time


@dataclass(frozen=True, slots=True)
class DailyTime:
    """A time of day in a time zone."""

    wall_time: time
    timezone: str

    def __str__(self) -> str:
        return f"{self.wall_time:%H:%M} {self.timezone}"

    def next_after(self, now: float) -> float:
        # Imported here, so that the commands that only call a server do not load APScheduler.
        from bridge.core.daily_trigger import DailyTrigger

        trigger = DailyTrigger(self.wall_time, self.timezone)
        return trigger.get_next_fire_time(None, datetime.fromtimestamp(now, UTC)).timestamp()
