"""The email channel."""

import asyncio
from collections.abc import Callable
from email.message import EmailMessage
from typing import TYPE_CHECKING

from channels.email import compose
from channels.email.local import LocalMail
from channels.email.oauth import AccessTokens
from channels.email.settings import EmailSettings
from channels.values import Card, ChannelHost, Note

if TYPE_CHECKING:
    from channels.email.inbound.imap import Mailbox
    from channels.email.inbound.receiver import Receiver
    from channels.email.smtp import Smtp


class EmailChannel:
    name = "email"
    posts_per_second: float | None = None

    def __init__(self, settings: EmailSettings, host: ChannelHost, announce: Callable[[str, str], None]) -> None:
        """`announce` is given the title and the link of each mail that is delivered locally."""
        self._settings, self._host, self._announce = settings, host, announce
        tokens = AccessTokens(settings.oauth, settings.data_dir) if settings.oauth else None
        self.local = LocalMail(settings.data_dir)
        self._smtp: Smtp | None = None
        self.receiver: Receiver | None = None
        self._mailbox: Mailbox | None = None
        if settings.smtp:  # a part takes memory only if it is set up
            from channels.email import smtp

            self._smtp = smtp.Smtp(settings.smtp, tokens)
        if settings.receives:
            from channels.email.inbound import imap, receiver

            self.receiver = receiver.Receiver(settings, host)
            if settings.imap:
                self._mailbox = imap.Mailbox(settings.imap, settings.folder, tokens, host, self.receiver)

    async def start(self) -> None:
        if self._mailbox:
            self._mailbox.start()

    async def stop(self) -> None:
        if self._mailbox:
            await self._mailbox.stop()

    async def health(self) -> dict[str, str]:
        return {"imap": self._mailbox.state} if self._mailbox else {}

    async def heard_until(self, delivery_id: str, deadline: float) -> bool:
        return self._mailbox is None or await self._mailbox.read_until(deadline)

    async def send(self, card: Card) -> str:
        mail = await asyncio.to_thread(compose.card_mail, self._settings, card, self._host.now())
        await self._deliver(card.id, mail, card.address)
        if self._smtp is None:
            self._announce(str(mail["Subject"]), f"{self._settings.base_url}/mail/{card.tokens[0]}")
        return card.id  # not the Message-ID, which holds the token and so must not be stored

    async def update(self, card: Card) -> None:
        """A sent mail cannot change. Its links show the present."""

    async def note(self, card: Card, note: Note) -> None:
        mail = await asyncio.to_thread(compose.note_mail, self._settings, card, note, self._host.now())
        await self._deliver(note.id, mail, card.address)

    async def send_plain(self, to: str, subject: str, text: str, unique: str) -> None:
        await self._deliver(unique, compose.plain_mail(self._settings, to, subject, text, unique, self._host.now()), to)

    async def _deliver(self, name: str, mail: EmailMessage, to: str) -> None:
        if self._smtp:
            await self._smtp.send(mail, self._settings.address, to)
        else:
            await asyncio.to_thread(self.local.write, name, mail)
