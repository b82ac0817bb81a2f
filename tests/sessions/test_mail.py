"""A session's mail, and the page behind it."""

import pytest

from channels.session_values import Stop
from channels.values import Sender
from tests.channels.email.webhook import SECRET, post
from tests.fakes.mail_clients import reply_to
from tests.sessions.hooks import Session, act, states
from tests.sessions.scenes import HUGE, MORE, PUSH, comments_of, end_turn, followed_by_mail
from tests.sessions.test_outliving import run_out
from tests.world import ANA_MAIL, BEN_MAIL


async def stop_link(world):
    await (await followed_by_mail(world, inbound_secret=None)).ask(**PUSH)
    return (await world.mail()).link("Stop the session…")


async def test_a_mail_with_the_folder_in_its_subject_takes_a_reply(world):
    session = await followed_by_mail(world)
    await session.ask(**PUSH)
    mail = await world.mail()
    assert mail["Subject"] == "[Q-1] shop: Push to origin main?"
    await post(world, reply_to(mail, "1"))
    assert (await session.read())["answer"]["text"] == "Yes"


async def test_a_mail_from_before_the_folder_was_known_takes_a_reply(world):
    await world.with_email(inbound_secret=SECRET).start()
    session = Session(world)
    await session.ask(**PUSH)
    mail = await world.mail()
    await session.report("start")
    await post(world, reply_to(mail, "1"))
    assert (await session.read())["answer"]["text"] == "Yes"


@pytest.mark.parametrize("text", ["It is done.", HUGE], ids=["short", "huge"])
async def test_a_reply_to_a_last_message_is_an_instruction(world, text):
    session = await end_turn(await followed_by_mail(world), text)
    await post(world, reply_to(await world.mail(), MORE))
    assert (await comments_of(session), world.smtp.to(BEN_MAIL)) == ([MORE], [])


async def test_a_hostile_folder_stays_text(world):
    await end_turn(await followed_by_mail(world, folder="/<b>x\r\nBcc: =?utf-8?q?=0A?=", host="<img>"))
    mail = await world.mail()
    assert ("<b>x" in mail.html, "<img>" in mail.html, mail["Bcc"]) == (False, False, None)


async def test_fetching_the_stop_link_stops_nothing(world):
    page = await world.http.get(await stop_link(world))
    assert ("Stop shop (S-1)" in page.text, await states(world)) == (True, ["waiting"])


async def test_the_page_stops_a_session_with_no_sign_in(world):
    page = await world.press(await stop_link(world))
    assert "Stop requested by ana" in page.text


async def test_the_page_resumes_only_after_a_sign_in(world):
    link = await stop_link(world)
    await act(world, Stop(), Sender("email", ANA_MAIL))
    assert (await world.press(link, do="resume")).status_code == 403
    await world.press(link, do="resume", csrf=await world.sign_in("ana"))
    assert await states(world) == ["waiting"]


async def test_the_page_says_that_an_approvals_agent_has_stopped_waiting(world):
    await followed_by_mail(world, inbound_secret=None)
    await run_out(world)
    assert "has stopped waiting" in (await world.http.get((await world.mail()).link("Allow"))).text
