"""Comments and messages in the Python client."""

import asyncio

import httpx
import pytest
import respx
from askbridge_client import AsyncClient, Call, Client, Denied, Refused, Unanswered

from tests.approvals.comments import WHY, comment
from tests.client.test_client import OPEN, URL
from tests.fakes import slack_rules as rules
from tests.world import KEY, eventually

WHERE = ("Where to?", ["Staging", "Production"])
REFUND = ("refund", {"amount": 120})
COMMENT = {"id": "c_1", "text": "Why?", "by": "Ana", "via": "slack", "at": "now", "new": True}


def logged(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "askbridge_client"]


async def test_notify_sends_a_notice(world, call):
    await world.with_slack().start()
    assert (await call("notify", "The release is out")).ref == "Q-1"
    assert "The release is out" in rules.shown(await world.card())


async def test_a_message_with_no_thread_to_go_in_is_unreached(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    await world.ask()
    await world.settle()
    with pytest.raises(Unanswered, match="Nobody was reached"):
        await AsyncClient(world.url, KEY).notify("Hello", question="Q-1")


@pytest.mark.parametrize(("asked", "label"), [(("ask", *WHERE), "Staging"), (("approve", *REFUND), "Allow")])
async def test_a_plain_call_waits_on_after_logging_a_comment_once(world, call, caplog, asked, label):
    await world.with_slack().start()
    waiting = call(*asked)
    card = await comment(world)
    await eventually(lambda: logged(caplog) and world.core.signals.watches)
    await world.people.click(card, label)
    assert await waiting
    assert logged(caplog) == [f"UANA commented on Q-1: {WHY}"]


@respx.mock
def test_a_comment_that_comes_with_the_outcome_is_logged_with_no_control_codes(caplog):
    denied = OPEN | {"decision": "deny", "comments": [COMMENT | {"text": "\x1b[2J\u202e\nERROR"}]}
    respx.post(f"{URL}/api/v1/approvals").respond(json=denied)
    Client(URL, KEY).approve(*REFUND)
    assert logged(caplog) == ["Ana commented on Q-1: ⟨U+001B⟩[2J⟨U+202E⟩\n  ERROR"]


@respx.mock
def test_the_comments_of_a_grant_are_not_logged_at_each_use(caplog):
    granted = OPEN | {"decision": "allow", "answer": {}, "input": {}, "grantId": "q", "comments": [COMMENT]}
    respx.post(f"{URL}/api/v1/approvals").respond(json=granted)
    Client(URL, KEY).approve(*REFUND)
    assert logged(caplog) == []


@respx.mock
def test_a_comment_that_was_passed_on_does_not_shorten_later_waits():
    commented = OPEN | {"comments": [COMMENT]}
    respx.post(f"{URL}/api/v1/questions").respond(json=commented)
    reads = respx.get(f"{URL}/api/v1/questions/q")
    reads.side_effect = [httpx.Response(200, json=body) for body in (commented, commented | {"status": "expired"})]
    with pytest.raises(Unanswered):
        Client(URL, KEY).ask("Go?")
    assert [each.request.url.params.get("wait") for each in reads.calls] == [None, "25"]


async def test_on_comment_can_reply(world):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)

    async def reply(said):
        await client.notify(f"{said.by}, it is cheaper", question=said.question_id)

    waiting = asyncio.create_task(client.ask(*WHERE, on_comment=reply))
    card = await comment(world)
    await eventually(lambda: any("UANA, it is cheaper" in rules.shown(note) for note in world.slack.thread(card)))
    await world.people.click(card, "Staging")
    assert (await waiting).value == "Staging"


async def test_on_comment_can_take_a_comment_as_the_answer(world):
    await world.with_slack().start()
    client = Client(world.url, KEY)
    waiting = asyncio.create_task(asyncio.to_thread(client.ask, *WHERE, on_comment=client.take_as_answer))
    await comment(world, "Use the canary cluster")
    answer = await waiting
    assert (answer.text, answer.value, answer.by) == ("Use the canary cluster", None, "UANA")


@respx.mock
def test_a_blocking_call_refuses_an_async_on_comment():
    respx.post(f"{URL}/api/v1/approvals").respond(json=OPEN | {"decision": "deny", "comments": [COMMENT]})
    with pytest.raises(Refused, match="AsyncClient"):
        Client(URL, KEY).approve(*REFUND, call_id="c", on_comment=AsyncClient(URL, KEY).take_as_answer)


async def test_a_comment_on_one_call_interrupts_the_others_of_its_conversation(world):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)
    calls = [Call("refund", {"order": n}, terms={"conversation": "c1"}) for n in range(2)]
    waiting = asyncio.create_task(client.approve_all(calls))
    await comment(world, nth=1)
    told = [(each.interrupted, WHY in each.message) for each in await waiting]
    assert told == [(True, False), (True, True)]
    for card in world.slack.cards():
        await world.people.click(card, "Allow")
    assert (all(await client.approve_all(calls)), len(await world.events("asked"))) == (True, 2)


async def test_a_decorated_function_with_a_conversation_runs_once_after_a_comment(world):
    await world.with_slack().start()
    made = []

    @Client(world.url, KEY).require_approval(conversation="c1")
    async def refund(amount):
        made.append(amount)

    first = asyncio.create_task(refund(120))
    card = await comment(world)
    with pytest.raises(Denied, match="did not run") as raised:
        await first
    await world.people.click(card, "Allow")
    await refund(120)
    assert (raised.value.code, made, len(await world.events("asked"))) == ("comment", [120], 1)


async def test_a_refused_take_as_answer_goes_on_to_the_newer_comment(world):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)

    async def take(said):
        if said.text == "Use the canary":
            await comment(world, "The one in Europe")
        await client.take_as_answer(said)

    waiting = asyncio.create_task(client.ask(*WHERE, on_comment=take))
    await comment(world, "Use the canary")
    assert (await waiting).text == "The one in Europe"


async def test_the_older_of_two_comments_that_come_together_is_not_taken(world):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)

    async def take(said):
        if said.text != WHY:
            await client.take_as_answer(said)
            return
        await comment(world, "Use the canary")
        await comment(world, "The one in Europe")

    waiting = asyncio.create_task(client.ask(*WHERE, on_comment=take))
    await comment(world)
    assert (await waiting).text == "The one in Europe"


async def test_a_refused_take_as_answer_is_raised_if_no_comment_is_newer(world):
    await world.with_slack().start()
    client = AsyncClient(world.url, KEY)
    waiting = asyncio.create_task(client.ask(*WHERE, irreversible=True, on_comment=client.take_as_answer))
    await comment(world, "Use the canary")
    with pytest.raises(Refused, match="own choice"):
        await waiting


async def test_a_repeat_does_not_log_a_comment_again(world, call, caplog):
    await world.with_slack().start()
    first = call("approve", *REFUND, conversation="c1")
    card = await comment(world)
    await first
    await world.people.click(card, "Allow")
    assert await call("approve", *REFUND, conversation="c1")
    assert len(logged(caplog)) == 1


def test_notify_refuses_an_empty_question():
    with pytest.raises(Refused, match="empty"):
        Client(URL, KEY).notify("Because", question="")
