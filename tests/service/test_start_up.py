"""What stops a server or a command from starting."""

import sqlite3
from contextlib import closing
from pathlib import Path


async def test_a_port_in_use_stops_start_up(world):
    await world.start()
    code, _, err = await world.command("serve")
    assert (code, "ASKBRIDGE_PORT" in err) == (2, True)


async def test_a_channel_with_no_approvers_stops_start_up(world):
    code, _, err = await world.with_slack(slack_approvers=" ").command("serve")
    assert (code, "set ASKBRIDGE_SLACK_APPROVERS" in err, "Traceback" in err) == (2, True, False)


async def test_a_second_server_on_one_sqlite_database_is_refused(world):
    await world.start()
    code, _, error = await world.set(port=0).command("serve")
    assert (code, "another askbridge server is using" in error) == (2, True)


async def test_a_command_does_not_migrate_a_database_that_an_older_server_has_open(world):
    (world.folder / "data").mkdir()
    script = (Path(__file__).parents[1] / "frozen" / "release-0-1-0.sql").read_text()
    with closing(sqlite3.connect(world.folder / "data" / "askbridge.db")) as older_server:
        older_server.executescript(f"PRAGMA journal_mode = WAL; {script}")
        code, _, error = await world.command("list")
        assert (code, "older release may be using it" in error) == (2, True)
        assert older_server.execute("SELECT version_num FROM alembic_version").fetchone() == ("0003",)
    assert (await world.command("list"))[0] == 0
