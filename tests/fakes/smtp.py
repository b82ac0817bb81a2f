"""A real SMTP server (aiosmtpd) on loopback, which keeps what it is sent."""

import asyncio
import base64
import email
import email.policy
import html
import re
from collections import deque

from aiosmtpd.smtp import SMTP, AuthResult


class Mail:
    def __init__(self, raw, recipients=()):
        self.raw, self.recipients = raw, list(recipients)
        self.message = email.message_from_bytes(raw, policy=email.policy.default)

    def __getitem__(self, header):
        return self.message[header]

    @property
    def text(self):
        return self.message.get_body(("plain",)).get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.message.get_body(("html",)).get_content()

    @property
    def links(self):
        found = re.findall(r'<a [^>]*href="([^"]+)"[^>]*>([^<]*)</a>', self.html)
        return [(html.unescape(label), html.unescape(url)) for url, label in found]

    def link(self, label):
        return next(url for text, url in self.links if re.sub(r"^\w+\. ", "", text) == label)

    @property
    def token(self):
        return re.search(r"ab-([a-z2-7]{26})", self.text)[1]


class Session(SMTP):
    """It counts as open until it has said goodbye."""

    is_counted = False

    def connection_made(self, transport):
        server = self.event_handler
        if not self.is_counted:  # it is told again after STARTTLS
            server.sessions, server.open_sessions, self.is_counted = server.sessions + 1, server.open_sessions + 1, True
            server.most_open = max(server.most_open, server.open_sessions)
        super().connection_made(transport)

    def leave(self):
        self.event_handler.open_sessions -= self.is_counted
        self.is_counted = False

    def connection_lost(self, error):
        self.leave()
        super().connection_lost(error)


class SmtpServer:
    def __init__(self):
        self.mails = []
        self.rcpt_replies = deque()
        self.data_replies = deque()
        self.refuse = {}
        self.password = "pw"
        self.access_token = None
        self.blocked_endings = (".js", ".ps1", ".bat", ".jar")
        self.sessions = self.open_sessions = self.most_open = 0

    async def start(self, starttls=None, tls=None):
        def session():
            return Session(
                self,
                hostname="mx.example.test",
                tls_context=starttls,
                require_starttls=bool(starttls),
                authenticator=lambda *given: AuthResult(
                    success=given[4].password.decode() == self.password, handled=False
                ),
                auth_require_tls=False,
            )

        self._server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=tls)
        self.port = self._server.sockets[0].getsockname()[1]

    async def stop(self):
        self._server.close()

    def to(self, address):
        return [mail for mail in self.mails if address in mail.recipients]

    async def auth_XOAUTH2(self, server, args):
        return AuthResult(
            success=f"auth=Bearer {self.access_token}\x01" in base64.b64decode(args[1]).decode(), handled=False
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuse or self.rcpt_replies:
            return self.refuse.get(address) or self.rcpt_replies.popleft()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        server.leave()
        return "221 Bye"

    async def handle_DATA(self, server, session, envelope):
        names = re.findall(rb'filename="([^"]+)"', envelope.content)
        if any(name.decode().endswith(self.blocked_endings) for name in names):
            return "552 5.7.0 This message was blocked because its content presents a potential security issue"
        reply = self.data_replies.popleft() if self.data_replies else "250 OK"
        if reply in ("250 OK", "drop"):
            self.mails.append(Mail(envelope.content, envelope.rcpt_tos))
        if reply == "drop":
            server.transport.abort()
        return reply
