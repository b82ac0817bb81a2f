"""`askbridge ask … && ./deploy` must not deploy on a no."""

import asyncio
import json

import pytest

from channels.text import yes_no
from tests.fakes.machine import free_port

ASK = ("ask", "Deploy?", "-o", "Yes", "-o", "No")


@pytest.mark.parametrize(
    ("flags", "answer", "code"),
    [
        (("-o", "Yes", "-o", "No"), "No", 1),
        (("-o", "Yes", "-o", "No"), "not today", 1),
        (("-o", "Yes", "-o", "No", "--require", "No"), "No", 0),
        (("-o", "Ship", "-o", "Hold", "--veto", "Hold"), "Hold", 1),
        (("-o", "Ship", "-o", "Hold"), "Hold", 0),
    ],
)
async def test_a_no_or_a_veto_is_printed_with_exit_code_1(world, flags, answer, code):
    await world.with_slack().start()
    call = asyncio.create_task(world.command("ask", "Deploy?", *flags))
    await world.people.click(await world.card(), answer if answer in flags else "Other…")
    if answer not in flags:
        await world.people.submit(answer)
    assert (await call)[:2] == (code, f"{answer}\n")


@pytest.mark.parametrize(
    ("labels", "refusals"),
    [
        (["NO", "yes"], ["NO"]),
        (["Approve", "Reject"], ["Reject"]),
        (["Allow", "Deny"], ["Deny"]),
        (["Accept", "Decline"], ["Decline"]),
        (["Ja", "Nein"], ["Nein"]),
        (["Sí", "No"], ["No"]),
        (["✅ Yes, deploy", "❌ No, wait"], ["❌ No, wait"]),
        (["Go", "No-go"], ["No-go"]),
        (["Yes", "No", "Later"], ["No"]),
        (["Deploy", "No"], ["No"]),
        (["Full cache", "No cache"], []),
        (["Restart", "Stop"], []),
    ],
)
def test_the_no_of_a_pair(labels, refusals):
    assert yes_no.refusals(labels) == refusals


@pytest.mark.parametrize(("label", "code", "status"), [("Yes", 0, "answered"), ("Dismiss", 1, "declined")])
async def test_the_exit_code_tells_the_ending(world, label, code, status):
    await world.with_slack().start()
    call = asyncio.create_task(world.command("ask", "Deploy?", "-o", "Yes", "--json"))
    await world.people.click(await world.card(), label)
    assert ((await call)[0], json.loads((await call)[1])["status"]) == (code, status)


async def test_no_server_exits_with_2(world):
    code, _, err = await world.set(port=free_port()).command("ask", "Deploy?")
    assert (code, "No server answers" in err) == (2, True)


@pytest.mark.parametrize(("label", "expected"), [("Yes", 0), ("No", 1), ("Other…", 1)])
async def test_require_takes_only_a_persons_choice(world, label, expected):
    await world.with_slack().start()
    call = asyncio.create_task(world.command(*ASK, "--require", "yes"))
    card = await world.card()
    relayed = await world.call("submit_answer", questionId="Q-1", answer="Yes")
    await world.people.click(card, label)
    if label == "Other…":
        await world.people.submit("Yes")
    assert (relayed["code"], (await call)[0]) == ("relay_not_allowed", expected)
    assert len(await world.events("asked")) == 1


@pytest.mark.parametrize("wrong", [["--require", "Maybe"], ["--require", "Yes", "--default", "Yes", "--expires", "1"]])
async def test_a_misuse_of_require_asks_nothing(world, wrong):
    await world.with_slack().start()
    assert (await world.command(*ASK, *wrong))[0] == 2
    assert await world.events("asked") == []
