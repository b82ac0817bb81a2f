"""Mail providers and clients, as they are."""

import asyncio

import pytest

from channels.email import account, links, smtp
from channels.email.settings import Server, provider_pace
from tests.channels.email.webhook import SECRET, asked_by_mail, post, written_by
from tests.fakes.mail_clients import CLIENTS, reply_to
from tests.fakes.stalls import Relay
from tests.questions.teams import start
from tests.questions.test_files import upload
from tests.world import ANA_MAIL, eventually

EIGHT = ",".join(f"p{n}@example.test" for n in range(8))


def attached(mail):
    return [part.get_filename() for part in mail.message.iter_attachments()]


async def ask_with(world, *names, size=10):
    return await world.ask(attachments=[(await upload(world, name, b"x" * size))["id"] for name in names])


async def test_a_large_mail_has_time_in_step_with_its_size(world, monkeypatch):
    monkeypatch.setattr(smtp, "MAIL_SECONDS", 0)
    monkeypatch.setattr(smtp, "TIMEOUT", 5)
    async with Relay(world.smtp.port) as relay:
        relay.bytes_a_second = 1_000_000
        await world.with_email(smtp_port=relay.port).start()
        await ask_with(world, "log.txt", size=1_100_000)
        assert (attached(await world.mail()), len(world.smtp.mails)) == (["log.txt"], 1)


@pytest.mark.slow
async def test_a_mail_that_is_too_slow_goes_once_without_its_file(world, monkeypatch):
    monkeypatch.setattr(smtp, "MAIL_SECONDS", 2)
    monkeypatch.setattr(smtp, "SLOWEST_BYTES_A_SECOND", 10**9)
    async with Relay(world.smtp.port) as relay:
        relay.bytes_a_second = 200_000
        await world.with_email(smtp_port=relay.port).start()
        await ask_with(world, "log.txt", size=3_000_000)
        mail = await world.mail()
        relay.bytes_a_second = None
        await eventually(lambda: world.smtp.open_sessions == 0)
        assert attached(mail) == []
        assert "could not be attached" in mail.text
        assert len(world.smtp.mails) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        "550 5.4.5 Daily user sending limit exceeded",
        "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
    ],
)
async def test_an_account_that_is_over_its_quota_waits_visibly(world, refusal):
    await world.with_email().start()
    world.smtp.data_replies.append(refusal)
    first = await world.ask()
    await world.settle()
    await world.ask(question="And this?")
    await world.pass_time(61)
    (delivery,) = (await world.read(first))["deliveries"]
    assert delivery["state"] == "queued"
    assert "quota is used up" in delivery["error"]
    assert world.smtp.sessions == 1
    assert "has not yet got through" in (await world.read(first))["next"]
    assert "quota is used up" in (await world.http.get(f"{world.url}/readyz")).text
    await world.pass_time(account.QUOTA_REST_SECONDS)
    assert len(world.smtp.mails) == 2
    assert "quota" not in (await world.http.get(f"{world.url}/readyz")).text


async def test_a_wrong_sender_at_microsoft_is_final(world):
    await world.with_email().start()
    world.smtp.data_replies.append("554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException")
    asked = await world.ask()
    await world.settle()
    assert (await world.read(asked))["deliveries"][0]["state"] == "failed"


def test_a_known_provider_has_its_own_pace():
    assert (provider_pace("smtp.office365.com"), provider_pace("mail.example.test")) == (30, None)


async def test_a_sign_in_link_passes_the_cards_that_wait_for_the_accounts_pace(world):
    await world.with_email(email_to=EIGHT, smtp_mails_per_minute=7).start()
    await world.ask()
    await eventually(lambda: len(world.smtp.mails) == 5)
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": "p7@example.test"})
    await eventually(lambda: len(world.smtp.mails) == 6)
    assert world.smtp.mails[5]["Subject"] == "Sign in to askbridge"


async def test_an_account_has_at_most_three_connections(world):
    await world.with_email(email_to=EIGHT).start()
    await world.ask()
    await eventually(lambda: len(world.smtp.mails) == 8)
    assert world.smtp.most_open <= 3


async def test_a_card_that_has_waited_its_turn_is_not_sent_if_its_question_has_closed(world, monkeypatch):
    monkeypatch.setattr("channels.email.channel.STALE_SECONDS", 0)
    await world.with_email().start()
    turn, wait = asyncio.Event(), asyncio.Event()

    async def in_line():
        turn.set()
        await wait.wait()

    monkeypatch.setattr(world.bridge.channels["email"]._account, "wait_in_line", in_line)
    asked = await world.ask()
    await turn.wait()
    await world.call("cancel_question", questionId=asked["questionId"])
    wait.set()
    await world.settle()
    assert world.smtp.mails == []


async def test_a_file_of_a_type_that_providers_block_is_behind_its_link(world):
    await world.with_email().start()
    await ask_with(world, "deploy.PS1", "notes.txt")
    mail = await world.mail()
    assert (attached(mail), world.smtp.sessions) == (["notes.txt"], 1)
    assert (await world.http.get(mail.link("deploy.PS1"))).content == b"x" * 10


async def test_a_mail_with_files_that_bounces_goes_once_more_without_them(world):
    async def bounce(mail, why):
        report = f"Content-Type: message/delivery-status\n\nAction: failed\nDiagnostic-Code: smtp; {why}"
        head = "From: mx@example.test\nContent-Type: multipart/report; boundary=b"
        await post(world, f"{head}\n\n--b\n{report}\n--b\nContent-Type: message/rfc822\n\n".encode() + mail.raw)
        return (await world.read(asked))["deliveries"][0]["state"]

    await world.with_email(inbound_secret=SECRET).start()
    asked = await ask_with(world, "tools.zip")
    assert await bounce(await world.mail(), "552 5.7.0 blocked") == "sent"
    second = await world.mail(1)
    assert attached(second) == []
    assert "could not be attached" in second.text
    assert second["Message-ID"] != world.smtp.mails[0]["Message-ID"]
    assert (await bounce(second, "550 no such user"), len(world.smtp.mails)) == ("failed", 2)


LONG_FORM = [{"name": f"field_{n}", "type": "text", "default": "長い値" * 12} for n in range(19)]


async def test_a_mailto_button_that_is_cut_to_fit_still_sends_the_whole_form(world):
    asked, mail = await asked_by_mail(world, fields=[*LONG_FORM, {"name": "why", "type": "text"}])
    assert max(len(url) for _, url in mail.links) <= links.LONGEST_MAILTO
    await post(world, written_by(mail.link("Staging"), "it is time"))
    defaults = {each["name"]: each["default"] for each in LONG_FORM}
    assert (await world.read(asked))["answer"]["fields"] == defaults | {"why": "it is time"}


async def reminded_twice(world):
    team = 'people.ana.email = "ana@example.test"\nroutes.default = {ask = "ana", remind_every = "30m"}'
    await start(world, team, inbound_secret=SECRET)
    asked = await world.ask()
    await world.settle()
    for _ in range(2):
        await world.pass_time(1_801)
    return asked, world.smtp.to(ANA_MAIL)


async def test_each_reminder_is_a_thread_of_its_own_only_in_gmail(world):
    _, mails = await reminded_twice(world)
    assert len({mail["Subject"].removeprefix("Re: ") for mail in mails}) == len(mails) >= 3
    assert mails[0]["Message-ID"] in mails[-1]["References"]  # by which other clients thread it


@pytest.mark.parametrize("client", ["gmail", *[name for name in CLIENTS if "outlook" in name][:2]])
async def test_a_reminder_can_be_answered_by_reply(world, client):
    asked, mails = await reminded_twice(world)
    await post(world, reply_to(mails[-1], "2", client))
    assert (await world.read(asked))["answer"]["said"] == "2"


async def test_a_line_of_one_full_stop_does_not_end_a_mail(world):
    data = b"Subject: x\r\n\r\n.\r\n..two\r\nend\r\n"
    await smtp.Smtp(Server("127.0.0.1", world.smtp.port, "none"), None).send(data, "a@example.test", ANA_MAIL)
    assert world.smtp.mails[0].raw == data
