"""Notices and agents' replies, for someone who uses only the inbox."""

import pytest

from tests.inbox.pages import get, listed, start


@pytest.fixture
async def noticed(world):
    await start(world)
    notice = await world.call("send_message", text="The import is done\nIt took **4 min**.")
    await world.sign_in("ana")
    return notice


async def test_a_notice_is_under_the_list_but_not_in_it(world, noticed):
    page = await get(world, "")
    assert "The import is done" in page.xpath("//*[@data-follows='notices']")[0].text_content()
    assert "Nothing waiting for you" in page.text_content()
    assert await listed(world) == []


async def test_a_notice_of_another_route_is_not_shown(world, noticed):
    await world.call("send_message", text="Initech is bought", project="merger")
    for path in ("", "/history?only=notices"):
        assert "Initech" not in (await get(world, path)).text_content()


@pytest.mark.parametrize("path", ["/q/Q-1", "/history"])
async def test_a_notice_does_not_read_as_a_closed_question(world, noticed, path):
    shown = (await get(world, path)).xpath("//main")[0].text_content()
    assert "The import is done" in shown
    assert not any(word in shown for word in ("Withdrawn", "Closed", "Confirm", "Time to answer"))


@pytest.mark.usefixtures("each_database")
async def test_the_history_can_show_only_notices(world):
    await start(world)
    await world.call("send_message", text="The import is done")
    await world.call("cancel_question", questionId=(await world.ask())["questionId"])
    await world.sign_in("ana")
    assert (await get(world, "/history?only=notices")).xpath("//article/@id") == ["Q-1"]


async def test_a_person_can_write_back_to_a_notice(world, noticed):
    (form,) = (await get(world, "/q/Q-1")).xpath("//article//form")
    await world.http.post(world.url + form.action, data=dict(form.form_values()) | {"comment": "How many rows?"})
    assert (await world.read(noticed))["comments"][0]["text"] == "How many rows?"


async def test_the_list_shows_that_the_agent_has_replied(world):
    await start(world)
    asked = await world.ask()
    await world.press(f"{world.url}/inbox/q/Q-1", do="comment", comment="Why?", csrf=await world.sign_in("ana"))
    assert "Agent replied" not in (await get(world, "")).text_content()
    await world.call("send_message", questionId=asked["questionId"], text="It is cheaper.")
    assert "Agent replied" in (await get(world, "")).text_content()
