"""Replies through real Postfix and Dovecot."""

import asyncio
import smtplib
import uuid
from functools import partial

import pytest
import respx
import trustme
from imapclient import IMAPClient

from bridge.delivery.channel_host import CoreChannelHost
from channels.email.inbound import imap
from tests.fakes import mail_servers
from tests.fakes.machine import missing
from tests.fakes.mail_clients import reply_to
from tests.fakes.smtp import Mail
from tests.world import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def servers():
    if not mail_servers.available():
        missing("root, Postfix and Dovecot")
    running = mail_servers.MailServers()
    yield running
    running.stop()


class Office:
    """Two fresh mailboxes, and askbridge set up to use them."""

    def __init__(self, world, servers):
        self.servers = servers
        self.agent, self.ana = (f"{name}{uuid.uuid4().hex[:6]}@example.test" for name in ("agent", "ana"))
        world.with_email(smtp_port=servers.smtp_port, email_from=self.agent, email_to=self.ana)
        world.set(imap_host="127.0.0.1", imap_port=servers.imap_port, imap_security="none")
        world.set(imap_user=self.agent, imap_password=mail_servers.PASSWORD)

    def open(self, user):
        client = IMAPClient("127.0.0.1", self.servers.imap_port, ssl=False)
        client.login(user, mail_servers.PASSWORD)
        return client

    def inbox(self, user):
        with self.open(user) as client:
            client.select_folder("INBOX", readonly=True)
            return list(client.fetch(client.search(), ["BODY.PEEK[]", "FLAGS"]).values())

    async def mail(self, nth=0, user=None):
        found = await eventually(lambda: self.inbox(user or self.ana)[nth:])
        return Mail(found[0][b"BODY[]"])

    def try_append(self, folder, message):
        """Dovecot may take a new folder for the deleted one of its name, while a reader still has that open."""
        try:
            with self.open(self.agent) as client:
                return client.append(folder, message)
        except IMAPClient.Error as error:
            if "deleted under us" not in str(error):
                raise
            return None

    def send(self, message):
        with smtplib.SMTP("127.0.0.1", self.servers.smtp_port) as client:
            client.send_message(message)


@pytest.fixture
def office(world, servers):
    return Office(world, servers)


async def reply_to_a_held_call(world, office):
    call = asyncio.create_task(world.ask(channel="form"))
    office.send(reply_to(await office.mail(), "2\n\nSent from my iPhone"))
    return await call


async def test_a_reply_wakes_the_call(world, office):
    await world.start()
    result = await reply_to_a_held_call(world, office)
    assert result["answer"]["value"] == "production"


async def test_the_mailbox_is_left_as_it_was(world, office):
    await world.start()
    await reply_to_a_held_call(world, office)
    assert [b"\\Seen" in message[b"FLAGS"] for message in office.inbox(office.agent)] == [False]


async def test_a_replys_words_are_not_logged(world, office):
    server = await world.spawn()
    await reply_to_a_held_call(world, office)
    assert "iPhone" not in server.output


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("trusted", [True, False])
async def test_the_mailbox_is_read_over_tls_only_with_a_trusted_certificate(world, office, servers, security, trusted):
    (servers.authority if trusted else trustme.CA()).cert_pem.write_to_path(world.folder / "ca.pem")
    port = servers.imaps_port if security == "tls" else servers.imap_port
    await world.spawn(imap_security=security, imap_port=port, SSL_CERT_FILE=world.folder / "ca.pem")
    asked = await world.ask()
    if trusted:
        for answer in ("7", "2"):  # the second comes while the connection idles
            office.send(reply_to(await office.mail(), answer))
            await office.mail(1)
        assert (await world.read(asked, hold=30))["answer"]["value"] == "production"
    else:

        async def refused():
            return "CERTIFICATE_VERIFY_FAILED" in (await world.http.get(f"{world.url}/readyz")).json()["checks"]["imap"]

        await eventually(refused)


async def test_mail_from_during_downtime_is_read_once_before_the_expiry(world, office):
    await world.start()
    asked = await world.ask(expiresInSeconds=600, defaultOption="staging")
    mail = await office.mail()
    await world.stop()
    office.send(reply_to(mail, "2"))
    await office.mail(user=office.agent)
    await world.restart(away=700)
    assert (await world.read(asked, hold=30))["answer"]["value"] == "production"
    await world.restart()
    await eventually(lambda: world.bridge.channels["email"].heard_until(None, world.clock() - 0.2))
    assert [event["type"] for event in await world.events() if event["type"] in ("answered", "refused")] == ["answered"]


async def test_a_default_applies_once_the_mailbox_has_been_read(world, office):
    await world.start()
    asked = await world.ask(expiresInSeconds=600, defaultOption="staging")
    await world.settle()
    await world.pass_time(601)
    assert (await world.read(asked, hold=30))["answer"]["via"] == "default"


async def test_one_mailbox_at_both_ends(world, office):
    await world.start(email_to=office.agent)
    asked = await world.ask()
    mail = await office.mail(user=office.agent)
    now = world.clock()
    await eventually(lambda: world.bridge.channels["email"].heard_until(None, now))
    assert ((await world.read(asked))["status"], await world.events("refused")) == ("pending", [])
    office.send(reply_to(mail, "1"))
    assert (await world.read(asked, hold=30))["answer"]["value"] == "staging"


async def test_a_real_bounce_tells_the_agent(world, office):
    await world.start(email_to="gone@example.test")
    asked = await world.ask(channel="form")
    assert asked["deliveries"][0]["error"].startswith("Bounced:")
    assert asked["next"].startswith("Nobody was reached")


async def test_a_mailbox_recreated_after_a_dropped_connection_gives_each_reply_once(world, office, monkeypatch):
    monkeypatch.setattr("channels.email.inbound.dkim_check.vouched_for", lambda *_: True)  # as if they were signed
    with office.open(office.agent) as client:
        client.create_folder("Replies")
    await world.start(imap_folder="Replies")
    asked = await world.ask(irreversible=True)
    mail = await office.mail()
    comment = reply_to(mail, "Is there a backup?").as_bytes()
    office.servers.kick(office.agent)
    with office.open(office.agent) as client:
        client.append("Replies", comment)
        await world.read(asked, hold=60)
        client.delete_folder("Replies")
        client.create_folder("Replies")
    for message in (reply_to(mail, "2 confirm").as_bytes(), comment):  # the first under a UID that was seen before
        await eventually(partial(office.try_append, "Replies", message))
    result = await world.read(asked, hold=60)
    assert (result["answer"]["value"], len(result["comments"])) == ("production", 1)


async def test_a_stalled_connection_is_replaced(world, office, monkeypatch):
    for name in ("SOCKET_SECONDS", "IDLE_SECONDS"):
        monkeypatch.setattr(imap, name, 1)
    pipes = []

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", office.servers.imap_port)

        async def pipe(source, sink):
            while data := await source.read(65_536):
                sink.write(data)

        pipes.append(
            (asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer), return_exceptions=True), writer)
        )

    proxy = await asyncio.start_server(relay, "127.0.0.1", 0)
    await world.start(imap_port=proxy.sockets[0].getsockname()[1])
    asked = await world.ask()
    mail = await office.mail()
    await eventually(lambda: world.bridge.channels["email"].heard_until(None, 1))
    pipes[0][0].cancel()  # the socket stays open, and nothing more passes
    office.send(reply_to(mail, "2"))
    assert (await world.read(asked, hold=60))["answer"]["value"] == "production"
    assert len(pipes) > 1
    proxy.close()


async def test_imap_signs_in_with_xoauth2(world, office):
    with respx.mock as router:
        router.post("http://127.0.0.1:9/token").respond(json={"access_token": mail_servers.PASSWORD})
        await world.start(
            imap_password=None, oauth_token_url="http://127.0.0.1:9/token", oauth_client_id="i", oauth_client_secret="s"
        )
        asked = await world.ask()
        office.send(reply_to(await office.mail(), "2"))
        assert (await world.read(asked, hold=30))["status"] == "answered"
        assert b"grant_type=client_credentials" in router.calls.last.request.content


async def test_one_replica_at_a_time_reads_the_mailbox(world, office, postgres):
    first = await world.spawn(database_url=postgres.new_database())
    await world.spawn(port=0)
    asked = await world.ask()
    mail = await office.mail()
    assert (office.servers.folder / "dovecot.log").read_text().count(f"Login: user=<{office.agent}>") == 1
    await first.end()
    office.send(reply_to(mail, "2"))
    assert (await world.read(asked, hold=60))["status"] == "answered"


async def test_doctor_sees_a_mail_make_the_round_trip(world, office):
    code, out, _ = await world.command("doctor", "--round-trip")
    assert code == 0
    assert "arrived in the mailbox" in out


async def test_doctor_fails_a_wrong_imap_password(world, office):
    code, out, _ = await world.set(imap_password="wrong").command("doctor")
    assert code == 1
    assert "FAIL IMAP: IMAP sign-in failed" in out


async def test_a_mail_that_raises_waits_for_its_retry_while_others_pass(world, office, monkeypatch):
    await world.start()
    first = await world.ask()
    second = await world.ask(session="second")
    mails = sorted([await office.mail(0), await office.mail(1)], key=lambda mail: mail["Subject"])
    submit, poisoned = CoreChannelHost.submit_together, {first["questionId"]}

    async def failing(host, replies):
        assert replies[0].question_id not in poisoned
        return await submit(host, replies)

    monkeypatch.setattr(CoreChannelHost, "submit_together", failing)
    office.send(reply_to(mails[0], "1"))
    await office.mail(0, office.agent)
    office.send(reply_to(mails[1], "2"))
    assert (await world.read(second, hold=20))["answer"]["value"] == "production"
    assert (await world.read(first))["status"] == "pending"
    poisoned.clear()
    assert (await world.read(first, hold=20))["answer"]["value"] == "staging"


async def test_a_pick_with_a_stop_behind_it_is_returned_with_that(world, office, monkeypatch):
    await world.start()
    asked = await world.ask()
    card = await office.mail()
    await world.stop()
    for words in ("2", "Wait, no!"):
        office.send(reply_to(card, words))
    await office.mail(1, office.agent)
    held = asyncio.Event()
    receive = imap.Mailbox._receive

    async def once_held(mailbox, batch):
        await held.wait()
        return await receive(mailbox, batch)

    monkeypatch.setattr(imap.Mailbox, "_receive", once_held)
    await world.start()
    call = await world.held(world.read(asked, hold=60))
    held.set()
    result = await call
    assert (result["answer"]["value"], result["comments"][0]["text"]) == ("production", "Wait, no!")
