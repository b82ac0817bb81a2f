"""An Allow that the client holds, while it waits for the other calls of a batch, is checked again."""

import asyncio

from askbridge_client import AsyncClient, Call

from storage.queries import questions
from tests.approvals.comments import absence_notice, comment
from tests.approvals.test_approvals import approve
from tests.channels.email.webhook import SECRET
from tests.fakes import slack_rules as rules
from tests.world import KEY, eventually

STOP = "STOP, wrong order!"


def refund(order, **terms):
    return Call("refund", {"order": order}, terms=terms)


def waits_only_for(world, number):
    with world.core.reading() as tx:
        return [questions.get(tx.conn, each).number for each in world.core.signals.watches] == [number]


async def holding(world, calls, label="Allow"):
    """Start a batch and allow its first call. Give the batch once the client has that Allow."""
    batch = asyncio.create_task(AsyncClient(world.url, KEY).approve_all(calls))
    await world.card(len(calls) - 1)
    await world.people.click(await world.card(), label)
    await eventually(lambda: waits_only_for(world, len(calls)))
    return batch


async def released(world, batch):
    await world.people.click(world.slack.cards()[-1], "Deny")
    return await batch


async def test_a_comment_stops_a_held_call_with_its_words(world):
    await world.with_slack().start()
    batch = await holding(world, [refund(1), refund(2)])
    await comment(world, STOP)
    first, _ = await released(world, batch)
    assert (first.allowed, STOP in first.message) == (False, True)


async def test_the_card_of_a_stopped_call_says_that_it_was_not_made(world):
    await world.with_slack().start()
    batch = await holding(world, [refund(1), refund(2)])
    card = await comment(world, STOP)
    await released(world, batch)
    await eventually(lambda: "never made" in rules.shown(card))


async def test_an_automatic_comment_stops_no_held_call(world):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    batch = await holding(world, [refund(1), refund(2)])
    await absence_notice(world)
    first, _ = await released(world, batch)
    assert first.input == {"order": 1}


async def test_a_comment_on_a_grant_stops_a_held_call_that_it_had_closed(world):
    await world.with_slack().start()
    calls = [refund(1, session="s1"), refund(1, session="s1"), refund(2)]
    batch = await holding(world, calls, "Allow for this session")
    await comment(world, STOP)
    assert not any(await released(world, batch))


async def test_a_comment_on_a_grant_stops_a_held_call_that_had_no_card(world):
    await world.with_slack().start()
    first = {"tool": "refund", "input": {"order": 1}, "session": "s1"}
    await approve(world, first)
    await world.people.click(await world.card(), "Allow for this session")
    await approve(world, first)
    batch = asyncio.create_task(AsyncClient(world.url, KEY).approve_all([refund(1, session="s1"), refund(2)]))
    await world.card(1)
    await comment(world, STOP)
    granted, _ = await released(world, batch)
    assert (granted.allowed, STOP in granted.message) == (False, True)


async def test_a_replay_does_not_get_an_allow_that_has_had_a_comment_since(world):
    await world.with_slack().start()
    await approve(world, callId="a")
    await world.people.click(await world.card(), "Allow")
    await approve(world, callId="a")
    await comment(world, STOP)
    replay = await approve(world, callId="a")
    assert (replay["decision"], STOP in replay["message"]) == ("deny", True)
