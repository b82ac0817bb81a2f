"""Reading times of day and time zones, in the settings and the team file."""

import difflib
import re
import zoneinfo
from datetime import time
from functools import cache
from typing import Any

from bridge.core.daily import DailyTime


def wall_time(value: Any) -> time:
    match = re.fullmatch(r"\s*([01]?\d|2[0-3]):([0-5]\d)(?::00)?\s*", str(value))
    if not match:
        raise ValueError(f'{value!r} is not a time of day. Write it like "09:00"')
    return time(int(match[1]), int(match[2]))


def timezone(value: str) -> str:
    if zone := _zones().get(value.strip().lower()):
        return zone
    if close := difflib.get_close_matches(value, _zones().values(), 1):
        raise ValueError(f"{value!r} is not a time zone. Did you mean `{close[0]}`?")
    raise ValueError(f"{value!r} is not a time zone. Write one like Europe/Lisbon.")


def daily_time(value: Any) -> DailyTime:
    """Read `02:30 Europe/Lisbon`. With no zone it is UTC, so that replicas agree whatever their machines are set to."""
    time_of_day, _, zone = str(value).strip().partition(" ")
    return DailyTime(wall_time(time_of_day), timezone(zone or "UTC"))


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}
