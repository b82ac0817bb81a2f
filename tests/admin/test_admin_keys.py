"""An admin key opens the admin routes and nothing else, and no other key opens those."""

import re

import pytest

from bridge.admin.operations import OPERATIONS
from bridge.core.errors import Refusal
from tests.admin.elsewhere import ADMIN, admin_key, from_afar
from tests.service.test_restores import back_up, restore
from tests.world import DEPLOY, KEY

AGENTS_ROUTES = [
    *("POST /mcp", "POST /hooks/claude-code", "POST /hooks/session", "POST /hooks/session/wait", "GET /metrics"),
    *("POST /api/v1/questions", "GET /api/v1/questions", "GET /api/v1/questions/Q-1", "GET /api/v1/events"),
    *("POST /api/v1/questions/Q-1/answer", "POST /api/v1/questions/Q-1/cancel", "POST /api/v1/messages"),
    *("POST /api/v1/approvals", "POST /api/v1/files?name=a.txt"),
]


async def refusals_of_admin_routes(world, key):
    found = set()
    for route in OPERATIONS:
        method, path = route.split()
        response = await world.rest(method, ADMIN + re.sub(r"\{\w+\}", "default", path), key)
        assert "keys add NAME --admin" in response.json()["message"]
        found.add((response.status_code, response.json()["code"]))
    return found


async def test_an_agents_key_opens_no_admin_route(world):
    await world.start()
    assert await refusals_of_admin_routes(world, KEY) == {(403, "forbidden")}


async def test_an_admin_key_opens_no_route_of_an_agents(world):
    key = await admin_key(await world.start())
    for route in AGENTS_ROUTES:
        response = await world.rest(*route.split(), key, json=DEPLOY)
        assert (route, response.status_code) == (route, 401)
        assert "An admin key cannot ask or answer" in response.json()["message"]


@pytest.mark.usefixtures("each_database")
async def test_a_revoked_admin_key_stops_working_at_once(world):
    key = await admin_key(await world.start())
    assert (await from_afar(world, key, "keys", "revoke", "ops"))[0] == 0
    assert await refusals_of_admin_routes(world, key) == {(401, "unauthorized")}


@pytest.mark.slow
async def test_connect_refuses_an_admin_key(world):
    key = await admin_key(await world.start())
    code, out, said = await from_afar(world, KEY, "connect", "cursor", "--key", key)
    assert (code, out, "An admin key cannot ask" in said) == (2, "", True)


@pytest.mark.slow
async def test_a_server_does_not_take_an_admin_key_for_the_default_agents(world):
    key = await admin_key(await world.start())
    with pytest.raises(Refusal, match="ASKBRIDGE_API_KEY is an admin key"):
        await world.restart(api_key=key)


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [(["--admin"], []), ([], ["--admin"])])
async def test_a_name_never_changes_its_kind(world, first, second):
    await world.command("keys", "add", "ops", *first)
    await world.command("keys", "revoke", "ops")
    code, out, said = await world.command("keys", "add", "ops", *second)
    assert (code, out, "Choose another name" in said) == (2, "", True)


@pytest.mark.slow
async def test_a_revoked_admins_name_can_have_a_new_admin_key(world):
    await admin_key(await world.start())
    await world.command("keys", "revoke", "ops")
    assert (await world.rest("GET", f"{ADMIN}/keys", await admin_key(world))).status_code == 200


@pytest.mark.slow
@pytest.mark.parametrize("limit", [("--route", "default"), ("--max-hold", "0"), ("--tools", "questions")])
async def test_an_admin_key_takes_none_of_an_agents_limits(world, limit):
    code, _, said = await world.command("keys", "add", "ops", "--admin", *limit)
    assert (code, "Leave those out" in said) == (2, True)


@pytest.mark.slow
@pytest.mark.usefixtures("each_database")
async def test_a_restore_leaves_admin_keys_as_they_were(world):
    revoked = await admin_key(await world.start(), "old")
    await back_up(world)
    await world.command("keys", "revoke", "old")
    added = await admin_key(world, "new")
    await restore(world, "command")
    assert [(await world.rest("GET", f"{ADMIN}/keys", key)).status_code for key in (revoked, added)] == [401, 200]
    assert (await world.rest("GET", "/api/v1/questions", added)).status_code == 401
    carried = [(await world.events(type_))[-1] for type_ in ("key_revoked", "key_added")]
    assert [(event["name"], event["via"]) for event in carried] == [("old", "restore"), ("new", "restore")]


@pytest.mark.slow
async def test_openapi_describes_every_admin_route(world):
    await world.start()
    paths = (await world.http.get(f"{world.url}/openapi.json")).json()["paths"]
    for route in OPERATIONS:
        method, path = route.split()
        assert paths[ADMIN + path][method.lower()]["security"] == [{"AdminKey": []}]
    assert (
        "maxHold"
        in paths[f"{ADMIN}/keys"]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
    )
