"""`askbridge ask`: what it sends, and how it waits."""

import asyncio
import json

import pytest

from bridge.cli.support import ask_context
from tests.fakes import slack_rules as rules
from tests.world import eventually

pytestmark = pytest.mark.slow


LONG_LOG = "a long line of a log\n" * 9_000 + "-    check(*user*)"
ASK_FROM_STDIN = ("ask", "Go?", "--context-file", "-")


async def test_ask_waits_across_a_restart(world):
    server = await world.with_slack().spawn()
    call = asyncio.create_task(
        world.command_process("ask", "Deploy?", "-o", "Yes", "-o", "No", "--context-file", "-", stdin="The plan")
    )
    card = await world.card()
    await server.end()
    await world.spawn()
    await world.people.click(card, "Yes")
    assert (await call, "The plan" in rules.shown(card)) == ((0, "Yes\n", ""), True)


async def test_each_run_asks_anew(world):
    await world.with_slack().start()
    for nth in range(2):
        call = asyncio.create_task(world.command("ask", "Deploy?", "-o", "Yes", "--json"))
        await world.people.click(await world.card(nth), "Yes")
        assert json.loads((await call)[1])["ref"] == f"Q-{nth + 1}"


async def test_sigterm_withdraws_the_question(world):
    await world.with_slack().start()
    stopped = await world.launch("ask", "Deploy?")
    await eventually(lambda: len(world.core.signals.watches) == 1)
    stopped.terminate()
    assert "Withdrawn" in await world.settled(await world.card())
    await stopped.communicate()


async def test_the_servers_refusal_is_printed(world):
    await world.start()
    assert "duplicate" in (await world.command("ask", "Deploy?", "-o", "Yes", "-o", "yes"))[2]


async def test_a_relayed_answer_is_marked(world):
    await world.with_slack().start()
    call = asyncio.create_task(world.command("ask", "Deploy?", "-o", "Yes", "-o", "No"))
    await world.card()
    await world.call("submit_answer", questionId="Q-1", answer="Yes")
    code, out, err = await call
    assert (code, out, "relayed by the agent `default`" in err) == (0, "Yes\n", True)


async def test_allow_relay_false_forbids_relays(world):
    await world.start()
    asked = await world.ask(allowRelay=False)
    relayed = await world.call("submit_answer", questionId="Q-1", answer="Staging")
    assert (asked["relayAllowed"], relayed["code"]) == (False, "relay_not_allowed")


async def test_allow_relay_false_forbids_defaults(world):
    await world.start()
    refused = await world.ask(allowRelay=False, defaultOption="staging", expiresInSeconds=5)
    assert "allowRelay" in refused["message"]


@pytest.mark.parametrize(
    ("name", "flags", "starts"),
    [
        ("a.log", {}, "```text\n**0**\n"),
        ("a.md", {}, "**0**\n"),
        ("a.log", {"markdown": True}, "**0**\n"),
        ("a.md", {"markdown": False}, "```text\n"),
        ("a.log", {"tail": 2}, "This is only the end. Left out before it: 98 of 100 lines.\n\n```text\n**98**\n"),
    ],
)
def test_a_file_is_plain_text_unless_it_is_markdown(tmp_path, name, flags, starts):
    (tmp_path / name).write_text("".join(f"**{n}**\n" for n in range(100)))
    assert ask_context.read(None, tmp_path / name, **{"markdown": None, "tail": None} | flags).startswith(starts)


async def test_a_long_log_is_refused_with_the_flag_that_shortens_it(world):
    await world.with_email().start()
    code, _, error = await world.command(*ASK_FROM_STDIN, stdin=LONG_LOG)
    assert (code, "--tail" in error) == (2, True)


async def test_tail_sends_the_end_of_a_long_log(world):
    await world.with_email().start()
    command = asyncio.create_task(world.command(*ASK_FROM_STDIN, "--tail", "5000", stdin=LONG_LOG))
    link = (await world.mail()).link("Write an answer")
    page = (await world.http.get(link)).text
    assert ("This is only the end" in page, "-    check(*user*)</pre>" in page) == (True, True)
    await world.press(link, text="Yes")
    assert (await command)[0] == 0
