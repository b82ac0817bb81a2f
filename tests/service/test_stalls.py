"""Nothing hangs, and health tells the truth."""

import asyncio
import shutil
import signal
import subprocess

import pytest

from bridge.service.clock import SteadyClock
from tests.fakes import stalls
from tests.fakes.machine import free_port, is_root, missing
from tests.world import eventually


@pytest.fixture
def impatient(monkeypatch):
    """Call it once the server is up, to give up on the database sooner."""

    def patch():
        for name in ("database", "links", "postgres", "sqlite"):
            monkeypatch.setattr(f"storage.engine.{name}.PATIENCE", 1)
        monkeypatch.setattr("bridge.web.api.health.PROBE_SECONDS", 0.3)

    return patch


async def ready(world):
    return (await world.http.get(f"{world.url}/readyz")).status_code == 200


async def ask(world):
    response = await world.rest("POST", "/api/v1/questions", json={"question": "Still there?", "holdSeconds": 0})
    return response.json()["code"]


async def works_again(world):
    async def asks():
        return await ask(world) == "needs_user"

    return await eventually(asks, 60) and await eventually(lambda: ready(world))


async def test_a_write_that_met_a_held_lock_is_not_stored_later(world, impatient):
    await world.start()
    impatient()
    async with stalls.write_lock_held(world):
        assert (await ask(world), await ready(world)) == ("unavailable", False)
    assert (await eventually(lambda: ready(world)), await world.events()) == (True, [])
    assert await works_again(world)


@pytest.mark.parametrize("what", ["one connection, in a write", "the whole server"])
@pytest.mark.slow
async def test_the_server_recovers_from_a_silent_postgresql(world, postgres, impatient, what):
    async with stalls.Relay(postgres.port) as relay:
        await world.start(database_url=postgres.new_database().replace(f":{postgres.port}/", f":{relay.port}/"))
        await world.call("get_my_work")
        impatient()
        if what == "the whole server":
            relay.is_frozen = True
            relay.silence()
        else:
            relay.silence_at = b"INSERT INTO questions"
        assert await ask(world) == "unavailable"
        if relay.is_frozen:  # one silent write would hold up only those that are about the same things
            assert not await ready(world)
            assert (await world.ask())["code"] == "unavailable"
        relay.is_frozen = False
        assert await works_again(world)
        await world.stop()


@pytest.mark.slow
async def test_sigterm_ends_a_server_whose_database_is_silent(world, postgres):
    async with stalls.Relay(postgres.port) as relay:
        server = await world.spawn(
            database_url=postgres.new_database().replace(f":{postgres.port}/", f":{relay.port}/")
        )
        relay.is_frozen = True
        relay.silence()
        assert not await ready(world)
        assert await server.end(signal.SIGTERM) == 0


@pytest.fixture
def pgbouncer(postgres):
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer") or missing("PgBouncer")
    port, settings = free_port(), postgres.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=askbridge\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
        "server_round_robin = 1\n"
    )
    with subprocess.Popen([program, settings], stderr=subprocess.PIPE, user="nobody" if is_root() else None) as pooler:
        assert any(b"listening on" in line for line in pooler.stderr)
        yield postgres.new_database().replace(f":{postgres.port}/", f":{port}/")
        pooler.terminate()


@pytest.mark.slow
async def test_it_works_behind_pgbouncer_in_transaction_mode(world, pgbouncer):
    await world.with_slack().start(database_url=pgbouncer)
    bodies = ({"question": f"{number}?"} for number in range(40))
    responses = await asyncio.gather(*(world.rest("POST", "/api/v1/questions", json=body) for body in bodies))
    assert {response.status_code for response in responses} == {200}
    call = await world.held(world.ask(channel="form"))
    await world.people.click(await world.card(40), "Staging")
    assert (await call)["answer"]["value"] == "staging"
    await world.stop()


async def test_expiry_goes_on_after_the_clock_steps_back(world):
    await world.with_slack().start(clock=SteadyClock(world.clock))
    expiring = await world.ask(expiresInSeconds=1)
    world.ahead -= 3_600
    assert (await world.read(expiring, hold=30))["status"] == "expired"


async def test_retries_go_on_after_the_clock_steps_back(world):
    await world.with_slack().start(clock=SteadyClock(world.clock))
    world.slack.fail("chat.postMessage", "service_unavailable")
    retried = await world.ask()
    world.ahead -= 3_600
    await eventually(lambda: any(retried["ref"] in card["text"] for card in world.slack.cards()))
