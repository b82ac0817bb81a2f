"""`require_approval`, around functions and methods."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import pytest
from askbridge_client import AsyncClient, Client, Denied, Refused

from tests.fakes import slack_rules as rules
from tests.world import KEY, eventually

URL = "http://127.0.0.1:1"


def guarded_pay(world):
    """Give a method that needs approval, and the list of the calls that reached it."""
    made = []

    class Bank:
        @Client(world.url, KEY).require_approval(reason="A test.")
        async def pay(self, amount, /, *to, memo="none", **more):
            made.append((amount, to, memo, more))

    return Bank().pay, made


async def test_the_function_gets_the_edited_arguments(world):
    await world.with_slack().start()
    pay, made = guarded_pay(world)
    paying = asyncio.create_task(pay(120, "ana", fast=True))
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"amount": "80", "to": '["ben"]'})
    await paying
    assert made == [(80, ("ben",), "none", {"fast": True})]


async def test_a_denied_function_is_not_called(world):
    await world.with_slack().start()
    pay, made = guarded_pay(world)
    paying = asyncio.create_task(pay(Decimal(5)))
    await world.people.click(await world.card(), "Deny")
    with pytest.raises(Denied, match="UANA denied"):
        await paying
    assert made == []


@pytest.mark.parametrize(("given", "is_offered"), [(["ana"], True), (Decimal(5), False)])
async def test_an_edit_is_offered_only_for_json(world, given, is_offered):
    await world.with_slack().start()
    pay, _ = guarded_pay(world)
    paying = asyncio.create_task(pay(given))
    assert ("Edit…" in rules.labels(await world.card())) == is_offered
    paying.cancel()
    await asyncio.wait([paying])


async def test_an_argument_that_changes_while_it_waits_loses_its_allow(world):
    await world.with_slack().start()
    pay, made = guarded_pay(world)
    listed = ["ana"]
    paying = asyncio.create_task(pay(listed))
    card = await world.card()
    listed.append("eve")
    await world.people.click(card, "Allow")
    with pytest.raises(Denied, match="changed"):
        await paying
    assert made == []
    await eventually(lambda: "never made. The arguments changed" in rules.shown(card))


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


async def test_a_grant_for_a_method_does_not_cover_its_namesake(world):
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
    await world.people.click(await world.card(1), "Deny")
    with pytest.raises(Denied):
        await other


async def test_an_int_of_a_method_stays_whole(world):
    await world.with_slack().start()
    guarded = AsyncClient(world.url, KEY).require_approval(session="s")

    class Orders:
        @guarded
        async def delete(self, number: int):
            return number

    other = asyncio.create_task(Orders().delete(1))
    await world.people.click(await world.card(), "Edit…")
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
