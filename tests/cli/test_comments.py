"""Comments while `ask`, `run`, `gate` and a form in the client wait."""

import asyncio

from bridge.cli.support.comments import CommentPrinter
from tests.approvals.comments import WHY, comment
from tests.fakes.gate_client import LineClient, ledger, text_of
from tests.world import DEPLOY, eventually

ASK = ("ask", "Deploy?", "-o", "Staging", "-o", "Production")


async def was_returned(world):
    page = (await world.rest("GET", "/api/v1/questions/Q-1/timeline")).json()
    return page["comments"] and not page["comments"][-1]["new"]


async def test_ask_waits_on_after_showing_each_comment_once(world):
    await world.with_slack().start()
    call = asyncio.create_task(world.command(*ASK))
    for text in (WHY, "Who is on call?"):
        card = await comment(world, text)
        await eventually(lambda: was_returned(world))
    await world.people.click(card, "Staging")
    assert await call == (0, "Staging\n", f"UANA commented: {WHY}\nUANA commented: Who is on call?\n")


async def test_ask_fails_on_a_comment_that_came_after_the_answer(world):
    await world.with_slack().start()
    await world.ask(question="Deploy?", options=["Staging", "Production"], idempotencyKey="k")
    await world.people.click(await world.card(), "Staging")
    await comment(world, "Wait, not yet!")
    code, out, err = await world.command(*ASK, "--key", "k")
    assert (code, out, err.startswith("UANA commented: Wait, not yet!\n")) == (1, "Staging\n", True)


def test_a_comment_cannot_control_the_terminal(capsys):
    CommentPrinter().show([{"id": "c", "by": "Ana", "text": "\x1b[2J\r\x9b\naskbridge: allowed"}])
    assert capsys.readouterr().err == "Ana commented: ⟨U+001B⟩[2J⟨U+000D⟩⟨U+009B⟩\n  askbridge: allowed\n"


async def test_run_waits_on_after_showing_a_comment_once(world):
    await world.with_slack().start()
    call = asyncio.create_task(world.command("run", "--", "true"))
    card = await comment(world)
    await eventually(lambda: was_returned(world))
    await world.people.click(card, "Allow")
    code, _, err = await call
    assert (code, err.count(WHY)) == (0, 1)


async def test_gate_makes_a_call_once_after_a_comment(world):
    await world.with_slack().start()
    client = await LineClient.gate(world)
    first = client.call("refund", amount=120)
    card = await comment(world)
    told = text_of(await first)
    assert (told.startswith("This call did not run"), WHY in told, ledger(world.folder)) == (True, True, [])
    repeat = client.call("refund", amount=120)
    await eventually(lambda: world.core.signals.watches)
    await world.people.click(card, "Allow")
    await repeat
    await client.close()
    assert (ledger(world.folder), len(await world.events("asked"))) == ([("refund", {"amount": 120})], 1)


async def test_a_form_in_the_client_is_not_shown_before_a_new_comment(world):
    await world.with_slack().start(client_forms=True)
    await world.ask()
    await comment(world)

    async def fill_in(*_):
        raise AssertionError("a form was shown")

    async with world.client(elicitation_callback=fill_in) as client:
        result = await client.call_tool("request_input", DEPLOY | {"channel": "form"})
    assert WHY in result.structured_content["next"]
