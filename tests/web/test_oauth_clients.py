"""OAuth for /mcp, with the official clients and the conformance suite."""

import asyncio
import re
import shutil

import httpx2
import pytest
from aiohttp import web
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.async_api import expect

from tests.fakes.machine import clean_environment, free_port, missing
from tests.mcp.test_outside_clients import FOLDER
from tests.web.oauth_client import (
    BACK,
    consent,
    query_of,
    register,
    start_with_oauth,
)
from tests.world import ANA_MAIL, DEPLOY

pytestmark = pytest.mark.slow


@pytest.fixture
async def server(world):
    return await start_with_oauth(world)


async def test_the_python_client_connects_by_a_persons_consent(server, phone):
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


async def test_the_typescript_client_works_on_a_refreshed_token(server):
    process, back = await node(server, FOLDER / "oauth.js", f"{server.url}/mcp", BACK)
    assert (await process.communicate(query_of(back)["code"].encode() + b"\n"))[0] == b"12\n"


async def test_the_conformance_suites_authorization_scenarios(server):
    client_id, suite = (await register(server))["client_id"], FOLDER / "node_modules/conformance-next/dist/index.js"
    flags = ("--url", server.url, "--client-id", client_id, "--port", str(free_port()))
    process, back = await node(server, suite, "authorization", *flags)
    await server.http.get(back)
    output = (await process.communicate())[0].decode()
    assert (process.returncode, ", 0 failed" in output) == (0, True), output
