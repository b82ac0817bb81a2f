"""When a person wants to hear of a question, in their own time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bridge.core.daily import DailyTime
from bridge.core.team import Person
from storage.types import Urgency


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
    return DailyTime(end, person.timezone).next_after(now)


def send_at(person: Person, urgency: Urgency, now: float, deadline: float | None) -> tuple[float, bool]:
    """Say when to send, and whether in a digest. A question that would expire before the digest goes on its own."""
    if urgency == Urgency.BLOCKING:
        return now, False
    if urgency == Urgency.LOW and person.digest_at is not None:
        digest_at = DailyTime(person.digest_at, person.timezone).next_after(now)
        if deadline is None or digest_at < deadline:
            return digest_at, True
    return after_quiet(person, now), False
