"""Adding and revoking keys while the server runs."""

import re

import pytest


@pytest.fixture
async def key(world):
    await world.start()
    return (await world.command("keys", "add", "ci", "--max-hold", "50"))[1].strip()


async def test_an_added_key_works_at_once(world):
    await world.start()
    code, out, _ = await world.command_process("keys", "add", "ci", "--max-hold", "50")
    key = out.strip()
    assert (code, out) == (0, f"{key}\n")
    assert (await world.ask(key=key))["status"] == "pending"


async def test_a_key_is_not_stored(world, key):
    await world.ask(key=key)
    assert key.encode() not in b"".join(path.read_bytes() for path in (world.folder / "data").glob("askbridge.db*"))


async def test_a_name_that_is_taken_is_refused(world, key):
    assert "revoke ci" in (await world.command("keys", "add", "ci"))[2]


async def test_a_revoked_key_stops_working_at_once(world, key):
    await world.ask(key=key)
    await world.command("keys", "revoke", "ci")
    assert (await world.http.post(f"{world.url}/mcp", headers={"Authorization": f"Bearer {key}"})).status_code == 401


async def test_a_revoked_key_is_still_listed(world, key):
    await world.command("keys", "revoke", "ci")
    assert re.search(r"ci +revoked .* max hold 50 s", (await world.command("keys", "list"))[1])
