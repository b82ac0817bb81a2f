"""The history and the decisions."""

import re

import pytest
from playwright.async_api import expect

from tests.inbox.pages import ask_many, get, listed, signed_in, start
from tests.world import eventually

pytestmark = pytest.mark.slow


async def test_history_leads_from_a_search_to_a_timeline(world, phone):
    await start(world)
    first = await world.ask(question="First?")
    await world.ask()
    await world.call("cancel_question", questionId=first["questionId"])
    await world.press(f"{world.url}/inbox/q/Q-2?o=1", csrf=await world.sign_in("ana"))
    await signed_in(world, phone)
    await phone.get_by_role("link", name="History").click()
    await expect(phone.get_by_role("row", name="under 1 min")).to_contain_text("1")
    await phone.get_by_role("searchbox").fill("release PRODUCTION")
    await phone.keyboard.press("Enter")
    await phone.wait_for_url("**/history?q=*")
    await phone.locator("article a").click()
    await expect(phone.locator("#timeline")).to_contain_text("Answered by ana in the inbox: Production")


@pytest.mark.usefixtures("each_database")
async def test_history_is_searched_whole(world):
    await start(world)
    await world.ask(context="rm /srv/Łódź", options=["It’s fine", "No"], irreversible=True, expiresInSeconds=60)
    await world.press(f"{world.url}/inbox/q/Q-1", do="words", text="Señor?", csrf=await world.sign_in("ana"))
    await world.pass_time(120)
    for query in ("lodz", "it's", "senor"):
        assert (await get(world, f"/history?q={query}")).xpath("//article/@id") == ["Q-1"]


@pytest.mark.usefixtures("each_database")
async def test_the_pages_of_history_skip_nothing(world):
    await start(world)
    await world.sign_in("ana")
    await ask_many(world, 35, expiresInSeconds=60)
    later = world.clock() + 120
    await world.restart(clock=lambda: later)  # so that they all close at one moment
    await eventually(lambda: _none_open(world))
    first = await get(world, "/history")
    second = await get(world, "/history" + first.xpath("//a[.='Look further back']/@href")[0])
    assert len({*first.xpath("//article//a/@href"), *second.xpath("//article//a/@href")}) == 35


async def _none_open(world):
    return not await listed(world)


@pytest.fixture
async def decisions(world, each_database):
    """A decision, and the one that supersedes it."""
    await start(world)
    old = (await world.call("record_decision", title="Use PostgreSQL", outcome="x", project="Billing"))["decision"]
    new = (await world.call("record_decision", title="Use SQLite", outcome="y", supersedesId=old["id"]))["decision"]
    await world.sign_in("ana")
    return old, new


async def test_decisions_are_found_by_prefix_or_project(world, decisions):
    async with world.client() as client:
        for n in range(31):
            await client.call_tool("record_decision", {"title": f"Use {n}", "outcome": "x", "project": "MERGER"})
    both = ["Use SQLite", "Use PostgreSQL"]
    for query, titles in (("", both), ("use", both), ("postg", both[1:]), ("bill", both), ("billing sql", both[:1])):
        assert (await get(world, f"/decisions?q={query}")).xpath("//article/h2/a/text()") == titles


async def test_a_superseded_decision_is_linked_both_ways(world, decisions):
    old, new = decisions
    for one, other in ((old, new), (new, old)):
        assert (await get(world, f"/decisions/{one['id']}")).xpath("//article//a/@href") == [
            f"/inbox/decisions/{other['id']}"
        ]


async def test_the_list_of_decisions_names_a_successor(world):
    await start(world)
    old = (await world.call("record_decision", title="Tabs", outcome="x"))["decision"]
    await world.call("record_decision", title="Spaces", outcome="y", supersedesId=old["id"])
    await world.sign_in("ana")
    page = await world.http.get(f"{world.url}/inbox/decisions")
    assert re.search("Superseded by <a [^>]*>Spaces", page.text)
