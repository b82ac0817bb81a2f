"""When a person wants to hear of a question, in their own time zone."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from bridge.core.team import Person
from storage.types import Urgency


def next_at(now: float, wall_time: time, timezone: str) -> float:
    """The next moment at which the clock on the wall shows this time. A skipped time counts as an hour later."""
    zone = ZoneInfo(timezone)
    today = datetime.fromtimestamp(now, zone).date()
    moments = (datetime.combine(today + timedelta(days), wall_time, zone).timestamp() for days in (0, 1, 2))
    return next(moment for moment in moments if moment > now)


def after_quiet(person: Person, now: float) -> float:
    if person.quiet is None:
        return now
    start, end = person.quiet
    local = datetime.fromtimestamp(now, ZoneInfo(person.timezone))
    quiet = start <= local.time() < end if start < end else not end <= local.time() < start
    if not quiet:
        return now
    if local.fold and local.time() < end:
        # In the hour that repeats when clocks go back, the first time the clock showed `end` may have passed.
        return datetime.combine(local.date(), end.replace(fold=1), local.tzinfo).timestamp()
    return next_at(now, end, person.timezone)


def send_at(person: Person, urgency: Urgency, now: float, deadline: float | None) -> tuple[float, bool]:
    """Say when to send, and whether in a digest. A question that would expire before the digest goes on its own."""
    if urgency == Urgency.BLOCKING:
        return now, False
    if urgency == Urgency.LOW and person.digest_at is not None:
        digest_at = next_at(now, person.digest_at, person.timezone)
        if deadline is None or digest_at < deadline:
            return digest_at, True
    return after_quiet(person, now), False
