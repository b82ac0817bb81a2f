"""Reading replies from a mailbox. It is opened read-only; our position in it is kept in the database.

IMAPClient blocks, so this runs in a thread. IDLE is only a hint: what counts is a search by UID, made at least every
half minute.
"""

import asyncio
import logging
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from channels.email.inbound.receiver import Receiver
from channels.email.oauth import AccessTokens
from channels.email.settings import MAX_MESSAGE_BYTES, Server
from channels.email.smtp import quote_server, tls_context
from channels.protocol import ChannelHost
from channels.retry import MAILBOX, Retry
from channels.values import Reply

log = logging.getLogger(__name__)
T = TypeVar("T")

SOCKET_SECONDS = 20
IDLE_SECONDS = 30
FIRST_IDLE_SECONDS = 2  # mail that lands just before IDLE is not announced
POLL_SECONDS = 5  # for a server without IDLE
LEASE_SECONDS = 15
RENEW_SECONDS = 4
TICK = 0.25
RETRY_SECONDS = 900  # for a mail that fails; longer than the receiver waits for DNS
BATCH_MAILS = 250
BATCH_BYTES = 8_000_000


@contextmanager
def connected(server: Server, access_token: Callable[[], str] | None) -> Iterator[IMAPClient]:
    secure = server.security == "tls"
    client = IMAPClient(server.host, server.port, ssl=secure, ssl_context=tls_context(), timeout=SOCKET_SECONDS)
    try:
        client.normalise_times = False
        if server.security == "starttls":
            client.starttls(tls_context())
        if server.password or access_token is None:
            client.login(server.user or "", server.password or "")
        else:
            client.oauth2_login(server.user or "", access_token())
        yield client
    finally:
        with suppress(Exception):
            client.shutdown()


def explain(error: Exception) -> str:
    if isinstance(error, LoginError):
        return "IMAP sign-in failed. Check ASKBRIDGE_IMAP_USER, and its password or the ASKBRIDGE_OAUTH_ settings."
    return f"IMAP: {quote_server(str(error)) or type(error).__name__}"


@dataclass(frozen=True, slots=True)
class _Fetched:
    uid: int
    raw: bytes = b""  # empty if it was deleted meanwhile
    at: float = 0
    whole: bool = True


def _batches(client: IMAPClient, uids: Sequence[int]) -> Iterator[list[_Fetched]]:
    """Fetch mail many at a time, since each round trip costs more than reading a mail does."""
    for start in range(0, len(uids), BATCH_MAILS):
        waiting = list(uids[start : start + BATCH_MAILS])
        facts: Any = client.fetch(waiting, ["RFC822.SIZE", "INTERNALDATE"])
        while waiting:
            sizes = list(accumulate(facts.get(uid, {}).get(b"RFC822.SIZE", 0) for uid in waiting))
            count = max(1, bisect_right(sizes, BATCH_BYTES))
            batch, waiting = waiting[:count], waiting[count:]
            # Of a mail over the limit only the header is read, which is enough to tell its sender so.
            section = "HEADER" if sizes[0] > MAX_MESSAGE_BYTES else ""
            bodies: Any = client.fetch(batch, [f"BODY.PEEK[{section}]"])
            mails = []
            for uid in batch:
                raw = bodies.get(uid, {}).get(f"BODY[{section}]".encode())
                if raw and uid in facts:
                    mails.append(_Fetched(uid, raw, facts[uid][b"INTERNALDATE"].timestamp(), whole=not section))
                else:
                    mails.append(_Fetched(uid))
            yield mails


class Mailbox:
    """Reads new mail, on the one replica that holds the mailbox's lease."""

    def __init__(
        self, server: Server, folder: str, tokens: AccessTokens | None, host: ChannelHost, receiver: Receiver
    ) -> None:
        self._server = server
        self._folder = folder
        self._tokens = tokens
        self._host = host
        self._receiver = receiver
        self._name = f"imap:{server.user}@{server.host}/{folder}"
        self._stopping = threading.Event()
        self._hurry = threading.Event()
        self._renew_at = 0.0
        self._has_failed_mail = False
        self._retry = Retry(MAILBOX, log_as="imap.failed", explain=explain)
        self.state = "connecting"

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._run, name="imap", daemon=True).start()

    async def stop(self) -> None:
        self._stopping.set()
        with suppress(Exception):
            await asyncio.wait_for(self._host.acquire_lease(self._name, 0), 1)

    async def read_until(self, deadline: float) -> bool:
        """Whichever replica reads the mailbox, its position is in the database."""
        read: bool = (await self._host.load_state(self._name)).get("read_at", 0) >= deadline
        if not read:
            self._hurry.set()
        return read

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        if self._stopping.is_set():
            work.close()
            raise InterruptedError
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _leading(self) -> bool:
        if time.monotonic() >= self._renew_at and self._call(self._host.acquire_lease(self._name, LEASE_SECONDS)):
            self._renew_at = time.monotonic() + RENEW_SECONDS
        return time.monotonic() < self._renew_at and not self._stopping.is_set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._retry.run_blocking(self._read_if_leading, sleep=self._stopping.wait)
            self._stopping.wait(RENEW_SECONDS)

    def _read_if_leading(self) -> None:
        try:
            if self._leading():
                self._read_while_leading()
            self.state = "ok"  # another replica reads
        except Exception as error:
            if self._stopping.is_set():
                return
            if isinstance(error, LoginError) and self._tokens:
                self._tokens.forget()
            self.state = explain(error)
            raise

    def _read_while_leading(self) -> None:
        tokens = self._tokens
        with connected(self._server, (lambda: self._call(tokens.get())) if tokens else None) as client:
            seconds = FIRST_IDLE_SECONDS
            while self._leading():
                self._read_new(client)
                self.state = "ok"
                self._retry.reset()
                if self._has_failed_mail:
                    seconds = min(seconds, POLL_SECONDS)
                news = self._wait(client, seconds)
                seconds = FIRST_IDLE_SECONDS if news else IDLE_SECONDS

    def _read_new(self, client: IMAPClient) -> None:
        self._hurry.clear()
        started = self._host.now()
        folder = client.select_folder(self._folder, readonly=True)  # again each time, in case it was recreated
        position = self._call(self._host.load_state(self._name))
        if position.get("validity") != folder[b"UIDVALIDITY"]:  # a UID means something only with its UIDVALIDITY
            position = {"validity": folder[b"UIDVALIDITY"], "uid": self._starting_uid(client)}
        # `n:*` also returns the last message when that is older.
        new = sorted(uid for uid in client.search(f"UID {position['uid'] + 1}:*") if uid > position["uid"])
        failed: dict[str, float] = position.get("failed", {})  # UID: when it first failed
        for batch in _batches(client, [*map(int, failed), *new]):
            if not self._leading():
                return
            for uid, error in self._call(self._receive(batch)):
                if error is None or started - failed.setdefault(str(uid), started) > RETRY_SECONDS:
                    failed.pop(str(uid), None)
                position["uid"] = max(position["uid"], uid)
            self._call(self._host.save_state(self._name, position | {"failed": failed}))
        # A mail that failed may be a reply, so until it is read or given up, no default applies.
        if not failed:
            position["read_at"] = started
        position["failed"] = failed
        self._call(self._host.save_state(self._name, position))
        self._has_failed_mail = bool(failed)

    async def _receive(self, batch: Sequence[_Fetched]) -> list[tuple[int, Exception | None]]:
        """Pass on each mail, and give what it raised. One that fails must not hold up those behind it."""
        errors: dict[int, Exception] = {}
        by_question: dict[str, dict[int, Reply]] = {}
        for mail in batch:
            with _noting_failure(errors, [mail.uid]):
                reply = await self._receiver.as_reply(mail.raw, at=mail.at, whole=mail.whole) if mail.raw else None
                if isinstance(reply, Reply):
                    by_question.setdefault(reply.question_id, {})[mail.uid] = reply
        for replies in by_question.values():
            with _noting_failure(errors, replies):
                await self._host.submit_together(list(replies.values()))
        return [(mail.uid, errors.get(mail.uid)) for mail in batch]

    def _starting_uid(self, client: IMAPClient) -> int:
        """Go back only as far as the oldest open question. A reply that is read twice counts once."""
        last: int = max(client.search("UID *"), default=0)
        asked = [sent.prompt.asked_at for sent in self._call(self._host.open_cards("email"))]
        if not asked:
            return last
        since = datetime.fromtimestamp(min(asked) - 86_400, UTC)
        return int(min(client.search(f"SINCE {since.day}-{since:%b-%Y}"), default=last + 1)) - 1

    def _wait(self, client: IMAPClient, seconds: float) -> bool:
        """Until there may be new mail. Returns whether there was a sign of it."""
        if not client.has_capability("IDLE"):
            self._hurry.wait(POLL_SECONDS)
            return False
        client.idle()
        until = time.monotonic() + seconds
        news = False
        while not news and time.monotonic() < until and self._leading():
            before = time.monotonic()
            # After BYE or a closed socket, idle_check returns at once for ever; leaving IDLE then raises.
            news = bool(client.idle_check(TICK)) or time.monotonic() - before < TICK / 2 or self._hurry.is_set()
        client.idle_done()
        return news


@contextmanager
def _noting_failure(errors: dict[int, Exception], uids: Iterable[int]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for uid in uids:
            log.warning("imap.mail_failed", extra={"uid": uid, "error": type(error).__name__})
            errors[uid] = error
