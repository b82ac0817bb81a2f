"""`askbridge stdio`, in a real process."""

import asyncio
import json
import signal
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.fakes.machine import clean_environment, free_port
from tests.world import ASKBRIDGE, DEPLOY, eventually


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
async def test_a_held_call_rides_out_a_restart(world, how):
    server = await world.with_slack().spawn()
    entry = json.loads((await world.command("connect", "claude-desktop"))[1])["mcpServers"]["askbridge"]
    beats = []

    async def on_progress(progress, total, message):
        beats.append(message)

    async with Client(StdioServerParameters(**entry), mode="legacy") as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        card = await world.card()
        await eventually(lambda: DEPLOY["question"] in beats)
        await server.end(how)
        await world.spawn()
        await world.people.click(card, "Staging")
        assert ((await call).structured_content["answer"]["value"], len(world.slack.cards())) == ("staging", 1)


async def test_stdio_says_plainly_when_there_is_no_server(world):
    settings = clean_environment(**world.set(port=free_port()).env)
    async with Client(
        StdioServerParameters(command=sys.executable, args=[*ASKBRIDGE[1:], "stdio"], env=settings)
    ) as client:
        assert "request_input" in [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool("request_input", DEPLOY)
    assert (result.is_error, "askbridge serve" in result.content[0].text) == (True, True)
