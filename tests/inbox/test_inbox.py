"""The inbox, in Chromium and without it."""

import re

import pytest
from lxml import html
from playwright.async_api import expect

from tests.world import ANA_MAIL, BEN_MAIL, DEPLOY, KEY, eventually

TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana"]
routes.secret = { ask = ["ben"], projects = ["merger"] }
"""
expect.set_options(timeout=30_000)


async def start(world, team=TEAM, **settings):
    (world.folder / "team.toml").write_text(team)
    await world.with_email(email_to=None).start(team_file=world.folder / "team.toml", **settings)


async def signed_in(world, page, person="ana", path="/inbox"):
    await world.sign_in(person, page)
    await page.goto(world.url + path)


async def ask_many(world, count, **arguments):
    for n in range(count):
        body = DEPLOY | {"question": f"Question {n}?"} | arguments
        assert (await world.rest("POST", "/api/v1/questions", json=body)).status_code < 300


async def get(world, path):
    return html.fromstring((await world.http.get(f"{world.url}/inbox{path}")).text)


async def listed(world, query=""):
    return (await get(world, f"?{query}")).xpath("//ul[@id='rows']/li/@id")


async def test_a_person_signs_in_sees_changes_live_and_answers_by_keyboard(world, phone):
    await start(world)
    first = await world.ask(question="First <script>alert(1)</script>?")
    link = (await world.command("inbox", "ana"))[1].strip()
    for scan in (world.http.head, world.http.get):
        assert (await scan(link)).status_code == 200
    await phone.goto(link)
    await phone.get_by_role("button", name="Continue as ana").click()
    await expect(phone.get_by_text("Signed in as ana")).to_be_visible()
    await phone.get_by_role("link", name="First").click()
    await phone.get_by_label("Your own words").fill("Half a thought")

    call = await world.held(world.ask(channel="form"))
    await expect(phone.get_by_text("An agent is waiting right now on Q-2")).to_be_visible()
    await expect(phone.locator("#Q-1 textarea")).to_have_value("Half a thought")
    await world.call("cancel_question", questionId=first["questionId"])
    await expect(phone.locator("#Q-1")).to_contain_text("What you wrote was not sent:Half a thought")
    await expect(phone.locator("#Q-1 form")).to_have_count(0)
    assert await phone.evaluate("document.documentElement.scrollWidth") <= 360

    await phone.locator("#Q-2 .head").press("Enter")
    await phone.locator("#Q-2").get_by_role("radio").first.focus()
    for key in ("ArrowDown", "Tab", "Tab", "Enter"):
        await phone.keyboard.press(key)
    answer = (await call)["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", "ana", "web")
    await expect(phone.locator("#Q-2")).to_contain_text("was recorded: Production")
    await phone.get_by_role("link", name="History").click()
    await expect(phone.get_by_role("row", name="under 1 min")).to_contain_text("1")
    await phone.get_by_role("searchbox").fill("release PRODUCTION")
    await phone.keyboard.press("Enter")
    await phone.wait_for_url("**/history?q=*")
    await phone.locator("article a").click()
    await expect(phone.locator("#timeline")).to_contain_text("Answered by ana in the inbox: Production")
    assert (await world.http.post(link)).status_code == 401  # it worked once


async def test_answering_keeps_the_place_and_other_drafts_and_an_open_card_is_never_closed(world, phone):
    await start(world)
    await ask_many(world, 31, urgency="low")
    await signed_in(world, phone)
    for ref in ("Q-30", "Q-29"):
        await phone.locator(f"#{ref} .head").click()
    await phone.locator("#Q-30 textarea").fill("A draft")
    await ask_many(world, 3, urgency="blocking")  # they push both onto the next page
    await expect(phone.locator("#Q-34")).to_be_attached()
    await phone.locator("#Q-29").get_by_label("Production").check()
    await phone.locator("#Q-29 textarea").fill("but only after 22:00")
    await phone.locator("#Q-29").get_by_role("button", name="Confirm as my own words").dblclick()
    await expect(phone.locator("#Q-29").get_by_text("was recorded")).to_be_in_viewport()
    await expect(phone.locator("#Q-29 .marks")).to_contain_text("Closed")
    answer = (await world.read({"questionId": "Q-29"}))["answer"]
    assert (answer["text"], answer["value"]) == ("Production: but only after 22:00", None)
    await expect(phone.locator("li.closed")).to_have_count(1)
    await expect(phone.locator("#Q-30 textarea")).to_have_value("A draft")
    await phone.goto(f"{world.url}/inbox/q/Q-30")
    await expect(phone.locator("textarea")).to_have_value("A draft")


async def test_live_updates_and_an_answer_survive_a_proxy_that_gives_502(world, phone):
    await start(world)
    asked = await world.ask(irreversible=True)
    await signed_in(world, phone, path="/inbox/q/Q-1")

    async def lose_the_reply(route):
        await route.fetch()
        await route.fulfill(status=502, body="Bad Gateway")

    await phone.route("**/inbox/**", lose_the_reply)
    await expect(phone.get_by_text("Live updates are off")).to_be_in_viewport()
    await phone.get_by_label("A comment").first.check()
    await phone.locator("textarea").fill("Is there a backup?")
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.get_by_text("may not have been sent")).to_be_in_viewport()
    await phone.unroute_all(behavior="wait")
    await expect(phone.get_by_text("Live updates are off")).to_be_hidden()
    await expect(phone.locator("#timeline")).to_contain_text("commented")
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.get_by_text("went to the agent as a comment")).to_be_visible()
    await expect(phone.locator("textarea")).to_have_value("")
    assert len((await world.read(asked))["comments"]) == 1


async def test_seven_tabs_all_load_and_follow(world, phone):
    await start(world)
    await signed_in(world, phone)
    for _ in range(6):
        tab = await phone.context.new_page()
        await tab.goto(f"{world.url}/inbox")
    await world.ask()
    await expect(tab.locator("#Q-1")).to_be_visible()


@pytest.mark.usefixtures("each_database")
async def test_all_that_is_open_can_be_reached_and_only_what_waits_for_a_person_is_theirs(world):
    await start(world, TEAM.replace('default.ask = ["ana"]', 'default.ask = ["ana", "ben"]'), max_open=1_000)
    await ask_many(world, 40, to="ben")
    await ask_many(world, 35, urgency="normal")
    await world.ask(quorum=2, context="Café “Zürich”")
    call = await world.held(world.ask(urgency="low", channel="form"))
    csrf = await world.sign_in("ana")
    assert (await listed(world))[:3] == ["Q-77", "Q-76", "Q-41"]
    assert "waiting right now on Q-77" in (await get(world, "?page=2")).text_content()
    assert len({*await listed(world), *await listed(world, "page=2"), *await listed(world, "page=99")}) == 37
    assert (await listed(world, "urgency=low"), await listed(world, "kind=review")) == (["Q-77"], [])
    assert await listed(world, 'q=cafe "zurich"') == ["Q-76"]
    await world.press(f"{world.url}/inbox/q/Q-76?o=0", csrf=csrf)
    assert "36 waiting for you" in (await get(world, "")).text_content()
    assert (await listed(world, "show=others&page=2"))[-1] == "Q-76"
    assert (await get(world, "/q/Q-1")).xpath("//*[@class='answer']/form") == []
    call.cancel()


@pytest.mark.usefixtures("each_database")
async def test_history_is_searched_whole_and_its_pages_skip_nothing(world):
    await start(world)
    await world.ask(context="rm /srv/Łódź", options=["It’s fine", "No"], irreversible=True, expiresInSeconds=60)
    await world.press(f"{world.url}/inbox/q/Q-1", do="words", text="Señor?", csrf=await world.sign_in("ana"))
    await ask_many(world, 34, expiresInSeconds=60)
    later = world.clock() + 120
    await world.restart(clock=lambda: later)  # so that they all close at one moment
    await eventually(lambda: _none_open(world))
    for query in ("lodz", "it's", "senor"):
        assert (await get(world, f"/history?q={query}")).xpath("//article/@id") == ["Q-1"]
    first = await get(world, "/history")
    second = await get(world, "/history" + first.xpath("//a[.='Look further back']/@href")[0])
    assert len({*first.xpath("//article//a/@href"), *second.xpath("//article//a/@href")}) == 35


async def _none_open(world):
    return not await listed(world)


@pytest.mark.usefixtures("each_database")
async def test_decisions_are_found_by_prefix_and_project_and_link_to_each_other(world):
    await start(world)

    old = (await world.call("record_decision", title="Use PostgreSQL", outcome="x", project="Billing"))["decision"]
    new = (await world.call("record_decision", title="Use SQLite", outcome="y", supersedesId=old["id"]))["decision"]
    async with world.client() as client:
        for n in range(31):
            await client.call_tool("record_decision", {"title": f"Use {n}", "outcome": "x", "project": "MERGER"})
    await world.sign_in("ana")
    both = ["Use SQLite", "Use PostgreSQL"]
    for query, titles in (("", both), ("use", both), ("postg", both[1:]), ("bill", both), ("billing sql", both[:1])):
        assert (await get(world, f"/decisions?q={query}")).xpath("//article/h2/a/text()") == titles
    for one, other in ((old, new), (new, old)):
        assert (await get(world, f"/decisions/{one['id']}")).xpath("//article//a/@href") == [
            f"/inbox/decisions/{other['id']}"
        ]


async def test_people_never_get_json_and_signing_in_returns_to_the_wanted_page(world, phone):
    await start(world)
    await world.ask()
    await phone.goto(f"{world.url}/inbox/q/Q-1")
    await phone.get_by_label("Your email address").fill(ANA_MAIL)
    await phone.keyboard.press("Enter")
    link = re.search(r"http\S+", (await world.mail(1)).text)[0]
    assert (await world.http.post(link)).headers["location"] == "/inbox/q/Q-1"  # in another browser
    await phone.goto((await world.command("inbox", "ana"))[1].strip())
    await phone.get_by_role("button", name="Continue as ana").click()
    await phone.wait_for_url("**/inbox/q/Q-1")
    for path in (
        "/",
        "/nothing",
        "/inbox/q/Q-9",
        "/inbox?page=x",
        "/inbox/sign-out",
        "/inbox/decisions/%00",
        "/a/",
        "/mcp",
    ):
        assert (await phone.goto(world.url + path)).headers["content-type"].startswith("text/html"), path
    too_long = await world.http.post(f"{world.url}/a/x", data={"text": "x" * 2_000_000})
    assert (too_long.status_code, "<h1>That is too long" in too_long.text) == (413, True)
    assert (await world.http.get(f"{world.url}/nothing")).json()["code"] == "not_found"
    await world.pass_time(60)
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": ANA_MAIL, "next": "//elsewhere.test/inbox"})
    assert (await world.http.post(re.search(r"http\S+", (await world.mail(2)).text)[0])).headers["location"] == "/inbox"


async def test_with_no_settings_one_click_signs_in_and_every_mail_is_announced(world):
    process = await world.spawn()
    inbox = await world.http.get(re.search(r"Sign in: (\S+)", process.output)[1], follow_redirects=True)
    assert "Signed in as <b>you@localhost" in inbox.text
    await world.ask()
    await eventually(lambda: "Open it" in process.output)
    await world.call("cancel_question", questionId="Q-1")
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": "you@localhost"})
    await eventually(lambda: process.output.count("To: you@localhost\n  Open it") == 3)
    links = re.findall(r"Open it: (\S+)", process.output)
    pages = "".join([(await world.http.get(link, follow_redirects=True)).text for link in links])
    assert all(words in pages for words in ("Where should", "nothing is needed from you", "Nothing waiting for you"))


async def test_a_broken_team_file_is_shown(world):
    await start(world)
    await world.sign_in("ana")
    (world.folder / "team.toml").write_text("people = [")
    await eventually(lambda: world.bridge.team_loader.problem)
    assert "The team file has a fault" in (await get(world, "/history")).text_content()


async def test_a_person_sees_only_their_routes(world):
    await start(world)
    await world.ask(question="Buy Initech?", project="merger")
    await world.call("record_decision", title="Initech is cheap", outcome="x", project="merger")
    old = (await world.call("record_decision", title="Tabs", outcome="x"))["decision"]
    await world.call("record_decision", title="Spaces", outcome="y", supersedesId=old["id"])
    csrf = await world.sign_in("ana")
    assert (await world.press(f"{world.url}/inbox/q/Q-1?o=0", csrf=csrf)).status_code == 404
    await world.call("cancel_question", questionId="Q-1")
    pages = [
        (await world.http.get(f"{world.url}/inbox{path}")).text for path in ("", "/history", "/q/Q-1", "/decisions")
    ]
    assert "Initech" not in "".join(pages)
    assert re.search("Superseded by <a [^>]*>Spaces", pages[-1])


async def test_an_agents_key_and_another_origin_are_refused(world):
    await start(world)
    asked = await world.ask()
    assert (await world.rest("GET", "/inbox")).status_code == 401
    assert (
        await world.http.get(f"{world.url}/inbox", headers={"Cookie": f"askbridge_person={KEY}"})
    ).status_code == 401
    csrf = await world.sign_in("ana")
    for token, headers in (
        (csrf, {"Origin": "http://evil.test"}),
        (csrf, {"Sec-Fetch-Site": "same-site"}),
        ("guess", {}),
    ):
        response = await world.http.post(
            f"{world.url}/inbox/q/Q-1", data={"do": "choose", "o": 0, "csrf": token}, headers=headers
        )
        assert response.status_code == 403
    assert (await world.read(asked))["status"] == "pending"
    assert "unsafe" not in (await world.http.get(f"{world.url}/inbox")).headers["content-security-policy"]
    cookie = dict(world.http.cookies)
    await world.http.post(f"{world.url}/inbox/sign-out", data={"csrf": csrf})
    world.http.cookies.update(cookie)
    assert (await world.http.get(f"{world.url}/inbox")).status_code == 401


async def test_a_link_comes_by_mail_or_from_slack_and_runs_out(world):
    await world.with_slack().with_email().start()
    for address in (ANA_MAIL, BEN_MAIL):
        assert (await world.http.post(f"{world.url}/inbox/sign-in", data={"email": address})).status_code == 200
    by_mail = re.search(r"http\S+", (await world.mail()).text)[0]
    from_slack = re.search(r"<(http[^|]+)", str(await world.people.command("inbox")))[1]
    assert (len(world.smtp.mails), (await world.http.post(from_slack)).status_code) == (1, 303)
    assert ANA_MAIL in (await world.http.get(by_mail)).text
    await world.pass_time(901)
    assert (await world.http.post(by_mail)).status_code == 401


@pytest.mark.parametrize("reply", ["550 mailbox locked", "451 mailbox locked"])
async def test_a_delivery_that_fails_is_shown_and_retry_says_what_happened(world, reply):
    await start(world)
    world.bridge.sweeps.end("outbox")
    world.smtp.rcpt_replies.extend([reply, reply])
    await world.ask()
    await world.bridge.dispatcher.drain(30)
    csrf = await world.sign_in("ana")
    assert "mailbox locked" in (await get(world, "")).text_content()
    assert "mailbox locked" in (await get(world, "/q/Q-1")).get_element_by_id("timeline").text_content()
    for told in ("It failed again for ana@example.test", "It was sent to ana@example.test", "nothing to retry"):
        page = await world.http.post(f"{world.url}/inbox/q/Q-1/retry", data={"csrf": csrf}, follow_redirects=True)
        assert told in page.text
    assert (await world.mail()).link("Staging")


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
        return not await phone.locator("#Q-1 form").count()

    await (confirm.press("Enter") if cause == "answered" else world.call("cancel_question", questionId="Q-1"))
    await eventually(first_is_gone)
    box = await pay.bounding_box()
    assert 0 < box["y"] < min(before["y"] - 50, 1_150)
    await phone.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await phone.clock.resume()
    await phone.get_by_role("button", name="Keep", exact=True).click(timeout=10_000)
    assert (await world.read(refund, hold=20))["answer"]["value"] == "Keep"
