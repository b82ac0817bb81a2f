"""The APScheduler trigger for digests and the daily backup."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.cron import CronTrigger

_DAY = timedelta(days=1)
_SECOND = timedelta(seconds=1)


class DailyTrigger(BaseTrigger):  # type: ignore[misc]
    """Fires once a day, also on the nights when the clocks change.

    A time that is repeated counts the first time. One that is skipped comes as much later as the clocks went forward.

    A `CronTrigger` that is given the zone fires twice in a repeated hour, and passes over a skipped time if it is asked
    just after the change. So it is given a calendar that has no changes, and its times are then placed in the zone.
    """

    def __init__(self, wall_time: time, timezone: str) -> None:
        self._zone = ZoneInfo(timezone)
        self._cron = CronTrigger(hour=wall_time.hour, minute=wall_time.minute, timezone=UTC)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        """Give the first time after `now`. Those that were missed since the previous one are not repeated."""
        # From a day ago, since a skipped time may still be ahead when the wall clock has passed it.
        on_the_wall = now.astimezone(self._zone).replace(tzinfo=UTC) - _DAY
        while True:
            on_the_wall = self._cron.get_next_fire_time(None, on_the_wall + _SECOND)
            moment: datetime = on_the_wall.replace(tzinfo=self._zone, fold=0).astimezone(UTC)
            if moment > now:
                return moment
