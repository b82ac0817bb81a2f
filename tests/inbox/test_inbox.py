"""The open questions, in Chromium and without it."""

import pytest
from playwright.async_api import expect

from tests.inbox.pages import TEAM, ask_many, get, listed, signed_in, start
from tests.world import eventually

pytestmark = pytest.mark.slow


async def test_a_draft_outlasts_a_live_update(world, phone):
    await start(world)
    await world.ask(question="First <script>alert(1)</script>?")
    await signed_in(world, phone)
    await phone.get_by_role("link", name="First").click()
    await phone.get_by_label("Your own words").fill("Half a thought")

    call = await world.held(world.ask(channel="form"))
    await expect(phone.get_by_text("An agent is waiting right now on Q-2")).to_be_visible()
    await expect(phone.locator("#Q-1 [name=text]")).to_have_value("Half a thought")
    call.cancel()


async def test_a_draft_on_a_question_that_closes_is_shown_as_unsent(world, phone):
    await start(world)
    first = await world.ask(question="First <script>alert(1)</script>?")
    await signed_in(world, phone)
    await phone.get_by_role("link", name="First").click()
    await phone.get_by_label("Your own words").fill("Half a thought")
    await world.call("cancel_question", questionId=first["questionId"])
    await expect(phone.locator("#Q-1")).to_contain_text("What you wrote was not sent:Half a thought")
    await expect(phone.locator("#Q-1 .answer > form")).to_have_count(0)
    assert await phone.evaluate("document.documentElement.scrollWidth") <= 360


async def test_a_person_answers_by_keyboard(world, phone):
    await start(world)
    await world.ask(question="First?")
    call = await world.held(world.ask(channel="form"))
    await signed_in(world, phone)
    await phone.locator("#Q-2 .head").press("Enter")
    await phone.locator("#Q-2").get_by_role("radio").first.focus()
    for key in ("ArrowDown", "Tab", "Tab", "Enter"):
        await phone.keyboard.press(key)
    answer = (await call)["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", "ana", "web")
    await expect(phone.locator("#Q-2")).to_contain_text("was recorded: Production")


async def test_an_open_card_keeps_its_draft_while_the_list_changes(world, phone):
    await start(world)
    await ask_many(world, 31, urgency="low")
    await signed_in(world, phone)
    for ref in ("Q-30", "Q-29"):
        await phone.locator(f"#{ref} .head").click()
    await phone.locator("#Q-30 [name=text]").fill("A draft")
    await ask_many(world, 3, urgency="blocking")  # they push both onto the next page
    await expect(phone.locator("#Q-34")).to_be_attached()
    await phone.locator("#Q-29").get_by_label("Production").check()
    await phone.locator("#Q-29 [name=text]").fill("but only after 22:00")
    await phone.locator("#Q-29").get_by_role("button", name="Confirm as my own words").dblclick()
    await expect(phone.locator("#Q-29").get_by_text("was recorded")).to_be_in_viewport()
    await expect(phone.locator("#Q-29 .marks")).to_contain_text("Closed")
    answer = (await world.read({"questionId": "Q-29"}))["answer"]
    assert (answer["text"], answer["value"]) == ("Production: but only after 22:00", None)
    await expect(phone.locator("li.closed")).to_have_count(1)
    await expect(phone.locator("#Q-30 [name=text]")).to_have_value("A draft")
    await phone.goto(f"{world.url}/inbox/q/Q-30")
    await expect(phone.locator("[name=text]")).to_have_value("A draft")


async def test_the_page_survives_a_proxy_that_gives_502(world, phone):
    await start(world)
    asked = await world.ask(irreversible=True)
    await signed_in(world, phone, path="/inbox/q/Q-1")

    async def lose_the_reply(route):
        await route.fetch()
        await route.fulfill(status=502, body="Bad Gateway")

    await phone.route("**/inbox/**", lose_the_reply)
    await expect(phone.get_by_text("Live updates are off")).to_be_in_viewport()
    await phone.get_by_text("Ask back…").click()
    await phone.locator("textarea").fill("Is there a backup?")
    await phone.get_by_role("button", name="Send to the agent").click()
    await expect(phone.get_by_text("may not have been sent")).to_be_in_viewport()
    await phone.unroute_all(behavior="wait")
    await expect(phone.get_by_text("Live updates are off")).to_be_hidden()
    await expect(phone.locator("#timeline")).to_contain_text("commented")
    await expect(phone.get_by_text("not picked up yet")).to_be_visible()
    await phone.get_by_role("button", name="Send to the agent").click()
    await expect(phone.get_by_text("went to the agent as a comment")).to_be_visible()
    await expect(phone.locator("textarea")).to_have_value("")
    assert len((await world.read(asked))["comments"]) == 1


async def test_a_seventh_tab_still_follows_changes(world, phone):
    await start(world)
    await signed_in(world, phone)
    for _ in range(6):
        tab = await phone.context.new_page()
        await tab.goto(f"{world.url}/inbox")
    await world.ask()
    await expect(tab.locator("#Q-1")).to_be_visible()


@pytest.fixture
async def crowded(world, each_database):
    """More than a page for Ana, who is signed in, and more than a page for Ben alone. An agent waits on Q-77."""
    await start(world, TEAM.replace('default.ask = ["ana"]', 'default.ask = ["ana", "ben"]'), max_open=1_000)
    await ask_many(world, 40, to="ben")
    await ask_many(world, 35, urgency="normal")
    await world.ask(quorum=2, context="Café “Zürich”")
    call = await world.held(world.ask(urgency="low", channel="form"))
    yield await world.sign_in("ana")
    call.cancel()


async def test_what_is_most_pressing_comes_first(world, crowded):
    assert (await listed(world))[:3] == ["Q-77", "Q-76", "Q-41"]


async def test_a_later_page_still_says_that_an_agent_is_waiting(world, crowded):
    assert "waiting right now on Q-77" in (await get(world, "?page=2")).text_content()


async def test_all_that_is_open_can_be_reached(world, crowded):
    assert len({*await listed(world), *await listed(world, "page=2"), *await listed(world, "page=99")}) == 37


async def start_with_two_people(world):
    await start(world, TEAM.replace('default.ask = ["ana"]', 'default.ask = ["ana", "ben"]'), max_open=1_000)
    return await world.sign_in("ana")


@pytest.mark.usefixtures("each_database")
async def test_the_list_can_be_filtered(world):
    await start_with_two_people(world)
    await world.ask(urgency="normal")
    await world.ask(urgency="low", question="Later?")
    assert (await listed(world, "urgency=low"), await listed(world, "kind=review")) == (["Q-2"], [])


@pytest.mark.usefixtures("each_database")
async def test_the_list_is_searched_without_accents(world):
    await start_with_two_people(world)
    await world.ask()
    await world.ask(quorum=2, context="Café “Zürich”")
    assert await listed(world, 'q=cafe "zurich"') == ["Q-2"]


async def test_after_a_vote_a_question_waits_for_others(world, crowded):
    await world.press(f"{world.url}/inbox/q/Q-76?o=0", csrf=crowded)
    assert "36 waiting for you" in (await get(world, "")).text_content()
    assert (await listed(world, "show=others&page=2"))[-1] == "Q-76"


@pytest.mark.usefixtures("each_database")
async def test_a_question_for_someone_else_has_no_form(world):
    await start_with_two_people(world)
    await world.ask(to="ben")
    assert (await get(world, "/q/Q-1")).xpath("//*[@class='answer']/form") == []


async def test_a_broken_team_file_is_shown(world):
    await start(world)
    await world.sign_in("ana")
    (world.folder / "team.toml").write_text("people = [")
    await eventually(lambda: world.bridge.team_loader.problem)
    assert "The team file has a fault" in (await get(world, "/history")).text_content()


async def test_a_question_of_another_route_cannot_be_answered(world):
    await start(world)
    await world.ask(question="Buy Initech?", project="merger")
    csrf = await world.sign_in("ana")
    assert (await world.press(f"{world.url}/inbox/q/Q-1?o=0", csrf=csrf)).status_code == 404


async def test_no_page_shows_another_route(world):
    await start(world)
    await world.ask(question="Buy Initech?", project="merger")
    await world.call("record_decision", title="Initech is cheap", outcome="x", project="merger")
    await world.sign_in("ana")
    await world.call("cancel_question", questionId="Q-1")
    pages = [
        (await world.http.get(f"{world.url}/inbox{path}")).text for path in ("", "/history", "/q/Q-1", "/decisions")
    ]
    assert "Initech" not in "".join(pages)


@pytest.mark.parametrize("reply", ["550 mailbox locked", "451 mailbox locked"])
async def test_a_failed_delivery_is_shown(world, reply):
    await fail_to_deliver(world, reply)
    assert "mailbox locked" in (await get(world, "")).text_content()
    assert "mailbox locked" in (await get(world, "/q/Q-1")).get_element_by_id("timeline").text_content()


@pytest.mark.parametrize("reply", ["550 mailbox locked", "451 mailbox locked"])
async def test_retry_says_what_happened(world, reply):
    csrf = await fail_to_deliver(world, reply)
    for told in ("It failed again for ana@example.test", "It was sent to ana@example.test", "nothing to retry"):
        page = await world.http.post(f"{world.url}/inbox/q/Q-1/retry", data={"csrf": csrf}, follow_redirects=True)
        assert told in page.text
    assert (await world.mail()).link("Staging")


async def fail_to_deliver(world, reply):
    """Ask while the mail server has two refusals to give, and sign in."""
    await start(world)
    world.bridge.sweeps.end("outbox")
    world.smtp.rcpt_replies.extend([reply, reply])
    await world.ask()
    await world.bridge.dispatcher.drain(30)
    return await world.sign_in("ana")


@pytest.mark.parametrize("cause", ["answered", "withdrawn"])
async def test_a_button_that_slides_under_the_finger_does_not_take_the_tap(world, phone, cause):
    await start(world)
    await world.ask()
    fields = [{"name": "amount", "type": "number", "default": 120}]
    refund = await world.ask(question="Refund?", fields=fields, options=[{"label": "Pay"}, {"label": "Keep"}])
    await ask_many(world, 10)
    await phone.set_viewport_size({"width": 360, "height": 1_200})  # so that the button comes into view
    await phone.clock.install(time=0)
    await signed_in(world, phone)
    for ref in ("Q-1", "Q-2"):
        await phone.locator(f"#{ref} .head").click()
    pay, confirm = (phone.get_by_role("button", name=name, exact=True) for name in ("Pay", "Confirm"))
    await phone.locator("#Q-1").get_by_label("Production").check()
    for button in (pay, confirm):
        await button.click(trial=True)
    await confirm.evaluate("button => button.scrollIntoView({block: 'center'})")
    await phone.clock.pause_at(3_600)
    before = await pay.bounding_box()

    async def first_is_gone():
        await phone.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # it looks for changes at once
        return not await phone.locator("#Q-1 .answer > form").count()

    await (confirm.press("Enter") if cause == "answered" else world.call("cancel_question", questionId="Q-1"))
    await eventually(first_is_gone)
    box = await pay.bounding_box()
    assert 0 < box["y"] < min(before["y"] - 50, 1_150)
    await phone.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await phone.clock.resume()
    await phone.get_by_role("button", name="Keep", exact=True).click(timeout=10_000)
    assert (await world.read(refund, hold=20))["answer"]["value"] == "Keep"
