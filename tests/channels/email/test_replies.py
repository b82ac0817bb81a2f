"""Replies by mail, through the webhook."""

import pytest

from tests.channels.email.webhook import SECRET, asked_by_mail, post, post_with_proof, refusals, written_by
from tests.fakes.mail_clients import reply_to
from tests.fakes.reply_cases import as_mail
from tests.world import ANA_MAIL, SENDER


async def replied_by_two_roads(world, words="2"):
    asked, mail = await asked_by_mail(world)
    reply = reply_to(mail, f"Hi,\n{words}\n\nThanks,\nAna Berg")
    await post(world, reply)
    await post(world, b"Received: from another road\r\n" + reply.as_bytes())
    return asked, mail, reply


@pytest.mark.usefixtures("each_database")
async def test_a_reply_goes_to_an_address_with_the_token(world):
    _, mail = await asked_by_mail(world)
    assert mail["Reply-To"] == f"agent+{mail.token}@example.test"


@pytest.mark.usefixtures("each_database")
async def test_a_reply_answers(world):
    asked, _, _ = await replied_by_two_roads(world)
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", ANA_MAIL, "email")


@pytest.mark.usefixtures("each_database")
async def test_a_reply_that_arrives_twice_gets_one_receipt_in_its_thread(world):
    _, mail, reply = await replied_by_two_roads(world, "Why?")
    (_, receipt) = world.smtp.mails
    assert "went to the agent as a comment" in receipt.text
    assert receipt["In-Reply-To"] == reply["Message-ID"]
    assert receipt["References"].split()[0] == mail["Message-ID"]


@pytest.mark.parametrize(
    ("words", "client", "question", "answer"),
    [
        ("Yes\n- but only staging", "gmail", {"options": None}, ("Yes\n- but only staging", None)),
        ("2", "bottom", {"options": [2, 4, 8]}, ("2", "2")),
        ("2 confirm", "outlook html", {"irreversible": True}, ("Production", "production")),
        ("eu-west-1", "html", {"options": None}, ("eu-west-1", None)),
        (
            "2",
            "gmail",
            {"question": "Out of office: reacted to your message: undeliverable?"},
            ("Production", "production"),
        ),
    ],
)
async def test_what_the_agent_gets(world, words, client, question, answer):
    asked, mail = await asked_by_mail(world, **question)
    await post_with_proof(world, mail, words, client)
    got = (await world.read(asked))["answer"]
    assert (got["text"], got["value"]) == answer


@pytest.mark.parametrize(
    ("words", "client", "question", "reason"),
    [
        ("", "danish outlook", {"options": ["Approve", "Reject"]}, "empty"),
        ("Sent from my iPhone", "html", {}, "empty"),
        ("7", "gmail", {}, "no_such_option"),
        ("2", "gmail", {"irreversible": True}, "not_confirmed"),
        ("👍", "gmail", {}, "empty"),
        ("nur \ufffd", "gmail", {}, "undecodable"),
        pytest.param("2" + "\nx" * 5_000, "gmail", {}, "unreadable", id="too long"),
    ],
)
async def test_an_unclear_reply_is_explained_once_while_the_question_stays_open(world, words, client, question, reason):
    asked, mail = await asked_by_mail(world, **question)
    for _ in range(2):
        await post(world, reply_to(mail, words, client))
    assert ((await world.read(asked))["status"], await refusals(world)) == ("pending", [reason] * 2)
    (_, explanation) = world.smtp.mails
    assert "Q-1 is still open" in explanation.text
    await post_with_proof(world, explanation, "1 confirm" if "irreversible" in question else "1")
    assert (await world.read(asked))["status"] == "answered"


async def test_a_footer_that_a_server_added_under_an_unmarked_quote_is_no_answer(world):
    asked, mail = await asked_by_mail(world)
    reply = reply_to(mail, "", "danish outlook")
    reply.set_content(reply.get_content() + "\nScanned for you by the gateway.\n")
    await post(world, reply)
    result = await world.read(asked)
    assert (result["status"], result["answer"]) == ("pending", None)


@pytest.mark.parametrize(
    ("address", "words", "headers"),
    [
        (ANA_MAIL, "2", {"X-Auto-Response-Suppress": "DR, OOF, AutoReply"}),
        (ANA_MAIL, "2", {"List-Id": "<ops.example.test>", "Precedence": "list"}),
        ("postmaster@example.test", "2", {"Return-Path": "<postmaster@example.test>"}),
        (ANA_MAIL, "Aurora\n\n[A logo  Description automatically generated]", {}),
    ],
)
async def test_a_persons_mail_is_not_taken_for_a_machines(world, address, words, headers):
    await world.with_email(inbound_secret=SECRET, email_to=address).start()
    asked = await world.ask(options=None)
    await post(world, reply_to(await world.mail(to=address), words, headers=headers))
    assert (await world.read(asked))["answer"]["said"] == words


@pytest.mark.parametrize(
    ("words", "charset", "label"),
    [("רק אחרי הגיבוי", "iso-8859-8", "iso-8859-8-i"), ("หลังสำรองข้อมูล", "cp874", "windows-874")],
)
async def test_a_charset_is_read_by_its_label(world, words, charset, label):
    asked, mail = await asked_by_mail(world, options=None)
    await post(world, as_mail({"text": words, "charset": charset, "charset_label": label}, mail))
    assert (await world.read(asked))["answer"]["text"] == words


async def test_a_reply_in_an_unknown_charset_is_asked_for_again(world):
    asked, mail = await asked_by_mail(world, options=None)
    await post(world, as_mail({"text": "2", "charset": "ascii", "charset_label": "x-own"}, mail))
    assert (await world.read(asked))["status"] == "pending"
    assert await refusals(world) == ["undecodable"]
    assert "could not be decoded" in (await world.mail(1)).text


async def test_a_reply_that_makes_the_reader_raise_is_explained(world, monkeypatch):
    asked, mail = await asked_by_mail(world)
    monkeypatch.setattr("channels.email.inbound.quotes.theirs", lambda *_: 1 / 0)
    await post(world, reply_to(mail, "2"))
    assert (await world.read(asked))["status"] == "pending"
    assert await refusals(world) == ["unreadable"]


def gmail_reaction(mail):
    reply = reply_to(mail, "👍")
    reply.add_alternative('{"emoji":"👍","version":1}', subtype="vnd.google.email-reaction+json")
    return reply


@pytest.mark.parametrize(
    "machine",
    [
        lambda mail: reply_to(mail, "back on the 2nd", headers={"X-Autoreply": "yes"}),
        lambda mail: reply_to(mail, "back on the 2nd", headers={"X-Apple-Action": "VACATION"}),
        lambda mail: reply_to(mail, "2", headers={"Auto-Submitted": "auto-replied"}),
        lambda mail: reply_to(mail, "2", headers={"Subject": f"Automatische Antwort: {mail['Subject']}"}),
        lambda mail: reply_to(mail, "Your message was opened", headers={"Subject": f"Read: {mail['Subject']}"}),
        lambda mail: reply_to(mail, "[like] Ana Berg reacted to your message:", "danish outlook"),
        gmail_reaction,
    ],
)
async def test_machine_mail_is_refused_in_silence(world, machine):
    asked, mail = await asked_by_mail(world)
    await post(world, machine(mail))
    assert (await world.read(asked))["status"] == "pending"
    assert len(world.smtp.mails) == 1
    assert len(await refusals(world)) == 1


@pytest.mark.parametrize("question", [{}, {"irreversible": True}, {"allowText": False}])
async def test_a_responder_with_no_marks_makes_no_loop(world, question):
    await asked_by_mail(world, **question)
    for number, mail in enumerate(world.smtp.mails):  # the list grows as it is answered
        assert number < 3
        await post(world, reply_to(mail, f"Ticket {number} has been opened.", "no quote"))


@pytest.mark.parametrize(
    "headers",
    [
        lambda mail: {"To": mail["Reply-To"].upper(), "From": ANA_MAIL.upper(), "In-Reply-To": None},
        lambda mail: {"In-Reply-To": "<replaced@provider.test>"},
        lambda mail: {"To": SENDER, "In-Reply-To": None, "References": f"<{'x' * 870}@y.test> {mail['Message-ID']}"},
    ],
)
async def test_the_token_is_found_wherever_it_survived(world, headers):
    asked, mail = await asked_by_mail(world)
    await post(world, reply_to(mail, "2", "no quote", headers(mail)))
    assert (await world.read(asked))["status"] == "answered"


async def test_a_reply_counts_only_with_its_senders_own_token(world):
    asked, mail = await asked_by_mail(world, {"email_to": f"{ANA_MAIL},ben@example.test"})
    await world.ask(session="another")
    other = await world.mail(1)
    await post(world, reply_to(mail, "2", "no quote", {"To": SENDER, "In-Reply-To": None}))
    await post(world, reply_to(mail, "2", headers={"From": "ben@example.test", "Reply-To": "eve@example.test"}))
    await post(world, reply_to(mail, "2", headers={"In-Reply-To": other["Message-ID"]}))
    assert await refusals(world) == ["no_token", "wrong_sender", "tokens_disagree"]
    assert (await world.read(asked))["status"] == "pending"
    assert {tuple(sent.recipients) for sent in world.smtp.mails[4:]} == {(ANA_MAIL,)}


async def test_mail_that_is_no_reply_leaves_no_trace(world):
    _, mail = await asked_by_mail(world)
    before = await world.events()
    await post(world, mail.raw)
    await post(world, b"From: ana@example.test\r\nSubject: Lunch?\r\n\r\n2")
    assert await world.events() == before


async def test_a_from_with_no_room_for_the_token_works_without_the_plus_tag(world):
    sender = f"{'a' * 50}@example.test"
    asked, mail = await asked_by_mail(world, {"email_from": sender})
    assert mail["Reply-To"] == sender
    await post(world, reply_to(mail, "2", headers={"In-Reply-To": None}))
    assert (await world.read(asked))["status"] == "answered"


async def test_without_a_public_url_the_buttons_write_the_reply(world):
    asked, mail = await asked_by_mail(world)
    assert world.url not in mail.html + mail.text
    await post(world, written_by(mail.link("Production"), "\n\nSent from my iPhone"))
    assert (await world.read(asked))["answer"]["value"] == "production"


@pytest.mark.parametrize(("action", "state"), [("failed", "failed"), ("delayed", "sent")])
async def test_only_a_final_bounce_fails_the_delivery(world, action, state):
    asked, mail = await asked_by_mail(world)
    report = f"Action: {action}\nDiagnostic-Code: smtp; 550 mailbox full"
    parts = f"--b\nContent-Type: message/delivery-status\n\n{report}\n--b\nContent-Type: message/rfc822\n\n"
    await post(
        world, f"From: mx@example.test\nContent-Type: multipart/report; boundary=b\n\n{parts}".encode() + mail.raw
    )
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert result["deliveries"][0]["state"] == state
    assert len(world.smtp.mails) == 1
    assert result["deliveries"][0]["error"] == ("Bounced: 550 mailbox full" if action == "failed" else None)
