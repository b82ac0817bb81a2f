"""OAuth clients that are known by a metadata document. No request for one leaves the test."""

import asyncio
from urllib.parse import urlsplit

import httpx
import pytest
import respx

from bridge.web.oauth import documents
from tests.web.oauth_client import (
    BACK,
    authorize,
    code_for,
    start_with_oauth,
    token,
    works,
)

DOCUMENT = "https://chat.example.test/client.json"
PUBLIC = "93.184.215.14"  # only respx ever sees it


@pytest.fixture
async def server(world):
    return await start_with_oauth(world)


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


async def test_the_consent_page_names_the_documents_host(server, published):
    published[0].respond(json=GOOD)
    await server.sign_in("ana")
    assert (
        "chat.example.test</b>" in (await server.http.get((await authorize(server, DOCUMENT)).headers["location"])).text
    )


async def test_a_refresh_does_not_need_the_document(server, published):
    published[0].respond(json=GOOD)
    tokens = await token(server, DOCUMENT, code=await code_for(server, DOCUMENT))
    published[0].respond(503)
    assert await works(server, await token(server, DOCUMENT, refresh_token=tokens["refresh_token"]))


async def test_a_bad_document_is_refused_with_the_reason(server, published):
    route, _ = published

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


async def test_a_document_at_a_private_address_is_not_fetched(server, published):
    route, addresses = published
    fetches = route.call_count
    for private in ("127.0.0.1", "10.0.0.1", "169.254.1.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "100.64.0.1"):
        addresses[:] = [PUBLIC, private]
        assert "private or local address" in (await authorize(server, DOCUMENT)).text
    assert route.call_count == fetches
