"""Replies by mail, through the webhook."""

import asyncio
import base64
import json
from urllib.parse import parse_qs, urlencode

import dkim
import dns.message
import dns.rcode
import dns.rrset
import httpx
import pytest
import respx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.channels.email.webhook import RAW, SECRET, asked_by_mail, post, post_with_proof, refusals, written_by
from tests.fakes.mail_clients import reply_to
from tests.fakes.reply_cases import as_mail
from tests.world import ANA_MAIL, SENDER


@pytest.mark.usefixtures("each_database")
async def test_a_reply_answers_once_and_gets_a_receipt_in_its_thread(world):
    asked, mail = await asked_by_mail(world)
    assert mail["Reply-To"] == f"agent+{mail.token}@example.test"
    reply = reply_to(mail, "Hi,\n2\n\nAna Berg\nHead of Ops, Acme\n+1 555 0100")
    await post(world, reply)
    await post(world, b"Received: from another road\r\n" + reply.as_bytes())
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["by"], answer["via"]) == ("production", ANA_MAIL, "email")
    (_, receipt) = world.smtp.mails
    assert "was recorded: Production" in receipt.text
    assert (receipt["In-Reply-To"], receipt["References"].split()[0]) == (reply["Message-ID"], mail["Message-ID"])


@pytest.mark.parametrize(
    ("words", "client", "question", "answer"),
    [
        ("Yes\n- but only staging", "gmail", {}, ("Yes\n- but only staging", None)),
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
        ("maybe", "gmail", {"allowText": False}, "options_only"),
        ("👍", "gmail", {}, "empty"),
        ("nur \ufffd", "gmail", {}, "undecodable"),
        pytest.param("2" + "\nx" * 5_000, "gmail", {}, "unreadable", id="too long"),
    ],
)
async def test_an_unclear_reply_leaves_it_open_and_is_explained_once(world, words, client, question, reason):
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
    assert (result["status"], result["awaitingConfirmation"]) == ("pending", [ANA_MAIL])


@pytest.mark.parametrize(
    ("address", "words", "headers"),
    [
        (ANA_MAIL, "2", {"X-Auto-Response-Suppress": "DR, OOF, AutoReply"}),
        (ANA_MAIL, "2", {"List-Id": "<ops.example.test>", "Precedence": "list"}),
        ("postmaster@example.test", "2", {"Return-Path": "<postmaster@example.test>"}),
        (ANA_MAIL, "Neither.\n\n[A logo  Description automatically generated]", {}),
    ],
)
async def test_a_persons_mail_is_not_taken_for_a_machines(world, address, words, headers):
    await world.with_email(inbound_secret=SECRET, email_to=address).start()
    asked = await world.ask()
    await post(world, reply_to(await world.mail(to=address), words, headers=headers))
    assert (await world.read(asked))["answer"]["said"] == words


@pytest.mark.parametrize(
    ("words", "charset", "label"),
    [
        ("רק אחרי הגיבוי", "iso-8859-8", "iso-8859-8-i"),
        ("หลังสำรองข้อมูล", "cp874", "windows-874"),
        ("2", "ascii", "x-own"),
    ],
)
async def test_a_charset_is_read_by_its_label_or_asked_again(world, words, charset, label):
    asked, mail = await asked_by_mail(world, options=None)
    await post(world, as_mail({"text": words, "charset": charset, "charset_label": label}, mail))
    if label == "x-own":
        assert ((await world.read(asked))["status"], await refusals(world)) == ("pending", ["undecodable"])
        assert "could not be decoded" in (await world.mail(1)).text
    else:
        assert (await world.read(asked))["answer"]["text"] == words


async def test_a_reply_that_makes_the_reader_raise_is_explained(world, monkeypatch):
    asked, mail = await asked_by_mail(world)
    monkeypatch.setattr("channels.email.inbound.quotes.theirs", lambda *_: 1 / 0)
    await post(world, reply_to(mail, "2"))
    assert ((await world.read(asked))["status"], await refusals(world)) == ("pending", ["unreadable"])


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
async def test_machine_mail_answers_nothing_and_gets_no_reply(world, machine):
    asked, mail = await asked_by_mail(world)
    await post(world, machine(mail))
    assert ((await world.read(asked))["status"], len(world.smtp.mails), len(await refusals(world))) == ("pending", 1, 1)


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


async def test_a_reply_counts_only_with_the_token_and_from_its_recipient(world):
    asked, mail = await asked_by_mail(world, {"email_to": f"{ANA_MAIL},ben@example.test"})
    await world.ask(session="another")
    other = await world.mail(1)
    await post(world, reply_to(mail, "2", "no quote", {"To": SENDER, "In-Reply-To": None}))
    await post(world, reply_to(mail, "2", headers={"From": "ben@example.test", "Reply-To": "eve@example.test"}))
    await post(world, reply_to(mail, "2", headers={"In-Reply-To": other["Message-ID"]}))
    assert await refusals(world) == ["no_token", "wrong_sender", "tokens_disagree"]
    assert (await world.read(asked))["status"] == "pending"
    assert {tuple(sent.recipients) for sent in world.smtp.mails[4:]} == {(ANA_MAIL,)}


async def test_unrelated_mail_and_our_own_leave_no_trace(world):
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


@pytest.mark.parametrize("provider", ["mailgun", "mailgun urlencoded", "sendgrid", "postmark"])
async def test_each_providers_form(world, provider):
    asked, mail = await asked_by_mail(world, options=None)
    charset = "utf-8" if provider == "postmark" else "latin-1"
    raw = reply_to(
        mail, "Só amanhã = 100%", "no quote", {"To": SENDER, "In-Reply-To": None}, charset=charset
    ).as_bytes()
    to = mail["Reply-To"]  # only the envelope has the token
    request = {
        "mailgun": {"files": {"body-mime": (None, raw), "recipient": (None, to)}},
        "mailgun urlencoded": {
            "content": urlencode({"body-mime": raw, "recipient": to}),
            "headers": {"Content-Type": "application/x-www-form-urlencoded"},
        },
        "sendgrid": {"files": {"email": (None, raw), "envelope": (None, json.dumps({"to": [to]}))}},
        "postmark": {"json": {"RawEmail": raw.decode(charset), "OriginalRecipient": to}},
    }[provider]
    url = f"{world.url}/inbound/email{'/mime' * provider.startswith('mailgun')}"
    assert (await world.http.post(url, auth=("any", SECRET), **request)).status_code == 200
    assert (await world.read(asked))["answer"]["text"] == "Só amanhã = 100%"


async def test_the_webhook_refuses_a_wrong_secret_a_parsed_form_and_over_30_mb(world):
    asked, mail = await asked_by_mail(world)
    url, reply = f"{world.url}/inbound/email", reply_to(mail, "2")
    assert (await world.http.post(url, content=reply.as_bytes(), auth=("any", "wrong"))).status_code == 401
    assert "raw option" in (await world.http.post(url, data={"text": "2"}, auth=("any", SECRET))).json()["message"]
    assert "30 MB" in (await world.http.post(url, content=b"x" * 31_500_000, headers=RAW)).json()["message"]
    reply.add_attachment(b"x" * 3_000_000, maintype="image", subtype="png", filename="a.png")
    await post(world, reply)
    assert "[Attached file: a.png, 3,000,000 bytes]" in (await world.mail(1)).text
    assert (await world.read(asked))["status"] == "pending"


@pytest.mark.parametrize(("action", "state"), [("failed", "failed"), ("delayed", "sent")])
async def test_a_bounce_fails_the_delivery_and_a_delay_does_not(world, action, state):
    asked, mail = await asked_by_mail(world)
    report = f"Action: {action}\nDiagnostic-Code: smtp; 550 mailbox full"
    parts = f"--b\nContent-Type: message/delivery-status\n\n{report}\n--b\nContent-Type: message/rfc822\n\n"
    await post(
        world, f"From: mx@example.test\nContent-Type: multipart/report; boundary=b\n\n{parts}".encode() + mail.raw
    )
    result = await world.read(asked)
    assert (result["status"], result["deliveries"][0]["state"], len(world.smtp.mails)) == ("pending", state, 1)
    assert result["deliveries"][0]["error"] == ("Bounced: 550 mailbox full" if action == "failed" else None)


class Dns(asyncio.DatagramProtocol):
    """Gives every name the same DKIM key."""

    def __init__(self):
        key = rsa.generate_private_key(65_537, 1_024)
        self.private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        public = key.public_key().public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        self.record, self.failing = f'"v=DKIM1; p={base64.b64encode(public).decode()}"', False

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, address):
        query = dns.message.from_wire(data)
        response = dns.message.make_response(query)
        response.answer.append(dns.rrset.from_text(query.question[0].name, 0, "IN", "TXT", self.record))
        response.set_rcode(dns.rcode.SERVFAIL if self.failing else dns.rcode.NOERROR)
        self.transport.sendto(response.to_wire(), address)

    def sign(self, reply, domain=b"example.test", **how):
        return dkim.sign(reply.as_bytes(), b"s", domain, self.private, **how) + reply.as_bytes()


async def test_dkim_must_be_aligned_whole_and_cover_the_token(world):
    transport, server = await asyncio.get_running_loop().create_datagram_endpoint(Dns, ("127.0.0.1", 0))
    resolver = f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"
    asked, mail = await asked_by_mail(world, {"email_verify": "dkim", "dns_server": resolver})
    unrelated = reply_to(mail, "2", "no quote", {"To": "someone@example.test", "In-Reply-To": None})
    forgeries = [
        reply_to(mail, "2", headers={"Authentication-Results": "mx.example.test; dkim=pass"}).as_bytes(),
        server.sign(reply_to(mail, "2"), b"evil.test"),
        server.sign(reply_to(mail, "2"), length=True),
        server.sign(reply_to(mail, "1")).replace(b"\r\n\r\n1", b"\r\n\r\n2"),
        f"Delivered-To: {mail['Reply-To']}\r\n".encode() + server.sign(unrelated),
    ]
    for forgery in forgeries:
        await post(world, forgery)
    assert await refusals(world) == ["dkim"] * 5
    genuine, server.failing = server.sign(reply_to(mail, "2")), True
    await post(world, genuine, 503)
    server.failing = False
    await post(world, genuine)
    assert (await world.read(asked))["answer"]["value"] == "production"
    transport.close()


async def test_xoauth2_tokens_are_cached_refreshed_and_rotated(world):
    def grant(number):
        return httpx.Response(
            200, json={"access_token": f"a{number}", "refresh_token": f"r{number}", "expires_in": 3600}
        )

    oauth = {"oauth_token_url": "http://127.0.0.1:9/token", "oauth_client_id": "id", "oauth_refresh_token": "r0"}
    with respx.mock(assert_all_called=False) as router:
        endpoint = router.post(oauth["oauth_token_url"])
        endpoint.side_effect = [
            httpx.Response(503),
            grant(1),
            grant(2),
            httpx.Response(400, json={"error": "invalid_grant", "error_description": "AADSTS700082: It has expired."}),
        ]
        await world.with_email(smtp_user=SENDER).start(**oauth)
        for nth, accepted in enumerate(("a1", "a1", "a2")):
            world.smtp.access_token = accepted
            await world.ask(session=str(nth))
            await world.mail(nth)
        assert [parse_qs(call.request.content.decode())["refresh_token"] for call in endpoint.calls] == [
            ["r0"],
            ["r0"],
            ["r1"],
        ]
        await world.restart()
        error = (await world.ask(channel="form"))["deliveries"][0]["error"]
        assert ("invalid_grant: AADSTS700082: It has expired." in error, "7 days" in error) == (True, True)
        assert b"refresh_token=r2" in endpoint.calls.last.request.content
