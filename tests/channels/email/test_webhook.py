"""What the inbound webhook takes from each provider, and what it refuses."""

import json
from urllib.parse import urlencode

import pytest

from tests.channels.email.webhook import RAW, SECRET, asked_by_mail, post
from tests.fakes.mail_clients import reply_to
from tests.world import SENDER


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


async def test_the_webhook_refuses_a_wrong_secret(world):
    asked, mail = await asked_by_mail(world)
    url, reply = f"{world.url}/inbound/email", reply_to(mail, "2")
    assert (await world.http.post(url, content=reply.as_bytes(), auth=("any", "wrong"))).status_code == 401
    assert (await world.read(asked))["status"] == "pending"


async def test_the_webhook_refuses_a_parsed_form(world):
    await world.with_email(inbound_secret=SECRET).start()
    url = f"{world.url}/inbound/email"
    assert "raw option" in (await world.http.post(url, data={"text": "2"}, auth=("any", SECRET))).json()["message"]


async def test_the_webhook_refuses_a_mail_over_30_mb(world):
    await world.with_email(inbound_secret=SECRET).start()
    url = f"{world.url}/inbound/email"
    assert "30 MB" in (await world.http.post(url, content=b"x" * 31_500_000, headers=RAW)).json()["message"]


async def test_a_pick_with_a_large_file_is_read_back(world):
    asked, mail = await asked_by_mail(world)
    reply = reply_to(mail, "2")
    reply.add_attachment(b"x" * 3_000_000, maintype="image", subtype="png", filename="a.png")
    await post(world, reply)
    assert "[Attached file: a.png, 3,000,000 bytes]" in (await world.mail(1)).text
    assert (await world.read(asked))["status"] == "pending"
