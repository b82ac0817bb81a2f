"""The Python client: against a real server, and with broken responses."""

import asyncio
import os
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import anyio
import httpx
import pytest
import respx
from askbridge_client import AsyncClient, Call, Client, Refused, Unanswered, Unavailable, steps

from tests.fakes.machine import clean_environment, free_port, missing
from tests.world import KEY, eventually

ROOT = Path(__file__).parents[2]
URL = "http://127.0.0.1:1"
OPEN = {"questionId": "q", "ref": "Q-1", "status": "pending", "deliveries": [{"state": "sent"}], "next": ""}


@pytest.mark.slow
async def test_waits_survive_a_kill_with_one_card_each(world, call):
    server = await world.with_slack().spawn()
    (world.folder / "a.log").write_text("A line")
    fields = [{"name": "amount", "type": "number", "default": 120}]
    asked = call("ask", "Refund?", ["Yes"], fields=fields, allow_text=False, attachments=[world.folder / "a.log"])
    await eventually(lambda: world.slack.cards() and world.slack.files_in(world.slack.cards()[0]))
    approval = call("approve", "refund", {"amount": 120}, editable=True)
    await world.card(1)
    await server.end()
    await world.start()
    for card in world.slack.cards():
        await world.people.click(card, "Edit…")
        await world.people.submit(entries={"amount": "80"})
    answer, approval = await asked, await approval
    assert (answer.value, answer.fields, answer.edited, answer.by_a_person) == ("Yes", {"amount": 80}, ["amount"], True)
    assert (bool(approval), approval.input, len(await world.events("asked"))) == (True, {"amount": 80}, 2)


async def code_of(error, words, task):
    with pytest.raises(error, match=words) as raised:
        await task
    return raised.value.code


async def test_a_dismissal_is_unanswered(world, call):
    await world.with_slack().start()
    dismissed = call("ask", "Go?")
    await world.people.click(await world.card(), "Dismiss")
    assert await code_of(Unanswered, "dismissed", dismissed) == "declined"
    assert await world.events("cancelled") == []


async def test_a_question_that_reaches_nobody_is_withdrawn(world, call):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    assert await code_of(Unanswered, "not_in_channel", call("ask", "Go?")) == "unreached"
    assert len(await world.events("cancelled")) == 1


async def test_the_servers_refusal_says_its_cause(world, call):
    await world.start()
    assert await code_of(Refused, "duplicate", call("ask", "Go?", ["a", "A"])) == "invalid_argument"


async def test_input_that_is_not_json_is_refused(world, call):
    await world.start()
    assert await code_of(Refused, "as JSON", call("approve", "t", {"a": Decimal(1)})) == "invalid_argument"


async def test_a_wrong_key_names_its_setting(world, call):
    await world.start()
    assert await code_of(Refused, "ASKBRIDGE_API_KEY", call("ask", "Go?", key_of_agent="wrong")) == "unauthorized"


async def test_no_server_is_unavailable(world, call):
    world.url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(Unavailable, match="No server answers"):
        await call("approve", "t", {})


async def test_several_calls_are_answered_in_any_order(world, call):
    await world.with_slack().start()
    waiting = call("approve_all", [Call("refund", {"order": n}) for n in range(3)])
    for nth, label in ((2, "Allow"), (0, "Deny"), (1, "Allow")):
        await world.people.click(await world.card(nth), label)
    assert [(bool(each), each.input) for each in await waiting] == [
        (False, None),
        (True, {"order": 1}),
        (True, {"order": 2}),
    ]


@pytest.mark.parametrize("key", [None, "deploy-1"])
async def test_a_cancelled_wait_withdraws_its_question_unless_it_has_a_key(world, key):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)
    async with anyio.create_task_group() as group:
        group.start_soon(lambda: client.ask("Go?", key=key))
        group.start_soon(lambda: client.approve("t", {}, call_id=key))
        await eventually(lambda: len(world.core.signals.watches) == 2)
        group.cancel_scope.cancel()
    assert len(await world.events("cancelled")) == (0 if key else 2)


@respx.mock
def test_broken_responses_are_retried_under_one_key(monkeypatch):
    monkeypatch.setattr(steps, "RETRY_SECONDS", 0.01)
    broken = [httpx.Response(502, text="Bad Gateway"), httpx.ReadError("cut"), httpx.Response(200, text='{"stat')]
    posts = respx.post(f"{URL}/api/v1/approvals")
    allowed = OPEN | {"decision": "allow", "answer": {}}  # with no input, so it is no decision
    pending, denied = (OPEN | {"decision": decision, "message": "No."} for decision in ("pending", "deny"))
    later = [httpx.ConnectError("down"), *broken, *(httpx.Response(200, json=body) for body in ([], allowed, denied))]
    posts.side_effect = [*broken, httpx.Response(200, json=pending), *later]
    assert not Client(URL, KEY).approve("t", {})
    assert (len({call.request.content.split(b'"callId"')[1][:40] for call in posts.calls}), posts.call_count) == (1, 11)


@respx.mock
def test_a_server_that_lacks_the_route_is_named():
    respx.post(f"{URL}/api/v1/approvals").respond(404, json={"code": "not_found", "message": "Not Found"})
    with pytest.raises(Refused, match=f"404 from {URL}"):
        Client(URL, KEY).approve("t", {})


@respx.mock
def test_a_server_that_stays_away_is_named():
    respx.post(f"{URL}/api/v1/questions").respond(json=OPEN)
    respx.route(path__startswith="/api/v1/questions/q").respond(
        503, json={"code": "unavailable", "message": "It is full."}
    )
    with pytest.raises(Unavailable, match="It is full"):
        Client(URL, KEY, patience=0).ask("Go?")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
async def test_the_example_runs_where_only_the_client_is_installed(world, source):
    pip, site = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"], world.folder / "site"
    if source == "wheel":
        subprocess.run(
            [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", world.folder, ROOT / "client"], check=True
        )
    elif not (ROOT / ".git").exists():
        missing("a git checkout")
    what = next(world.folder.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}#subdirectory=client"
    subprocess.run([*pip, "install", "--no-deps", "--no-build-isolation", "--target", site, what], check=True)
    needs = [
        line for line in next(site.glob("*.dist-info/METADATA")).read_text().split("\n") if "Requires-Dist" in line
    ]
    assert (needs, (site / "askbridge_client/py.typed").exists()) == (["Requires-Dist: httpx>=0.27"], True)

    await world.with_slack().start()
    # The libraries come from this environment. -S leaves out the hook that would lead back to the checkout.
    path = os.pathsep.join([str(site), *(each for each in sys.path if each.endswith("site-packages"))])
    env = clean_environment(ASKBRIDGE_URL=world.url, ASKBRIDGE_API_KEY=KEY, PYTHONPATH=path)
    command, pipes = (
        (sys.executable, "-S", ROOT / "examples/client/plain.py"),
        {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE},
    )
    example = await asyncio.create_subprocess_exec(*command, env=env, cwd=world.folder, **pipes)
    await world.people.click(await world.card(), "1182")
    if source == "wheel":
        await world.people.click(await world.card(1), "Allow")
        assert (await example.communicate())[0] == b"Refunded 120 for order 1182\n"
    else:
        await world.card(1)
        example.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in (await example.communicate())[1]
        assert "was stopped" in await world.settled(await world.card(1))
