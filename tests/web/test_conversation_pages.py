"""Asking back, the exchange and "Send as the answer", on a mail's page and in the inbox, with no script."""

from urllib.parse import urljoin

import pytest
from lxml import html

from tests.access.teams import TEAM, edit, start
from tests.approvals.test_approvals import approve
from tests.channels.email.webhook import SECRET, post
from tests.fakes.machine import free_port
from tests.fakes.mail_clients import reply_to
from tests.world import BEN_MAIL

pytestmark = pytest.mark.slow

FORM = {"options": None, "fields": [{"name": "salary", "type": "integer", "default": 50}]}


@pytest.fixture
async def team(world):
    port = free_port()  # with no public address, a mail's buttons would be mailto: links
    await start(world, TEAM, inbound_secret=SECRET, port=port, public_url=f"http://127.0.0.1:{port}")
    return world


async def ask(team, **question):
    asked = await team.ask(to="hr", **question)
    return asked, f"{team.url}/a/{(await team.mail()).token}"


async def get(team, address):
    return html.fromstring((await team.http.get(address)).text)


async def comment_on(team, address, words, **entered):
    """Press "Send to the agent", in whichever form has it."""
    (form,) = (await get(team, address)).xpath("//form[.//button[@value='comment']]")
    data = dict(form.form_values()) | {"do": "comment", "comment": words} | entered
    return await team.http.post(urljoin(address, form.action), data=data, follow_redirects=True)


async def standing(team, asked):
    result = await team.read(asked)
    return result["status"], [comment["text"] for comment in result["comments"]]


def held_by(response):
    return dict(html.fromstring(response.text).xpath("//*[@class='answer']/form")[0].form_values())


@pytest.mark.parametrize(
    "question",
    [{}, {"allowText": False}, {"options": None}, {"irreversible": True}, FORM],
    ids=["options", "options only", "words", "irreversible", "form"],
)
async def test_asking_back_closes_nothing(team, question):
    asked, page = await ask(team, **question)
    await comment_on(team, page, "What would it cost?", o="1")
    assert await standing(team, asked) == ("pending", ["What would it cost?"])


async def test_the_link_ask_back_leads_to_no_button_that_answers(team):
    await ask(team)
    page = await get(team, (await team.mail()).link("Ask back…"))
    assert page.xpath("//button/text()") == ["Send to the agent"]


async def test_an_answer_waits_while_there_are_words_under_ask_back(team):
    asked, page = await ask(team)
    refused = await (await team.form_on(page))(o="1", comment="Is there a backup?")
    assert await standing(team, asked) == ("pending", [])
    assert held_by(refused)["comment"].strip() == "Is there a backup?"


async def test_a_comment_leaves_the_answer_form_as_it_was(team):
    _, page = await ask(team, **FORM)
    held = held_by(await comment_on(team, page, "Gross or net?", text="Half a thought", **{"f.salary": "65"}))
    assert (held["f.salary"], held["text"].strip(), held["comment"].strip()) == ("65", "Half a thought", "")


async def test_a_reload_after_a_comment_beside_a_choice_sends_no_second(team):
    asked, page = await ask(team)
    send = await team.form_on(page)
    for _ in range(2):
        assert held_by(await send(do="comment", comment="Why?", o="1"))["o"] == "1"
    assert await standing(team, asked) == ("pending", ["Why?"])


async def test_words_under_ask_back_outlast_a_late_answer(team):
    asked, page = await ask(team)
    send = await team.form_on(page)
    await team.call("cancel_question", questionId=asked["questionId"])
    late = html.fromstring((await send(o="1", comment="Why?")).text)
    assert late.xpath("//details[@open]//textarea")[0].text.strip() == "Why?"


async def test_a_signed_out_comment_is_shown_again(team):
    await ask(team)
    assert "Why?" in (await team.press(f"{team.url}/inbox/q/Q-1", do="comment", comment="Why?")).text


async def test_a_comment_after_the_close_is_shown_after_the_outcome(team):
    asked, page = await ask(team)
    await team.press(f"{page}?o=1")
    shown = html.fromstring((await comment_on(team, page, "Wait, no!")).text)
    assert "Wait, no!" in shown.xpath("//*[@class='outcome']/following::*[@role='log']")[0].text_content()
    assert await standing(team, asked) == ("answered", ["Wait, no!"])


async def test_the_page_says_that_a_comment_takes_an_allow_back(team):
    await approve(team, to="hr")
    link = (await team.mail()).link("Allow")
    assert "sending it takes the Allow back" in (await team.press(link)).text


@pytest.mark.parametrize("box", ["text", "comment"])
@pytest.mark.parametrize("step", [{"do": "later"}, {"do": "hand", "to": "cto"}], ids=["later", "hand"])
async def test_words_beside_putting_it_off_are_a_comment(team, step, box):
    await edit(team, TEAM.replace('["ana", "ben"]', '["ana", "cto"]'))
    asked, page = await ask(team)
    await (await team.form_on(page))(**step, **{box: "After lunch"})
    assert await standing(team, asked) == ("pending", ["After lunch"])


async def test_the_exchange_is_in_order_as_text(team):
    asked, page = await ask(team)
    await comment_on(team, page, "**Why** <b>so</b>?")
    await team.call("send_message", questionId=asked["questionId"], text="**Cost** <script>x()</script>")
    shown = [html.tostring(each[1], encoding="unicode") for each in (await get(team, page)).find_class("remark")]
    assert "**Why** &lt;b&gt;so&lt;/b&gt;?" in shown[0]
    assert "<strong>Cost</strong> &lt;script&gt;" in shown[1]


async def test_a_messages_file_can_be_fetched(team):
    asked, page = await ask(team)
    file = (await team.rest("POST", "/api/v1/files?name=costs.csv", content=b"a,b")).json()
    await team.call("send_message", questionId=asked["questionId"], text="Here", attachments=[file["id"]])
    (address,) = (await get(team, page)).xpath("//*[@role='log']//a/@href")
    assert (await team.http.get(team.url + address)).content == b"a,b"


async def test_someone_who_has_lost_the_route_sees_nothing_new(team):
    asked, page = await ask(team)
    await edit(team, TEAM.replace('"ana", ', ""))
    await team.call("send_message", questionId=asked["questionId"], text="The offer is 90k")
    assert "90k" not in (await team.http.get(page)).text
    assert (await team.http.get(f"{page}/live")).status_code == 404


async def link_to_send(team, words="Neither, use the canary"):
    await post(team, reply_to(await team.mail(), words))
    return (await team.mail(1)).link("Send as the answer")


async def test_the_send_page_only_shows_what_would_be_sent(team):
    asked, _ = await ask(team)
    (answer,) = (await get(team, await link_to_send(team))).find_class("answer")
    assert "Neither, use the canary" in answer.text_content()
    assert "closes Q-1 with your words" in answer.text_content()
    assert (await team.read(asked))["status"] == "pending"


async def test_the_send_pages_button_answers_with_those_words(team):
    asked, _ = await ask(team)
    await (await team.form_on(await link_to_send(team)))()
    answer = (await team.read(asked))["answer"]
    assert (answer["text"], answer["value"]) == ("Neither, use the canary", None)


async def test_the_send_page_offers_nobody_elses_words(team):
    await ask(team)
    link = (await link_to_send(team)).replace((await team.mail()).token, (await team.mail(to=BEN_MAIL)).token)
    page = await get(team, link)
    assert page.find_class("draft") == []
    assert "no longer waiting" in page.text_content()


async def test_an_irreversible_send_page_asks_for_a_sign_in(team):
    await ask(team, options=None, irreversible=True)
    page = await get(team, await link_to_send(team, "Is the canary up?"))
    assert page.xpath("//button/text()") == ["Mail me a sign-in link"]


async def test_an_irreversible_send_page_takes_the_ref(team):
    asked, _ = await ask(team, options=None, irreversible=True)
    link = await link_to_send(team, "Is the canary up?")
    await team.sign_in("ana")
    send = await team.form_on(link)
    assert "Send these words" in (await send()).text
    assert (await team.read(asked))["status"] == "pending"
    await send(confirm="Q-1")
    assert (await team.read(asked))["answer"]["text"] == "Is the canary up?"
