"""`askbridge ask … && ./deploy` must not deploy on a no."""

import asyncio

import pytest

from channels.text import yes_no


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
async def test_a_no_or_a_veto_exits_with_1_and_is_still_printed(world, flags, answer, code):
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
