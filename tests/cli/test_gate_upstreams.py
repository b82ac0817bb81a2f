"""A gate before an upstream that a test scripts line by line, over HTTP."""

import asyncio
import json
import signal
import sys

import pytest
from aiohttp import web

from tests.cli.gates import node_server, sdk_client, thread_says
from tests.fakes import gate_here
from tests.fakes import slack_rules as rules
from tests.fakes.gate_client import LineClient, text_of
from tests.fakes.machine import clean_environment, free_port
from tests.world import ASKBRIDGE, eventually

pytestmark = pytest.mark.slow

NUMBERS = "[1.000000000000000001, 0.10, 1e400, 123456789012345678901234567890, -0, 0.00000001]"
MODERN = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
ECHO = """import json, sys
for line in sys.stdin:
    if "id" in (message := json.loads(line)):
        print('{"jsonrpc": "2.0", "id": %s, "result": {"content": [], "structuredContent": %s}}'
              % (json.dumps(message["id"]), line.strip()), flush=True)
"""
FLOOD = """for n in range(10**6):
    print("x" * 999, flush=True)
    if n == 1_000:
        open("full", "w")
"""
TASK = {"taskId": "t1", "status": "working"}


class Upstream:
    def __init__(self):
        self.results = {"initialize": {"protocolVersion": "2025-11-25", "serverInfo": {}}}  # JSON, text or a status
        self.requests = []

    async def answer(self, request):
        text = await request.text()
        message = json.loads(text or "{}")
        self.requests.append((text, request.headers))
        if "id" not in message:
            return web.Response(status=202 if text else 405)
        result = self.results[message["method"]]
        if isinstance(result, int):
            return web.Response(status=result)
        result = result if isinstance(result, str) else json.dumps(result)
        body = f'{{"jsonrpc": "2.0", "id": {json.dumps(message["id"])}, "result": {result}}}'
        return web.Response(text=f"id: 1.10\r\ndata: {body}\r\n\r\n", content_type="text/event-stream")


@pytest.fixture
async def upstream(world):
    await world.with_slack().start()
    upstream = Upstream()
    runner = web.ServerRunner(web.Server(upstream.answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    upstream.url = f"http://127.0.0.1:{runner.addresses[0][1]}/mcp"
    upstream.command = (*ASKBRIDGE, "gate", "--upstream", upstream.url)
    yield upstream
    await runner.cleanup()


@pytest.fixture
async def client(world, upstream):
    client = await gate_here.start(world, upstream.url)
    yield client
    await client.close()


async def allowed(world, reply, **edits):
    await world.people.click(await world.card(), "Edit…" if edits else "Allow")
    if edits:
        await world.people.submit(entries=edits)
    return await reply


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_number_keeps_every_digit_all_the_way(world, upstream, transport):
    upstream.results["tools/call"] = f'{{"content": [], "structuredContent": {{"n": {NUMBERS}}}}}'
    command = upstream.command if transport == "http" else (*ASKBRIDGE, "gate", "--", sys.executable, "-c", ECHO)
    client = await LineClient.start(world, *command)
    params = f'{{"name": "pay", "arguments": {{"n": {NUMBERS}, "memo": "a"}}}}'
    client.send(f'{{"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": {params}}}')
    assert f"n: {NUMBERS}" in rules.shown(await world.card())
    await allowed(world, client.reply_to("x"), memo="b")
    assert NUMBERS in client.lines[-1]
    assert transport == "stdio" or any(NUMBERS in text for text, _ in upstream.requests)
    await client.close()


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ({"status": "completed", "result": {"content": []}}, "The call ran."),
        ({"status": "completed", "result": {"content": [], "isError": True}}, "The tool reported an error."),
        ({"status": "failed"}, "task failed"),
        ({"status": "cancelled"}, "task was cancelled"),
    ],
)
async def test_a_task_is_reported_when_it_ends(world, upstream, client, ending, told):
    upstream.results |= {"tools/call": TASK | {"resultType": "task"}, "tasks/get": TASK}
    await allowed(world, client.request("tools/call", name="pay", arguments={"amount": 120}, **MODERN), amount="80")
    await client.request("tasks/get", taskId="t1", **MODERN)
    assert upstream.requests[-1][1]["Mcp-Name"] == "t1"
    upstream.results["tasks/get"] = TASK | ending
    ended = await client.request("tasks/get", taskId="t1", **MODERN)
    await thread_says(world, await world.card(), told)
    assert len(await world.events("call_ended")) == 1
    assert ("edited this call" in json.dumps(ended)) == ("result" in ending)


async def test_a_task_of_the_older_kind_is_reported_by_its_result(world, upstream, client):
    upstream.results |= {"tools/call": {"task": TASK}, "tasks/result": {"content": [], "isError": True}}
    await allowed(world, client.request("tools/call", name="pay", arguments={"amount": 120}, task={}), amount="80")
    assert "edited this call" in text_of(await client.request("tasks/result", taskId="t1"))
    await thread_says(world, await world.card(), "The tool reported an error.")


async def test_a_task_that_outlives_the_gate_is_not_said_to_have_run(world, upstream, client):
    upstream.results["tools/call"] = {"task": TASK}
    await allowed(world, client.request("tools/call", name="pay", task={}))
    await client.close()
    await thread_says(world, await world.card(), "how it ended is not known")


async def test_a_denied_call_for_a_task_is_an_error(world, client):
    reply = client.request("tools/call", name="pay", task={})
    await world.people.click(await world.card(), "Deny")
    assert "denied this" in (await reply)["error"]["message"]


@pytest.mark.parametrize(
    ("status", "card"), [(401, "never made. 127.0.0.1 refused it: HTTP 401"), (503, "may have been")]
)
async def test_an_upstreams_refusal_names_its_cause(world, upstream, client, status, card):
    upstream.results["tools/call"] = status
    assert f"HTTP {status}" in text_of(await allowed(world, client.call("pay")))
    await thread_says(world, await world.card(), card)


async def test_an_upstream_that_is_away_is_named(world):
    await world.start()
    client = await gate_here.start(world, f"http://127.0.0.1:{free_port()}/mcp")
    assert "127.0.0.1 could not be reached" in text_of(await client.request("tools/list"))
    await client.close()


async def test_an_edit_is_told_in_structured_content_that_still_fits_its_schema(world):
    await world.with_slack().start()
    async with sdk_client(world, *ASKBRIDGE, "gate", "--", *node_server("filesystem", world.folder)) as client:
        call = asyncio.create_task(client.call_tool("write_file", {"path": str(world.folder / "a"), "content": "one"}))
        result = await allowed(world, call, content="two")
    assert '`content` is "two", and not "one"' in result.structured_content["askbridgeNote"]


async def test_no_edit_is_offered_where_the_model_could_not_be_told(world, upstream, client):
    upstream.results["tools/list"] = {"tools": [{"name": "pay", "inputSchema": {}, "outputSchema": {"type": "array"}}]}
    await client.request("tools/list")
    client.call("pay", amount=1)
    assert "Edit…" not in rules.labels(await world.card())


async def test_a_granted_file_that_becomes_a_link_is_asked_about(world):
    await world.with_slack().start()
    (folder := world.folder / "docs").mkdir()
    async with sdk_client(world, *ASKBRIDGE, "gate", "--", *node_server("filesystem", folder)) as client:
        call = asyncio.create_task(client.call_tool("write_file", {"path": "a", "content": "one"}))
        await world.people.click(await world.card(), "Allow for this session")
        await call
        (folder / "a").rename(folder / ".env")
        (folder / "a").symlink_to(".env")
        call = asyncio.create_task(client.call_tool("write_file", {"path": "a", "content": "two"}))
        await world.people.click(await world.card(1), "Deny")
        await call
    assert ((folder / ".env").read_text(), "/docs/.env" in rules.shown(await world.card(1))) == ("one", True)


async def test_a_gate_whose_client_has_stopped_reading_ends_on_sigterm(world):
    await world.start()
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    command = (*ASKBRIDGE, "gate", "--", sys.executable, "-c", FLOOD)
    gate = await asyncio.create_subprocess_exec(*command, env=clean_environment(**world.env), cwd=world.folder, **pipes)
    await eventually((world.folder / "full").exists)
    gate.send_signal(signal.SIGTERM)
    await eventually(lambda: gate.returncode is not None)
    await gate.communicate()
    assert gate.returncode == 0
