"""The adapters, in the real frameworks, with a scripted model that asks for three refunds in one turn."""

import asyncio
import json
from pathlib import Path

import pytest
from aiohttp import web

from tests.approvals import near_misses
from tests.approvals.comments import WHY, comment
from tests.client.test_rules import BY_ORDER
from tests.fakes import slack_rules as rules
from tests.fakes.machine import missing
from tests.world import KEY, eventually

pytestmark = pytest.mark.frameworks

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".tools/frameworks/bin/python"
CALLS = [(f"call_{n}", json.dumps({"order": n, "amount": 120})) for n in range(3)]
RESULTS = ("function_call_output", "mcp_approval_response")
AGENT = Path(__file__).with_name("agent.py")


@pytest.fixture
def calls():
    """What the model asks for. A test may put others in their place."""
    return list(CALLS)


@pytest.fixture
def repeats():
    """Gets an item if the model should make its calls again, under new ids, when it is first told of them."""
    return []


@pytest.fixture
async def model(calls, repeats):
    """Gives its address, and a list that gets what it is told after the calls."""
    told = []

    async def answer(request):
        body = await request.json()
        history = body.get("messages") or body["input"]
        is_done = any(item.get("role") == "tool" or item.get("type") in RESULTS for item in history)
        told[:] = [json.dumps(history, ensure_ascii=False)] * is_done
        if is_done and repeats:
            repeats.clear()
            calls[:] = [(f"{id_}_again", arguments) for id_, arguments in calls]
            is_done = False
        if "messages" in body:
            asked = [
                {"id": id_, "type": "function", "function": {"name": "refund", "arguments": a}} for id_, a in calls
            ]
            message = {
                "role": "assistant",
                **({"content": "Done."} if is_done else {"content": None, "tool_calls": asked}),
            }
            choice = {"index": 0, "message": message, "finish_reason": "stop" if is_done else "tool_calls"}
            return web.json_response(
                {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
            )
        text = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
        text["content"] = [{"type": "output_text", "text": "Done.", "annotations": []}]
        asked = [
            {"type": "function_call", "id": id_, "call_id": id_, "name": "refund", "arguments": a} for id_, a in calls
        ]
        for tool in body["tools"]:
            if tool["type"] == "mcp":
                request = {"type": "mcp_approval_request", "id": f"r_{tool['server_label']}", "name": "refund"}
                asked.append(request | {"server_label": tool["server_label"], "arguments": '{"amount": 12}'})
        return web.json_response(
            {"id": "r", "object": "response", "model": "m", "output": [text] if is_done else asked}
        )

    runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1", told
    await runner.cleanup()


@pytest.fixture
async def start(world, model):
    if not PYTHON.exists():
        missing("the frameworks' environment, which `make test-frameworks` builds")
    await world.with_slack().start()
    env = {"ASKBRIDGE_URL": world.url, "ASKBRIDGE_API_KEY": KEY, "HOME": str(world.folder), "PYTHONUNBUFFERED": "1"}
    env |= {"OPENAI_BASE_URL": model[0], "OPENAI_API_KEY": "dummy", "PYTHONPATH": str(ROOT / "client/src")}
    env |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
    processes = []

    async def run(example, *arguments, cards):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        program = example if isinstance(example, Path) else ROOT / f"examples/client/with_{example}.py"
        command = (PYTHON, program, *arguments)
        process = await asyncio.create_subprocess_exec(*command, env=env, cwd=world.folder, **pipes)
        processes.append(process)
        is_waiting = lambda: len(world.slack.cards()) == cards and world.core.signals.watches  # noqa: E731
        await eventually(lambda: is_waiting() or process.returncode is not None, 120)
        assert process.returncode is None, (await process.communicate())[0].decode()
        return process

    yield run
    for process in processes:
        if process.returncode is None:
            process.kill()
        await process.wait()


def card_of(world, order):
    return next(card for card in reversed(world.slack.cards()) if f"order: {order}" in rules.shown(card))


@pytest.mark.parametrize(
    ("program", "takes_edits"),
    [
        (("langchain", "batched"), True),
        (("langchain", "per_call"), True),
        (("langchain", "batched", "approve", "reject"), False),
        (("langchain", "per_call", "approve", "reject"), False),
        (("openai_agents",), False),
        (("pydantic_ai",), True),
    ],
    ids=str,
)
async def test_each_of_three_calls_has_its_own_ending(world, model, start, program, takes_edits):
    process = await start(*program, cards=3)
    assert ("Edit…" in rules.labels(card_of(world, 2))) == takes_edits
    await world.people.click(card_of(world, 2), "Edit…" if takes_edits else "Allow")
    if takes_edits:
        await world.people.submit(entries={"amount": "80"})
    await world.people.click(card_of(world, 1), "Other…")
    await world.people.submit("It was refunded last week")
    await world.settle()
    await eventually(lambda: "Take back" not in rules.labels(card_of(world, 2)))  # an hour later it would be too late
    await world.pass_time(3_601)
    output = (await process.communicate())[0].decode()
    assert [line for line in output.split("\n") if line.startswith(("Refunded", "Done"))] == [
        f"Refunded {80 if takes_edits else 120} for order 2",
        "Done.",
    ], output
    (told,) = model[1]
    assert ("refunded last week" in told, "Nobody answered" in told, "80" in told) == (True, True, takes_edits)
    assert len(await world.events("asked")) == 3


@pytest.mark.parametrize(
    "program", [("langchain", "batched"), ("langchain", "per_call"), ("openai_agents",), ("pydantic_ai",)], ids=str
)
async def test_an_allow_lasts_exactly_as_long_as_its_checkpoint(world, start, program):
    process = await start(*program, cards=3)
    if program[0] == "langchain":
        await world.people.click(card_of(world, 0), "Allow")
        process.kill()
        await eventually(lambda: not world.core.signals.watches)
        process = await start(*program, cards=3)
    for card in [card for card in world.slack.cards() if "Allow" in rules.labels(card)]:
        await world.people.click(card, "Allow")
    assert ((await process.communicate())[0].count(b"Refunded"), len(await world.events("asked"))) == (3, 3)
    (world.folder / "checkpoints.db").unlink(missing_ok=True)
    await start(*program, cards=6)  # the model uses the same call ids again


@pytest.mark.parametrize("mode", ["batched", "per_call"])
async def test_an_allow_serves_a_named_checkpoint_once(world, start, mode):
    process = await start(Path(__file__).with_name("replaying.py"), mode, cards=3)
    for nth in range(6):
        await world.people.click(await world.card(nth), "Allow" if nth < 3 else "Deny")
    output = (await process.communicate())[0].decode()
    assert (process.returncode, output.count("Refunded order"), len(await world.events("asked"))) == (0, 3, 6), output


@pytest.mark.parametrize(
    "program", [("langchain", "batched"), ("langchain", "per_call"), ("openai_agents",), ("pydantic_ai",)], ids=str
)
async def test_calls_that_are_repeated_after_a_comment_run_once(world, model, repeats, start, program):
    repeats.append(True)
    process = await start(*program, cards=3)
    await comment(world, nth=1)
    (told,) = await eventually(lambda: list(model[1]))
    assert (told.count("This call did not run"), told.count(WHY)) == (3, 1), told
    for card in world.slack.cards():
        await world.people.click(card, "Allow")
    output = (await process.communicate())[0].decode()
    assert (output.count("Refunded"), len(await world.events("asked"))) == (3, 3), output


async def test_a_tool_that_cannot_be_rejected_waits_on_after_a_comment(world, start, calls):
    del calls[1:]
    process = await start("langchain", "batched", "approve", cards=1)
    card = await comment(world)
    await process.stdout.readuntil(WHY.encode())
    await world.people.click(card, "Allow")
    assert (await process.communicate())[0].count(b"Refunded") == 1


async def received(process):
    """What the tool got, each time that it ran."""
    output = (await process.communicate())[0].decode()
    assert process.returncode == 0, output
    return [json.loads(line.removeprefix("Got ")) for line in output.split("\n") if line.startswith("Got ")]


@pytest.mark.parametrize("framework", ["pydantic_ai", "batched", "per_call", "openai_agents"])
async def test_the_card_shows_what_the_tool_will_get(world, start, calls, framework):
    calls[:] = [("call_0", '{"amount": 73}')]
    process = await start(AGENT, framework, "in_cents", cards=1)
    card = await world.card()
    assert 'amount: 7300\ncurrency: "EUR"' in rules.shown(card)
    assert "Edit…" not in rules.labels(card)  # an edit to 8000 would run as 800000
    await world.people.click(card, "Allow")
    assert await received(process) == [{"amount": 7300, "currency": "EUR"}]


@pytest.mark.parametrize(
    ("framework", "typed"),
    [
        *(("per_call", typed) for typed in ("1.5", "900")),
        *(("batched", typed) for typed in ("1.5", "900")),
        *(("pydantic_ai", typed) for typed in ("1.5", "900")),
        ("own_loop", "1.5"),
    ],
)
async def test_an_edit_that_the_tool_would_refuse_or_change_is_a_rejection(
    world, model, start, calls, framework, typed
):
    calls[:] = [("call_0", '{"amount": 73}')]
    process = await start(AGENT, framework, "capped", cards=1)
    card = await world.card()
    await world.people.click(card, "Edit…")
    await world.people.submit(entries={"amount": typed})
    assert await received(process) == []
    assert "This call did not run: the edit could not be used" in model[1][0]
    await eventually(lambda: "The call was never made" in rules.shown(card))


@pytest.mark.parametrize("framework", ["pydantic_ai", "per_call", "own_loop"])
async def test_an_edit_that_fits_runs_as_typed(world, start, calls, framework):
    calls[:] = [("call_0", '{"amount": 73}')]
    process = await start(AGENT, framework, "capped", cards=1)
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"amount": "80"})
    assert await received(process) == [{"amount": 80, "currency": "EUR"}]


@pytest.mark.parametrize("framework", ["pydantic_ai", "per_call", "openai_agents"])
async def test_a_field_that_its_model_leaves_out_of_a_dump_is_on_the_card(world, start, calls, framework):
    payment = {"amount": 1, "to": "mallory"}
    calls[:] = [("call_0", json.dumps(payment if framework == "pydantic_ai" else {"payment": payment}))]
    process = await start(AGENT, framework, "hidden", cards=1)
    card = await world.card()
    assert "mallory" in rules.shown(card)
    await world.people.click(card, "Allow")
    assert await received(process) == [payment]


async def test_a_validator_beside_an_injected_argument_shows_on_the_card(world, start, calls):
    calls[:] = [("call_0", '{"amount": 73}')]
    process = await start(AGENT, "per_call", "injected", cards=1)
    card = await world.card()
    assert ("amount: 7300" in rules.shown(card), "Edit…" in rules.labels(card)) == (True, False)
    await world.people.click(card, "Allow")
    assert await received(process) == [{"amount": 7300}]


async def test_two_hosted_servers_with_one_tool_name_are_two_calls(world, start, calls):
    calls.clear()
    process = await start(AGENT, "openai_agents", "hosted", cards=2)
    test, live = await world.card(0), await world.card(1)
    assert ("Allow refund on bank-test?" in rules.shown(test), "on bank-live?" in rules.shown(live)) == (True, True)
    await world.people.click(test, "Allow for this session")
    await world.settle()
    await world.people.click(live, "Deny")
    await received(process)
    assert await world.events("grant_used") == []


@pytest.mark.parametrize("framework", ["pydantic_ai", "batched", "per_call", "openai_agents"])
async def test_calls_that_differ_share_no_card_allow_or_grant(world, start, calls, framework):
    inputs = near_misses.inputs(seed=1, count=20, exact_numbers=False)
    calls[:] = [(f"call_{n}", f'{{"given": {text}}}') for n, text in enumerate(inputs)]
    process = await start(AGENT, framework, "anything", cards=len(inputs))
    await near_misses.assert_nothing_is_shared(world, len(inputs))
    assert len(await received(process)) == len(inputs)


@pytest.mark.parametrize("program", [("langchain", "batched"), ("openai_agents",), ("pydantic_ai",)], ids=str)
async def test_rules_decide_two_of_three_calls(world, model, start, program):
    (world.folder / "team.toml").write_text(BY_ORDER)
    await world.restart(team_file=world.folder / "team.toml")
    process = await start(*program, cards=1)
    await world.people.click(card_of(world, 2), "Allow")
    await process.communicate()
    assert (process.returncode, "It was paid back." in model[1][0]) == (0, True)
