"""Sending by SMTP. Certificates are verified."""

import asyncio
import re
import socket
import ssl
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import cast

import aiosmtplib

from channels.email.oauth import AccessTokens
from channels.email.settings import Server, is_microsoft
from channels.text.plain import one_line, shorten
from channels.values import DeliveryError

_MICROSOFT_SMTP_AUTH = (
    "Microsoft 365 keeps SMTP AUTH off, also for OAuth, until an administrator runs "
    "`Set-CASMailbox -Identity MAILBOX -SmtpClientAuthenticationDisabled $false`."
)

TIMEOUT = 30
# A mail has so long to be taken, which includes being scanned, and a second more for each so many bytes.
MAIL_SECONDS, SLOWEST_BYTES_A_SECOND = 90, 32 * 1_024
MOST_CONNECTIONS = 3  # as Microsoft allows
# Gmail's and Microsoft's quotas pass, though their codes are final ones. Microsoft has the same for a wrong sender.
_OVER_QUOTA = re.compile(r"550 5\.4\.5\b|554 5\.2\.0\b(?!.*SendAsDenied)", re.DOTALL)


class OverQuota(DeliveryError):
    """The account may send nothing for now."""


class TooSlow(DeliveryError):
    """The server did not take a mail in the time that its size allows."""


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def quote_server(text: str) -> str:
    """A server's words, fit for the agent and the log. A refusal may quote our links or reply address."""
    return shorten(re.sub(r"(?i)[a-z2-7]{26}", "…", one_line(text[:2_000])), 300)


class Smtp:
    """Sends mail, and maps the server's refusals to `DeliveryError`."""

    def __init__(self, server: Server, tokens: AccessTokens | None) -> None:
        self._server, self._tokens = server, None if server.password else tokens
        self._connections = asyncio.Semaphore(MOST_CONNECTIONS)

    async def send(self, data: bytes, sender: str, recipient: str) -> None:
        seconds = MAIL_SECONDS + len(data) / SLOWEST_BYTES_A_SECOND
        async with self._connections, self.connection() as client:
            line = client.transport
            try:
                async with asyncio.timeout(seconds):
                    await _hand_over(client, data, sender, recipient)
            except TimeoutError:
                _break_off(line)
                where = f"SMTP {self._server.host}:{self._server.port}"
                raise TooSlow(f"{where}: it did not take the mail within {seconds:.0f} s.", unsure=True) from None

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[aiosmtplib.SMTP]:
        server = self._server
        client = aiosmtplib.SMTP(
            hostname=server.host,
            port=server.port,
            use_tls=server.security == "tls",
            start_tls=server.security == "starttls",
            tls_context=None if server.security == "none" else await asyncio.to_thread(tls_context),
            timeout=TIMEOUT,
        )
        try:
            await client.connect()
            if server.user and self._tokens:
                await client.auth_xoauth2(server.user, await self._tokens.get())
            elif server.user:
                await client.login(server.user, server.password or "")
            yield client
            with suppress(aiosmtplib.SMTPException, OSError):  # the mail has been accepted
                await client.quit(timeout=2)
        except (aiosmtplib.SMTPException, OSError) as error:
            raise self._explain(error) from None
        finally:
            client.close()

    def _explain(self, error: BaseException) -> DeliveryError:
        if isinstance(error, aiosmtplib.SMTPAuthenticationError):
            if self._tokens:  # the next attempt has a fresh token
                self._tokens.forget()
            check = "the ASKBRIDGE_OAUTH_ settings" if self._tokens else "ASKBRIDGE_SMTP_PASSWORD"
            said = f"{error.code} {quote_server(error.message)}"
            message = f"SMTP sign-in failed: {said} Check ASKBRIDGE_SMTP_USER and {check}."
            if is_microsoft(self._server.host) or "SmtpClientAuthentication" in error.message:
                message += f" {_MICROSOFT_SMTP_AUTH}"
            return DeliveryError(message, permanent=error.code >= 500 and not self._tokens)
        if isinstance(error, aiosmtplib.SMTPResponseException) and error.code > 0:
            said = f"SMTP {error.code}: {quote_server(error.message)}"
            if _OVER_QUOTA.match(f"{error.code} {error.message}"):
                return OverQuota(
                    f"The account's sending quota is used up, so its mail waits. It is tried every five minutes. {said}"
                )
            return DeliveryError(said, permanent=error.code >= 500)
        where = f"SMTP {self._server.host}:{self._server.port}"
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            fix = "For a private authority, set SSL_CERT_FILE."
            return DeliveryError(
                f"{where}: its certificate is not trusted. {fix} {quote_server(str(error))}", permanent=True
            )
        if "not supported" in str(error) or "No suitable authentication" in str(error):
            return DeliveryError(f"{where}: {quote_server(str(error))} Check ASKBRIDGE_SMTP_SECURITY.", permanent=True)
        return DeliveryError(f"{where}: {quote_server(str(error)) or type(error).__name__}", unsure=True)


async def _hand_over(client: aiosmtplib.SMTP, data: bytes, sender: str, recipient: str) -> None:
    """Do as `sendmail` does, for a mail whose lines end in CRLF. That would take five times a file's size in memory."""
    is_ascii = (sender + recipient).isascii()
    options = [] if is_ascii else ["SMTPUTF8"]
    options += [f"SIZE={len(data)}"] if client.supports_extension("size") else []
    # The envelope is given, so that nothing in a header can add a recipient.
    await client.mail(sender, options=options, encoding="ascii" if is_ascii else "utf-8", timeout=None)
    await client.rcpt(recipient, encoding="ascii" if is_ascii else "utf-8", timeout=None)
    response = await client.execute_command(b"DATA", timeout=None)
    if response.code == aiosmtplib.SMTPStatus.start_input:
        cast("asyncio.Transport", client.transport).write(data.replace(b"\n.", b"\n.."))
        response = await client.execute_command(b".", timeout=None)
        if response.code == aiosmtplib.SMTPStatus.completed:
            return
    raise aiosmtplib.SMTPDataError(response.code, response.message)


def _break_off(line: asyncio.BaseTransport | None) -> None:
    """End a connection and drop what is unsent. Closing it would send the rest, and the mail would arrive after all."""
    if line is not None:
        with suppress(OSError, AttributeError):
            line.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        cast("asyncio.Transport", line).abort()
