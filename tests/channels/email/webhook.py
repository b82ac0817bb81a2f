"""Asking by mail, and replying through the webhook."""

from email.message import EmailMessage
from urllib.parse import parse_qs, unquote, urlsplit

from tests.fakes.mail_clients import reply_to
from tests.world import ANA_MAIL

SECRET = "inbound-secret"
RAW = {"Authorization": f"Bearer {SECRET}", "Content-Type": "message/rfc822"}


async def asked_by_mail(world, settings=None, **question):
    await world.with_email(inbound_secret=SECRET).start(**(settings or {}))
    return await world.ask(**question), await world.mail()


async def post(world, reply, status=200):
    raw = reply if isinstance(reply, bytes) else reply.as_bytes()
    response = await world.http.post(f"{world.url}/inbound/email", content=raw, headers=RAW)
    assert response.status_code == status, response.text
    await world.settle()


async def post_with_proof(world, mail, words, client="gmail"):
    """Reply, and send the same again if askbridge asks whether it was you."""
    await post(world, reply_to(mail, words, client))
    if "Did you write this?" in world.smtp.mails[-1].text:
        await post(world, reply_to(world.smtp.mails[-1], words, client))


async def refusals(world):
    return [event["reason"] for event in await world.events("refused")]


def written_by(mailto, more=""):
    """The mail that a `mailto:` button writes, with what the person or their client adds."""
    link, message = urlsplit(mailto), EmailMessage()
    assert link.scheme == "mailto"
    query = parse_qs(link.query, keep_blank_values=True)
    message["From"], message["To"] = f"Ana Berg <{ANA_MAIL}>", unquote(link.path)
    message["Subject"] = query["subject"][0]
    message.set_content(query["body"][0] + more)
    return message
