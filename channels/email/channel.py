"""The email channel."""

import asyncio
import uuid
from collections.abc import Mapping
from email.message import EmailMessage

from channels.email import compose, copies
from channels.email.inbound.imap import Mailbox
from channels.email.inbound.receiver import Receiver
from channels.email.local import LocalMail
from channels.email.oauth import AccessTokens
from channels.email.settings import EmailSettings
from channels.email.smtp import Smtp
from channels.protocol import Channel, ChannelHost
from channels.values import MAX_ATTACHED_BYTES, Card, DeliveryError, Note, Pace, SentCard

BURST = 60
PROVIDER_SECONDS = 5  # for a provider to post a reply. Nothing shows whether it holds one


class EmailChannel(Channel):
    """Sends by SMTP or into the data folder, and reads replies from a mailbox or a provider's webhook."""

    def __init__(self, settings: EmailSettings, host: ChannelHost) -> None:
        self._settings, self._host = settings, host
        tokens = AccessTokens(settings.oauth, settings.data_dir) if settings.oauth else None
        self._local = LocalMail(settings.data_dir)
        self._smtp = Smtp(settings.smtp, tokens) if settings.smtp else None
        self.pace = Pace(settings.mails_per_minute / 60, BURST) if settings.smtp else None
        self.receiver = Receiver(settings, host)
        self._mailbox = Mailbox(settings.imap, settings.folder, tokens, host, self.receiver) if settings.imap else None

    async def start(self) -> None:
        if self._mailbox:
            self._mailbox.start()

    async def stop(self) -> None:
        if self._mailbox:
            await self._mailbox.stop()

    async def health(self) -> dict[str, str]:
        return {"imap": self._mailbox.state} if self._mailbox else {}

    async def heard_until(self, sent: SentCard, deadline: float) -> bool:
        if self._settings.inbound_secret and sent.prompt.default and self._host.now() < deadline + PROVIDER_SECONDS:
            return False
        return self._mailbox is None or await self._mailbox.read_until(deadline)

    async def send(self, card: Card) -> str:
        files = await self._files_of(card)
        try:
            await self._send(card, files)
        except DeliveryError as error:
            if not (files and error.permanent):
                raise
            await self._send(card, {})  # many servers take no more than 10 MB, or no such type
        return card.id  # not the Message-ID, which holds the token and so must not be stored

    async def _send(self, card: Card, files: Mapping[str, bytes]) -> None:
        mail = await asyncio.to_thread(compose.card_mail, self._settings, card, self._host.now(), files)
        await self._keep_copy(card, mail)
        await self._deliver(card.id, mail, card.address, f"{self._settings.base_url}/mail/{card.tokens[0]}")

    async def _files_of(self, card: Card) -> dict[str, bytes]:
        """Read the files to attach. A digest has no more room for them than one question has."""
        files: dict[str, bytes] = {}
        for file in (file for prompt in card.prompts for file in prompt.attachments):
            has_room = sum(map(len, files.values())) + file.size <= MAX_ATTACHED_BYTES
            if has_room and (content := await self._host.file_content(file.id)):
                files[file.id] = content
        return files

    async def note(self, card: Card, note: Note) -> None:
        mail = await asyncio.to_thread(compose.note_mail, self._settings, card, note, self._host.now())
        await self._keep_copy(card, mail)
        await self._deliver(note.id, mail, card.address, f"{self._settings.base_url}/mail/{card.tokens[0]}/{note.id}")

    async def send_sign_in_link(self, address: str, link: str) -> None:
        unique, text = uuid.uuid4().hex, f"This link signs you in. It works once, for 15 minutes.\n\n{link}\n"
        mail = compose.plain_mail(self._settings, address, "Sign in to askbridge", text, unique, self._host.now())
        await self._deliver(unique, mail, address, link)

    async def tidy(self, before: float) -> None:
        for name, token, written_at in await asyncio.to_thread(self._local.listing):
            if await self._host.by_token(token) is None if token else written_at < before:
                await asyncio.to_thread(self._local.remove, name)

    async def local_html(self, token: str, note: str | None) -> str | None:
        """Read the card with this token, or a note about it, if it was delivered into the data folder."""
        sent = await self._host.by_token(token)
        return await asyncio.to_thread(self._local.html, note or sent.card_id, token) if sent else None

    async def _keep_copy(self, card: Card, mail: EmailMessage) -> None:
        """Store a mail's text before it goes, since a reply to it may come at once."""
        if self._settings.receives:
            await self._host.keep_copy(card.id, await asyncio.to_thread(copies.of_mail, mail, card.tokens))

    async def _deliver(self, name: str, mail: EmailMessage, to: str, local_link: str) -> None:
        if self._smtp:
            await self._smtp.send(mail, self._settings.address, to)
        else:
            await asyncio.to_thread(self._local.write, name, mail)
            self._host.announce(to, str(mail["Subject"]), local_link)
