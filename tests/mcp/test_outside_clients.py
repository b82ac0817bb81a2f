"""The official TypeScript client, and the conformance scenarios that fit any server."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web

from tests.fakes.machine import clean_environment, missing
from tests.world import KEY

FOLDER = Path(__file__).with_name("typescript")
SCENARIOS = ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]


def _major_version(program):
    return int(subprocess.check_output([program, "--version"], text=True).strip("v").partition(".")[0])


async def node(world, script, *arguments):
    program = shutil.which("node")
    if not program or not (FOLDER / "node_modules").exists() or _major_version(program) < 22:
        missing("Node 22, and `npm install` in tests/mcp/typescript")
    process = await asyncio.create_subprocess_exec(
        program, FOLDER / script, *arguments, cwd=world.folder, env=clean_environment(), stdout=asyncio.subprocess.PIPE
    )
    out, _ = await process.communicate()
    assert process.returncode == 0, out.decode()
    return out.decode()


async def test_the_typescript_client_waits_for_a_click(world):
    await world.with_slack().start()
    call = await world.held(node(world, "client.js", f"{world.url}/mcp", KEY))
    if not call.done():
        await world.people.click(await world.card(), "Yes")
    got = json.loads(await call)
    assert (got["tools"], got["progress"][0], got["result"]["answer"]["value"]) == (12, "Ship it?", "Yes")


@pytest.mark.slow
async def test_conformance(world):
    await world.start()

    async def add_key(request):
        """The suite sends no key. All else, the Host header included, passes as it is."""
        headers = {**request.headers, "Authorization": f"Bearer {KEY}"}
        async with aiohttp.request(
            request.method, f"{world.url}/mcp", headers=headers, data=await request.read()
        ) as answer:
            return web.Response(status=answer.status, body=await answer.read(), content_type=answer.content_type)

    runner = web.ServerRunner(web.Server(add_key), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/mcp"
    try:
        for scenario in SCENARIOS:
            suite = "node_modules/@modelcontextprotocol/conformance/dist/index.js"
            assert ", 0 failed" in await node(world, suite, "server", "--url", url, "--scenario", scenario)
    finally:
        await runner.cleanup()
