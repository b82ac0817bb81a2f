"""The inbox's Sessions tab, and sessions on a question's page."""

import pytest
from playwright.async_api import expect

from bridge.inbox import open_questions
from bridge.web.inbox import sessions
from channels.session_values import Stop
from tests.inbox.pages import get, signed_in
from tests.sessions.hooks import ANA, act, idle, states
from tests.sessions.scenes import DONE, HUGE, MORE, PUSH, comments_of, end_turn, followed

pytestmark = pytest.mark.slow


async def send(world, csrf, **form):
    return await world.http.post(f"{world.url}/inbox/sessions/S-1", data={"csrf": csrf, **form}, follow_redirects=True)


async def test_a_colleague_stops_a_session(world):
    await followed(world)
    assert "Stop requested by ben" in (await send(world, await world.sign_in("ben"), do="stop")).text


async def test_a_form_without_its_token_stops_nothing(world):
    await followed(world)
    await world.sign_in("ana")
    assert ((await send(world, "", do="stop")).status_code, await states(world)) == (403, ["idle"])


async def test_a_form_counts_once_for_the_same_words(world):
    session = await followed(world)
    csrf = await world.sign_in("ana")
    for words in (MORE, MORE, "And tag it"):
        await send(world, csrf, do="write", form="drawn", comment=words)
    assert await comments_of(session) == [MORE, "And tag it"]


async def test_words_that_are_refused_are_given_back(world):
    await followed(world)
    page = await send(world, await world.sign_in("ben"), do="write", comment=MORE)
    assert (page.status_code, MORE in page.text) == (403, True)


async def test_the_tab_is_paged(world, monkeypatch):
    monkeypatch.setattr(sessions, "PAGE", 1)
    await followed(world)
    await idle(world, "s2")
    await world.sign_in("ana")
    following = (await get(world, "/sessions")).xpath("//a[@rel='next']/@href")[0]
    assert (await get(world, f"/sessions{following}")).xpath("//article/@id") == ["S-1"]


async def test_only_the_owner_reaches_a_last_message(world):
    await end_turn(await followed(world), HUGE)
    (file,) = (await world.core.read(open_questions.visible_prompt, ANA, "Q-1")).attachments
    paths = ["/q/Q-1", f"/q/Q-1/files/{file.id}"]
    for person, status in (("ana", 200), ("ben", 404)):
        await world.sign_in(person)
        assert [(await world.http.get(f"{world.url}/inbox{path}")).status_code for path in paths] == [status] * 2


async def test_no_list_shows_a_colleague_a_last_message(world):
    await end_turn(await followed(world))
    await world.sign_in("ben")
    for path in ("?show=all&also=1", "/sessions", "/history", "/history?only=notices", "/history?q=tests", "/live"):
        page = (await world.http.get(f"{world.url}/inbox{path}")).text
        assert (DONE in page, "/inbox/q/Q-1" in page) == (False, False), path


async def test_a_question_is_found_by_its_folder(world):
    await (await followed(world)).ask(**PUSH)
    await world.sign_in("ana")
    assert (await get(world, "?q=shop")).xpath("//ul[@id='rows']/li/@id") == ["Q-1"]


async def test_the_tab_changes_around_what_is_being_written(world, phone):
    session = await followed(world)
    await signed_in(world, phone, path="/inbox/sessions")
    await phone.get_by_text("Write to it…").click()
    await phone.get_by_label("What should it do next?").fill(MORE)
    await act(world, Stop())
    await expect(phone.get_by_text("Stop requested by ana")).to_be_visible(timeout=30_000)
    await phone.get_by_role("button", name="Send to shop").click()
    await expect(phone.get_by_text("Queued")).to_be_visible(timeout=30_000)
    assert await comments_of(session) == [MORE]


async def test_a_notices_page_follows_an_instruction_until_it_is_delivered(world, phone):
    session = await end_turn(await followed(world))
    await signed_in(world, phone, path="/inbox/q/Q-1")
    await phone.get_by_label("Your message").fill(MORE)
    await phone.get_by_role("button", name="Send to the agent").click()
    await expect(phone.get_by_text("Queued")).to_be_visible(timeout=30_000)
    await session.read()
    await expect(phone.get_by_text("Delivered")).to_be_visible(timeout=30_000)
    await expect(phone.get_by_text("Queued")).to_have_count(0)


async def test_a_stop_from_a_questions_page_keeps_what_was_chosen(world, phone):
    await (await followed(world)).ask(**PUSH)
    await signed_in(world, phone, path="/inbox/q/Q-1")
    await phone.get_by_label("Yes").check()
    await phone.get_by_text("Stop the session…").click()
    await phone.get_by_role("button", name="Stop shop").click()
    await expect(phone.get_by_role("button", name="Resume")).to_be_visible(timeout=30_000)
    await expect(phone.get_by_label("Yes")).to_be_checked()
