"""The one pipeline for mail that comes in, by IMAP or by webhook. Unrelated mail is neither stored nor logged."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from email.utils import parseaddr
from typing import Literal

from channels.email import compose, copies, links
from channels.email.inbound import dkim_check, machines, parse, quotes
from channels.email.inbound.frame import Parties
from channels.email.inbound.mime import TooComplex
from channels.email.inbound.parse import Inbound
from channels.email.settings import EmailSettings
from channels.email.smtp import quote_server
from channels.protocol import ChannelHost
from channels.text.wording import how_to_reply
from channels.values import Action, Copy, Letter, Message, Rejection, Reply, Sender, SentCard, Started

log = logging.getLogger(__name__)

DNS_PATIENCE = 600  # after this a reply that cannot be verified is refused
_REF = re.compile(r"\[(Q-\d{1,12})\]")
_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc)\s?:", re.IGNORECASE)
_WHY = {
    "tokens_disagree": "Your reply mixed several questions. Reply to the mail of just one, or use its buttons.",
    "no_token": "Your mail did not carry this question's reference. Reply to the question's own mail.",
    "unreadable": "Your reply was too long or too intricate to read in full.",
    "undecodable": "Some of your reply's text could not be decoded. Send it again as Unicode (UTF-8), or use a button.",
    "encrypted": "Your reply was encrypted, and askbridge has no key. Send it again unencrypted, or use a button.",
    "dkim": "A reply in your name had no valid DKIM signature from your domain.",
    "forwarded": "Your mail looked like a forward, not a reply.",
    "only_files": "Your reply had a file and no words. Files do not reach the agent.",
}


class Receiver:
    """Finds the card that a mail is about, reads the mail, and passes it on as a reply."""

    def __init__(self, settings: EmailSettings, host: ChannelHost) -> None:
        self._settings, self._host = settings, host
        self._lookup = dkim_check.dns_lookup(settings.dns_server)
        self._reading = asyncio.Semaphore()  # one at a time, so that the event loop keeps its share of the CPU

    async def receive(self, raw: bytes, envelope_to: str) -> str:
        """Say what became of a mail. If this raises, nothing was stored and the mail must come again."""
        reply = await self.as_reply(raw, envelope_to)
        return reply if isinstance(reply, str) else (await self._host.submit(reply)).kind

    async def as_reply(
        self, raw: bytes, envelope_to: str = "", at: float | None = None, *, whole: bool = True
    ) -> Reply | str:
        """Give the reply that a mail is, or else say what became of it."""
        if parse.is_plainly_unrelated(raw, envelope_to):
            await asyncio.sleep(0)  # a long run of them must not hold the event loop
            return "ignored"
        async with self._reading:
            mail = await asyncio.to_thread(_parse, raw, envelope_to, whole)
        found = {token: sent for token in mail.tokens if (sent := await self._host.by_token(token))}
        sent = next(iter(found.values()), None)
        if sent is None and mail.kind_if_asked == "person" and (ref := _REF.search(mail.subject)):
            sent = await self._host.by_ref(ref[1], Sender("email", mail.address))
        if sent is None:
            return "ignored"
        kind = mail.kind_if_asked if mail.address == sent.address.lower() else mail.kind
        if kind == "bounce":
            reason = f"Bounced: {quote_server(mail.bounce_reason)}"
            await self._host.bounced(sent.delivery_id, reason, _key(sent, mail, raw))
            return "bounced"

        action: Action
        is_signed = False
        if kind != "person":
            action = Rejection(kind)
        elif len({each.delivery_id for each in found.values()}) != 1:
            action = _refusal("tokens_disagree" if found else "no_token", sent)
        else:
            token = _token_in_our_text(found)
            read_back = mail.read_back or next(filter(None, (each.token_of for each in found.values())), None)
            is_signed = await self._is_signed(raw, mail, sent, found, at)
            action = await self._action(replace(mail, read_back=read_back), sent, token, is_signed)
        sender = Sender("email", mail.address or "(no single sender)", mail.display_name, unproven=not is_signed)
        message = Message(key=_key(sent, mail, raw), needs_note=True, id=mail.message_id)
        for other in found.values() if kind == "person" else ():  # a reply to a digest may be about any of them
            if other.prompt.default and other.delivery_id != sent.delivery_id:
                await self._host.submit(Reply(other.prompt.id, sender, Started()))
        written_at = min(filter(None, [at, mail.written_at]), default=None)
        return Reply(sent.prompt.id, sender, action, sent.delivery_id, message, written_at, at_precision=1)

    async def _is_signed(
        self, raw: bytes, mail: Inbound, sent: SentCard, tokens: Collection[str], at: float | None
    ) -> bool:
        """Say whether DKIM proves a reply's sender, where that matters."""
        settings = self._settings
        if mail.body.fault or not (settings.require_dkim or sent.prompt.needs_proof):
            return False
        # Its signer may have sent it to someone else, who has passed it on to us.
        to = settings.address if sent.prompt.needs_proof else None
        try:
            async with self._reading:
                return await asyncio.to_thread(dkim_check.vouched_for, raw, mail, tokens, to, self._lookup)
        except dkim_check.DnsUnavailable:
            if settings.require_dkim and (at is None or self._host.now() - at < DNS_PATIENCE):
                raise
        except Exception:  # it would fail again
            log.exception("mail.dkim_check_failed")
        return False

    async def _action(self, mail: Inbound, sent: SentCard, token: str, is_signed: bool) -> Action:
        if self._settings.require_dkim and not (is_signed or mail.body.fault):
            return _refusal("dkim", sent)
        kept = await self._host.copies(sent.delivery_id)
        try:
            async with self._reading:
                return await asyncio.to_thread(self._read, mail, sent, token, kept)
        except TooComplex:
            return _refusal("unreadable", sent)
        except Exception:  # it would fail again, so its writer is told
            log.exception("mail.reading_failed")
            return _refusal("unreadable", sent)

    def _read(self, mail: Inbound, sent: SentCard, token: str, kept: list[Copy]) -> Action:
        # A client may send our own files back with its quote, and under other names.
        ours = tuple(f", {file.size:,} bytes]" for file in sent.prompt.files)
        body = replace(mail.body, files=tuple(line for line in mail.body.files if not line.endswith(ours)))
        settings, mail = self._settings, replace(mail, body=body)
        if body.fault:
            return _refusal(body.fault, sent)
        if _FORWARD.match(mail.subject):
            return _refusal("forwarded", sent)
        parties = Parties(
            our_address=settings.address,
            our_name=parseaddr(settings.sender)[0] or "askbridge",
            subject=compose.subject_answered(sent.prompt, mail.subject),
            their_addresses={mail.address, sent.address.lower()},
            their_name=mail.display_name,
        )
        texts = copies.to_compare(settings, sent, kept)
        theirs = quotes.theirs(mail, quotes.Sent(texts, token, parties, sent.prompt, _heard(sent)))
        if names := "|".join(re.escape(file.name) for file in sent.prompt.files):  # as a quote stands for a file
            theirs = replace(
                theirs, text=re.sub(rf"(?m)^[> ]*(?:\[image: |<)(?:{names})[\]>]$", "", theirs.text).strip()
            )
        if "\ufffd" in theirs.text:
            return _refusal("undecodable", sent)
        if body.files and theirs.text == "\n".join(body.files):
            return _refusal("only_files", sent)
        by_a_person = (theirs.quotes_us and not theirs.at_the_quotes_edge) or token in links.tokens_in(mail.subject)
        origin: Literal["person", "unknown", "automatic"] = "person" if by_a_person else "unknown"
        if machines.sounds_automatic(theirs.text):
            origin = "automatic"
        in_doubt = {line.strip() for line in theirs.never_learned}
        never_learned = frozenset(line for line in theirs.text.split("\n") if line.strip() in in_doubt)
        return Letter(theirs.text, origin, mail.read_back, links.is_own_words(mail.subject, token), never_learned)


def _heard(sent: SentCard) -> list[str]:
    """List what has reached us about a question before, which a reply to one's own mail quotes again."""
    return [*(comment.text for comment in sent.prompt.comments), *(waiting.said for waiting in sent.read_backs)]


def _token_in_our_text(found: Mapping[str, SentCard]) -> str:
    """Give the card's token. A read-back's own is only in its headers, and a client's wrapping may hide the card's."""
    token = min(found, key=lambda each: found[each].token_of is not None)
    return found[token].card_token or token


def _parse(raw: bytes, envelope_to: str, whole: bool) -> Inbound:
    """Parse a mail, or failing that its header, which is enough to tell its writer that it was not read."""
    for only_header in (not whole, True):
        try:
            return parse.parse(raw, envelope_to, whole=not only_header)
        except Exception:
            log.exception("mail.parser_failed")
    return Inbound("automatic")


def _refusal(reason: str, sent: SentCard) -> Rejection:
    if sent.prompt.outcome:
        return Rejection(reason, f"Nothing went to the agent. {_WHY[reason]}")
    return Rejection(reason, f"{sent.prompt.ref} is still open. {_WHY[reason]} {how_to_reply(sent.prompt)}")


def _key(sent: SentCard, mail: Inbound, raw: bytes) -> str:
    """Name a mail so that two copies of it are one, though a server has added headers to one of them."""
    content = f"{sent.delivery_id} {mail.address} {mail.message_id} {(mail.body.plain or mail.body.html).strip()}"
    return "mail:" + hashlib.sha256(content.encode(errors="replace") + (b"" if mail.message_id else raw)).hexdigest()
