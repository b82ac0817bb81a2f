"""Forms, on every surface."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from mcp_types import ElicitResult
from playwright.async_api import expect

from tests.channels.email.webhook import SECRET, post, post_with_proof
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA
from tests.world import ANA_MAIL

AMOUNT = {"name": "amount", "label": "Amount", "type": "number", "min": 0, "max": 500, "default": 120}
REFUND = {
    "question": "Refund order 1182?",
    "fields": [AMOUNT, {"name": "notify", "type": "boolean", "default": True}],
    "options": [{"label": "Refund"}, {"label": "Reject", "veto": True}],
}
EVERY_TYPE = [
    {"name": "who"},
    {"name": "letter", "type": "longtext", "default": "Dear <b>Sam</b>,\r\n  sorry.\n"},
    {"name": "count", "type": "integer"},
    {"name": "rate", "type": "number", "default": 1.125},
    {"name": "urgent", "type": "boolean"},
    {"name": "day", "type": "date"},
    {"name": "by", "type": "choice", "options": [{"label": "Card", "value": "card"}, "Voucher"], "required": False},
    {"name": "tags", "type": "choices", "options": ["a", "b"], "default": ["a"]},
]
FILLED = {"who": "Sam", "letter": EVERY_TYPE[1]["default"], "count": 2, "rate": 1.125, "urgent": False}
FILLED |= {"day": "2027-02-28", "by": "card", "tags": ["b"]}


async def enter(world, surface, amount):
    """Send the refund with this amount, and return all that the person was then shown."""
    card = await world.card()
    mail = await world.mail()
    if surface == "modal":
        await world.people.click(card, "Edit…")
        return str(await world.people.submit(entries={"Amount": amount}))
    if surface == "thread":
        await world.people.reply(card, f"Refund\namount: {amount}")
        return "" if amount == "80" else rules.shown(await world.private_note())
    if surface == "reply":
        body = parse_qs(urlsplit(mail.link("Refund")).query)["body"][0]
        await post(world, reply_to(mail, body.replace("120", amount).replace("\r", "")))
        return "" if amount == "80" else (await world.mail(1)).text
    if surface == "relay":
        given = {"questionId": "Q-1", "answer": "Less", "value": "Refund", "fields": {"amount": amount}}
        return str(await world.call("submit_answer", **given))
    await world.sign_in(ANA_MAIL)
    send = await world.form_on(f"{world.url}/a/{mail.token}" if surface == "page" else f"{world.url}/inbox/q/Q-1")
    return (await send(**{"f.amount": amount, "o": "0"})).text


SURFACES = ["modal", "thread", "reply", "relay", "page", "inbox"]


@pytest.mark.parametrize("surface", SURFACES)
async def test_an_amount_out_of_range_can_be_corrected_on_each_surface(world, surface):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**REFUND)
    assert "Amount (amount): 900 is out of range" in await enter(world, surface, "900")
    assert (await world.read(asked))["status"] == "pending"
    await enter(world, surface, "80")
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["edited"]) == ("Refund", ["amount"])
    assert json.dumps(answer["fields"]) == '{"amount": 80, "notify": true}'
    assert "Amount: 80 (changed from 120)" in await world.settled(await world.card())


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(
    ("more", "label", "value"), [({}, "Refund", "Refund"), ({"options": None}, "Accept", None)], ids=["options", "none"]
)
async def test_one_tap_accepts_the_defaults(world, more, label, value):
    await world.with_slack().start()
    asked = await world.ask(**REFUND | more)
    assert "Amount: 120" in rules.shown(await world.card())
    await world.people.click(await world.card(), label)
    answer = (await world.read(asked))["answer"]
    assert answer["value"] == value
    assert answer["fields"] == {"amount": 120, "notify": True}
    assert answer["edited"] == []


@pytest.mark.usefixtures("each_database")
async def test_a_tap_opens_the_form_when_a_field_has_no_default(world):
    await world.with_slack().start()
    await world.ask(**REFUND | {"fields": [{"name": "why"}]})
    await world.people.click(await world.card(), "Refund")
    assert world.slack.views[ANA]["submit"]["text"] == "Refund"


@pytest.mark.usefixtures("each_database")
async def test_a_veto_needs_no_fields(world):
    await world.with_slack().start()
    asked = await world.ask(**REFUND | {"fields": [{"name": "why"}]})
    await world.people.click(await world.card(), "Reject")
    answer = (await world.read(asked))["answer"]
    assert answer["value"] == "Reject"
    assert answer["fields"] is None
    assert answer["edited"] == []


async def test_every_type_in_a_browser_where_an_error_keeps_what_was_typed(world, phone):
    await world.with_email().start()
    asked = await world.ask(**REFUND | {"fields": EVERY_TYPE, "irreversible": True})
    await world.sign_in(ANA_MAIL, phone)
    await phone.goto((await world.mail()).link("Refund"))
    await phone.get_by_label("count").fill("2.5")
    await phone.keyboard.press("Enter")  # which must not choose an option
    await phone.get_by_label("No", exact=True).check()
    await phone.get_by_label("day").fill("2027-02-28")
    await phone.locator("[name='f.by']").select_option("Card")
    await phone.get_by_label("a", exact=True).uncheck()
    await phone.get_by_label("b", exact=True).check()
    await phone.get_by_role("button", name="Refund").click()
    await expect(phone.get_by_role("alert")).to_contain_text("who: it is required. count: “2.5” is not a whole number")
    await expect(phone.get_by_label("count")).to_have_value("2.5")
    await phone.get_by_label("who").fill("Sam")
    await phone.get_by_label("count").fill("2")
    await phone.get_by_role("button", name="Refund").click()
    await expect(phone.get_by_role("alert")).to_contain_text("type Q-1 to confirm")
    await phone.get_by_label("This cannot be undone").fill("Q-1")
    await phone.get_by_role("button", name="Refund").click()
    await expect(phone.locator("[role=status][data-receipt]")).to_be_visible()
    answer = (await world.read(asked))["answer"]
    assert answer["fields"] == FILLED
    assert answer["edited"] == ["who", "count", "urgent", "day", "by", "tags"]
    assert len(await world.events("refused")) == 2


async def test_every_type_in_slack_which_keeps_a_field_that_it_cannot_hold(world):
    await world.with_slack().start()
    draft = {"name": "draft", "type": "longtext", "default": "word " * 1_000}
    asked = await world.ask(fields=[*EVERY_TYPE, draft], options=None)
    await world.people.click(await world.card(), "Fill in…")
    assert all(words in rules.shown(world.slack.views[ANA]) for words in ("more than Slack can edit", "/inbox/q/Q-1"))
    entries = {"who": "Sam", "count": "2", "urgent": "No", "day": "2027-02-28", "by": "Card", "tags": ["b"]}
    assert list((await world.people.submit(entries=entries | {"day": "2027-02-30"}))["errors"]) == ["f:day"]
    await world.people.submit(entries=entries)
    assert (await world.read(asked))["answer"]["fields"] == FILLED | {"draft": draft["default"]}


async def test_words_beside_a_form_on_the_page_make_the_answer_words(world):
    await world.with_email().start()
    asked = await world.ask(**REFUND)
    send = await world.form_on(f"{world.url}/a/{(await world.mail()).token}")
    await send(**{"f.amount": "80", "o": "0", "text": "if it came back"})
    page = (await world.read(asked))["answer"]
    assert page["text"] == "Refund\nAmount: 80 (changed from 120)\nif it came back"
    assert page["fields"] is None


async def answer_after_a_read_back(world, word):
    """Mail the form with a line after it, and reply with `word` when that line is read back."""
    await world.with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**REFUND)
    await post(world, reply_to(await world.mail(), "1\namount: 80\n\nAcme Ltd is insured."))
    assert "amount: 80. Is the rest" in world.smtp.mails[-1].text
    await post(world, reply_to(world.smtp.mails[-1], word))
    return (await world.read(asked))["answer"]


async def test_words_beside_a_mailed_form_can_be_sent_as_words(world):
    sent = await answer_after_a_read_back(world, "send")
    assert "insured" in sent["text"]
    assert sent["value"] is None
    assert sent["fields"] is None


async def test_a_signature_beside_a_mailed_form_is_kept_with_its_values(world):
    signed = await answer_after_a_read_back(world, "signature")
    assert signed["fields"]["amount"] == 80
    assert "insured" in signed["said"]


async def test_an_irreversible_form_needs_a_second_step_in_slack(world):
    await world.with_slack().start()
    await world.ask(**REFUND | {"options": None}, irreversible=True)
    assert "confirm" in next(element for _, element in rules.controls(await world.card()))


async def test_an_irreversible_form_needs_a_second_step_by_reply(world):
    await world.with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**REFUND | {"options": None}, irreversible=True)
    mail = await world.mail()
    await post(world, reply_to(mail, "amount: 80"))
    assert "needs the word “confirm”" in (await world.mail(1)).text
    await post_with_proof(world, mail, "amount: 80\nconfirm")
    assert (await world.read(asked))["answer"]["fields"]["amount"] == 80


async def test_the_form_in_the_client_asks_again_for_a_value_that_is_not_valid(world):
    await world.start(client_forms="true")
    shown = []

    async def fill_in(_, params):
        shown.append((params.message, params.requested_schema["properties"]["amount"]["default"]))
        return ElicitResult(action="accept", content={"choice": "Refund", "amount": 900 if len(shown) == 1 else 80})

    async with world.client(elicitation_callback=fill_in) as client:
        result = (await client.call_tool("request_input", REFUND | {"channel": "form"})).structured_content
    assert (result["answer"]["fields"]["amount"], result["answer"]["edited"]) == (80, ["amount"])
    assert [(message.startswith("Q-1 is still open. Amount"), kept) for message, kept in shown] == [
        (False, 120),
        (True, 900),
    ]


async def test_a_form_that_cannot_work_is_refused_by_name(world):
    await world.with_slack().start()
    wrong = {
        "duplicate name or label: `Amount`": {"fields": [{"name": "amount"}, {"name": "Amount"}]},
        "`amount`: its `default` is not valid": {"fields": [AMOUNT | {"default": 900}]},
        "`fields` has too many items": {"fields": [{"name": f"f{n}"} for n in range(21)]},
        "`fields` cannot go with `quorum`": {"quorum": 2},
        "`fields` cannot go with `multiple`": {"multiple": True},
        "`fields` cannot go with `defaultOption`": {"defaultOption": "Reject", "expiresInSeconds": 9},
        "`min` is above": {"fields": [AMOUNT | {"min": 600}]},
        "need them": {"fields": [{"name": "a", "type": "choice"}]},
        "`fields[0].type`": {"fields": [{"name": "a", "type": "money"}]},
    }
    for why, given in wrong.items():
        refused = await world.ask(**REFUND | given)
        assert refused["code"] == "invalid_argument", refused
        assert why in refused["message"], refused


async def test_a_form_with_a_changed_default_is_another_question(world):
    await world.start()
    calls = [REFUND | {"fields": [AMOUNT | {"default": default}], "holdSeconds": 0} for default in (120, 121, 120)]
    assert [(await world.ask(**call))["ref"] for call in calls] == ["Q-1", "Q-2", "Q-1"]


async def test_a_correction_keeps_the_values_of_the_reply_that_was_not_taken(world):
    await world.with_email(inbound_secret=SECRET).start()
    asked = await world.ask(**REFUND)
    mail = await world.mail()
    for words in ("amount: 80\nnotify: perhaps", "1", "1\nnotify: no"):
        assert (await world.read(asked))["status"] == "pending"
        await post(world, reply_to(mail, words))
    assert (await world.read(asked))["answer"]["fields"] == {"amount": 80, "notify": False}


@pytest.mark.parametrize("client", ["gmail", "headers", "no quote"])
@pytest.mark.parametrize("name", ["from", "service"])
async def test_values_that_look_like_a_quotes_headers_are_read_as_values(world, client, name):
    await world.with_email(inbound_secret=SECRET).start()
    defaults = {name: "shop", "to": "sam@example.test", "date": "2027-01-01"}
    asked = await world.ask(**REFUND | {"fields": [{"name": key, "default": was} for key, was in defaults.items()]})
    mail = await world.mail()
    given = {name: "askbridge", "to": ANA_MAIL, "date": "2027-04-03"}
    words = "1\n" + "\n".join(f"{key}: {value}" for key, value in given.items())
    headers = f"From: {mail['From']}\nSubject: {mail['Subject']}\nDate: 29 December 2026 10:02\nTo: {ANA_MAIL}"
    reply = reply_to(mail, words)
    if client != "gmail":
        reply.set_content(f"{words}\n________\n{headers}\n\n{mail.text}" if client == "headers" else words)
    await post(world, reply)
    assert (await world.read(asked))["answer"]["fields"] == given


async def asked_with_a_note_field(world):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    return await world.ask(options=None, fields=[AMOUNT, {"name": "note", "required": False}])


async def test_a_remark_that_looks_like_a_value_sends_no_form(world):
    asked = await asked_with_a_note_field(world)
    await world.people.reply(await world.card(), "Note: Ben, do not approve this yet")
    assert "have not been sent" in rules.shown(await world.private_note())
    assert (await world.read(asked))["status"] == "pending"


async def test_a_responder_that_looks_like_a_value_sends_no_form(world):
    asked = await asked_with_a_note_field(world)
    unquoted = reply_to(await world.mail(), "")
    unquoted.set_content("Note: I like trains")
    await post(world, unquoted)
    assert (await world.read(asked))["status"] == "pending"
