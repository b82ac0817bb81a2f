"""A restore revives nothing, whether the command does it or it is done by hand."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

from tests.access.teams import ANA, TEAM, edit, start
from tests.approvals.test_approvals import NPM_TEST, REFUND, approve, grant
from tests.fakes import postgres as pg
from tests.fakes import slack_rules as rules
from tests.world import eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("each_database")]


async def back_up(world):
    assert (await world.command("backup", "backup"))[0] == 0


def database_file(world):
    return world.folder / "data" / "askbridge.db"


def by_hand(world):
    """As docs/how-to/operations.md says."""
    url = world.env["ASKBRIDGE_DATABASE_URL"]
    if url.startswith("sqlite"):
        for ending in ("", "-wal", "-shm"):
            database_file(world).with_name(f"askbridge.db{ending}").unlink(missing_ok=True)
        shutil.copy(world.folder / "backup", database_file(world))
        return
    server, _, name = url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as conn:
        conn.execute(f"DROP DATABASE {name} WITH (FORCE)")
        conn.execute(f"CREATE DATABASE {name}")
    subprocess.run([pg.binaries() / "pg_restore", "--no-owner", "--dbname", url, world.folder / "backup"], check=True)


async def restore(world, how):
    await world.stop()
    if how == "command":
        code, out, err = await world.command_process("restore", "backup")
        assert (code, "The present database is kept" in out) == (0, True), err
    else:
        by_hand(world)
    await world.start()


@pytest.mark.parametrize("how", ["command", pytest.param("by hand", marks=pytest.mark.slow)])
async def test_a_restore_revives_nothing(world, how):
    await world.with_slack().with_email().start()
    revoked = await world.add_key("old")
    await grant(world)
    await approve(world, REFUND, callId="spent")
    await world.people.click(await world.card(1), "Allow")
    await approve(world, REFUND, callId="denied", input={"amount": 2})
    asked, card = await world.ask(), await world.card(3)
    await world.call("record_decision", title="Kept café", outcome="x")
    await back_up(world)

    assert (await approve(world, REFUND, callId="spent"))["decision"] == "allow"
    await world.people.click(await world.card(2), "Deny")
    await world.people.click(card, "Staging")
    await world.settled(card)
    await world.command("grants", "--revoke", "all")
    await world.command("keys", "revoke", "old")
    added = (await world.command("keys", "add", "new"))[1].strip()
    lost = await world.ask(question="Drop the table?")
    await world.sign_in("UANA")
    old_page = await world.form_on(f"{world.url}/inbox/q/{lost['ref']}")
    await restore(world, how)

    assert (await approve(world, REFUND, callId="spent"))["decision"] == "deny"
    denied = await approve(world, REFUND, callId="denied", input={"amount": 2})
    assert (denied["status"], "restored from a backup" in denied["message"]) == ("cancelled", True)
    anew = await approve(world, NPM_TEST)
    assert (anew["decision"], int(anew["ref"][2:]) > 1_000) == ("pending", True)
    statuses = [(await world.rest("GET", "/api/v1/questions", key)).status_code for key in (revoked, added)]
    assert statuses == [401, 200]
    assert (await old_page(o="0")).status_code == 401
    assert len((await world.call("get_context", query="cafe"))["decisions"]) == 1
    assert "restored from a backup" in "".join(world.bridge.after_restore)

    await eventually(lambda: "Production" in rules.labels(card))
    await world.settle()
    await world.press(next(m for m in world.smtp.mails if "please do so again" in m.text).link("Production"))
    assert (await world.read(asked))["answer"]["text"] == "Production"
    await world.restart()
    assert (world.bridge.after_restore, len(await world.events("restored"))) == ([], 1)


@pytest.mark.slow
async def test_with_no_witness_the_keys_that_work_are_listed(world):
    await world.start()
    await world.add_key("old")
    await world.ask()
    await back_up(world)
    await world.stop()
    by_hand(world)
    for path in (world.folder / "data").glob("witness-*"):
        path.unlink()
    assert "These keys work: default, old." in (await world.spawn()).output
    assert int((await world.ask(question="Next?"))["ref"][2:]) > 10_000


@pytest.mark.slow
async def test_the_same_backup_restored_twice_uses_no_ref_twice(world):
    await world.start()
    await back_up(world)
    refs = []
    for how in ("by hand", "by hand"):
        await restore(world, how)
        refs.append((await world.ask())["ref"])
    assert refs[0] != refs[1]


@pytest.mark.slow
async def test_a_copy_of_the_file_that_askbridge_did_not_make_is_noticed(world):
    if not world.env["ASKBRIDGE_DATABASE_URL"].startswith("sqlite"):
        pytest.skip("Every dump of PostgreSQL shows that it is a copy.")
    await world.with_slack().start()
    await grant(world)
    with closing(sqlite3.connect(database_file(world))) as live:
        live.execute("VACUUM INTO ?", (str(world.folder / "backup"),))
    await world.command("grants", "--revoke", "all")
    await restore(world, "by hand")
    assert (await approve(world, NPM_TEST))["decision"] == "pending"


@pytest.mark.slow
async def test_ordinary_use_is_no_restore(world):
    await world.with_slack().start()
    await grant(world)
    await back_up(world)
    await world.command("keys", "add", "other")
    await world.restart()
    assert ((await approve(world, NPM_TEST))["decision"], await world.events("restored")) == ("allow", [])


@pytest.mark.slow
async def test_a_restore_beside_a_running_server_changes_nothing(world):
    await world.start()
    await back_up(world)
    asked = await world.ask()
    code, _, said = await world.command("restore", "backup")
    assert (code, "Stop" in said) == (2, True)
    await world.restart()
    assert ((await world.read(asked))["status"], await world.events("restored")) == ("pending", [])


@pytest.mark.slow
async def test_a_restore_from_a_damaged_file_changes_nothing(world):
    await world.start()
    await back_up(world)
    asked = await world.ask()
    await world.stop()
    whole = (world.folder / "backup").read_bytes()
    for content in (b"", b"not a backup", whole[: len(whole) - 4_000]):
        (world.folder / "backup").write_bytes(content)
        code, _, said = await world.command("restore", "backup")
        assert (code, "Traceback" in said) == (2, False)
    await world.start()
    assert ((await world.read(asked))["status"], await world.events("restored")) == ("pending", [])


async def test_a_page_answers_only_its_own_question(world):
    await world.start()
    asked = await world.ask()
    await world.sign_in(next(iter(world.core.team.people)))
    send = await world.form_on(f"{world.url}/inbox/q/Q-1")
    assert "another question" in (await send(o="0", question="of-an-earlier-database")).text
    assert (await world.read(asked))["status"] == "pending"


@pytest.mark.slow
async def test_a_new_database_in_between_knows_nothing_of_the_lost_ones_keys(world, request):
    await world.start()
    await world.add_key("old")
    await back_up(world)
    await world.stop()
    other = request.getfixturevalue("postgres").new_database() if world.core.db.has_replicas else None
    world.set(data_dir=world.folder / "elsewhere", database_url=other)
    await world.start()
    await world.stop()
    assert "These keys work: default, old." in (await world.command("restore", "backup"))[1]


async def test_a_restore_follows_the_edits_of_the_team_since_the_backup(world):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await world.card(0, f"D{ANA}")
    await back_up(world)
    renamed = TEAM.replace("routes.hr", "routes.staff")
    await edit(world, renamed)
    await edit(world, renamed.replace('"ana", "ben"', '"ana"').replace('people"]', 'pay"]') + 'routes.hr.ask = "cto"')
    await restore(world, "by hand")
    await world.sign_in("cto")
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404
    await world.people.click(await world.card(0, f"D{ANA}"), "Staging", ANA)
    assert (await world.read(asked))["status"] == "answered"
