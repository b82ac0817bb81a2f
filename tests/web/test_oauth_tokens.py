"""OAuth for /mcp: codes, refreshes, and the end of a token."""

import asyncio

import pytest

from tests.fakes.machine import free_port
from tests.web.oauth_client import (
    TEAM,
    authorize,
    code_for,
    connected,
    consent,
    register,
    start_with_oauth,
    token,
    works,
)
from tests.world import DEPLOY, KEY, eventually


@pytest.fixture
async def server(world):
    return await start_with_oauth(world)


async def test_a_code_needs_its_own_client(server):
    ours, theirs = [(await register(server))["client_id"] for _ in range(2)]
    code = await code_for(server, ours)
    assert (await token(server, theirs, code=code))["error"] == "invalid_grant"
    assert await works(server, await token(server, ours, code=code))


@pytest.mark.parametrize(
    ("wrong", "error"),
    [({"code_verifier": "w" * 50}, "invalid_grant"), ({"resource": "https://other.test/mcp"}, "invalid_target")],
)
async def test_a_code_needs_its_own_terms(server, wrong, error):
    ours = (await register(server))["client_id"]
    code = await code_for(server, ours)
    assert (await token(server, ours, code=code, **wrong))["error"] == error
    assert await works(server, await token(server, ours, code=code))


@pytest.mark.slow
async def test_a_code_works_once_on_two_replicas(world, postgres):
    (world.folder / "team.toml").write_text(TEAM)
    world.with_email(email_to=None, team_file=world.folder / "team.toml", mcp_oauth="true", port=free_port())
    world.set(database_url=postgres.new_database(), public_url=f"http://127.0.0.1:{(port := free_port())}")
    other = await world.spawn()
    await world.start(port=port)
    ours = (await register(world))["client_id"]
    code = await code_for(world, ours)
    both = await asyncio.gather(token(world, ours, code=code), token(world, ours, other.url, code=code))
    (issued,) = [each for each in both if "error" not in each]
    assert not await works(world, issued)  # a second use means that it may have been stolen


@pytest.mark.parametrize("how", ["revoke", "inbox", "keys", "leaving", "another url", "time"])
async def test_a_token_ends(server, how):
    client_id, tokens = await connected(server)
    assert (await works(server, tokens), await works(server, {"access_token": KEY})) == (True, True)
    if how == "revoke":
        await server.http.post(f"{server.url}/revoke", data={"client_id": client_id, "token": tokens["access_token"]})
    elif how == "inbox":
        assert "calls itself “Chat” · routes default" in (await server.http.get(f"{server.url}/inbox/grants")).text
        form = {"csrf": await server.sign_in("ana")}
        page = await server.http.post(f"{server.url}/inbox/agents/chat/revoke", data=form, follow_redirects=True)
        assert "chat is disconnected" in page.text
    elif how == "keys":
        assert "connected by ana" in (await server.command("keys", "list"))[1]
        await server.command("keys", "revoke", "chat")
    elif how == "leaving":
        (server.folder / "team.toml").write_text('people.ben.email = "ben@example.test"\nroutes.default.ask = ["ben"]')
        await eventually(lambda: "ana" not in server.core.team.people)
    elif how == "another url":
        await server.restart(public_url="https://ask.example.test")
    else:
        await server.pass_time(181 * 86_400)
    assert not await works(server, tokens)
    assert (await token(server, client_id, refresh_token=tokens["refresh_token"]))["error"] == "invalid_grant"


async def test_the_grants_tab_says_when_a_client_has_given_up_its_token(server):
    client_id, tokens = await connected(server)
    await server.http.post(f"{server.url}/revoke", data={"client_id": client_id, "token": tokens["access_token"]})
    await server.sign_in("ana")
    assert "no access now" in (await server.http.get(f"{server.url}/inbox/grants")).text


async def test_the_consent_page_says_how_to_lift_the_operators_revocation(server):
    client_id, _ = await connected(server)
    await server.command("keys", "revoke", "chat")
    await server.sign_in("ana")
    page = (await authorize(server, client_id)).headers["location"]
    assert "keys reinstate chat" in (await server.http.get(page)).text


async def test_only_the_operator_lifts_the_operators_revocation(server):
    async def connects():
        return (await consent(server, (await authorize(server, client_id)).headers["location"])).status_code == 303

    async def disconnect():
        await server.http.post(f"{server.url}/inbox/agents/chat/revoke", data={"csrf": await server.sign_in("ana")})

    client_id, first = await connected(server)
    await disconnect()
    assert await connects()
    await server.command("keys", "revoke", "chat")
    await disconnect()
    assert not await connects()
    assert [(await server.command("keys", "reinstate", name))[0] for name in ("default", "chat")] == [2, 0]
    assert (await connects(), await works(server, first)) == (True, False)


async def test_connecting_again_keeps_the_agent(each_database, server):
    _, first = await connected(server)
    asked = await server.call("request_input", first["access_token"], **DEPLOY)
    _, again = await connected(server)  # under a new registration
    assert (await server.read(asked, again["access_token"]))["ref"] == "Q-1"


async def test_a_lost_refresh_can_be_repeated(each_database, server):
    client_id, again = await connected(server)
    lost, repeated = [await token(server, client_id, refresh_token=again["refresh_token"]) for _ in range(2)]
    assert lost == repeated
    assert await works(server, repeated)
    assert lost["refresh_token"] != again["refresh_token"]


async def test_a_late_repeat_of_a_refresh_ends_only_its_own_connection(each_database, server):
    _, first = await connected(server)
    client_id, again = await connected(server)  # under a new registration
    repeated = await token(server, client_id, refresh_token=again["refresh_token"])
    await server.pass_time(3_600)
    assert (await token(server, client_id, refresh_token=again["refresh_token"]))["error"] == "invalid_grant"
    assert (await works(server, repeated), await works(server, first)) == (False, True)


async def test_a_refresh_is_no_repeat_once_its_successor_has_been_used(server):
    client_id, first = await connected(server)
    second = await token(server, client_id, refresh_token=first["refresh_token"])
    third = await token(server, client_id, refresh_token=second["refresh_token"])
    assert (await token(server, client_id, refresh_token=first["refresh_token"]))["error"] == "invalid_grant"
    assert "connect again" in (await server.rest("POST", "/mcp", third["access_token"], json={})).json()["message"]
