"""What an MCP client meets before any question: the tools' schemas, the key and the limits."""

import pytest

from tests.fakes import slack_rules as rules
from tests.world import KEY


@pytest.fixture
async def tools(world):
    await world.start()
    async with world.client() as client:
        return {tool.name: tool for tool in (await client.list_tools()).tools}


async def test_schemas_are_flat(tools):
    for tool in tools.values():
        assert not {"anyOf", "$ref", "$defs"} & {key for node in rules.walk(tool.input_schema) for key in node}
    options = tools["request_input"].input_schema["properties"]["options"]
    assert set(options["items"]["properties"]) == {"label", "value", "description", "veto"}


async def test_descriptions_are_short(tools):
    for tool in tools.values():
        assert len(tool.description) <= 1024


async def test_tools_say_that_they_are_safe_to_repeat(tools):
    assert tools["request_input"].annotations.idempotent_hint
    assert tools["wait_for_answer"].annotations.read_only_hint


async def send_ping(world, headers):
    await world.start(public_url="https://ask.example.test")
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    good = {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
    return await world.http.post(f"{world.url}/mcp/", json=ping, headers=good | headers)


@pytest.mark.parametrize(("headers", "status"), [({}, 200), ({"Authorization": "Bearer no"}, 401)])
async def test_mcp_needs_a_key(world, headers, status):
    assert (await send_ping(world, headers)).status_code == status


@pytest.mark.parametrize(("host", "status"), [("ask.example.test", 200), ("evil.test", 421)])
async def test_mcp_needs_a_known_host(world, host, status):
    assert (await send_ping(world, {"Host": host})).status_code == status


async def test_a_body_over_a_megabyte_is_refused_with_the_limit(world):
    await world.start()
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}

    async def undeclared():
        for _ in range(17):
            yield b" " * 65_536

    for content in (b" " * 1_100_000, undeclared()):
        response = await world.http.post(f"{world.url}/mcp", content=content, headers=headers)
        assert (response.status_code, response.json()["code"]) == (413, "too_large")
        assert "1 MB" in response.json()["message"]
