"""The daily backup, in a running server."""

import signal
import stat
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bridge.cli.doctor import examine_backups
from bridge.core import backup_record
from bridge.service import calendar, daily_backups
from storage import backup
from storage.engine.database import StorageError
from storage.engine.urls import parse_url
from tests.service.machine_clock import MachineClock, at
from tests.world import World, eventually

LAST_SUCCESS = "askbridge_backup_last_success_timestamp_seconds"
HOUR, DAY = 3_600, 86_400
FILLER = [
    "CREATE TABLE filler (n)",
    "WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < 9999) INSERT INTO filler SELECT n FROM up",
]


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr(calendar, "WATCH_SECONDS", 0.02)
    monkeypatch.setattr(daily_backups, "LOOK_SECONDS", 0.05)
    machine = MachineClock(monkeypatch)
    machine.set("2026-06-01T12:00Z")
    return machine


@pytest.fixture
def looks(monkeypatch):
    """The moments at which a server began to look whether a backup is due, once it has finished doing so."""
    moments, run = [], daily_backups.DailyBackups.run

    async def noted(self):
        began = time.time()
        again_in = await run(self)
        moments.append(began)
        return again_in

    monkeypatch.setattr(daily_backups.DailyBackups, "run", noted)
    return moments


@pytest.fixture
def go_to(machine, looks):
    """Set the machine's clock, and wait until the server has done what was due then."""

    async def go_to(moment):
        machine.set(moment)
        looks.clear()
        await eventually(lambda: any(abs(began - at(moment)) < 60 for began in looks))

    return go_to


@pytest.fixture
def start(world, machine, looks):
    """Start or restart the server, and wait until it has done what was due."""
    world.set(backup_at="02:30")

    async def start(**settings):
        await world.stop()
        looks.clear()
        await world.start(**settings)
        await eventually(lambda: looks)

    return start


def folder(world):
    return world.folder / "data" / "backups"


def files(world):
    return sorted(path.name for path in folder(world).glob("*"))


def whole(world):
    return sorted(folder(world).glob("askbridge-daily-*"))


def taken(world):
    """The day and the hour of each backup, in UTC."""
    return [path.name.removeprefix("askbridge-daily-")[:11] for path in whole(world)]


async def record(world):
    return await world.core.read(backup_record.get)


async def examined(world):
    return examine_backups(await record(world), world.bridge.settings.backup_at, time.time())


async def metric(world, name):
    families = text_string_to_metric_families((await world.rest("GET", "/metrics")).text)
    return next(family.samples[0].value for family in families if family.name == name)


async def make_due(world):
    """Leave the database of a server that has been down for three days."""
    await world.start()
    await world.core.write(backup_record.change, covered_until=time.time() - 3 * DAY)
    await world.stop()
    world.set(backup_at=f"{datetime.fromtimestamp(time.time() - 12 * HOUR, UTC):%H:%M}")


def fail_halfway(url, target, stop):
    target.write_bytes(b"SQLite format 3")
    Path(f"{target}-journal").touch()
    raise StorageError("database or disk is full")


async def test_the_first_backup_waits_for_its_time(world, start):
    await start()
    assert files(world) == []
    assert await metric(world, LAST_SUCCESS) == 0
    assert (await examined(world)).fix is None


async def test_the_trigger_takes_the_backup_when_its_time_comes(world, start, machine):
    await start()
    machine.set("2026-06-02T02:29:59Z")
    await eventually(lambda: whole(world))
    assert "askbridge-daily-20260602-023000" <= whole(world)[0].stem < "askbridge-daily-20260602-023100"


@pytest.mark.usefixtures("each_database")
async def test_a_backup_is_private(world, start, go_to):
    await start()
    await go_to("2026-06-02T02:30Z")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder(world), *whole(world))] == [0o700, 0o600]


async def test_the_metric_has_the_time_of_the_last_backup(world, start, go_to):
    await start()
    await go_to("2026-06-02T02:30Z")
    assert await metric(world, LAST_SUCCESS) == pytest.approx(at("2026-06-02T02:30Z"), abs=60)


@pytest.mark.parametrize(
    ("day", "backed_up"), [("2026-03-29", "20260329-01"), ("2026-10-25", "20261025-00")], ids=["skipped", "repeated"]
)
async def test_there_is_one_backup_on_the_night_of_a_change(world, start, machine, go_to, day, backed_up):
    machine.set(f"{day}T00:00Z")
    await start(backup_at="02:30 Europe/Berlin")
    for moment in ("00:30", "01:00", "01:30", "02:00", "02:30", "12:00"):
        await go_to(f"{day}T{moment}Z")
    assert taken(world) == [backed_up]


async def test_backups_that_were_missed_are_made_up_once(world, start, machine):
    await start()
    await world.stop()
    machine.set("2026-06-05T09:00Z")
    await start()
    machine.set("2026-06-05T10:00Z")
    await start()
    assert taken(world) == ["20260605-09"]


async def test_a_clock_that_steps_back_over_the_time_doubles_nothing(world, start, go_to):
    await start()
    for moment in ("02T02:30", "02T01:00", "02T02:31", "01T23:00", "02T03:00", "03T02:30"):
        await go_to(f"2026-06-{moment}Z")
    assert taken(world) == ["20260602-02", "20260603-02"]


async def test_a_clock_that_was_a_year_ahead_stops_nothing(world, start, go_to):
    await start(backup_keep=2)
    for moment in ("2027-06-01T12:00Z", "2026-06-01T13:00Z", "2026-06-02T02:30Z", "2026-06-03T02:30Z"):
        await go_to(moment)
    assert taken(world) == ["20260602-02", "20260603-02", "20270601-12"]


async def test_only_the_newest_are_kept(world, start, go_to):
    await start(backup_keep=2)
    for day in (2, 3, 4, 5):
        await go_to(f"2026-06-0{day}T02:30Z")
    assert taken(world) == ["20260604-02", "20260605-02"]


async def test_other_files_in_the_folder_are_left_alone(world, start, go_to):
    await start(backup_keep=1)
    await go_to("2026-06-02T02:30Z")
    others = {
        ".askbridge-20200101-000000.db.123",
        "askbridge-20200101-000000.db",
        "askbridge-daily-20200101-000000.db.gz",
        "askbridge-daily-20200101-000000.dump",
        "askbridge-daily-20200101-000000-keep.db",
    }
    for name in others:
        (folder(world) / name).touch()
    await go_to("2026-06-03T02:30Z")
    assert set(files(world)) == {*others, Path((await record(world)).success.path).name}


async def test_a_backup_that_fails_halfway_leaves_the_folder_as_it_was(world, start, go_to, monkeypatch):
    await start(backup_keep=1)
    await go_to("2026-06-02T02:30Z")
    before = files(world)
    monkeypatch.setattr(backup, "_copy_sqlite", fail_halfway)
    await go_to("2026-06-03T02:30Z")
    assert files(world) == before


async def test_a_failure_is_shown(world, start, go_to, caplog):
    await start()
    folder(world).touch()
    await go_to("2026-06-02T02:30Z")
    code, out, _ = await world.command("doctor")
    assert code == 1
    assert "FAIL Backup: it failed at 2026-06-02 02:30 UTC" in out
    assert "backups is not a folder" in out
    assert "backup.failed" in caplog.messages
    assert await metric(world, "askbridge_backup_failures") == 1


async def test_a_failed_backup_is_tried_again_until_it_works(world, start, go_to, monkeypatch):
    monkeypatch.setattr(daily_backups, "LONGEST_RETRY_SECONDS", 0.05)
    await start()
    folder(world).touch()
    await go_to("2026-06-02T02:30Z")
    folder(world).unlink()
    await eventually(lambda: metric(world, LAST_SUCCESS))
    assert taken(world) == ["20260602-02"]
    assert (await examined(world)).fix is None


async def test_a_backup_is_not_repeated_because_its_record_could_not_be_written(world, start, go_to, monkeypatch):
    await start()
    refusals, record_success = [StorageError("away")], daily_backups._record_success

    def refuse_once(tx, **outcome):
        if refusals:
            raise refusals.pop()
        return record_success(tx, **outcome)

    monkeypatch.setattr(daily_backups, "_record_success", refuse_once)
    monkeypatch.setattr(daily_backups, "RENEW_SECONDS", 0.05)
    await go_to("2026-06-02T02:30Z")
    assert [Path((await record(world)).success.path)] == whole(world)


async def test_a_backup_whose_server_was_killed_is_taken_anew(world, start, machine, caplog):
    await start()
    await world.core.write(backup_record.change, claim=backup_record.Claim(id="dead", at=time.time(), host="here"))
    await world.stop()
    folder(world).mkdir()
    (folder(world) / ".askbridge-daily-20260602-023000.db.4242").write_bytes(b"SQLite format 3")
    machine.set("2026-06-02T03:00Z")
    await start()
    assert [name[:27] for name in files(world)] == ["askbridge-daily-20260602-03"]
    assert "backup.interrupted" in caplog.messages


async def test_doctor_finds_a_dead_link_before_the_first_backup(world, start):
    await start()
    folder(world).symlink_to(world.folder / "unmounted")
    code, out, _ = await world.command("doctor")
    assert code == 1
    assert "unmounted, which is not there" in out


async def test_doctor_fails_when_the_last_backup_is_gone(world, start, go_to):
    await start()
    await go_to("2026-06-02T02:30Z")
    Path((await record(world)).success.path).unlink()
    code, out, _ = await world.command("doctor")
    assert code == 1
    assert "is no longer there" in out


async def test_doctor_fails_when_a_backup_is_overdue(world):
    await make_due(world)
    code, out, _ = await world.command("doctor")
    assert code == 1
    assert "FAIL Backup: it is overdue; none has been taken yet" in out


async def test_doctor_fails_when_the_server_has_not_read_the_setting(world):
    await world.start()
    code, out, _ = await world.set(backup_at="02:30").command("doctor")
    assert code == 1
    assert "no server has run with ASKBRIDGE_BACKUP_AT yet" in out


@pytest.mark.usefixtures("each_database")
async def test_a_daily_backup_can_be_restored(world, start, go_to):
    await start()
    asked = await world.ask(holdSeconds=0)
    await go_to("2026-06-02T02:30Z")
    lost = await world.ask(question="Was this asked after the backup?", holdSeconds=0)
    await world.stop()
    assert (await world.command("restore", str(whole(world)[0])))[0] == 0
    await start()
    assert not (await world.read(asked))["isError"]
    assert (await world.read(lost))["isError"]


async def test_a_restore_is_followed_by_a_backup_that_deletes_none(world, start, machine, go_to, caplog):
    await start(backup_keep=2)
    await go_to("2026-06-02T02:30Z")
    await go_to("2026-06-03T02:30Z")
    await world.stop()
    assert (await world.command("restore", str(whole(world)[1])))[0] == 0
    machine.set("2026-06-03T09:00Z")
    await start()
    assert taken(world) == ["20260602-02", "20260603-02", "20260603-09"]
    assert "backup.interrupted" not in caplog.messages


async def test_a_copy_of_sqlite_can_be_stopped(world):
    await world.start()
    await world.core.write(lambda tx: [tx.conn.exec_driver_sql(sql) for sql in FILLER])
    stop = threading.Event()
    stop.set()
    folder(world).mkdir()
    with pytest.raises(StorageError, match="interrupted"):
        backup.back_up(parse_url(world.bridge.settings.database), folder(world) / "copy.db", stop)
    assert files(world) == []


@pytest.mark.slow
@pytest.mark.usefixtures("each_database")
async def test_a_real_server_takes_a_backup_that_doctor_shows(world):
    await make_due(world)
    await world.spawn()
    await eventually(lambda: metric(world, LAST_SUCCESS))
    code, out, _ = await world.command("doctor")
    assert code == 0
    assert f"to {whole(world)[0]} on " in out


@pytest.fixture
def on_postgres(world, postgres):
    world.set(database_url=postgres.new_database())


@pytest.fixture
def held_dump(world, on_postgres):
    """Lock a table that only pg_dump wants, so that it stops halfway. Closing the connection lets it go on."""
    with psycopg.connect(world.env["ASKBRIDGE_DATABASE_URL"]) as conn:
        conn.execute("CREATE TABLE obstacle (n int)")
        conn.commit()
        conn.execute("LOCK TABLE obstacle")
        yield conn


def dumps_waiting(conn):
    return conn.execute(
        "SELECT count(*) FROM pg_locks WHERE relation = 'obstacle'::regclass AND NOT granted"
    ).fetchone()[0]


@pytest.fixture
async def other(world, on_postgres):
    """A second replica in this process, with a data folder of its own."""
    async with World(world.folder / "other") as other:
        world.set(secret_key="shared-by-both-replicas")
        other.set(database_url=world.env["ASKBRIDGE_DATABASE_URL"], secret_key="shared-by-both-replicas")
        yield other


@pytest.mark.slow
@pytest.mark.usefixtures("on_postgres")
async def test_a_missing_pg_dump_is_named(world, start, go_to, monkeypatch):
    await start()
    monkeypatch.setenv("PATH", str(world.folder))
    await go_to("2026-06-02T02:30Z")
    assert "pg_dump is not on the PATH" in (await examined(world)).detail
    assert files(world) == []


@pytest.mark.slow
async def test_one_of_two_replicas_takes_each_backup(world, other, start, machine):
    await start()
    await other.start(backup_at="02:30")
    for day in (2, 3, 4):
        machine.set(f"2026-06-0{day}T02:30Z")

        async def is_taken(day=day):
            return await metric(world, LAST_SUCCESS) >= at(f"2026-06-0{day}T02:30Z")

        await eventually(is_taken)
    assert sorted(taken(world) + taken(other)) == ["20260602-02", "20260603-02", "20260604-02"]
    assert await metric(world, LAST_SUCCESS) == await metric(other, LAST_SUCCESS)


@pytest.mark.slow
async def test_a_step_of_the_clock_does_not_make_a_replica_take_over(world, other, start, machine, go_to, held_dump):
    await start()
    machine.set("2026-06-02T02:30Z")
    await eventually(lambda: dumps_waiting(held_dump))
    await other.start(backup_at="02:30")
    await go_to("2026-06-02T05:00Z")
    held_dump.close()
    await eventually(lambda: metric(other, LAST_SUCCESS))
    assert (taken(world), taken(other)) == (["20260602-02"], [])


@pytest.mark.slow
async def test_a_backup_that_hangs_is_given_up(world, start, go_to, held_dump, monkeypatch):
    monkeypatch.setattr(daily_backups, "RENEW_SECONDS", 0.05)
    monkeypatch.setattr(daily_backups, "LONGEST_BACKUP_SECONDS", 0.2)
    await start()
    await go_to("2026-06-02T02:30Z")
    assert "it did not finish" in (await examined(world)).detail
    await eventually(lambda: files(world) == [])


@pytest.mark.slow
async def test_two_real_replicas_make_up_a_backup_once(world, held_dump):
    await make_due(world)
    first = await world.spawn(port=0)
    await eventually(lambda: dumps_waiting(held_dump))
    second = await world.spawn(port=0)
    held_dump.close()
    on_second = await eventually(lambda: metric(world, LAST_SUCCESS))
    world.url = first.url
    assert await metric(world, LAST_SUCCESS) == on_second
    assert len(files(world)) == 1
    assert "backup." not in second.output


@pytest.mark.slow
async def test_a_replica_takes_over_from_one_that_was_killed_halfway(world, held_dump, monkeypatch):
    monkeypatch.setattr(daily_backups, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(daily_backups, "ABANDONED_SECONDS", 0.2)
    await make_due(world)
    killed = await world.spawn(port=0)
    await eventually(lambda: dumps_waiting(held_dump))
    await killed.end()
    assert whole(world) == []
    held_dump.close()
    await world.start(port=0)
    await eventually(lambda: metric(world, LAST_SUCCESS))
    assert files(world) == [Path((await record(world)).success.path).name]


@pytest.mark.slow
async def test_a_server_answers_during_a_backup_and_stops_without_waiting_for_it(world, held_dump):
    await make_due(world)
    server = await world.spawn()
    await eventually(lambda: dumps_waiting(held_dump))
    assert (await world.ask(holdSeconds=0))["status"] == "pending"
    assert await server.end(signal.SIGTERM) == 0
    assert files(world) == []
    assert '"level": "error"' not in server.output
    await world.start(backup_at=None)
    assert (await record(world)).claim is None
