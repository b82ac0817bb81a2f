"""Handing mail to a server that may refuse it, drop it or be slow."""

import asyncio
import ssl

import pytest
import trustme

from channels.email import smtp
from tests.world import eventually


async def test_a_451_is_shown_until_the_retry_succeeds(world):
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


async def refused_with_a_550(world):
    await world.with_email().start()
    world.smtp.rcpt_replies.append("550 no such user")
    return await world.ask(channel="form", holdSeconds=3600)


async def test_a_550_frees_the_held_call_with_the_failure(world):
    asked = await refused_with_a_550(world)
    assert asked["deliveries"][0] | {"to": 0} == {
        "channel": "email",
        "to": 0,
        "state": "failed",
        "error": "SMTP 550: no such user",
    }
    assert asked["next"].startswith("Nobody was reached")
    assert len(await world.events("delivery_failed")) == 1


async def test_a_mail_that_failed_is_tried_again_at_start_up(world):
    asked = await refused_with_a_550(world)
    await world.restart()
    await world.mail()
    assert (await world.read(asked))["deliveries"][0]["state"] == "sent"


async def test_a_drop_after_data_is_sent_again_under_the_same_message_id(world):
    await world.with_email().start()
    world.smtp.data_replies.append("drop")
    await world.ask()
    await world.settle()
    await world.pass_time(60)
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
async def test_mail_goes_over_tls_only_when_both_sides_prove_themselves(world, monkeypatch, security, problem):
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
