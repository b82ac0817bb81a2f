from datetime import datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.core import quiet_hours
from bridge.core.team import Person
from bridge.settings.environment import ConfigError, read_text
from bridge.settings.team_file import parse_team

EXAMPLE = (Path(__file__).parents[2] / "examples/team.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + EXAMPLE,
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace("ana@example.com", "Ana@Example.COM "),
        EXAMPLE.replace('["ana"', '["Ana"'),
    ],
)
def test_an_untidy_file_reads_as_a_clean_one(tmp_path, text):
    (tmp_path / "team.toml").write_bytes(text.encode())
    assert parse_team(read_text(tmp_path / "team.toml"), Path("t")) == parse_team(EXAMPLE, Path("t"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('["ana", "ben"]', '["anna", "ben"]', "routes.production.ask: unknown person `anna`. Did you mean `ana`?"),
        ("allow_relay", "allow_relays", "routes.production.allow_relays: unknown key. Did you mean `allow_relay`?"),
        (
            "Europe/Lisbon",
            "Europe/Lisboa",
            "people.ana.timezone: 'Europe/Lisboa' is not a time zone. Did you mean `Europe/Lisbon`?",
        ),
        ("quorum = 2", "quorum = 3", "routes.production.quorum: 3 cannot be met"),
        ('"30m"', '"0.5s"', "routes.production.remind_every: must be at least one second"),
        ("22:00-07:00", "late", "people.ana.quiet: 'late' is not a time of day"),
        ("ben@example.com", "ANA@example.com", "people.ben: ANA@example.com is also ana's"),
        ("quorum = 2", "quorum 2", "not valid TOML"),
    ],
)
def test_an_error_says_where_to_mend_what(old, new, said):
    with pytest.raises(ConfigError) as error:
        parse_team(EXAMPLE.replace(old, new), Path("team.toml"))
    assert f"team.toml: {said}" in str(error.value)


@given(
    st.sampled_from([("Europe/Lisbon", 1806195600), ("Europe/Lisbon", 1824944400), ("America/New_York", 1805007600)]),
    st.integers(-100, 100),
    st.sampled_from([(time(22), time(7)), (time(23), time(1, 30)), (time(12), time(14))]),
)
def test_quiet_hours_end_on_the_wall_clock_across_daylight_saving(change, quarters, quiet):
    zone, now = change[0], change[1] + quarters * 900
    at = quiet_hours.after_quiet(Person("ana", timezone=zone, quiet=quiet), now)
    local, (start, end) = datetime.fromtimestamp(at, ZoneInfo(zone)).time(), quiet
    assert 0 <= at - now <= 10 * 3600
    assert not (start <= local < end if start < end else local >= start or local < end)
