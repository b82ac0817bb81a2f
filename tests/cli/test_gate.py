"""`askbridge gate`, in a real process, before real MCP servers."""

import asyncio
import json
import signal

import pytest
from mcp import MCPError
from mcp_types import ElicitResult

from tests.cli.gates import node_server, sdk_client, thread_says
from tests.fakes import slack_rules as rules
from tests.fakes.gate_client import LineClient, bank, ledger, text_of
from tests.world import ASKBRIDGE, KEY, eventually

pytestmark = pytest.mark.slow


async def test_all_of_the_everything_server_passes_unchanged(world):
    await world.start()

    async def use(*command):
        progress = []

        async def on_progress(done, total, _):
            progress.append((done, total))

        async with sdk_client(world, *command) as client:
            resources = await client.list_resources()
            seen = [await client.list_tools(), await client.list_prompts(), await client.get_prompt("simple-prompt")]
            seen += [resources, await client.read_resource(resources.resources[0].uri)]
            seen += [
                await client.call_tool(tool, given) for tool, given in (("echo", {"message": "é\u2028"}), ("x", {}))
            ]
            slow = {"duration": 0.2, "steps": 2}
            seen.append(await client.call_tool("trigger-long-running-operation", slow, progress_callback=on_progress))
            with pytest.raises(MCPError) as error:
                await client.get_prompt("none")
        return [each.model_dump() for each in seen], progress[:1], str(error.value)

    server = node_server("everything")
    direct, gated = await asyncio.gather(use(*server), use(*ASKBRIDGE, "gate", "--ask", "get-env", "--", *server))
    assert (gated, gated[1], await world.events("asked")) == (direct, [(1, 2)], [])


async def test_the_filesystem_server_writes_only_what_was_allowed(world):
    await world.with_slack().start()
    gate = (*ASKBRIDGE, "gate", "--pass", "read_*", "--", *node_server("filesystem", world.folder))
    async with sdk_client(world, *gate) as client:

        def write(name, content):
            return client.call_tool("write_file", {"path": str(world.folder / name), "content": content})

        call = asyncio.create_task(write("a", "one"))
        await world.people.click(await world.card(), "Allow for this session")
        assert not any(result.is_error for result in (await call, await write("a", "two")))
        assert (await client.call_tool("read_text_file", {"path": str(world.folder / "a")})).content[0].text == "two"
        call = asyncio.create_task(write("b", "three"))
        await world.people.click(await world.card(1), "Deny")
        assert ("UANA denied this" in (await call).content[0].text, (world.folder / "b").exists()) == (True, False)
    assert "session server-filesystem" in rules.shown(await world.card())
    await thread_says(world, await world.card(), "The call ran.")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_http_upstream_in_each_era(world, mode):
    """The upstream is askbridge's own MCP server."""
    await world.with_slack().start()
    flags = ("--upstream", f"{world.url}/mcp", "--header", f"Authorization: Bearer {KEY}", "--ask", "start_task")
    async with sdk_client(world, *ASKBRIDGE, "gate", *flags, mode=mode) as client:
        assert (len((await client.list_tools()).tools), client.protocol_version >= "2026") == (12, mode == "auto")
        for nth, label in enumerate(("Deny", "Allow")):
            call = asyncio.create_task(client.call_tool("start_task", {"title": "Pay"}))
            await world.people.click(await world.card(nth), label)
            assert ((await call).is_error, len(await world.events("task_started"))) == (not nth, nth)
        held = await world.held(client.call_tool("request_input", {"question": "Go?", "channel": "form"}))
        held.cancel()
        await eventually(lambda: not world.core.signals.watches)


async def test_an_edited_call_that_asks_back_is_one_card(world):
    await world.with_slack().start()

    async def accept(*_):
        return ElicitResult(action="accept", content={})

    async with sdk_client(world, *ASKBRIDGE, "gate", "--", *bank(world.folder), elicitation_callback=accept) as client:
        call = asyncio.create_task(client.call_tool("ask_back", {"amount": 120, "to": ["ana"]}))
        await world.people.click(await world.card(), "Edit…")
        await world.people.submit(entries={"amount": "80"})
        assert "`amount` is 80, and not 120" in (await call).content[-1].text
    assert (ledger(world.folder), len(world.slack.cards())) == ([("ask_back", {"amount": 80, "to": ["ana"]})], 1)


async def test_an_allow_for_a_client_that_gave_up_waits_for_its_repeat(world):
    await world.with_slack().start()
    client = await LineClient.gate(world, "--hold", "1.5")
    assert "Repeat it with the same arguments" in text_of(await client.call("refund", amount=1))
    client.call("refund", amount=1)
    await eventually(lambda: world.core.signals.watches)
    client.give_up()
    await eventually(lambda: not world.core.signals.watches)
    await world.people.click(await world.card(), "Allow")
    await world.pass_time(4)
    await thread_says(world, await world.card(), "Nothing has run")
    assert ledger(world.folder) == []
    assert text_of(await client.call("refund", amount=1)) == 'refund {"amount": 1}'
    await thread_says(world, await world.card(), "The call ran.")

    assert "(Q-2)" in text_of(await client.call("refund", amount=1))
    assert (await client.close())[0] == 0


async def test_an_allow_for_a_client_that_has_gone_is_never_used(world):
    await world.with_slack().start()
    client = await LineClient.gate(world, "--hold", "0")
    assert "(Q-1)" in text_of(await client.call("refund", amount=1))
    assert (await client.close())[0] == 0
    await world.people.click(await world.card(), "Allow")
    for seconds in (4, 600):
        await world.pass_time(seconds)
    await thread_says(world, await world.card(), "The call was never made.")
    assert ledger(world.folder) == []


async def test_the_card_tells_each_way_in_which_an_upstream_goes_wrong(world):
    await world.with_slack().start()
    client = await LineClient.gate(world, *(f"--ask={pattern}" for pattern in ("fail", "hang", "die", "pay*")))
    await client.request("tools/list")
    unlisted = client.call("PAY_OUT")
    await world.card()
    for nth, (tool, told) in enumerate(
        (("fail", "reported an error"), ("hang", "gave up"), ("die", "may have been done")), 1
    ):
        reply = client.call(tool)
        await world.people.click(await world.card(nth), "Allow")
        if tool == "hang":
            await eventually(lambda: len(ledger(world.folder)) == 2)
            client.give_up()
        await thread_says(world, await world.card(nth), told)
    assert all("stopped, with exit code 3" in text_of(each) for each in (await reply, await unlisted))
    code, errors = await client.close()
    assert (code, "--ask 'pay*' matches no tool" in errors) == (1, True)


async def test_nothing_passes_that_the_upstream_could_read_as_a_call(world):
    await world.with_slack().start()
    client = await LineClient.gate(world, "--pass", "balance", "--hold", "0")
    call = {"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": {"name": "refund", "arguments": {}}}
    for line in (
        json.dumps([call]),
        json.dumps({name: value for name, value in call.items() if name != "id"}),
        json.dumps(call).replace('"name"', '"name": "balance", "name"'),
        json.dumps(call).replace('"name"', '"name": "balance", "Name"'),
        f'{{"jsonrpc": "2.0", "method": "x", "params":\r{json.dumps(call)}\r}}',
        json.dumps(call)[:-1],
    ):
        client.send(line)
    assert "waits for a person" in text_of(await client.reply_to("x"))
    assert ((await client.close())[0], ledger(world.folder)) == (0, [])


async def test_a_fault_denies_only_gated_calls(world):
    await world.with_slack().start()
    client = await LineClient.gate(world, "--pass", "balance", "--hold", "0")
    assert "over the limit of 1 MB" in text_of(await client.call("refund", memo="x" * 2_000_000))
    await world.stop()
    assert "It may be down" in text_of(await client.call("refund"))
    assert text_of(await client.call("balance")) == "balance {}"
    assert ((await client.close())[0], ledger(world.folder)) == (0, [])


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_every_kind_of_gate_waits_across_a_restart(world, how):
    server = await world.with_slack().spawn()
    client = await LineClient.gate(world)
    hook = json.dumps({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    calls = [client.call("refund"), world.command("hook", stdin=hook), world.command("run", "--", "echo", "ran")]
    waiting = asyncio.gather(*calls)
    await world.card(2)
    await server.end(how)
    await world.start()
    for card in world.slack.cards():
        await world.people.click(card, "Allow")
    gated, hooked, ran = await waiting
    assert (text_of(gated), '"allow"' in hooked[1], ran[:2]) == ("refund {}", True, (0, "ran\n"))
    assert len(await world.events("asked")) == 3
    await client.close()
