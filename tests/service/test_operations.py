"""Replicas, faults of the database, metrics, backups, retention and installation."""

import asyncio
import json
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bridge.service import retention
from tests.fakes import postgres as pg
from tests.fakes.machine import clean_environment, missing
from tests.world import Process, eventually

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


async def test_a_click_on_one_replica_wakes_a_call_held_on_another(world, postgres):
    await world.with_email().start(database_url=postgres.new_database())
    world.bridge.sweeps.end("wake-ups")  # so only NOTIFY can do it
    here = world.url
    call = await world.held(world.ask(channel="form", holdSeconds=3600))
    link = (await world.mail()).link("Production")
    other = await world.spawn(port=0)
    await world.press(link.replace(here, other.url))
    assert (await asyncio.wait_for(call, 30))["answer"]["value"] == "production"


async def test_replicas_share_the_outbox_without_doubling_a_card(world, postgres):
    world.with_slack(database_url=postgres.new_database())
    urls = [(await world.spawn(port=0)).url for _ in range(2)]
    headers = {"Authorization": f"Bearer {world.env['ASKBRIDGE_API_KEY']}"}
    asks = [(url, {"question": f"{number}?", "holdSeconds": 0}) for number in range(30) for url in urls]
    await asyncio.gather(
        *(world.http.post(f"{url}/api/v1/questions", json=body, headers=headers) for url, body in asks)
    )

    async def all_sent():
        items = (await world.rest("GET", "/api/v1/questions")).json()["items"]
        return [item["deliveries"][0]["state"] for item in items] == ["sent"] * 30

    await eventually(all_sent)
    assert len(world.slack.cards()) == 30


async def test_a_new_secret_needs_its_flag_to_keep_old_links(world, postgres):
    first = await world.with_email().spawn(database_url=postgres.new_database(), secret_key="one")
    asked, mail = await world.ask(), await world.mail()
    await first.end()
    code, _, err = await world.set(secret_key="two").command("serve")
    assert (code, "ASKBRIDGE_SECRET_KEY differs" in err) == (2, True)
    await world.spawn("--new-secret")
    await world.press(mail.link("Staging"))
    assert (await world.read(asked))["status"] == "answered"


async def test_a_held_call_survives_while_the_database_is_away(world, postgres):
    await world.with_slack().start(database_url=postgres.new_database())
    call = await world.held(world.ask(channel="form", holdSeconds=3600))
    card = await world.card()
    await asyncio.to_thread(postgres.stop)
    try:
        assert (await world.rest("POST", "/api/v1/questions", json={"question": "?"})).json()["code"] == "unavailable"
        probes = [(await world.http.get(f"{world.url}/{path}")).status_code for path in ("healthz", "readyz")]
        assert probes == [200, 503]
        await world.people.click(card, "Staging")
        assert "try again" in (await world.private_note())["text"]
    finally:
        await asyncio.to_thread(postgres.start)
    await world.people.click(card, "Staging")
    assert (await call)["status"] == "answered"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_the_server_recovers_from_a_full_disk(world):
    server = await world.with_slack().spawn()
    before, card = await world.ask(), await world.card()
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))  # every write now fails
    assert (await world.ask(question="Refused?"))["code"] == "unavailable"
    await world.people.click(card, "Production")
    assert "try again" in (await world.private_note())["text"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert (await world.read(before))["status"] == "pending"
    assert (await world.ask(question="Refused?"))["repeat"] is False
    await world.people.click(card, "Staging")
    assert "Staging" in await world.settled(card)


async def test_metrics_take_a_key(world):
    await world.start()
    assert (await world.http.get(f"{world.url}/metrics")).status_code == 401


async def test_metrics_count_what_has_happened(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    await world.ask(question="Top secret?", channel="form")
    await world.ask()
    await world.people.click(await world.card(), "Staging")
    families = text_string_to_metric_families((await world.rest("GET", "/metrics")).text)
    samples = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert samples["askbridge_queue_size", "default"] == samples["askbridge_delivery_failures_total", "slack"] == 1
    assert samples["askbridge_time_to_answer_seconds_gcount",] == samples["askbridge_failed_deliveries",] == 1
    assert ("askbridge_outbox_age_seconds",) in samples


async def test_logs_are_json_with_no_question_text(world):
    server = await world.with_slack().spawn()
    world.slack.fail("chat.postMessage", "not_in_channel")
    await world.ask(question="Top secret?", channel="form")
    await eventually(lambda: "delivery.failed" in server.output)
    logged = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert ("delivery.failed" in [line["event"] for line in logged], "Top secret" in server.output) == (True, False)


@pytest.mark.usefixtures("each_database")
async def test_a_backup_taken_while_serving_restores_with_its_cards_answering(world, request):
    await world.with_email().start()
    asked, mail = await world.ask(), await world.mail()
    await world.call("record_decision", title="Kept café", outcome="x")
    target = world.folder / "backup"
    assert (await world.command("backup", str(target)))[0] == 0
    await world.call("cancel_question", questionId=asked["questionId"])
    restored = f"sqlite:///{target}"
    if world.core.db.has_replicas:
        restored = request.getfixturevalue("postgres").new_database()
        subprocess.run([pg.binaries() / "pg_restore", "--no-owner", "--dbname", restored, target], check=True)
    await world.restart(database_url=restored)
    await world.press(mail.link("Staging"))
    assert (await world.read(asked))["status"] == "answered"
    assert len((await world.call("get_context", query="cafe"))["decisions"]) == 1


@pytest.mark.usefixtures("each_database")
async def test_a_backup_overwrites_no_file(world):
    await world.start()
    target = world.folder / "backup"
    assert (await world.command("backup", str(target)))[0] == 0
    assert (await world.command("backup", str(target)))[0] == 2


@pytest.mark.usefixtures("each_database")
async def test_retention_removes_only_old_collected_outcomes(world):
    await world.with_slack().start(retention_days=30)
    asked = [await world.ask(session=name) for name in ("collected", "uncollected", "open")]
    await world.call("record_decision", title="Kept", outcome="x")
    for nth in (0, 1):
        await world.people.click(await world.card(nth), "Staging")
    await world.read(asked[0])
    await world.pass_time(31 * 86_400)
    await retention.tidy(world.core, world.bridge.channels)
    assert [(await world.read(each)).get("status") for each in asked] == [None, "answered", "pending"]
    assert {event.get("ref") for event in await world.events()} == {"Q-2", "Q-3", None}
    assert len(await world.events("events_removed")) == 1
    assert len((await world.call("get_context"))["decisions"]) == 1


async def test_retention_at_start_up_removes_local_mail(world):
    await world.start(retention_days=2)
    old, _ = await world.ask(), await world.ask(session="still open")
    await world.settle()
    await world.call("cancel_question", questionId=old["questionId"])
    await world.settle()
    assert len(list((world.folder / "data" / "mail").iterdir())) == 3
    await world.restart(away=3 * 86_400)
    await eventually(lambda: len(list((world.folder / "data" / "mail").iterdir())) == 1)
    assert (await world.read(old))["code"] == "not_found"


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_the_demo_works_when_installed_outside_the_checkout(world, source):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", world.folder, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        missing("a git checkout")
    what = next(world.folder.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    site = world.folder / "site"
    subprocess.run([*pip, "install", "--no-deps", "--no-build-isolation", "--target", site, what], check=True)
    # The libraries come from this environment. -S leaves out the hook that would lead back to the checkout.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    settings = clean_environment(**world.env, PYTHONPATH=":".join([str(site), *libraries]))
    command = (sys.executable, "-S", site / "bin/askbridge", "demo")
    demo = Process(
        await asyncio.create_subprocess_exec(*command, env=settings, cwd=world.folder, stdout=asyncio.subprocess.PIPE)
    )
    world.processes.append(demo)
    link = (await eventually(lambda: re.search(r"http://\S+/mail/\w+\n", demo.output), 60))[0].strip()
    assert "recorded" in (await world.press(re.search(r'href="([^"]+o=1)"', (await world.http.get(link)).text)[1])).text
    assert await demo.process.wait() == 0
