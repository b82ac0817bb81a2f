"""The record in the database: what is done to it, and what happens to it in the course of things."""

import re
import signal

import pytest

from bridge.audit import upkeep
from bridge.audit.signatures import Signer
from bridge.core import events
from bridge.core.event_types.record import SigningKeyReplaced
from bridge.core.record_form import iso
from bridge.core.signing import Tokens
from bridge.service import retention
from bridge.service.app import Bridge
from bridge.settings.model import load_settings
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.audit.recording import exported, rehash, run_sql, verified, with_history
from tests.audit.test_files import outsider
from tests.fakes.webhook import Receiver
from tests.races.replicas import change_team
from tests.world import eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("each_database")]
COPY = "INSERT INTO events SELECT {}, type, at, agent, question_id, details, {} FROM events WHERE id = ID"
CHANGES = {
    "changed": ["""UPDATE events SET details = '{"ref": "Q-1", "by": "UBEN"}' WHERE id = ID"""],
    "another agent's": ["UPDATE events SET agent = 'other' WHERE id = ID"],
    "removed": ["DELETE FROM events WHERE id = ID"],
    "moved": ["UPDATE events SET id = 5000 WHERE id = ID"],
    "added": [COPY.format(5000, "NULL, NULL, NULL, NULL")],
    "added with its seal": [COPY.format(5000, "prev, hash, mac, sealed")],
    "cut off": ["DELETE FROM events WHERE id >= ID"],
    "added before the start": [COPY.format(-5, "NULL, NULL, NULL, NULL")],
    "not an object": ["UPDATE events SET details = '[1]', sealed = 'odd' WHERE id = ID"],
    "unsealed": ["UPDATE events SET prev = NULL, hash = NULL, mac = NULL"],
}


@pytest.mark.parametrize("change", CHANGES)
async def test_a_change_is_named_and_no_server_signs_it_away(world, change):
    answered = await with_history(world)
    await world.stop()
    run_sql(world, *(statement.replace("ID", str(answered)) for statement in CHANGES[change]))
    code, said = await verified(world)
    assert re.search(rf"\b({answered - 1}|{answered}|5000|5)\b|rewritten", said), said
    await world.start()
    assert (await world.ask(question="Still working?"))["status"] == "pending"
    await upkeep.sign_if_grown(world.core)
    assert (code, (await verified(world))[0], (await world.command("audit", "export", "f"))[0]) == (1, 1, 1)
    assert not (world.folder / "f").exists()


@pytest.mark.parametrize("where", ["answered", "delivered"])
async def test_a_chain_that_is_remade_under_a_running_server(world, where):
    await with_history(world)
    lines = (await exported(world))[:-1]
    changed = [line for line in lines if line["type"] == where][-1]
    changed["agent"] = "other"
    seals = [
        f"UPDATE events SET prev = '{e['prev']}', hash = '{e['hash']}' WHERE id = {e['id']}" for e in rehash(lines)
    ]
    run_sql(world, f"UPDATE events SET agent = 'other' WHERE id = {changed['id']}", *seals)
    await world.ask(question="Next?")
    await upkeep.sign_if_grown(world.core)
    code, said = await verified(world)
    assert (code, f"Event {changed['id']} was added, or the chain was remade" in said) == (1, True)
    assert await world.events("record_broken")
    await world.bridge._watch_for_restores()  # it notices that the end which it had seen has changed
    await upkeep.sign_if_grown(world.core)
    world.ahead = 3_600
    await world.ask(question="Later?")
    await world.settle()
    assert (await verified(world, await exported(world, "--since", iso(world.clock() - 60))))[0] == 0


async def test_an_answer_that_is_slipped_in_among_the_events_that_wait(world):
    await with_history(world)
    run_sql(world, "INSERT INTO new_events (type, at, details, needs_webhook) VALUES ('answered', 1, '{}', false)")
    await upkeep.sign_if_grown(world.core)
    code, said = await verified(world)
    assert (code, "lacked the server's secret" in said) == (1, True)


async def test_a_command_with_another_secret_still_works_and_is_marked(world):
    await with_history(world)
    world.set(secret_key="not the server's")
    assert (await world.command("keys", "add", "ci"))[0] == 0
    assert [(await world.command("audit", *more))[0] for more in (["key"], ["export", "f"])] == [2, 2]
    world.set(secret_key=None)
    await upkeep.sign_if_grown(world.core)
    code, said = await verified(world)
    assert (code, "unproven" in said) == (0, True)


async def test_the_public_key_alone_checks_the_database(world):
    await with_history(world)
    key = (await world.command("audit", "key"))[1].strip()
    world.set(secret_key="not the server's")
    assert [(await verified(world, None, "--key", each))[0] for each in (key, key[::-1])] == [0, 1]


async def test_retention_a_restore_and_a_new_key_leave_it_whole_and_are_told(world):
    await with_history(world, retention_days=2)
    earlier = await exported(world)
    await world.pass_time(3 * 86_400)
    await retention.tidy(world.core, {})
    assert await world.events("answered") == []
    assert (await world.command("backup", "kept"))[0] == 0
    await world.ask(question="Lost?")
    await world.stop()
    assert (await world.command("restore", "kept"))[0] == 0
    assert (await verified(world))[0] == 0
    await (await world.spawn("--new-secret", secret_key="a new secret, long enough")).end(signal.SIGTERM)
    lines = await exported(world)
    for code, said in (await verified(world), await verified(world, lines)):
        assert code == 0, said
        assert all(words in said for words in ("by retention", "was restored", f"signed with {earlier[-1]['key']}"))
    assert ("refund" in str(lines), outsider(world, lines[-1]["key"]).returncode) == (False, 0)
    assert (await verified(world, earlier))[0] == 0


async def test_a_webhook_keeps_the_checkpoints(world):
    async with Receiver() as receiver:
        await with_history(world, **receiver.settings)
        kept = await eventually(lambda: [event for event in receiver.events if event["type"] == "checkpoint"])
        hashes = {line["id"]: line["hash"] for line in (await exported(world))[:-1]}
        assert all(hashes[event["lastId"]] == event["lastHash"] for event in kept)


async def test_changes_to_the_team_and_the_rules_are_events(world):
    team = 'people.ana.email = "ana@example.test"\nroutes.default.ask = ["ana"]\n'
    (world.folder / "team.toml").write_text(team)
    await world.with_email(email_to=None).start(team_file=world.folder / "team.toml")
    await world.restart()
    rule = "routes.default.irreversible = true\n"
    rule += 'rules = [{name = "small", tool = "refund", when.amount.max = 5, then = "allow"}]'
    for text in (team + rule, team):
        await change_team(world, text)
    teams, rules = await world.events("team_changed"), await world.events("rules_changed")
    assert [(list(each["people"]), each["routes"]["default"]["irreversible"]) for each in teams] == [
        (["ana"], False),
        ([], True),
        ([], False),
    ]
    assert (rules[0]["rules"]["small"]["conditions"][0]["max"], rules[1]["rules"]) == ("5", {"small": None})


@pytest.mark.parametrize("change", ["DELETE FROM events", "UPDATE events SET at = 1"])
async def test_an_export_notices_that_its_periods_first_events_were_taken_out(world, change):
    await with_history(world)
    since, before = iso(world.clock() + 60), (await exported(world))[-1]["lastId"]
    world.ahead = 3_600
    await world.ask(question="To be hidden?")
    await upkeep.sign_if_grown(world.core)
    hidden = (await world.events("asked"))[-1]["id"]
    assert (await world.command("audit", "export", "f", "--since", since))[0] == 0
    run_sql(world, f"{change} WHERE id > {before} AND id <= {hidden}")
    code, _, err = await world.command("audit", "export", "f", "--since", since)
    assert (code, bool(re.search(rf"Event ({hidden}|{hidden + 1}) ", err))) == (1, True), err


async def test_a_remade_chain_that_only_names_the_trusted_key_at_its_end(world):
    key = Signer(Tokens("the real server's secret")).key
    await with_history(world)
    await upkeep.sign_if_grown(world.core)
    await world.bridge.sweeps.stop()
    await world.core.write(events.record_at_once, SigningKeyReplaced(key=key, former_key=Signer(world.core.tokens).key))
    code, said = await verified(world, None, "--key", key)
    assert (code, "remade without the key" in said) == (1, True), said


async def test_the_public_key_alone_checks_it_just_after_retention_and_a_new_key(world):
    await with_history(world, retention_days=2)
    await world.bridge.sweeps.stop()
    world.ahead = 3 * 86_400
    await retention.tidy(world.core, {})
    key = Signer(world.core.tokens).key
    world.set(secret_key="not the server's")
    assert (await verified(world, None, "--key", key))[0] == 0
    await world.stop()
    killed = Bridge(load_settings(world.set(secret_key="a new secret, long enough").env), print, adopt_secret=True)
    killed.core.db.close()
    world.set(secret_key="not the server's")
    assert (await verified(world, None, "--key", Signer(killed.core.tokens).key))[0] == 0


async def test_an_end_that_is_cut_off_together_with_the_databases_id(world):
    answered = await with_history(world)
    await world.stop()
    run_sql(world, f"DELETE FROM events WHERE id >= {answered}", "DELETE FROM state WHERE key = 'lineage'")
    code, said = await verified(world)
    assert (code, "cut off" in said) == (1, True), said
    await world.start()
    await world.restart()
    assert ((await verified(world))[0], len(await world.events("record_broken"))) == (1, 1)


async def test_a_secret_is_changed_back_on_a_replica_that_never_saw_the_other(world):
    first, other = "the first secret, long enough", "another secret, long enough"
    await with_history(world, secret_key=first)
    await world.stop()
    for secret, folder in ((other, "elsewhere"), (first, "data")):
        settings = load_settings(world.set(secret_key=secret, data_dir=world.folder / folder).env)
        Bridge(settings, print, adopt_secret=True).core.db.close()
    code, said = await verified(world)
    assert (code, said.count("key was replaced")) == (0, 2), said


async def test_grants_and_allows_end_when_the_latest_writes_are_lost(world):
    await world.with_slack().start()
    await approve(world, callId="once")
    await world.people.click(await world.card(), "Allow")
    await approve(world, NPM_TEST, callId="first")
    await world.people.click(await world.card(1), "Allow for this session")
    await world.settle()
    last = (await world.events())[-1]["id"]
    await world.stop()
    run_sql(world, f"DELETE FROM events WHERE id >= {last}")
    await world.start()
    assert (await approve(world, callId="once"))["decision"] == "deny"
    assert (await approve(world, NPM_TEST, callId="new"))["decision"] == "pending"
