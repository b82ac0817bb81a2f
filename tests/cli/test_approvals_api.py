"""How `gate` and `run` take what a server sends, or fails to send."""

import itertools
import json
import math

import httpx
import pytest
import respx

from bridge.gate.approvals_api import RESTART_SECONDS, Approvals
from tests.fakes.elapsed_time import ElapsedTime

URL = "http://127.0.0.1:9"
CALL = {"tool": "deploy", "input": {}}
PENDING = httpx.Response(200, json={"decision": "pending", "questionId": "q1"})
ALLOWED = httpx.Response(200, json={"decision": "allow", "questionId": "q1"})
DOWN = httpx.ConnectError("refused")
CUT = httpx.ReadError("cut")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return ElapsedTime(monkeypatch, "channels.retry", "bridge.gate.approvals_api")


@pytest.fixture
def posts():
    with respx.mock(assert_all_called=False) as server:
        yield server.post(f"{URL}/api/v1/approvals")


@pytest.fixture
async def approvals():
    approvals = Approvals(URL, "key")
    yield approvals
    await approvals.close()


async def test_an_unknown_route_is_a_denial_that_names_the_address(posts, approvals):
    posts.respond(404, json={"code": "not_found", "message": "Not Found"})
    result = await approvals.wait(CALL, 60)
    assert result["decision"] == "deny"
    assert f"404 from {URL}/api/v1/approvals" in result["message"]


@pytest.mark.parametrize("body", ["<html>", "[]", '{"status": "answered"}'])
async def test_a_success_with_no_decision_is_a_denial(posts, approvals, body):
    posts.return_value = httpx.Response(200, text=body)
    result = await approvals.wait(CALL, 60)
    assert result["decision"] == "deny"
    assert "is not askbridge" in result["message"]


async def test_a_server_that_is_down_from_the_start_is_a_denial_at_once(posts, approvals):
    posts.side_effect = [DOWN]
    assert (await approvals.wait(CALL, 60))["decision"] == "deny"
    assert posts.call_count == 1


async def test_a_first_request_that_may_have_arrived_is_sent_again_as_the_same_wait(posts, approvals):
    posts.side_effect = [CUT, DOWN, ALLOWED]
    assert (await approvals.wait(CALL, 60))["decision"] == "allow"
    assert len({json.loads(call.request.content)["waiterId"] for call in posts.calls}) == 1


async def test_a_first_request_that_is_never_answered_is_a_denial_when_the_time_is_up(posts, approvals, clock):
    posts.side_effect = CUT
    assert (await approvals.wait(CALL, 5))["decision"] == "deny"
    assert 5 <= clock.now < 6


async def test_a_server_that_goes_away_later_is_waited_for(posts, approvals):
    posts.side_effect = [PENDING, CUT, DOWN, httpx.Response(503), PENDING, ALLOWED]
    assert (await approvals.wait(CALL, 60))["decision"] == "allow"


async def test_an_approval_is_still_pending_if_the_time_is_up_while_the_server_is_away(posts, approvals, clock):
    posts.side_effect = itertools.chain([PENDING], itertools.repeat(DOWN))
    assert (await approvals.wait(CALL, 5))["decision"] == "pending"
    assert 5 <= clock.now < 6


async def test_a_server_that_never_comes_back_is_a_denial(posts, approvals, clock):
    def go_away(request, route):
        if route.call_count == 0:
            return PENDING
        clock.now += 100
        raise DOWN

    posts.side_effect = go_away
    assert (await approvals.wait(CALL, math.inf))["decision"] == "deny"
    assert clock.now > RESTART_SECONDS


async def test_holds_that_end_early_are_paced(posts, approvals):
    posts.return_value = PENDING
    assert (await approvals.wait(CALL, 5))["decision"] == "pending"
    assert posts.call_count == 11
