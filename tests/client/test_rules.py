"""A result that a rule gave has no question."""

import asyncio

import pytest
from askbridge_client import AsyncClient, Call, Denied

from tests.approvals.rules.test_on_the_server import ANY_INPUT, READ_ONLY, with_rules
from tests.world import KEY

BY_ORDER = """
rules = [
    { name = "first", tool = "refund", when.order = { is = 0 }, then = "allow" },
    { name = "second", tool = "refund", when.order = { is = 1 }, then = "deny", reason = "It was paid back." },
]
"""
ORDERS = [Call("refund", {"order": order}) for order in range(3)]


async def test_an_approval_names_its_rule(world, call):
    await with_rules(world, BY_ORDER)
    approval = await call("approve", "refund", {"order": 0})
    assert (approval.allowed, approval.input, approval.rule, approval.ref) == (True, {"order": 0}, "first", None)


async def test_a_batch_mixes_rules_with_a_card(world):
    await with_rules(world, BY_ORDER)
    batch = asyncio.create_task(AsyncClient(world.url, KEY).approve_all(ORDERS))
    await world.people.click(await world.card(), "Allow")
    assert [(each.allowed, each.rule) for each in await batch] == [(True, "first"), (False, "second"), (True, None)]


async def test_a_cancelled_batch_withdraws_only_its_card(world):
    await with_rules(world, BY_ORDER)
    batch = await world.held(AsyncClient(world.url, KEY).approve_all(ORDERS))
    batch.cancel()
    await asyncio.wait([batch])
    assert (batch.cancelled(), len(await world.events("cancelled"))) == (True, 1)


async def test_the_decorator_raises_a_rules_reason(world):
    await with_rules(world, BY_ORDER)

    @AsyncClient(world.url, KEY).require_approval
    async def refund(order):
        raise AssertionError

    with pytest.raises(Denied, match="It was paid back"):
        await refund(1)


async def test_a_ruled_call_that_is_not_made_is_reported_nowhere(world):
    await with_rules(world, BY_ORDER)
    notes = []

    @AsyncClient(world.url, KEY).require_approval
    async def refund(order, notes):
        raise AssertionError

    asyncio.get_running_loop().call_soon(notes.append, "changed while it waits")
    with pytest.raises(Denied, match="arguments changed"):
        await refund(0, notes)


@pytest.mark.parametrize(
    ("tool", "label"), [("note", "Allow for this session: note with any input"), ("Bash", READ_ONLY)]
)
async def test_a_wider_grant_covers_a_later_batch(world, tool, label):
    await with_rules(world, ANY_INPUT)
    client = AsyncClient(world.url, KEY)
    first, *later = [Call(tool, {"command": f"ls {n}"}, terms={"session": "s", "folder": "/shop"}) for n in range(3)]
    asked = asyncio.create_task(client.approve_all([first]))
    await world.people.click(await world.card(), label)
    assert all([*await asked, *await client.approve_all(later)])
