"""A real server process, real MCP clients of both eras, a real SMTP server and Chromium."""

import asyncio
import re
import signal

import pytest

from tests.world import DEPLOY, Process, eventually

PHONE = {"width": 360, "height": 740}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_main_job_survives_a_client_that_gives_up(world, mode):
    world.may_fork = mode == "legacy"  # the other starts from nothing, as a user's server does
    server = await world.with_slack().with_email().spawn(log_level="debug")
    async with world.client(mode=mode) as client:
        assert (client.protocol_version == "2026-07-28") == (mode == "auto")
        with pytest.raises(Exception, match="imed out"):
            await client.call_tool("request_input", DEPLOY | {"channel": "form"}, read_timeout_seconds=1)
    mail, card = await world.mail(), await world.card()
    await world.press(mail.link("Production"))
    first, second = [await world.ask(mode=mode, channel="form") for _ in range(2)]
    assert first["answer"] == second["answer"]
    assert first["answer"]["value"] == "production"
    await world.settled(card)
    assert (len(world.slack.cards()), len(world.smtp.mails)) == (1, 1)
    assert await server.end(signal.SIGTERM) == 0
    for secret in (mail.token, "abk_test-key", "xoxb-test", "xapp-test", DEPLOY["question"]):
        assert secret not in server.output


@pytest.mark.usefixtures("each_database")
@pytest.mark.slow
async def test_old_buttons_answer_after_kill_9(world):
    server = await world.with_slack().with_email().spawn()
    by_slack, by_mail = await world.ask(session="slack"), await world.ask(session="mail")
    card, mail = await world.card(), await world.mail(1)
    await server.end()
    server = await world.spawn()
    await world.people.click(card, "Staging")
    await world.press(mail.link("Production"))
    await server.end()  # an acknowledged answer survives too
    await world.spawn()
    assert (await world.read(by_slack))["answer"]["value"] == "staging"
    assert (await world.read(by_mail))["answer"]["value"] == "production"
    await world.settled(card)
    assert len(world.slack.cards()) == 2


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_sigterm_returns_held_calls_as_pending(world, mode):
    server = await world.spawn()
    held = asyncio.Event()

    async def on_progress(*_):
        held.set()

    async with world.client(mode=mode) as client:
        await client.list_tools()
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        await held.wait()
        assert await server.end(signal.SIGTERM) == 0
        assert (await call).structured_content["status"] == "pending"


async def test_sigterm_tells_a_held_call_to_repeat_itself(world):
    server = await world.with_slack().spawn()
    async with world.client() as client:
        await client.list_tools()  # or it would ask for them after the result, when the server has gone
        call = asyncio.create_task(client.call_tool("request_input", {"question": "Deploy?", "channel": "form"}))
        await world.card()
        await server.end(signal.SIGTERM)
        told = (await call).structured_content["next"]
    assert ("Repeat the same call" in told, "stop" in told) == (True, False)


async def test_links_left_open_in_a_browser_answer_nothing_until_the_button_is_pressed(world, browser):
    await world.with_email().start()
    asked, mail = await world.ask(context="```\n" + "wide" * 100 + "\n```"), await world.mail()
    context = await browser.new_context(viewport=PHONE)
    requests, problems, pages = [], [], {}
    context.on("request", lambda request: requests.append(request.method))
    context.on("console", lambda message: problems.append(message.text))
    for label, link in mail.links:
        pages[label] = await context.new_page()
        await pages[label].goto(link, wait_until="networkidle")
        assert await pages[label].evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert (set(requests), problems, (await world.read(asked))["status"]) == ({"GET"}, [], "pending")
    await pages["Staging"].route("**/live*", lambda route: route.abort())  # a tab that has not heard of the answer
    await pages["Production"].get_by_role("button", name="Confirm").click()
    assert "was recorded: Production" in await pages["Production"].locator("[data-receipt]").inner_text()
    assert (await world.read(asked))["answer"]["value"] == "production"
    await pages["Staging"].get_by_role("button", name="Confirm").click()
    await pages["Staging"].get_by_role("status").filter(has_text="already closed").wait_for()


async def test_the_main_job_needs_no_settings(world, browser):
    world.may_fork = False
    server = await world.spawn(api_key=None)
    assert "local mail" in server.output
    assert "abk_" not in server.output
    key = re.search(r"abk_[\w-]+", (await world.command_process("connect", "claude-code"))[1])[0]
    asked = await world.ask(key=key)
    link = (await eventually(lambda: re.search(r"http://\S+/mail/\w+\n", server.output)))[0].strip()
    page = await browser.new_page(viewport=PHONE, java_script_enabled=False)
    await page.goto(link)
    await page.get_by_role("link", name="Staging").click()
    await page.get_by_role("button", name="Confirm").click()
    await page.get_by_role("status").first.wait_for()
    assert (await world.read(asked, key))["answer"]["value"] == "staging"
    files = [path for path in (world.folder / "data").rglob("*") if path.is_file()]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


@pytest.mark.parametrize("channel", ["local", "slack"])
async def test_the_demo_prints_the_answer_that_the_agent_got(world, channel):
    demo = Process(await (world.with_slack() if channel == "slack" else world).launch("demo"))
    world.processes.append(demo)
    if channel == "slack":
        await world.people.click(await world.card(), "Production")
    else:
        link = (await eventually(lambda: re.search(r"http://\S+/mail/\w+\n", demo.output), 60))[0].strip()
        await world.press(re.search(r'href="([^"]+o=1)"', (await world.http.get(link)).text)[1])
    assert await demo.process.wait() == 0
    await demo.end()
    assert '"value": "production"' in demo.output
    assert all("✅ Production" in str(card) for card in world.slack.cards())
    assert not (world.folder / "data").exists()
