"""Sending by SMTP. Certificates are verified."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.message import EmailMessage
from functools import cache

import aiosmtplib

from channels.email.oauth import AccessTokens
from channels.email.settings import Server
from channels.text.plain import one_line, shorten
from channels.values import DeliveryError

_MICROSOFT_SMTP_AUTH = (
    "Microsoft 365 keeps SMTP AUTH off, also for OAuth, until an administrator runs "
    "`Set-CASMailbox -Identity MAILBOX -SmtpClientAuthenticationDisabled $false`."
)

TIMEOUT = 30


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def quote_server(text: str) -> str:
    """A server's words, fit for the agent and the log. A refusal may quote our links or reply address."""
    return shorten(re.sub(r"(?i)[a-z2-7]{26}", "…", one_line(text[:2_000])), 300)


def is_microsoft(server: Server) -> bool:
    return server.host.lower().endswith((".office365.com", ".outlook.com"))


class Smtp:
    """Sends mail, and maps the server's refusals to `DeliveryError`."""

    def __init__(self, server: Server, tokens: AccessTokens | None) -> None:
        self._server, self._tokens = server, None if server.password else tokens

    async def send(self, mail: EmailMessage, sender: str, recipient: str) -> None:
        async with self.connection() as client:
            # The envelope is given, so that nothing in a header can add a recipient.
            if recipient.isascii() and sender.isascii():
                await client.sendmail(sender, [recipient], await asyncio.to_thread(mail.as_bytes))
            else:
                await client.send_message(mail, sender=sender, recipients=[recipient])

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
        if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
            error = error.recipients[0]
        if isinstance(error, aiosmtplib.SMTPAuthenticationError):
            if self._tokens:  # the next attempt has a fresh token
                self._tokens.forget()
            check = "the ASKBRIDGE_OAUTH_ settings" if self._tokens else "ASKBRIDGE_SMTP_PASSWORD"
            said = f"{error.code} {quote_server(error.message)}"
            message = f"SMTP sign-in failed: {said} Check ASKBRIDGE_SMTP_USER and {check}."
            if is_microsoft(self._server) or "SmtpClientAuthentication" in error.message:
                message += f" {_MICROSOFT_SMTP_AUTH}"
            return DeliveryError(message, permanent=error.code >= 500 and not self._tokens)
        if isinstance(error, aiosmtplib.SMTPResponseException) and error.code > 0:
            return DeliveryError(f"SMTP {error.code}: {quote_server(error.message)}", permanent=error.code >= 500)
        where = f"SMTP {self._server.host}:{self._server.port}"
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            fix = "For a private authority, set SSL_CERT_FILE."
            return DeliveryError(
                f"{where}: its certificate is not trusted. {fix} {quote_server(str(error))}", permanent=True
            )
        if "not supported" in str(error) or "No suitable authentication" in str(error):
            return DeliveryError(f"{where}: {quote_server(str(error))} Check ASKBRIDGE_SMTP_SECURITY.", permanent=True)
        return DeliveryError(f"{where}: {quote_server(str(error)) or type(error).__name__}", unsure=True)
