"""OAuth for /mcp."""

import asyncio
import base64
import hashlib
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import httpx
import httpx2
import pytest
import respx
from aiohttp import web
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.async_api import expect

from bridge.settings.environment import ConfigError
from bridge.settings.model import load_settings
from bridge.web.oauth import documents
from tests.fakes.machine import clean_environment, free_port, missing
from tests.mcp.test_outside_clients import FOLDER
from tests.world import ANA_MAIL, DEPLOY, KEY, eventually

TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana", "ben"]
routes.secret.ask = ["ben"]
"""
BACK = "http://127.0.0.1:1/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
DOCUMENT = "https://chat.example.test/client.json"
PUBLIC = "93.184.215.14"  # only respx ever sees it


@pytest.fixture
async def server(world):
    (world.folder / "team.toml").write_text(TEAM)
    return await world.with_email(email_to=None).start(team_file=world.folder / "team.toml", mcp_oauth="true")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


async def register(world, **more):
    given = {"client_name": "Chat", "redirect_uris": [BACK], "token_endpoint_auth_method": "none"} | more
    return (await world.http.post(f"{world.url}/register", json=given)).json()


async def authorize(world, client_id, **more):
    given = {"client_id": client_id, "response_type": "code", "code_challenge": CHALLENGE, "redirect_uri": BACK}
    return await world.http.get(f"{world.url}/authorize", params=given | {"state": "s"} | more)


async def consent(world, address, headers=None, person="ana", **more):
    form = {"csrf": await world.sign_in(person), "do": "allow", "name": "chat", "route": "default"} | more
    return await world.http.post(address, data=form, headers=headers)


async def code_for(world, client_id, **more):
    agreed = await consent(world, (await authorize(world, client_id)).headers["location"], **more)
    return query_of(agreed.headers["location"])["code"]


async def token(world, client_id, url=None, **form):
    usual = {"grant_type": "authorization_code", "code_verifier": VERIFIER, "redirect_uri": BACK}
    usual = {"grant_type": "refresh_token"} if "refresh_token" in form else usual
    return (await world.http.post(f"{url or world.url}/token", data=usual | {"client_id": client_id} | form)).json()


async def connected(world):
    client_id = (await register(world))["client_id"]
    return client_id, await token(world, client_id, code=await code_for(world, client_id))


async def works(world, tokens):
    return (await world.rest("POST", "/mcp", tokens["access_token"], json={})).status_code != 401


async def test_the_python_client_connects_while_a_person_signs_in_and_presses_the_button(server, phone):
    came_back, kept, posts = asyncio.get_running_loop().create_future(), {}, []

    async def callback(request):
        came_back.done() or came_back.set_result(AuthorizationCodeResult(**request.query))
        return web.Response(text="Connected")

    runner = web.ServerRunner(web.Server(callback), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()

    class Storage:
        async def get_tokens(self):
            return kept.get("tokens")

        async def set_tokens(self, tokens):
            kept["tokens"] = tokens

        async def get_client_info(self):
            return kept.get("client")

        async def set_client_info(self, client):
            kept["client"] = client

    async def in_the_browser(address):
        await phone.goto(address)
        await phone.get_by_label("Your email address").fill(ANA_MAIL)
        async with phone.expect_navigation():
            await phone.keyboard.press("Enter")
        await phone.goto(re.search(r"http\S+", (await server.mail()).text)[0])
        await phone.get_by_role("button", name="Continue as ana").click()
        await expect(phone.get_by_text("calls itself “<b>Chat</b>”")).to_be_visible()
        await expect(phone.get_by_role("checkbox")).to_have_count(1)
        await phone.get_by_label("The agent's name").fill("chat")
        await phone.route("**/inbox/connect*", slowly)
        await phone.get_by_role("button", name="Connect").evaluate(
            "b => { b.click(); setTimeout(() => b.click(), 50) }"
        )

    async def slowly(route):
        posts.append(route.request.method)
        await asyncio.sleep(0.3)
        await route.continue_()

    about = OAuthClientMetadata(
        client_name="<b>Chat</b>", redirect_uris=[f"http://127.0.0.1:{runner.addresses[0][1]}/"]
    )
    auth = OAuthClientProvider(f"{server.url}/mcp", about, Storage(), in_the_browser, lambda: came_back)
    async with (
        httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
    ):
        call = await server.held(client.call_tool("request_input", DEPLOY | {"channel": "form", "holdSeconds": 3_600}))
        await server.press((await server.mail(1)).link("Staging"))
        assert (await call).structured_content["answer"]["value"] == "staging"
    await runner.cleanup()
    assert posts == ["POST"]  # though the button was pressed twice
    assert [(event["agent"], event["holdSeconds"]) for event in await server.events("park")] == [("chat", 50)]
    stored = b"".join(path.read_bytes() for path in (server.folder / "data").glob("askbridge.db*"))
    secrets = (
        kept["tokens"].access_token,
        kept["tokens"].refresh_token,
        kept["client"].client_secret,
        came_back.result().code,
    )
    assert not any(secret.encode() in stored for secret in secrets if secret)


async def node(world, *arguments):
    if not shutil.which("node") or not (FOLDER / "node_modules").exists():
        missing("Node 22, and `npm install` in tests/mcp/typescript")
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(
        "node", *arguments, cwd=world.folder, env=clean_environment(), **pipes
    )
    output = ""
    while not (address := re.search(r"http\S+/authorize\?\S+\s", output)):
        output += (line := (await process.stdout.readline()).decode())
        assert line, output
    agreed = await consent(world, (await world.http.get(address[0].strip())).headers["location"])
    return process, agreed.headers["location"]


async def test_the_typescript_client_connects_and_refreshes(server):
    process, back = await node(server, FOLDER / "oauth.js", f"{server.url}/mcp", BACK)
    assert (await process.communicate(query_of(back)["code"].encode() + b"\n"))[0] == b"11\n"


async def test_the_conformance_suites_authorization_scenarios(server):
    client_id, suite = (await register(server))["client_id"], FOLDER / "node_modules/conformance-next/dist/index.js"
    flags = ("--url", server.url, "--client-id", client_id, "--port", str(free_port()))
    process, back = await node(server, suite, "authorization", *flags)
    await server.http.get(back)
    output = (await process.communicate())[0].decode()
    assert (process.returncode, ", 0 failed" in output) == (0, True), output


async def test_with_it_off_nothing_changes_and_it_needs_https_or_loopback(world):
    await world.start()
    assert (await world.http.post(f"{world.url}/mcp")).headers["www-authenticate"] == 'Bearer realm="askbridge"'
    for path in ("/.well-known/oauth-protected-resource/mcp", "/authorize", "/inbox/connect"):
        assert (await world.http.get(world.url + path)).status_code == 404
    with pytest.raises(ConfigError, match="needs an https"):
        load_settings(world.set(mcp_oauth="true", public_url="http://ask.example.test").env)


async def test_a_code_works_once_for_its_own_client_and_verifier_also_on_two_replicas(world, postgres):
    (world.folder / "team.toml").write_text(TEAM)
    world.with_email(email_to=None, team_file=world.folder / "team.toml", mcp_oauth="true", port=free_port())
    world.set(database_url=postgres.new_database(), public_url=f"http://127.0.0.1:{(port := free_port())}")
    other = await world.spawn()
    await world.start(port=port)
    ours, theirs = [(await register(world))["client_id"] for _ in range(2)]
    code = await code_for(world, ours)
    wrong = [await token(world, theirs, code=code), await token(world, ours, code=code, code_verifier="w" * 50)]
    assert [each["error"] for each in wrong] == ["invalid_grant"] * 2
    assert (await token(world, ours, code=code, resource="https://other.test/mcp"))["error"] == "invalid_target"
    both = await asyncio.gather(token(world, ours, code=code), token(world, ours, other.url, code=code))
    (issued,) = [each for each in both if "error" not in each]
    assert not await works(world, issued)  # a second use means that it may have been stolen


async def test_redirects(server):
    for redirect in ("javascript:alert(1)", "http://chat.example.test/cb", "https://a.test/#x", "data:text/html,x"):
        assert (await register(server, redirect_uris=[redirect]))["error"] == "invalid_redirect_uri"
    client_id = (await register(server, redirect_uris=[BACK, "https://chat.example.test/cb", "cursor://a/b"]))[
        "client_id"
    ]
    for redirect in (
        "https://evil.test/cb",
        "https://chat.example.test:8443/cb",
        "http://127.0.0.1:1/x",
        "javascript:1",
    ):
        refused = await authorize(server, client_id, redirect_uri=redirect)
        assert (refused.status_code, "location" in refused.headers, "<h1>" in refused.text) == (400, False, True)
    page = (await authorize(server, client_id, redirect_uri="http://127.0.0.1:2/callback", scope="any")).headers[
        "location"
    ]
    errors = [
        (await consent(server, page, do="deny")),
        await authorize(server, client_id, resource="https://other.test"),
    ]
    for response, error in zip(errors, ("access_denied", "invalid_target"), strict=True):
        assert (
            query_of(response.headers["location"]).items() >= {"error": error, "state": "s", "iss": server.url}.items()
        )


async def test_consent_is_only_a_persons_own_act_for_their_own_routes(server):
    _, tokens = await connected(server)
    page = (await authorize(server, (await register(server, client_name="Other"))["client_id"])).headers["location"]
    refused = [
        await consent(server, page, {"Origin": "https://evil.test"}, name="other"),
        await consent(server, page, {"Sec-Fetch-Dest": "iframe"}, name="other"),
        await consent(server, page, name="other", route="secret"),
        await consent(server, page, name="chat"),
    ]
    assert [each.status_code for each in refused] == [403, 403, 422, 422]
    assert "frame-ancestors 'none'" in (await server.http.get(page)).headers["content-security-policy"]
    server.http.cookies.clear()
    for method, path in (("GET", "/inbox"), ("POST", page.removeprefix(server.url)), ("GET", "/api/v1/questions")):
        assert (await server.rest(method, path, tokens["access_token"])).status_code == 401
    assert (await server.call("request_input", tokens["access_token"], **DEPLOY, to="secret"))[
        "code"
    ] == "invalid_argument"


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
    if how in ("revoke", "keys"):
        await server.sign_in("ana")
        page = (
            (await authorize(server, client_id)).headers["location"] if how == "keys" else f"{server.url}/inbox/grants"
        )
        assert ("keys reinstate chat" if how == "keys" else "no access now") in (await server.http.get(page)).text


async def test_the_grants_tab_says_when_oauth_is_off(server):
    await connected(server)
    await server.restart(mcp_oauth="false")
    assert "OAuth is turned off" in (await server.http.get(f"{server.url}/inbox/grants")).text


async def test_connecting_again_keeps_the_agent_and_a_lost_refresh_signs_nobody_out(each_database, server):
    _, first = await connected(server)
    asked = await server.call("request_input", first["access_token"], **DEPLOY)
    client_id, again = await connected(server)  # under a new registration
    assert (await server.read(asked, again["access_token"]))["ref"] == "Q-1"
    lost, repeated = [await token(server, client_id, refresh_token=again["refresh_token"]) for _ in range(2)]
    assert (lost, await works(server, repeated), lost["refresh_token"] != again["refresh_token"]) == (
        repeated,
        True,
        True,
    )
    await server.pass_time(3_600)
    assert (await token(server, client_id, refresh_token=again["refresh_token"]))["error"] == "invalid_grant"
    assert (await works(server, repeated), await works(server, first)) == (False, True)


async def test_a_refresh_is_no_repeat_once_its_successor_has_been_used(server):
    client_id, first = await connected(server)
    second = await token(server, client_id, refresh_token=first["refresh_token"])
    third = await token(server, client_id, refresh_token=second["refresh_token"])
    assert (await token(server, client_id, refresh_token=first["refresh_token"]))["error"] == "invalid_grant"
    assert "connect again" in (await server.rest("POST", "/mcp", third["access_token"], json={})).json()["message"]


async def test_a_client_that_names_neither_itself_nor_a_method_may_send_its_secret_either_way(server):
    client = await register(server, client_name=None, token_endpoint_auth_method=None)
    client_id, secret = client["client_id"], client["client_secret"]
    await server.sign_in("ana")
    assert "gives no name" in (await server.http.get((await authorize(server, client_id)).headers["location"])).text
    code = await code_for(server, client_id)
    assert (await token(server, client_id, code=code))["error"] == "invalid_client"
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, "redirect_uri": BACK}
    assert (await server.http.post(f"{server.url}/token", data=form, auth=(client_id, "wrong"))).status_code == 401
    tokens = (await server.http.post(f"{server.url}/token", data=form, auth=(client_id, secret))).json()
    tokens = await token(server, client_id, refresh_token=tokens["refresh_token"], client_secret=secret)
    async with server.client(tokens["access_token"]) as mcp:
        schemas = {tool.name: tool.input_schema for tool in (await mcp.list_tools()).tools}
    assert schemas["request_input"]["properties"]["holdSeconds"]["description"].endswith("wait at most 50.")
    await server.http.post(f"{server.url}/revoke", data={"token": tokens["access_token"]}, auth=(client_id, secret))
    assert not await works(server, tokens)


@pytest.mark.parametrize("count", [100, pytest.param(10_000, marks=pytest.mark.slow)])
async def test_registrations_that_nobody_consents_to_store_nothing(server, count):
    real = (await register(server))["client_id"]
    size = sum(path.stat().st_size for path in (server.folder / "data").glob("askbridge.db*"))
    for n in range(count):
        client_id = (await register(server, client_name=f"Spam {n}"))["client_id"]
        assert n >= 100 or (await authorize(server, client_id)).is_redirect
    assert sum(path.stat().st_size for path in (server.folder / "data").glob("askbridge.db*")) == size
    assert await works(server, await token(server, real, code=await code_for(server, real)))


@pytest.fixture
def published(server, monkeypatch):
    """The route at which the client's document is published, and the addresses that its host resolves to."""
    addresses = [PUBLIC]

    async def resolve(_):
        return addresses

    monkeypatch.setattr(documents, "resolve", resolve)
    monkeypatch.setattr(documents, "SECONDS", 0.5)
    with respx.mock(assert_all_called=False) as mock:
        mock.route(host="127.0.0.1", port=int(urlsplit(server.url).port)).pass_through()
        yield mock.get(f"https://{PUBLIC}/client.json", headers={"Host": "chat.example.test"}), addresses


GOOD = {"client_id": DOCUMENT, "client_name": "Chat", "redirect_uris": [BACK], "grant_types": ["implicit"]}
GOOD |= {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none"]}


async def test_a_client_is_known_by_its_metadata_document(server, published):
    published[0].respond(json=GOOD)
    await server.sign_in("ana")
    assert (
        "chat.example.test</b>" in (await server.http.get((await authorize(server, DOCUMENT)).headers["location"])).text
    )
    tokens = await token(server, DOCUMENT, code=await code_for(server, DOCUMENT))
    published[0].respond(503)
    assert await works(server, await token(server, DOCUMENT, refresh_token=tokens["refresh_token"]))


async def test_a_bad_document_is_refused_with_the_reason(server, published):
    route, addresses = published

    async def slow(_):
        await asyncio.sleep(30)

    cases = {
        "over the limit": httpx.Response(200, json=GOOD | {"x": "x" * 100_000}),
        "redirects": httpx.Response(302, headers={"Location": DOCUMENT}),
        "names another client_id": httpx.Response(200, json=GOOD | {"client_id": "https://other.test/c"}),
        "is not JSON": httpx.Response(200, text="<html>"),
        "no redirect that can be used": httpx.Response(200, json=GOOD | {"redirect_uris": ["javascript:1"]}),
        "did not arrive": slow,
    }
    for why, response in cases.items():
        route.side_effect = response if callable(response) else [response]
        refused = await authorize(server, DOCUMENT)
        assert (refused.status_code, why in refused.text) == (400, True), why
    fetches = route.call_count
    for private in ("127.0.0.1", "10.0.0.1", "169.254.1.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "100.64.0.1"):
        addresses[:] = [PUBLIC, private]
        assert "private or local address" in (await authorize(server, DOCUMENT)).text
    assert route.call_count == fetches


@pytest.mark.slow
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


@pytest.mark.parametrize("link_from", ["mail", "the command line"])
async def test_a_long_state_comes_back_whole_through_signing_in(server, link_from):
    client_id, state = (await register(server))["client_id"], "s" * 4_096
    assert "4096" in (await authorize(server, client_id, state=state + "s")).headers["location"]
    address = (await authorize(server, client_id, state=state)).headers["location"]
    wanted = re.search(r'name="next" value="([^"]+)"', (await server.http.get(address)).text)[1]
    if link_from == "mail":
        server.http.cookies.clear()  # it is opened in another browser
        await server.http.post(f"{server.url}/inbox/sign-in", data={"email": ANA_MAIL, "next": wanted})
    link = (await server.mail()).text.split()[-1] if link_from == "mail" else (await server.command("inbox", "ana"))[1]
    assert (len(link) < 1_000, server.url + (await server.http.post(link.strip())).headers["location"]) == (
        True,
        address,
    )
    assert query_of((await consent(server, address)).headers["location"])["state"] == state


async def test_mcp_serves_a_page_of_another_site_but_not_another_name(server):
    origin, ping = {"Origin": "https://claude.ai"}, {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    preflight = await server.http.options(f"{server.url}/mcp", headers=origin | asks)
    assert (preflight.status_code, "authorization" in preflight.headers["access-control-allow-headers"]) == (200, True)
    refused = await server.http.post(f"{server.url}/mcp", json=ping, headers=origin)
    assert (refused.status_code, "WWW-Authenticate" in refused.headers["access-control-expose-headers"]) == (401, True)
    keyed = origin | {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
    served = await server.http.post(f"{server.url}/mcp", json=ping, headers=keyed)
    assert (served.status_code, served.headers["access-control-allow-origin"]) == (200, "*")
    rebound = await server.http.post(f"{server.url}/mcp", json=ping, headers=keyed | {"Host": "evil.test"})
    assert rebound.status_code == 421
