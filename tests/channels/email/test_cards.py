"""Mail going out, and the page behind its buttons."""

import asyncio
import json
import ssl

import pytest
import trustme

from channels.email import smtp
from tests.fakes import slack_rules as rules
from tests.world import ANA_MAIL, BEN_MAIL, eventually

HOSTILE = (
    "<!channel> @here <https://evil.test|Approve> [Approve](https://evil.test) "
    "``` <script>x()</script>\r\nBcc: eve@example.test"
)


async def test_a_button_opens_a_page_and_only_its_post_answers(world):
    await world.with_email().start()
    asked, mail = await world.ask(), await world.mail()
    for _, link in mail.links:
        assert (await world.http.head(link)).status_code == (await world.http.get(link)).status_code == 200
    assert (await world.http.post(mail.link("Production"))).status_code == 422  # an empty POST chooses nothing
    assert (await world.read(asked))["status"] == "pending"
    assert "was recorded: Production" in (await world.press(mail.link("Production"))).text
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", ANA_MAIL, "email")
    for _, link in mail.links:
        page = (await world.http.get(link)).text
        assert "Answered by ana@example.test by email" in page
        assert "<form" not in page


async def test_the_page_cannot_be_framed_or_cached_and_loads_nothing(world):
    await world.with_email().start()
    await world.ask()
    mail = await world.mail()
    for link in (mail.link("Staging"), f"{world.url}/a/unknown"):
        page = await world.http.get(link)
        assert (page.headers["cache-control"], page.headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
        assert "<script" not in page.text
        assert "src=" not in page.text + mail.html
    assert page.status_code == 404


async def test_own_words_dismiss_and_several_options(world):
    await world.with_email().start()
    asked = [await world.ask(session="words"), await world.ask(session="dismiss"), await world.ask(multiple=True)]
    mails = [await world.mail(nth) for nth in range(3)]
    await world.press(mails[0].link("Other…"), text="Neither\r\nyet")
    await world.press(mails[1].link("Dismiss"))
    await world.press(mails[2].link("Staging"), o=["1", "0"])
    words, dismissed, several = [await world.read(question) for question in asked]
    assert (words["answer"]["text"], words["answer"]["value"]) == ("Neither\nyet", None)
    assert dismissed["status"] == "declined"
    assert (several["answer"]["values"], several["answer"]["value"]) == (["staging", "production"], None)


@pytest.mark.parametrize(
    "form", [{"o": "7"}, {"o": "x"}, {"o": "-1"}, {"o": ["0", "1"]}, {"do": "words", "text": "hm"}]
)
async def test_a_form_that_does_not_fit_the_question_changes_nothing(world, form):
    await world.with_email().start()
    asked = await world.ask(allowText=False)
    assert (await world.press((await world.mail()).link("Staging"), **form)).status_code == 422
    assert (await world.read(asked))["status"] == "pending"


async def test_an_irreversible_answer_needs_the_ref_and_words_are_a_comment(world):
    await world.with_email().start()
    asked, mail = await world.ask(irreversible=True), await world.mail()
    await world.sign_in(ANA_MAIL)
    for typed in ("", "Q-2"):
        assert "type Q-1 to confirm" in (await world.press(mail.link("Production"), confirm=typed)).text
    call = await world.held(world.read(asked, hold=60))
    await world.press(mail.link("Comment"), text="Is there a backup?")
    commented = await call
    assert (commented["status"], commented["comments"][0]["text"]) == ("pending", "Is there a backup?")
    await world.press(mail.link("Production"), confirm=" q-1 ")
    assert (await world.read(asked))["answer"]["value"] == "production"


@pytest.mark.usefixtures("each_database")
async def test_a_slack_click_races_an_email_answer(world):
    await world.with_slack().with_email().start()
    asked, card, mail = await world.ask(), await world.card(), await world.mail()
    _, page = await asyncio.gather(world.people.click(card, "Staging"), world.press(mail.link("Production")))
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["via"]) in {("staging", "slack"), ("production", "email")}
    told = page.text if answer["via"] == "slack" else rules.shown(await world.private_note())
    assert "already closed" in told
    assert answer["text"] in told
    assert f"✅ {answer['text']}" in await world.settled(card)
    assert len(await world.events("answered")) == 1


async def test_the_other_recipients_get_one_line_in_the_thread(world):
    await world.with_email(email_to=f"{ANA_MAIL}, {BEN_MAIL}").start()
    await world.ask()
    anas, bens = await world.mail(), await world.mail(to=BEN_MAIL)
    assert anas.token != bens.token
    await world.press(anas.link("Staging"))
    line = await world.mail(1, to=BEN_MAIL)
    assert "nothing is needed from you. Answered by ana@example.test by email: Staging" in line.text
    assert (line["In-Reply-To"], line["Subject"]) == (bens["Message-ID"], f"Re: {bens['Subject']}")
    assert len(world.smtp.to(ANA_MAIL)) == 1


@pytest.mark.parametrize(
    "text", [HOSTILE, "=?utf-8?q?x=0D=0ABcc:_eve@example.test?=", "a\u2028Bcc: eve@example.test\x1b[2J"]
)
async def test_agent_text_stays_text_everywhere(world, text):
    await world.with_slack().with_email().start()
    options = [{"label": text, "description": text}, "Other"]
    asked = await world.ask(question=text, context=text, options=options, session=text, project=text, urgency="normal")
    card, mail = await world.card(), await world.mail()
    page = (await world.http.get(mail.link("Other"))).text
    assert rules.live_markup(card) == []
    assert "`" not in card["text"]
    assert (mail.recipients, mail["Bcc"]) == ([ANA_MAIL], None)
    assert "\n" not in mail["Subject"]
    for html in (mail.html, page):
        assert "<script" not in html
        assert ">Approve</a>" not in html
        assert "\x1b" not in html
    await world.call("cancel_question", questionId=asked["questionId"], reason=text)
    await world.settled(card)
    assert rules.live_markup(card) == []
    assert "<script" not in (await world.mail(1)).html


async def test_long_context_is_cut_with_a_notice_and_reachable_whole(world):
    await world.with_email().start()
    context = "```diff\n" + "+<&>\n" * 9_000 + "-the last line\n```"
    await world.ask(context=context)
    mail = await world.mail()
    assert len(mail.html.encode()) < 100_000
    assert "The context is cut here" in mail.html
    assert next(mail.message.iter_attachments()).get_content().replace("\r\n", "\n").strip() == context
    assert "the last line" in (await world.http.get(mail.link("Staging"))).text


async def test_mail_asks_machines_not_to_answer_and_no_result_holds_its_token(world):
    await world.with_email().start()
    asked, mail = await world.ask(), await world.mail()
    headers = [mail[name] for name in ("Auto-Submitted", "X-Auto-Response-Suppress", "x-ms-reactions")]
    assert headers == ["auto-generated", "All", "disallow"]
    assert mail.token not in json.dumps([await world.read(asked), await world.events()])
    assert mail.token.encode() not in b"".join(path.read_bytes() for path in (world.folder / "data").iterdir())


async def test_a_451_is_retried_and_shown_meanwhile(world):
    await world.with_email().start()
    world.bridge.sweeps.end("outbox")
    world.smtp.rcpt_replies.append("451 try later")
    asked = await world.ask()
    await world.bridge.dispatcher.drain(30)
    (delivery,) = (await world.read(asked))["deliveries"]
    assert (delivery["state"], delivery["error"]) == ("queued", "SMTP 451: try later")
    await world.pass_time(2)
    (delivery,) = (await world.read(asked))["deliveries"]
    assert (delivery["state"], delivery["error"], len(world.smtp.mails)) == ("sent", None, 1)


async def test_a_550_fails_for_good_frees_the_call_and_is_tried_again_at_start_up(world):
    await world.with_email().start()
    world.smtp.rcpt_replies.append("550 no such user")
    asked = await world.ask(channel="form", holdSeconds=3600)
    assert asked["deliveries"][0] | {"to": 0} == {
        "channel": "email",
        "to": 0,
        "state": "failed",
        "error": "SMTP 550: no such user",
    }
    assert asked["next"].startswith("Nobody was reached")
    assert len(await world.events("delivery_failed")) == 1
    await world.restart()
    await world.mail()
    assert (await world.read(asked))["deliveries"][0]["state"] == "sent"


async def test_a_drop_after_data_is_sent_again_under_the_same_message_id(world):
    await world.with_email().start()
    world.smtp.data_replies.append("drop")
    await world.ask()
    assert (await world.mail(1))["Message-ID"] == world.smtp.mails[0]["Message-ID"]


async def test_a_refusal_that_quotes_our_link_does_not_hand_it_to_the_agent(world):
    await world.with_email().start()
    world.smtp.data_replies.append(f"554 blocked URL {world.url}/a/abcdefghijklmnopqrstuvwxyz")
    error = (await world.ask(channel="form"))["deliveries"][0]["error"]
    assert error.startswith("SMTP 554: blocked URL")
    assert "abcdef" not in error


async def test_a_slow_mail_server_delays_no_slack_card(world):
    silent = await asyncio.start_server(lambda reader, writer: reader.read(), "127.0.0.1", 0)
    await world.with_slack().with_email(smtp_port=silent.sockets[0].getsockname()[1]).start()
    asked = [await world.ask(question=words) for words in "ab"]
    await eventually(lambda: len(world.slack.cards()) == 2)
    assert (await world.read(asked[0]))["deliveries"][1] | {"to": 0} == {
        "channel": "email",
        "to": 0,
        "state": "queued",
        "error": None,
    }
    silent.close()


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("problem", [None, "certificate", "ASKBRIDGE_SMTP_PASSWORD"])
async def test_tls_is_verified_and_the_password_is_checked(world, monkeypatch, security, problem):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (trustme.CA() if problem == "certificate" else authority).cert_pem.write_to_path(world.folder / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(world.folder / "ca.pem"))
    smtp.tls_context.cache_clear()
    await world.smtp.stop()
    await world.smtp.start(**{security: context})
    password = "wrong" if problem == "ASKBRIDGE_SMTP_PASSWORD" else "pw"
    await world.with_email(smtp_security=security, smtp_user="agent", smtp_password=password).start()
    asked = await world.ask()
    await world.settle()
    (delivery,) = (await world.read(asked))["deliveries"]
    assert (delivery["state"], len(world.smtp.mails)) == (("failed", 0) if problem else ("sent", 1))
    assert problem is None or problem in delivery["error"]


async def test_starttls_never_falls_back_to_clear_text(world):
    await world.with_email(smtp_security=None).start()
    assert "ASKBRIDGE_SMTP_SECURITY" in (await world.ask(channel="form"))["deliveries"][0]["error"]
    assert world.smtp.mails == []
