"""How `gate` and `run` take what a server sends, or fails to send."""

import httpx
import pytest
import respx

from bridge.gate.approvals_api import Approvals

URL = "http://127.0.0.1:9"
CALL = {"tool": "deploy", "input": {}}


@pytest.fixture
def posts():
    with respx.mock as server:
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
