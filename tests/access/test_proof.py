"""An irreversible answer by mail needs proof of who gave it."""

import asyncio
import re

import pytest

from tests.access.teams import BEN, TEAM, start
from tests.channels.email.signing import Dns
from tests.channels.email.webhook import SECRET, post, written_by
from tests.fakes.mail_clients import CLIENTS, reply_to
from tests.world import ANA_MAIL

PAY = {"question": "Pay 9,000 EUR?", "options": ["Pay", "Pay half", {"label": "Refuse", "veto": True}]}
PAY |= {"to": "ana", "irreversible": True}


@pytest.fixture
async def dns():
    transport, server = await asyncio.get_running_loop().create_datagram_endpoint(Dns, ("127.0.0.1", 0))
    server.address = f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"
    yield server
    transport.close()


async def ask(world, dns=None, **question):
    settings = {"inbound_secret": SECRET, "dns_server": dns and dns.address}
    await start(world, TEAM, **settings)
    return await world.ask(**PAY | question), await world.mail()


async def status(world, asked):
    return (await world.read(asked))["status"]


def page_of(world, mail, query="?o=0"):
    return f"{world.url}/a/{mail.token}{query}"


@pytest.mark.parametrize(
    "form", [{"o": 0, "confirm": "Q-1"}, {"do": "dismiss"}, {"do": "words", "text": "Fine"}, {"o": 2, "text": "Later"}]
)
async def test_a_forwarded_button_does_nothing(world, form):
    asked, mail = await ask(world)
    page = await world.press(page_of(world, mail, ""), **form)
    result = await world.read(asked)
    assert (page.status_code, result["status"], result["comments"]) == (403, "pending", [])
    assert "Mail me a sign-in link" in page.text


async def test_refusing_needs_no_sign_in(world):
    asked, mail = await ask(world)
    await world.press(page_of(world, mail, "?o=2"))
    assert await status(world, asked) == "answered"


async def test_an_ordinary_question_needs_no_sign_in(world):
    ordinary, mail = await ask(world, irreversible=False)
    await world.press(page_of(world, mail))
    assert await status(world, ordinary) == "answered"


async def test_the_sign_in_link_leads_back_to_the_same_choice(world, phone):
    asked, mail = await ask(world)
    await phone.goto(page_of(world, mail, "?o=1"))
    await phone.get_by_role("button", name="Mail me a sign-in link").click()
    await phone.get_by_text("is on its way to ana@example.test").wait_for()
    await phone.goto(re.search(r"http\S+", (await world.mail(1)).text)[0])
    await phone.get_by_role("button", name="Continue as ana").click()
    assert await phone.get_by_label("Pay half").is_checked()
    await phone.get_by_label("Type Q-1").fill("Q-1")
    await phone.get_by_role("button", name="Confirm").click()
    await phone.get_by_text("was recorded").wait_for()
    answer = (await world.read(asked))["answer"]
    assert (answer["text"], answer["by"], answer["via"]) == ("Pay half", "ana", "email")


@pytest.mark.parametrize("irreversible", [True, False])
async def test_a_browser_that_is_signed_in_as_someone_else_does_not_answer_as_the_recipient(world, irreversible):
    asked, mail = await ask(world, irreversible=irreversible)
    csrf = await world.sign_in("ben")
    for page in (await world.http.get(page_of(world, mail)), await world.press(page_of(world, mail), confirm="Q-1")):
        assert page.status_code == 403
        assert "Open Q-1 as ben" in page.text
    assert await status(world, asked) == "pending"
    out = await world.http.post(f"{world.url}/inbox/sign-out", data={"csrf": csrf, "next": f"/a/{mail.token}?o=0"})
    assert (await world.http.get(world.url + out.headers["location"])).status_code == 200


async def test_another_sites_form_does_not_borrow_the_recipients_session(world):
    asked, mail = await ask(world)
    await world.sign_in("ana")
    form = {"do": "choose", "o": 0, "confirm": "Q-1"}
    await world.http.post(page_of(world, mail, ""), data=form, headers={"Origin": "null"})
    assert await status(world, asked) == "pending"


@pytest.mark.parametrize("client", CLIENTS)
async def test_a_reply_counts_when_it_is_sent_again_to_its_read_back(world, client):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "1 confirm", client))
    read_back = await world.mail(1)
    assert read_back["To"] == ANA_MAIL
    assert "Did you write this?" in read_back.text
    assert read_back["Reply-To"] != mail["Reply-To"]
    await post(world, reply_to(mail, "1 confirm", client))  # whoever forged the first can do that too
    assert (await world.read(asked))["awaitingConfirmation"] == ["ana"]
    await post(world, reply_to(read_back, "1 confirm", client))
    assert (await world.read(asked))["answer"]["text"] == "Pay"


async def test_a_reply_to_a_read_back_counts_when_its_client_wraps_our_reference(world):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "1 confirm"))
    reply = reply_to(await world.mail(1), "1 confirm", "wrapped")
    reply.set_content(re.sub(r"reference\sab-\s?", "reference ab-\n", reply.get_content()))
    await post(world, reply)
    assert await status(world, asked) == "answered"


async def test_the_read_backs_address_alone_is_proof(world):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "1 confirm"))
    await post(world, reply_to(await world.mail(1), "1 confirm", "no quote", {"In-Reply-To": None}))
    assert await status(world, asked) == "answered"


async def test_the_read_backs_button_is_proof(world):
    asked, _ = await ask(world)
    await post(world, reply_to(await world.mail(-1), "2 confirm"))
    await post(world, written_by((await world.mail(-1)).link("Send the same reply again")))
    assert (await world.read(asked))["answer"]["text"] == "Pay half"


@pytest.mark.parametrize("words", ["2 confirm", "yes", "I did not write that!", "I am out of the office until Monday."])
async def test_another_reply_to_a_read_back_does_not_confirm_it(world, words):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "1 confirm"))
    await post(world, reply_to(await world.mail(1), words))
    assert await status(world, asked) == "pending"


async def test_a_forged_reply_changes_nothing(world):
    asked, mail = await ask(world, to="hr", quorum=2)
    await world.sign_in("ana")
    await world.press(page_of(world, mail), confirm="Q-1")
    for words in ("2 confirm\n\nSent from the beach", "/dismiss"):
        await post(world, reply_to(mail, words))
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert [vote["value"] for vote in result["votes"]] == ["Pay"]
    assert result["comments"] == []


async def test_a_comment_that_may_be_forged_is_marked_for_the_agent(world):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "Please pay the other account"))
    result = await world.read(asked)
    assert (result["status"], result["comments"][0]["unproven"]) == ("pending", True)
    assert "permits nothing" in result["next"]


async def test_a_signature_is_confirmed_only_in_answer_to_the_mail_that_asks(world):
    asked, mail = await ask(world)
    signed = "1 confirm\n\nAna Berg\nHead of Treasury, only on weekdays"
    await post(world, reply_to(mail, signed))
    await post(world, reply_to(await world.mail(1), signed))
    about_signature = await world.mail(2)
    await post(world, reply_to(mail, "signature"))
    assert await status(world, asked) == "pending"
    await post(world, reply_to(about_signature, "signature"))
    assert await status(world, asked) == "answered"


async def test_words_about_a_read_back_are_never_the_answer(world):
    asked, mail = await ask(world, options=None)
    await post(world, reply_to(mail, "Use March confirm"))
    for _ in range(2):
        await post(world, reply_to(await world.mail(-1), "Yes, I confirm"))
    assert await status(world, asked) == "pending"
    assert "Use March" in (await world.mail(-1)).text
    await post(world, reply_to(await world.mail(-1), "Use March confirm"))
    assert (await world.read(asked))["answer"]["text"] == "Use March"


@pytest.mark.parametrize(("is_signed", "amount"), [(False, 80), (True, 120)])
async def test_a_value_from_an_unproven_reply_counts_only_where_it_is_read_back(world, dns, is_signed, amount):
    asked, mail = await ask(world, dns, fields=[{"name": "amount", "type": "integer", "default": 120}])
    await post(world, reply_to(mail, "1\namount: 80"))
    await post(world, dns.sign(reply_to(mail, "1 confirm")) if is_signed else reply_to(mail, "1 confirm"))
    if not is_signed:
        assert "amount: 80" in (await world.mail(-1)).text
        await post(world, reply_to(await world.mail(-1), "1 confirm"))
    assert (await world.read(asked))["answer"]["fields"] == {"amount": amount}


async def test_a_vote_that_its_owner_may_have_changed_closes_nothing(world):
    asked, mail = await ask(world, to="hr", quorum=2)
    await world.sign_in("ana")
    await world.press(page_of(world, mail), confirm="Q-1")
    await post(world, reply_to(mail, "2 confirm"))
    await world.people.click(await world.card(0, f"D{BEN}"), "Pay", BEN)
    assert await status(world, asked) == "pending"
    await world.press(page_of(world, mail), confirm="Q-1")  # it was not her reply
    assert await status(world, asked) == "answered"


async def test_a_veto_by_reply_counts_at_once(world):
    asked, mail = await ask(world)
    await post(world, reply_to(mail, "3"))
    assert (await world.read(asked))["answer"]["text"] == "Refuse"


async def test_dkim_proves_a_reply_at_once(world, dns):
    asked, mail = await ask(world, dns)
    await post(world, dns.sign(reply_to(mail, "1 confirm")))
    result = await world.read(asked)
    assert result["status"] == "answered"
    assert result["awaitingConfirmation"] == []


@pytest.mark.parametrize("how", ["another domain", "sent to someone else", "no DNS"])
async def test_a_signed_reply_that_proves_less_is_read_back(world, dns, how):
    asked, mail = await ask(world, dns)
    dns.failing = how == "no DNS"
    reply = reply_to(mail, "1 confirm", headers={"To": "bo@example.test"} if how == "sent to someone else" else None)
    await post(world, dns.sign(reply, b"evil.test" if how == "another domain" else b"example.test"))
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert result["awaitingConfirmation"] == ["ana"]
