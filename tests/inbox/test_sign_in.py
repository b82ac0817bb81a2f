"""Signing in and out, and what is refused to anyone else."""

import re

import pytest
from playwright.async_api import expect

from tests.inbox.pages import signed_in, start
from tests.world import ANA_MAIL, BEN_MAIL, KEY, eventually

pytestmark = pytest.mark.slow


async def printed_link(world):
    return (await world.command("inbox", "ana"))[1].strip()


async def test_a_link_signs_in_after_a_scanner_has_opened_it(world, phone):
    await start(world)
    link = await printed_link(world)
    for scan in (world.http.head, world.http.get):
        assert (await scan(link)).status_code == 200
    await phone.goto(link)
    await phone.get_by_role("button", name="Continue as ana").click()
    await expect(phone.get_by_text("Signed in as ana")).to_be_visible()


async def test_a_link_works_once(world):
    await start(world)
    link = await printed_link(world)
    assert (await world.http.post(link)).status_code == 303
    world.http.cookies.clear()
    assert (await world.http.post(link)).status_code == 401


async def test_signing_in_returns_to_the_wanted_page(world, phone):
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


async def test_signing_in_never_leads_to_another_site(world):
    await start(world)
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": ANA_MAIL, "next": "//elsewhere.test/inbox"})
    link = re.search(r"http\S+", (await world.mail()).text)[0]
    assert (await world.http.post(link)).headers["location"] == "/inbox"


async def test_a_browser_never_gets_json(world, phone):
    await start(world)
    await signed_in(world, phone)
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


async def test_a_form_that_is_too_long_gets_a_page(world):
    await start(world)
    too_long = await world.http.post(f"{world.url}/a/x", data={"text": "x" * 2_000_000})
    assert (too_long.status_code, "<h1>That is too long" in too_long.text) == (413, True)


async def test_a_program_gets_json_for_an_unknown_path(world):
    await start(world)
    assert (await world.http.get(f"{world.url}/nothing")).json()["code"] == "not_found"


async def test_with_no_settings_the_terminal_has_every_link(world):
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


async def test_an_agents_key_opens_no_inbox(world):
    await start(world)
    assert (await world.rest("GET", "/inbox")).status_code == 401
    assert (
        await world.http.get(f"{world.url}/inbox", headers={"Cookie": f"askbridge_person={KEY}"})
    ).status_code == 401


async def test_a_form_from_another_origin_is_refused(world):
    await start(world)
    asked = await world.ask()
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


async def test_the_content_policy_allows_nothing_unsafe(world):
    await start(world)
    await world.sign_in("ana")
    assert "unsafe" not in (await world.http.get(f"{world.url}/inbox")).headers["content-security-policy"]


async def test_signing_out_ends_the_session_on_the_server(world):
    await start(world)
    csrf = await world.sign_in("ana")
    cookie = dict(world.http.cookies)
    await world.http.post(f"{world.url}/inbox/sign-out", data={"csrf": csrf})
    world.http.cookies.update(cookie)
    assert (await world.http.get(f"{world.url}/inbox")).status_code == 401


async def test_a_link_is_mailed_only_to_someone_on_the_team(world):
    await world.with_slack().with_email().start()
    for address in (ANA_MAIL, BEN_MAIL):
        assert (await world.http.post(f"{world.url}/inbox/sign-in", data={"email": address})).status_code == 200
    by_mail = re.search(r"http\S+", (await world.mail()).text)[0]
    assert len(world.smtp.mails) == 1
    assert ANA_MAIL in (await world.http.get(by_mail)).text


async def test_a_link_comes_from_slack(world):
    await world.with_slack().with_email().start()
    from_slack = re.search(r"<(http[^|]+)", str(await world.people.command("inbox")))[1]
    assert (await world.http.post(from_slack)).status_code == 303


async def test_a_link_runs_out(world):
    await world.with_slack().with_email().start()
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": ANA_MAIL})
    by_mail = re.search(r"http\S+", (await world.mail()).text)[0]
    await world.pass_time(901)
    assert (await world.http.post(by_mail)).status_code == 401
