"""OAuth for /mcp: registering, authorizing and consent."""

import re

import pytest

from bridge.settings.environment import ConfigError
from bridge.settings.model import load_settings
from tests.web.oauth_client import (
    BACK,
    VERIFIER,
    authorize,
    code_for,
    connected,
    consent,
    query_of,
    register,
    start_with_oauth,
    token,
    works,
)
from tests.world import ANA_MAIL, DEPLOY, KEY


@pytest.fixture
async def server(world):
    return await start_with_oauth(world)


async def test_with_oauth_off_nothing_of_it_is_served(world):
    await world.start()
    assert (await world.http.post(f"{world.url}/mcp")).headers["www-authenticate"] == 'Bearer realm="askbridge"'
    for path in ("/.well-known/oauth-protected-resource/mcp", "/authorize", "/inbox/connect"):
        assert (await world.http.get(world.url + path)).status_code == 404


async def test_oauth_needs_https_or_loopback(world):
    with pytest.raises(ConfigError, match="needs an https"):
        load_settings(world.set(mcp_oauth="true", public_url="http://ask.example.test").env)


@pytest.mark.parametrize(
    "redirect", ["javascript:alert(1)", "http://chat.example.test/cb", "https://a.test/#x", "data:text/html,x"]
)
async def test_an_unsafe_redirect_cannot_be_registered(server, redirect):
    assert (await register(server, redirect_uris=[redirect]))["error"] == "invalid_redirect_uri"


@pytest.fixture
async def client_id(server):
    client = await register(server, redirect_uris=[BACK, "https://chat.example.test/cb", "cursor://a/b"])
    return client["client_id"]


@pytest.mark.parametrize(
    "redirect", ["https://evil.test/cb", "https://chat.example.test:8443/cb", "http://127.0.0.1:1/x", "javascript:1"]
)
async def test_an_unregistered_redirect_is_not_followed(server, client_id, redirect):
    refused = await authorize(server, client_id, redirect_uri=redirect)
    assert (refused.status_code, "location" in refused.headers, "<h1>" in refused.text) == (400, False, True)


def assert_sent_back(server, response, error):
    assert query_of(response.headers["location"]).items() >= {"error": error, "state": "s", "iss": server.url}.items()


async def test_a_denial_goes_back_to_a_loopback_client_on_any_port(server, client_id):
    asked = await authorize(server, client_id, redirect_uri="http://127.0.0.1:2/callback", scope="any")
    denied = await consent(server, asked.headers["location"], do="deny")
    assert_sent_back(server, denied, "access_denied")


async def test_authorizing_for_another_resource_is_refused(server, client_id):
    refused = await authorize(server, client_id, resource="https://other.test")
    assert_sent_back(server, refused, "invalid_target")


@pytest.fixture
async def page(server):
    """The address at which a person is asked to connect a client."""
    client = await register(server, client_name="Other")
    return (await authorize(server, client["client_id"])).headers["location"]


@pytest.mark.parametrize("headers", [{"Origin": "https://evil.test"}, {"Sec-Fetch-Dest": "iframe"}])
async def test_consent_from_another_site_is_refused(server, page, headers):
    assert (await consent(server, page, headers, name="other")).status_code == 403


async def test_consent_for_someone_elses_route_is_refused(server, page):
    assert (await consent(server, page, name="other", route="secret")).status_code == 422


async def test_consent_under_another_clients_name_is_refused(server, page):
    await connected(server)
    assert (await consent(server, page, name="chat")).status_code == 422


async def test_the_consent_page_cannot_be_framed(server, page):
    await server.sign_in("ana")
    assert "frame-ancestors 'none'" in (await server.http.get(page)).headers["content-security-policy"]


async def test_a_token_is_good_only_for_mcp(server, page):
    _, tokens = await connected(server)
    server.http.cookies.clear()
    for method, path in (("GET", "/inbox"), ("POST", page.removeprefix(server.url)), ("GET", "/api/v1/questions")):
        assert (await server.rest(method, path, tokens["access_token"])).status_code == 401


async def test_a_token_reaches_only_the_routes_that_were_chosen(server):
    _, tokens = await connected(server)
    refused = await server.call("request_input", tokens["access_token"], **DEPLOY, to="secret")
    assert refused["code"] == "invalid_argument"


async def test_the_grants_tab_says_when_oauth_is_off(server):
    await connected(server)
    await server.restart(mcp_oauth="false")
    assert "OAuth is turned off" in (await server.http.get(f"{server.url}/inbox/grants")).text


@pytest.fixture
async def with_secret(server):
    """The id and the secret of a client that gives neither a name nor a method of authentication."""
    client = await register(server, client_name=None, token_endpoint_auth_method=None)
    return client["client_id"], client["client_secret"]


async def test_the_consent_page_says_when_a_client_gives_no_name(server, with_secret):
    client_id, _ = with_secret
    await server.sign_in("ana")
    assert "gives no name" in (await server.http.get((await authorize(server, client_id)).headers["location"])).text


async def test_a_client_that_names_no_method_may_send_its_secret_either_way(server, with_secret):
    client_id, secret = with_secret
    code = await code_for(server, client_id)
    assert (await token(server, client_id, code=code))["error"] == "invalid_client"
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, "redirect_uri": BACK}
    assert (await server.http.post(f"{server.url}/token", data=form, auth=(client_id, "wrong"))).status_code == 401
    tokens = (await server.http.post(f"{server.url}/token", data=form, auth=(client_id, secret))).json()
    tokens = await token(server, client_id, refresh_token=tokens["refresh_token"], client_secret=secret)
    assert await works(server, tokens)
    await server.http.post(f"{server.url}/revoke", data={"token": tokens["access_token"]}, auth=(client_id, secret))
    assert not await works(server, tokens)


async def test_a_connected_client_is_told_its_longest_hold(server):
    _, tokens = await connected(server)
    async with server.client(tokens["access_token"]) as mcp:
        schemas = {tool.name: tool.input_schema for tool in (await mcp.list_tools()).tools}
    assert schemas["request_input"]["properties"]["holdSeconds"]["description"].endswith("wait at most 50.")


@pytest.mark.parametrize("count", [100, pytest.param(10_000, marks=pytest.mark.slow)])
async def test_registrations_that_nobody_consents_to_store_nothing(server, count):
    real = (await register(server))["client_id"]
    size = sum(path.stat().st_size for path in (server.folder / "data").glob("askbridge.db*"))
    for n in range(count):
        client_id = (await register(server, client_name=f"Spam {n}"))["client_id"]
        assert n >= 100 or (await authorize(server, client_id)).is_redirect
    assert sum(path.stat().st_size for path in (server.folder / "data").glob("askbridge.db*")) == size
    assert await works(server, await token(server, real, code=await code_for(server, real)))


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


ORIGIN = {"Origin": "https://claude.ai"}
KEYED = ORIGIN | {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def test_a_page_of_another_site_may_send_a_key_to_mcp(server):
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    preflight = await server.http.options(f"{server.url}/mcp", headers=ORIGIN | asks)
    assert (preflight.status_code, "authorization" in preflight.headers["access-control-allow-headers"]) == (200, True)


async def test_a_page_of_another_site_can_read_the_challenge(server):
    refused = await server.http.post(f"{server.url}/mcp", json=PING, headers=ORIGIN)
    assert (refused.status_code, "WWW-Authenticate" in refused.headers["access-control-expose-headers"]) == (401, True)


async def test_mcp_serves_a_page_of_another_site(server):
    served = await server.http.post(f"{server.url}/mcp", json=PING, headers=KEYED)
    assert (served.status_code, served.headers["access-control-allow-origin"]) == (200, "*")


async def test_mcp_is_not_served_under_another_name(server):
    rebound = await server.http.post(f"{server.url}/mcp", json=PING, headers=KEYED | {"Host": "evil.test"})
    assert rebound.status_code == 421
