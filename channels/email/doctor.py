"""Checks of the mail set-up, each with its fix."""

import asyncio
import time
import uuid
from collections.abc import Callable

from channels.email import attachments, compose, links
from channels.email.inbound import imap
from channels.email.oauth import AccessTokens
from channels.email.settings import EmailSettings, Server, is_microsoft
from channels.email.smtp import Smtp
from channels.values import CheckResult, DeliveryError

ROUND_TRIP_SECONDS = 60
_SERVER_FIX = "Check ASKBRIDGE_{0}_HOST, _PORT, _SECURITY, _USER and _PASSWORD against docs/how-to/email.md."


async def examine(settings: EmailSettings, *, round_trip: bool = False) -> list[CheckResult]:
    if settings.smtp is None:
        return [CheckResult("Email", "local mail; set ASKBRIDGE_SMTP_HOST to send real mail")]
    tokens = AccessTokens(settings.oauth, settings.data_dir) if settings.oauth else None
    smtp, loop = Smtp(settings.smtp, tokens), asyncio.get_running_loop()
    access_token = (lambda: asyncio.run_coroutine_threadsafe(tokens.get(), loop).result()) if tokens else None
    try:
        async with smtp.connection():
            results = [
                CheckResult("SMTP", f"{'signed in' if settings.smtp.user else 'connected'} to {settings.smtp.host}")
            ]
    except DeliveryError as error:
        results = [CheckResult("SMTP", str(error), _SERVER_FIX.format("SMTP"))]
    if settings.imap:
        try:
            await asyncio.to_thread(_look_for, settings.imap, settings.folder, access_token, None)
            results.append(CheckResult("IMAP", f"signed in to {settings.imap.host}, folder {settings.folder}"))
        except Exception as error:
            results.append(CheckResult("IMAP", imap.explain(error), _SERVER_FIX.format("IMAP")))
    if round_trip and not any(result.fix for result in results):
        results.append(await _round_trip(settings, smtp, access_token))
    return results + _about_microsoft(settings)


def _about_microsoft(settings: EmailSettings) -> list[CheckResult]:
    """Name the settings that Microsoft 365 is known not to work with."""
    servers = [server for server in (settings.smtp, settings.imap) if server and is_microsoft(server.host)]
    results = []
    if any(server.password for server in servers):
        detail = "it takes no password for IMAP, and turns passwords for SMTP off by default from the end of 2026"
        results.append(CheckResult("Microsoft 365", detail, "Use the ASKBRIDGE_OAUTH_ settings, with no password."))
    if servers and settings.require_dkim:
        detail = "it does not sign mail that stays in one organisation, so every colleague's reply would be refused"
        fix = "Unset ASKBRIDGE_EMAIL_VERIFY, unless all who answer are outside your organisation."
        results.append(CheckResult("Microsoft 365", detail, fix))
    return results


async def _round_trip(settings: EmailSettings, smtp: Smtp, access_token: Callable[[], str] | None) -> CheckResult:
    """Send a mail to where replies go, plus tag and all, and see it arrive."""
    if settings.imap is None:
        return CheckResult("Round trip", "there is no mailbox to read", "Set ASKBRIDGE_IMAP_HOST.")
    unique, to = uuid.uuid4().hex, links.reply_address(settings, "a" * links.TOKEN_LENGTH)
    mail = compose.plain_mail(settings, to, f"askbridge check {unique}", "You can delete this.", unique, time.time())
    fix = (
        "Mail to ASKBRIDGE_EMAIL_FROM must arrive in ASKBRIDGE_IMAP_FOLDER. "
        "If the server has no plus tags, set ASKBRIDGE_EMAIL_PLUS_TAGS=false."
    )
    try:
        await smtp.send(
            attachments.flattened(mail, {}, utf8=not (settings.address + to).isascii()), settings.address, to
        )
        arrived = await asyncio.to_thread(_look_for, settings.imap, settings.folder, access_token, unique)
    except Exception as error:
        return CheckResult("Round trip", str(error), fix)
    if not arrived:
        return CheckResult("Round trip", f"nothing arrived in {ROUND_TRIP_SECONDS} seconds", fix)
    return CheckResult("Round trip", "a mail to the reply address arrived in the mailbox")


def _look_for(server: Server, folder: str, access_token: Callable[[], str] | None, unique: str | None) -> bool:
    until = time.monotonic() + ROUND_TRIP_SECONDS
    with imap.connected(server, access_token) as client:
        while time.monotonic() < until:
            client.select_folder(folder, readonly=True)
            if unique is None or client.search(f'SUBJECT "check {unique}"'):
                return True
            time.sleep(0.5)
    return False
