"""The Python client: against a real server, and with broken responses."""

import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

import anyio
import httpx
import pytest
import respx
from askbridge_client import AsyncClient, Call, Client, Denied, Refused, Unanswered, Unavailable, steps

from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment, free_port, missing
from tests.world import KEY, eventually

ROOT = Path(__file__).parents[2]
URL = "http://127.0.0.1:1"
OPEN = {"questionId": "q", "ref": "Q-1", "status": "pending", "deliveries": [{"state": "sent"}], "next": ""}


@pytest.fixture(params=[Client, AsyncClient])
def call(request, world):
    """Start a method of either client, as a task."""

    def start(method, *arguments, key_of_agent=KEY, **terms):
        function = getattr(request.param(world.url, key_of_agent), method)
        is_async = request.param is AsyncClient
        return asyncio.create_task(
            function(*arguments, **terms) if is_async else asyncio.to_thread(function, *arguments, **terms)
        )

    return start


@pytest.mark.slow
async def test_a_question_and_an_approval_wait_across_a_kill_with_one_card_each(world, call):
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


async def test_each_ending_with_no_answer_and_each_refusal_says_its_cause(world, call):
    await world.with_slack().start()
    dismissed = call("ask", "Go?")
    await world.people.click(await world.card(), "Dismiss")
    world.slack.fail("chat.postMessage", "not_in_channel")
    endings = [
        (Unanswered, "declined", "dismissed", lambda: dismissed),
        (Unanswered, "unreached", "not_in_channel", lambda: call("ask", "Go?")),
        (Refused, "invalid_argument", "duplicate", lambda: call("ask", "Go?", ["a", "A"])),
        (Refused, "invalid_argument", "as JSON", lambda: call("approve", "t", {"a": Decimal(1)})),
        (Refused, "unauthorized", "ASKBRIDGE_API_KEY", lambda: call("ask", "Go?", key_of_agent="wrong")),
    ]
    for kind, code, words, start in endings:
        with pytest.raises(kind, match=words) as raised:
            await start()
        assert raised.value.code == code
    assert len(await world.events("cancelled")) == 1
    world.url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(Unavailable, match="No server answers"):
        await call("approve", "t", {})


async def test_several_calls_are_cards_at_once_and_are_answered_in_any_order(world, call):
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


async def test_the_decorator_calls_with_the_edited_arguments_or_not_at_all(world):
    await world.with_slack().start()
    client, made = Client(world.url, KEY), []

    class Bank:
        @client.require_approval(reason="A test.")
        async def pay(self, amount, /, *to, memo="none", **more):
            made.append((amount, to, memo, more))

    paying = asyncio.create_task(Bank().pay(120, "ana", fast=True))
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"amount": "80", "to": '["ben"]'})
    await paying
    listed = ["ana"]
    for nth, (given, label, words) in enumerate(((Decimal(5), "Deny", "UANA denied"), (listed, "Allow", "changed")), 1):
        paying = asyncio.create_task(Bank().pay(given))
        assert ("Edit…" in rules.labels(await world.card(nth))) == (given is listed)
        listed.append("eve")
        await world.people.click(await world.card(nth), label)
        with pytest.raises(Denied, match=words):
            await paying
    assert made == [(80, ("ben",), "none", {"fast": True})]
    await eventually(lambda: "never made. The arguments changed" in rules.shown(world.slack.cards()[2]))


async def test_an_edit_that_a_function_cannot_take_is_reported_on_the_card(world):
    await world.with_slack().start()

    @Client(world.url, KEY).require_approval
    def refund(order: int):
        pytest.fail("It ran.")

    refunding = asyncio.create_task(asyncio.to_thread(refund, 1182))
    await world.people.click(card := await world.card(), "Edit…")
    await world.people.submit(entries={"order": "11.5"})
    with pytest.raises(Denied, match="whole number"):
        await refunding
    await eventually(lambda: "never made" in rules.shown(card) and "whole number" in rules.shown(card))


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
def test_a_server_that_lacks_the_route_or_stays_away_is_named():
    respx.post(f"{URL}/api/v1/approvals").respond(404, json={"code": "not_found", "message": "Not Found"})
    with pytest.raises(Refused, match=f"404 from {URL}"):
        Client(URL, KEY).approve("t", {})
    respx.post(f"{URL}/api/v1/questions").respond(json=OPEN)
    respx.route(path__startswith="/api/v1/questions/q").respond(
        503, json={"code": "unavailable", "message": "It is full."}
    )
    with pytest.raises(Unavailable, match="It is full"):
        Client(URL, KEY, patience=0).ask("Go?")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
async def test_the_example_runs_where_only_the_client_is_installed_and_ctrl_c_withdraws(world, source):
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


async def test_a_grant_for_a_method_does_not_cover_its_namesake_and_an_int_stays_whole(world):
    await world.with_slack().start()
    guarded = AsyncClient(world.url, KEY).require_approval(session="s")

    class Drafts:
        @guarded
        async def delete(self, number: int):
            return number

    class Orders:
        @guarded
        async def delete(self, number: int):
            return number

    drafts = Drafts()
    first = asyncio.create_task(drafts.delete(1))
    await world.people.click(await world.card(), "Allow for this session")
    assert (await first, await drafts.delete(1)) == (1, 1)
    other = asyncio.create_task(Orders().delete(1))
    assert "Orders.delete" in rules.shown(await world.card(1))
    await world.people.click(await world.card(1), "Edit…")
    await world.people.submit(entries={"number": "1.5"})
    with pytest.raises(Denied, match="whole number"):
        await other


@pytest.mark.parametrize("term", ["call_id", "hold_seconds", "idempotency_key"])
def test_a_term_that_the_client_sets_itself_is_refused(term):
    with pytest.raises(Refused, match=term):
        Client(URL, KEY).require_approval(**{term: 1})(lambda: None)()


class Account:
    def __init__(self, name):
        self.name, self.api_key, self.refunded = name, f"sk_{name}_secret", []

    async def refund(self, amount):
        self.refunded.append(amount)


def refunds_of(guard, how, accounts):
    """The same method of each account, behind an approval."""

    def closure(account):
        async def refund(amount):
            await account.refund(amount)

        return guard(refund)

    method = guard(Account.refund)
    ways = {
        "method": lambda account: partial(method, account),
        "bound": lambda account: guard(account.refund),
        "partial": lambda account: guard(partial(Account.refund, account)),
        "closure": closure,
    }
    return [ways[how](account) for account in accounts]


@pytest.mark.parametrize("how", ["method", "bound", "partial", "closure"])
async def test_a_grant_on_the_test_account_does_not_serve_the_live_one(world, how):
    await world.with_slack().start()
    test, live = Account("test"), Account("live")
    on_test, on_live = refunds_of(AsyncClient(world.url, KEY).require_approval(session="s"), how, (test, live))
    first = asyncio.create_task(on_test(12))
    await world.people.click(await world.card(), "Allow for this session")
    await asyncio.gather(first, on_test(12))
    second = asyncio.create_task(on_live(12))
    await world.people.click(await world.card(1), "Deny")
    with pytest.raises(Denied):
        await second
    assert (test.refunded, live.refunded) == ([12, 12], [])
    asked = [event["question"] for event in await world.events("asked")]
    assert asked[0] != asked[1]
    assert how == "closure" or "Account(name='live')" in asked[1]
    assert "secret" not in rules.shown(await world.card(1))


async def test_an_argument_that_its_repr_does_not_show_gets_no_grant(world):
    await world.with_slack().start()

    @AsyncClient(world.url, KEY).require_approval(session="s")
    async def close(account):
        pytest.fail("It ran.")

    closing = asyncio.create_task(close(Account("live")))
    assert not any(label.startswith("Allow for") for label in rules.labels(await world.card()))
    closing.cancel()
    await asyncio.wait([closing])


@dataclass
class Bank:
    name: str = "acme"
    api_key: str = "sk_live_1234"
    base_url: str = "https://acme:hunter2@bank.test/v1?key=5678"
    sandbox: bool = True

    async def pay(this, amount, through=None):
        return this.sandbox


async def test_a_card_has_none_of_an_objects_secrets(world):
    await world.with_slack().start()
    paying = asyncio.create_task(AsyncClient(world.url, KEY).require_approval(Bank.pay)(Bank(), 12, Bank(base_url="")))
    card = await world.card()
    assert "Bank(name='acme', base_url='https://…@bank.test/v1?…', sandbox=True)" in rules.shown(card)
    assert not any(secret in rules.shown(card) for secret in ("sk_live", "hunter2", "5678"))
    await world.people.click(card, "Allow")
    assert await paying


async def test_an_object_that_changes_keeps_neither_its_allow_nor_its_grant(world):
    await world.with_slack().start()
    bank, pay = Bank(), AsyncClient(world.url, KEY).require_approval(session="s")(Bank.pay)
    paying = asyncio.create_task(pay(bank, 12))
    card, bank.sandbox = await world.card(), False
    await world.people.click(card, "Allow for this session")
    with pytest.raises(Denied, match="object changed"):
        await paying
    bank.sandbox, bank.api_key = True, "sk_live_other"
    paying = asyncio.create_task(pay(bank, 12))
    await world.people.click(await world.card(1), "Deny")
    with pytest.raises(Denied):
        await paying
