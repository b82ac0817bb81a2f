"""Every change to a key is an event."""

import json

import pytest

from bridge.core.signing import hash_secret
from tests.access.teams import TEAM, edit, start
from tests.admin.elsewhere import admin_key, from_afar
from tests.web import oauth_client as oauth


async def changes(world, name):
    found = [event for type_ in ("key_added", "key_changed", "key_revoked") for event in await world.events(type_)]
    return sorted((event for event in found if event["name"] == name), key=lambda event: event["id"])


async def who_did_what(world, name):
    return [(event["type"], event["state"], event["by"], event["via"]) for event in await changes(world, name)]


@pytest.mark.usefixtures("each_database")
async def test_a_new_key_is_one_event_with_its_settings(world):
    await start(world, TEAM)
    await world.command("keys", "add", "ci", "--route=hr", "--owner=ana", "--tools=questions", "--max-hold=5")
    (event,) = await changes(world, "ci")
    assert {name: value for name, value in event.items() if name not in ("id", "at", "hash", "prev")} == {
        "type": "key_added",
        "agent": None,
        "name": "ci",
        "admin": False,
        "state": "working",
        "routes": ["hr"],
        "by": "the operator",
        "via": "command",
        "maxHold": 5,
        "owner": "ana",
        "tools": "questions",
    }


@pytest.mark.slow
async def test_no_event_holds_a_key(world):
    key = await admin_key(await world.start())
    logged = json.dumps(await changes(world, "ops"))
    assert ('"admin": true' in logged, key in logged, hash_secret(key) in logged) == (True, False, False)


@pytest.mark.slow
async def test_a_change_from_afar_names_the_admin_key(world):
    key = await admin_key(await world.start())
    for command in ("add", "add", "revoke", "revoke"):  # the repeats change nothing
        await from_afar(world, key, "keys", command, "ci")
    assert await who_did_what(world, "ci") == [
        ("key_added", "working", "ops", "admin_key"),
        ("key_revoked", "revoked", "ops", "admin_key"),
    ]


@pytest.mark.slow
async def test_a_new_default_key_revokes_the_old(world):
    await world.start()
    await world.restart()
    await world.restart(api_key="abk_another")
    added = ("key_added", "working", "the settings", "settings")
    assert await who_did_what(world, "default") == [added, ("key_revoked", "revoked", *added[2:]), added]


@pytest.mark.slow
async def test_connect_records_only_what_it_changes(world):
    await start(world, TEAM)
    for more in ((), (), ("--route", "hr")):
        assert (await world.command("connect", "cursor", "--write", *more))[0] == 0
    found = [(event["type"], event["routes"]) for event in await changes(world, "cursor")]
    assert found == [("key_added", []), ("key_changed", ["hr"])]


@pytest.mark.slow
async def test_a_renamed_route_changes_its_keys(world):
    await start(world, TEAM)
    await world.command("keys", "add", "ci", "--route", "hr")
    await edit(world, TEAM.replace("routes.hr", "routes.staff"))
    last = (await changes(world, "ci"))[-1]
    assert (last["type"], last["routes"], last["via"]) == ("key_changed", ["staff"], "team_file")


@pytest.mark.slow
async def test_the_life_of_a_hosted_clients_key_is_recorded(world):
    key = await admin_key(await oauth.start_with_oauth(world))
    client_id, _ = await oauth.connected(world)
    await world.http.post(f"{world.url}/inbox/agents/chat/revoke", data={"csrf": await world.sign_in("ana")})
    await from_afar(world, key, "keys", "revoke", "chat")
    assert "ana can now connect chat again" in (await from_afar(world, key, "keys", "reinstate", "chat"))[2]
    await oauth.code_for(world, client_id)
    await edit(world, 'people.ben.email = "ben@example.test"\nroutes.default.ask = ["ben"]')
    assert await who_did_what(world, "chat") == [
        ("key_added", "working", "ana", "oauth"),
        ("key_revoked", "disconnected", "ana", "web"),
        ("key_revoked", "revoked", "ops", "admin_key"),
        ("key_changed", "disconnected", "ops", "admin_key"),
        ("key_added", "working", "ana", "oauth"),
        ("key_revoked", "revoked", "the team file", "team_file"),
    ]
