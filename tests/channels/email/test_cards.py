"""Mail going out, and the page behind its buttons."""

import asyncio
import json

import pytest

from tests.fakes import slack_rules as rules
from tests.world import ANA_MAIL, BEN_MAIL

HOSTILE = (
    "<!channel> @here <https://evil.test|Approve> [Approve](https://evil.test) "
    "``` <script>x()</script>\r\nBcc: eve@example.test"
)


async def asked_with_buttons(world, **question):
    await world.with_email().start()
    return await world.ask(**question), await world.mail()


async def test_opening_a_buttons_page_answers_nothing(world):
    asked, mail = await asked_with_buttons(world)
    for _, link in mail.links:
        assert (await world.http.head(link)).status_code == (await world.http.get(link)).status_code == 200
    assert (await world.http.post(mail.link("Production"))).status_code == 422  # an empty POST chooses nothing
    assert (await world.read(asked))["status"] == "pending"


async def test_the_post_of_a_buttons_page_answers(world):
    asked, mail = await asked_with_buttons(world)
    assert "was recorded: Production" in (await world.press(mail.link("Production"))).text
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", ANA_MAIL, "email")


async def test_every_button_of_an_answered_question_shows_the_outcome(world):
    _, mail = await asked_with_buttons(world)
    await world.press(mail.link("Production"))
    for _, link in mail.links:
        page = (await world.http.get(link)).text
        assert "Answered by ana@example.test by email" in page
        assert 'value="choose"' not in page


async def test_the_page_keeps_its_link_from_other_sites(world):
    _, mail = await asked_with_buttons(world)
    for link in (mail.link("Staging"), f"{world.url}/a/unknown"):
        page = await world.http.get(link)
        assert page.headers["cache-control"] == "no-store"
        assert page.headers["referrer-policy"] == "no-referrer"
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
        without_ours = page.text.replace('<script src="/inbox/live.js" defer>', "")
        assert "<script" not in without_ours
        assert "src=" not in without_ours + mail.html
    assert page.status_code == 404


async def test_the_page_takes_own_words(world):
    asked, mail = await asked_with_buttons(world)
    await world.press(mail.link("Other…"), text="Neither\r\nyet")
    words = await world.read(asked)
    assert (words["answer"]["text"], words["answer"]["value"]) == ("Neither\nyet", None)


async def test_the_page_takes_a_dismissal(world):
    asked, mail = await asked_with_buttons(world)
    await world.press(mail.link("Dismiss"))
    dismissed = await world.read(asked)
    assert dismissed["status"] == "declined"


async def test_the_page_takes_several_options(world):
    asked, mail = await asked_with_buttons(world, multiple=True)
    await world.press(mail.link("Staging"), o=["1", "0"])
    several = await world.read(asked)
    assert several["answer"]["values"] == ["staging", "production"]
    assert several["answer"]["value"] is None


@pytest.mark.parametrize(
    "form", [{"o": "7"}, {"o": "x"}, {"o": "-1"}, {"o": ["0", "1"]}, {"do": "words", "text": "hm"}]
)
async def test_a_form_that_does_not_fit_the_question_changes_nothing(world, form):
    await world.with_email().start()
    asked = await world.ask(allowText=False)
    assert (await world.press((await world.mail()).link("Staging"), **form)).status_code == 422
    assert (await world.read(asked))["status"] == "pending"


async def test_an_irreversible_answer_needs_the_ref(world):
    asked, mail = await asked_with_buttons(world, irreversible=True)
    await world.sign_in(ANA_MAIL)
    for typed in ("", "Q-2"):
        assert "type Q-1 to confirm" in (await world.press(mail.link("Production"), confirm=typed)).text
    await world.press(mail.link("Production"), confirm=" q-1 ")
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_words_on_an_irreversible_question_are_a_comment(world):
    asked, mail = await asked_with_buttons(world, irreversible=True)
    await world.sign_in(ANA_MAIL)
    call = await world.held(world.read(asked, hold=60))
    await world.press(mail.link("Ask back…"), do="words", text="Is there a backup?")
    commented = await call
    assert commented["status"] == "pending"
    assert commented["comments"][0]["text"] == "Is there a backup?"


@pytest.mark.usefixtures("each_database")
async def test_a_slack_click_races_an_email_answer(world):
    await world.with_slack().with_email().start()
    asked = await world.ask()
    card = await world.card()
    mail = await world.mail()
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
    anas = await world.mail()
    bens = await world.mail(to=BEN_MAIL)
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
    card = await world.card()
    mail = await world.mail()
    page = (await world.http.get(mail.link("Other"))).text
    assert rules.live_markup(card) == []
    assert "`" not in card["text"]
    assert (mail.recipients, mail["Bcc"]) == ([ANA_MAIL], None)
    assert "\n" not in mail["Subject"]
    for html in (mail.html, page):
        assert "<script>" not in html
        assert ">Approve</a>" not in html
        assert "\x1b" not in html
    await world.call("cancel_question", questionId=asked["questionId"], reason=text)
    await world.settled(card)
    assert rules.live_markup(card) == []
    assert "<script" not in (await world.mail(1)).html


async def test_long_context_that_is_cut_is_reachable_whole(world):
    await world.with_email().start()
    context = "```diff\n" + "+<&>\n" * 9_000 + "-the last line\n```"
    await world.ask(context=context)
    mail = await world.mail()
    assert len(mail.html.encode()) < 100_000
    assert "The context is cut here" in mail.html
    assert next(mail.message.iter_attachments()).get_content().replace("\r\n", "\n").strip() == context
    assert "the last line" in (await world.http.get(mail.link("Staging"))).text


async def test_mail_asks_machines_not_to_answer(world):
    _, mail = await asked_with_buttons(world)
    headers = [mail[name] for name in ("Auto-Submitted", "X-Auto-Response-Suppress", "x-ms-reactions")]
    assert headers == ["auto-generated", "All", "disallow"]


async def test_a_mails_token_is_neither_returned_nor_stored(world):
    asked, mail = await asked_with_buttons(world)
    assert mail.token not in json.dumps([await world.read(asked), await world.events()])
    assert mail.token.encode() not in b"".join(path.read_bytes() for path in (world.folder / "data").iterdir())
