"""The one pipeline for mail that comes in, by IMAP or by webhook. Unrelated mail is neither stored nor logged."""

import asyncio
import hashlib
import logging
import re
from dataclasses import replace

from channels.email import compose
from channels.email.inbound import dkim_check, machines, parse
from channels.email.inbound.mime import TooComplex
from channels.email.inbound.parse import Inbound
from channels.email.inbound.quotes import squeeze
from channels.email.settings import EmailSettings
from channels.email.smtp import quote_server
from channels.protocol import ChannelHost
from channels.text.replies import read_reply
from channels.text.wording import how_to_reply
from channels.values import Action, Card, Message, Rejection, Reply, Sender, SentCard, Typed

log = logging.getLogger(__name__)

DNS_PATIENCE = 600  # after this a reply that cannot be verified is refused, so that it holds up no others
_REF = re.compile(r"\[(Q-\d{1,12})\]")
_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc)\s?:", re.IGNORECASE)
_WHY = {
    "tokens_disagree": "Your reply mixed several questions. Reply to the mail of just one, or use its buttons.",
    "no_token": "Your mail did not carry this question's reference. Reply to the question's own mail.",
    "unreadable": "Your reply was too long or too intricate to read in full.",
    "dkim": "A reply in your name had no valid DKIM signature from your domain.",
    "forwarded": "Your mail looked like a forward, not a reply.",
    "quoted_text": "Your own words could not be told from the quoted mail. Write them at the very top.",
    "sounds_automatic": "Your reply read like an automatic one. If you wrote it, please put it another way.",
}


class Receiver:
    def __init__(self, settings: EmailSettings, host: ChannelHost) -> None:
        self._settings, self._host = settings, host
        self._lookup = dkim_check.dns_lookup(settings.dns_server)
        self._reading = asyncio.Semaphore()  # one at a time, so that the event loop keeps its share of the CPU

    async def receive(self, raw: bytes, envelope_to: str = "", at: float | None = None, *, whole: bool = True) -> str:
        """Returns what became of it. If this raises, nothing was stored and the mail must come again."""
        async with self._reading:
            try:
                mail = await asyncio.to_thread(parse.parse, raw, envelope_to)
            except Exception:  # it would fail again, and hold up every mail behind it
                log.exception("mail.parser_failed")
                return "ignored"
        mail = mail if whole else replace(mail, text=None)
        found = {token: sent for token in mail.tokens if (sent := await self._host.by_token(token))}
        sent = next(iter(found.values()), None)
        if sent is None and mail.kind == "person" and (ref := _REF.search(mail.subject)):
            sent = await self._host.by_ref(ref[1], Sender("email", mail.address))
        if sent is None:
            return "ignored"
        if mail.kind == "bounce":
            reason = f"Bounced: {quote_server(mail.bounce_reason)}"
            await self._host.bounced(sent.delivery_id, reason, _key(sent, mail, raw))
            return "bounced"

        action: Action = Rejection(mail.kind)
        if mail.kind == "person":
            words, reason = "", "no_token" if not found else "tokens_disagree"
            if len({each.delivery_id for each in found.values()}) == 1:
                async with self._reading:
                    words, reason = await asyncio.to_thread(self._read, raw, mail, sent, next(iter(found)), at)
            action = Typed(words)
            if reason:
                action = Rejection(
                    reason, f"{sent.prompt.ref} is still open. {_WHY[reason]} {how_to_reply(sent.prompt)}"
                )
        sender = Sender("email", mail.address or "(no single sender)", mail.display_name)
        message = Message(key=_key(sent, mail, raw), at=at, needs_note=True, id=mail.message_id)
        return (await self._host.submit(Reply(sent.prompt.id, sender, action, sent.delivery_id, message))).kind

    def _read(self, raw: bytes, mail: Inbound, sent: SentCard, token: str, at: float | None) -> tuple[str, str]:
        """The person's words, and the reason not to take them, if there is one."""
        prompt = sent.prompt
        if mail.text is None:
            return "", "unreadable"
        if self._settings.require_dkim and not self._signed(raw, mail, token, at):
            return "", "dkim"
        if _FORWARD.match(mail.subject):
            return "", "forwarded"
        ours = compose.card_text(self._settings, Card(id="", address="", prompts=(prompt,), tokens=(token,)))
        names = [mail.display_name, mail.address]
        try:
            words, certain = parse.own_words(mail.text, names, ours)
        except TooComplex:
            return "", "unreadable"
        if read_reply(words, prompt, names).kind != "words":
            return words, ""
        if not certain or _holds_ours(words, ours, token):
            return "", "quoted_text"
        return words, "sounds_automatic" if machines.sounds_automatic(words) else ""

    def _signed(self, raw: bytes, mail: Inbound, token: str, at: float | None) -> bool:
        try:
            return dkim_check.vouched_for(raw, mail.address, token, mail.text or "", self._lookup)
        except dkim_check.DnsUnavailable:
            if at is None or self._host.now() - at < DNS_PATIENCE:
                raise
            return False


def _holds_ours(words: str, ours: str, token: str) -> bool:
    """Whether a line of our mail stands in it: a numbered option, or anything too long to be chance."""
    theirs = {squeeze(line) for line in words.split("\n")}
    whole = squeeze(words)
    for line in ours.split("\n"):
        short = squeeze(line)
        if not line.startswith("|") and (len(short) >= 20 or re.match(r"\w+\. ", line)):
            if short in theirs or (len(short) >= 20 and short in whole):
                return True
        elif len(short) >= 20 and short == whole:  # a person may copy a line of the context to talk about it
            return True
    return token in whole or bool(_REF.search(words))  # the subject, in a header block that was not recognised


def _key(sent: SentCard, mail: Inbound, raw: bytes) -> str:
    """The same for a mail that comes twice, though a server has added headers to one copy."""
    content = f"{sent.delivery_id} {mail.address} {mail.message_id} {(mail.text or '').strip()}"
    return "mail:" + hashlib.sha256(content.encode(errors="replace") + (b"" if mail.message_id else raw)).hexdigest()
