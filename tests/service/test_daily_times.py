"""A digest or a backup comes once a day, also on the nights when the clocks change."""

import subprocess
import sys
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bridge.core import quiet_hours
from bridge.core.daily import DailyTime
from bridge.core.team import Person
from bridge.settings.environment import ConfigError
from bridge.settings.model import load_settings
from storage.types import Urgency
from tests.service.machine_clock import at

pytestmark = pytest.mark.slow


# A zone, a day, a time that is repeated or skipped on it, and the one moment that stands for that time.
CHANGES = [
    ("Europe/Berlin", "2026-03-29", "02:30", "2026-03-29T03:30+02:00"),
    ("Europe/Berlin", "2026-10-25", "02:30", "2026-10-25T02:30+02:00"),
    ("Australia/Lord_Howe", "2026-10-04", "02:15", "2026-10-04T02:45+11:00"),  # by half an hour
    ("Australia/Lord_Howe", "2026-04-05", "01:45", "2026-04-05T01:45+11:00"),
    ("America/Santiago", "2026-09-06", "00:00", "2026-09-06T01:00-03:00"),  # at midnight
    ("America/Santiago", "2026-04-04", "23:30", "2026-04-04T23:30-03:00"),
    ("America/Havana", "2026-11-01", "00:00", "2026-11-01T00:00-04:00"),
    ("America/Nuuk", "2026-03-28", "23:30", "2026-03-29T00:30-01:00"),  # into the next day
    ("Antarctica/Troll", "2026-03-29", "02:30", "2026-03-29T04:30+02:00"),  # by two hours
    ("Antarctica/Troll", "2026-10-25", "02:30", "2026-10-25T02:30+02:00"),
]


@pytest.mark.parametrize(("zone", "day", "wall_time", "moment"), CHANGES)
def test_there_is_one_digest_on_the_night_of_a_change_whenever_a_question_is_asked(zone, day, wall_time, moment):
    ana = Person("ana", timezone=zone, digest_at=time.fromisoformat(wall_time))
    day_after = datetime.combine(date.fromisoformat(day) + timedelta(days=1), ana.digest_at, ZoneInfo(zone))

    def digests(first_minute, last_minute):
        asked = (at(moment) + minute * 60 for minute in range(first_minute, last_minute, 5))
        return {quiet_hours.send_at(ana, Urgency.LOW, now, None) for now in asked}

    assert digests(-20 * 60, 0) == {(at(moment), True)}
    assert digests(0, 20 * 60) == {(day_after.timestamp(), True)}


def test_a_day_that_a_zone_left_out_does_not_double_the_next():
    samoa = DailyTime(time(2, 30), "Pacific/Apia")
    first = samoa.next_after(at("2011-12-29T12:00-10:00"))
    assert [first, samoa.next_after(first)] == [at("2011-12-31T02:30+14:00"), at("2012-01-01T02:30+14:00")]


@pytest.mark.parametrize(
    ("given", "read"), [("2:30", "02:30 UTC"), ("23:59  europe/lisbon", "23:59 Europe/Lisbon"), ("00:00", "00:00 UTC")]
)
def test_the_time_of_the_backup_may_have_a_zone(given, read):
    assert str(load_settings({"ASKBRIDGE_BACKUP_AT": given}).backup_at) == read


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"AT": "24:00"}, "ASKBRIDGE_BACKUP_AT: '24:00' is not a time of day"),
        ({"AT": "0 2 * * *"}, 'Write it like "09:00"'),
        ({"AT": "02:30 Europe/Lisbonn"}, "Did you mean `Europe/Lisbon`?"),
        ({"AT": "02:30 pm"}, "'pm' is not a time zone"),
        ({"AT": "02:30", "KEEP": "0"}, "ASKBRIDGE_BACKUP_KEEP: Input should be greater than or equal to 1"),
        ({"AT": "02:30", "KEEP": "7d"}, "ASKBRIDGE_BACKUP_KEEP: Input should be a valid integer"),
        ({"KEEP": "3"}, "ASKBRIDGE_BACKUP_KEEP is set, so set ASKBRIDGE_BACKUP_AT too."),
    ],
)
def test_a_bad_backup_setting_is_explained(values, said):
    with pytest.raises(ConfigError) as refusal:
        load_settings({f"ASKBRIDGE_BACKUP_{name}": value for name, value in values.items()})
    assert said in str(refusal.value)


@pytest.mark.parametrize("command", ["hook", "ask", "run", "gate", "upload", "stdio"])
def test_a_command_that_only_calls_a_server_does_not_import_the_scheduler(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "bridge", command, "--help"]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "bridge.cli" in imports
    assert "apscheduler" not in imports
