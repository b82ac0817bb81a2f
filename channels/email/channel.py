"""The email channel."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, nullcontext
from email.message import EmailMessage
from functools import partial

from channels.email import attachments, compose, copies
from channels.email.account import Account
from channels.email.inbound.imap import Mailbox
from channels.email.inbound.receiver import Receiver
from channels.email.local import LocalMail
from channels.email.oauth import AccessTokens
from channels.email.settings import EmailSettings
from channels.email.smtp import MOST_CONNECTIONS, OverQuota, Smtp, TooSlow
from channels.protocol import Channel, ChannelHost
from channels.values import Card, Copy, DeliveryError, Note, Pace, SentCard

BURST = 60
STALE_SECONDS = 0.5  # of waiting, after which a card is drawn again
PROVIDER_SECONDS = 5  # for a provider to post a reply. Nothing shows whether it holds one


class EmailChannel(Channel):
    """Sends by SMTP or into the data folder, and reads replies from a mailbox or a provider's webhook."""

    def __init__(self, settings: EmailSettings, host: ChannelHost) -> None:
        self._settings, self._host = settings, host
        tokens = AccessTokens(settings.oauth, settings.data_dir) if settings.oauth else None
        self._local = LocalMail(settings.data_dir)
        self._account = Account(settings.account_mails_per_minute, host.now)
        self._smtp = Smtp(settings.smtp, tokens) if settings.smtp else None
        # One connection is left for the mail that a person waits for.
        self._large, self._cards_at_once = asyncio.Lock(), asyncio.Semaphore(MOST_CONNECTIONS - 1)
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
        sending = {"smtp": self._account.problem} if self._account.problem else {}
        return sending | ({"imap": self._mailbox.state} if self._mailbox else {})

    async def heard_until(self, sent: SentCard, deadline: float) -> bool:
        if self._settings.inbound_secret and sent.prompt.default and self._host.now() < deadline + PROVIDER_SECONDS:
            return False
        return self._mailbox is None or await self._mailbox.read_until(deadline)

    @asynccontextmanager
    async def turn(self, card: Card, *, is_reminder: bool = False) -> AsyncIterator[bool]:
        """Each step of SMTP limits its own time."""
        since = time.monotonic()
        alone = self._large if attachments.is_large(card) and not is_reminder else nullcontext()
        async with alone, self._cards_at_once:
            await self._account.wait_in_line()
            yield time.monotonic() - since > STALE_SECONDS

    async def send(self, card: Card) -> str:
        await self._with_files(card, partial(self._send, card))
        return card.id  # not the Message-ID, which holds the token and so must not be stored

    async def note(self, card: Card, note: Note) -> None:
        if note.from_agent:
            await self._with_files(card, partial(self._note, card, note))
            return
        if not note.reminder:
            await self._account.go_first()
        await self._note(card, note, {})

    async def _with_files(self, card: Card, send: Callable[[Mapping[str, bytes]], Awaitable[None]]) -> None:
        files = {file.id: data for file in attachments.of(card) if (data := await self._host.file_content(file.id))}
        try:
            await send(files)
        except DeliveryError as error:
            # Many servers take no more than 10 MB, or no such type. And a line may be too slow.
            if not (files and (error.permanent or isinstance(error, TooSlow))):
                raise
            await send({})

    async def _send(self, card: Card, files: Mapping[str, bytes]) -> None:
        ids = frozenset(files)  # what a template is given stays in memory until the next collection
        mail = await asyncio.to_thread(compose.card_mail, self._settings, card, self._host.now(), ids)
        await self._keep_copy(card, mail, is_card=True)
        await self._deliver(card.id, mail, card.address, f"{self._settings.base_url}/mail/{card.tokens[0]}", files)

    async def _note(self, card: Card, note: Note, files: Mapping[str, bytes]) -> None:
        mail = await asyncio.to_thread(
            compose.note_mail, self._settings, card, note, self._host.now(), frozenset(files)
        )
        await self._keep_copy(card, mail, is_card=False)
        local_link = f"{self._settings.base_url}/mail/{card.tokens[0]}/{note.id}"
        await self._deliver(note.id, mail, card.address, local_link, files)

    async def tell(self, address: str, subject: str, note: Note) -> None:
        await self._account.go_first()
        mail = compose.plain_mail(self._settings, address, subject, f"{note.text}\n", note.id, self._host.now())
        await self._deliver(note.id, mail, address, f"{self._settings.base_url}/inbox")

    async def send_sign_in_link(self, address: str, link: str, minutes: int) -> None:
        await self._account.go_first()
        lasts = f"{minutes} minutes" if minutes < 120 else f"{minutes // 60} hours"
        text = f"This link signs you in. It works once, for {lasts}. If you did not ask for it, ignore it.\n\n{link}\n"
        unique = uuid.uuid4().hex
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

    async def _keep_copy(self, card: Card, mail: EmailMessage, *, is_card: bool) -> None:
        """Store a mail's text before it goes, since a reply to it may come at once."""
        if self._settings.receives:
            texts = await asyncio.to_thread(copies.of_mail, mail, card.tokens)
            await self._host.keep_copy(card.id, Copy(tuple(texts), is_card))

    async def _deliver(
        self, name: str, mail: EmailMessage, to: str, local_link: str, files: Mapping[str, bytes] | None = None
    ) -> None:
        utf8 = not (to + self._settings.address).isascii()
        data = await asyncio.to_thread(attachments.flattened, mail, files or {}, utf8=utf8)
        if self._smtp:
            try:
                await self._smtp.send(data, self._settings.address, to)
            except OverQuota as error:
                self._account.rest(str(error))
                raise
            self._account.problem = None
        else:
            await asyncio.to_thread(self._local.write, name, data)
            self._host.announce(to, str(mail["Subject"]), local_link)
