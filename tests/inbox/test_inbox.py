"""The inbox, in Chromium and without it."""

import re

from playwright.async_api import expect

from tests.world import ANA_MAIL, BEN_MAIL, KEY

TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana"]
routes.secret = { ask = ["ben"], projects = ["merger"] }
"""
expect.set_options(timeout=30_000)


async def start(world):
    (world.folder / "team.toml").write_text(TEAM)
    await world.with_email(email_to=None).start(team_file=world.folder / "team.toml")


async def test_a_person_signs_in_sees_changes_live_and_answers_by_keyboard(world, browser):
    await start(world)
    first = await world.ask(question="First <script>alert(1)</script>?")
    link = (await world.command("inbox", "ana"))[1].strip()
    for scan in (world.http.head, world.http.get):
        assert (await scan(link)).status_code == 200
    page = await browser.new_page(viewport={"width": 360, "height": 740})
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    await page.goto(link)
    await page.get_by_role("button", name="Continue as ana").click()
    await page.get_by_text("Other ways to answer").click()
    await page.get_by_label("Answer in your own words").fill("Half a thought")

    call = await world.held(world.ask(channel="form"))
    await expect(page.get_by_text("An agent is waiting right now on Q-2")).to_be_visible()
    await expect(page.locator("#Q-1 textarea")).to_have_value("Half a thought")
    await world.call("cancel_question", questionId=first["questionId"])
    await expect(page.locator("#Q-1").get_by_role("button", name="Confirm")).to_be_disabled()
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360

    await page.locator("#Q-2").get_by_role("radio").first.focus()
    for key in ("ArrowDown", "Tab", "Enter"):
        await page.keyboard.press(key)
    answer = (await call)["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", "ana", "web")
    await expect(page.locator("#timeline")).to_contain_text("Answered by ana in the inbox: Production")
    await page.get_by_role("link", name="History").click()
    await expect(page.get_by_role("row", name="under 1 min")).to_contain_text("1")
    await page.get_by_role("searchbox").fill("release PRODUCTION")
    await page.keyboard.press("Enter")
    await expect(page.locator("article")).to_have_count(1)
    assert problems == []
    assert (await world.http.post(link)).status_code == 401  # it worked once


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
        await world.http.get(f"{world.url}/inbox", headers={"Cookie": f"askbridge_session={KEY}"})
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


async def test_a_failed_delivery_is_shown_and_can_be_retried(world):
    await start(world)
    world.smtp.rcpt_replies.append("550 mailbox locked")
    await world.ask(channel="form")
    csrf = await world.sign_in("ana")
    assert "mailbox locked" in (await world.http.get(f"{world.url}/inbox")).text
    await world.http.post(f"{world.url}/inbox/q/Q-1/retry", data={"csrf": csrf})
    assert (await world.mail()).link("Staging")
