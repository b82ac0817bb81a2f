"""Replies to a server that requires DKIM."""

import asyncio

import pytest

from tests.channels.email.signing import Dns
from tests.channels.email.webhook import asked_by_mail, post, refusals
from tests.fakes.mail_clients import reply_to


@pytest.fixture
async def server():
    """A DNS server with a key to sign by."""
    transport, server = await asyncio.get_running_loop().create_datagram_endpoint(Dns, ("127.0.0.1", 0))
    server.address = f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"
    yield server
    transport.close()


async def asked_with_dkim_required(world, server):
    return await asked_by_mail(world, {"email_verify": "dkim", "dns_server": server.address})


async def test_dkim_refuses_a_reply_that_its_signature_does_not_vouch_for(world, server):
    asked, mail = await asked_with_dkim_required(world, server)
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
    assert (await world.read(asked))["status"] == "pending"


async def test_a_signed_reply_is_taken_once_dns_answers(world, server):
    asked, mail = await asked_with_dkim_required(world, server)
    genuine = server.sign(reply_to(mail, "2"))
    server.failing = True
    await post(world, genuine, 503)
    server.failing = False
    await post(world, genuine)
    assert (await world.read(asked))["answer"]["value"] == "production"
