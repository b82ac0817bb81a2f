"""Signing in to the mail server with OAuth tokens."""

from urllib.parse import parse_qs

import httpx
import pytest
import respx

from tests.world import SENDER

TOKEN_URL = "http://127.0.0.1:9/token"


def grant(number):
    return httpx.Response(200, json={"access_token": f"a{number}", "refresh_token": f"r{number}", "expires_in": 3600})


@pytest.fixture
async def endpoint(world):
    """The provider's token endpoint, which a running server has yet to call."""
    with respx.mock(assert_all_called=False) as router:
        world.with_email(smtp_user=SENDER)
        await world.start(oauth_token_url=TOKEN_URL, oauth_client_id="id", oauth_refresh_token="r0")
        yield router.post(TOKEN_URL)


async def send_with(world, accepted):
    """Have one more mail sent to a server that accepts only this access token."""
    nth = len(world.smtp.mails)
    world.smtp.access_token = accepted
    await world.ask(session=str(nth))
    await world.settle()
    await world.pass_time(60)
    await world.mail(nth)


def refresh_tokens(endpoint):
    return [parse_qs(call.request.content.decode())["refresh_token"] for call in endpoint.calls]


async def test_a_token_endpoint_that_is_down_is_tried_again(world, endpoint):
    endpoint.side_effect = [httpx.Response(503), grant(1)]
    await send_with(world, "a1")
    assert refresh_tokens(endpoint) == [["r0"], ["r0"]]


async def test_an_access_token_is_used_until_it_is_refused(world, endpoint):
    endpoint.side_effect = [grant(1), grant(2)]
    for accepted in ("a1", "a1", "a2"):
        await send_with(world, accepted)
    assert refresh_tokens(endpoint) == [["r0"], ["r1"]]


async def test_the_newest_refresh_token_outlives_a_restart(world, endpoint):
    endpoint.side_effect = [grant(1), grant(2), grant(3)]
    for accepted in ("a1", "a2"):
        await send_with(world, accepted)
    await world.restart()
    await send_with(world, "a3")
    assert b"refresh_token=r2" in endpoint.calls.last.request.content


async def test_an_expired_refresh_token_is_explained(world, endpoint):
    endpoint.respond(400, json={"error": "invalid_grant", "error_description": "AADSTS700082: It has expired."})
    error = (await world.ask(channel="form"))["deliveries"][0]["error"]
    assert "invalid_grant: AADSTS700082: It has expired." in error
    assert "7 days" in error
