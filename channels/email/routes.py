"""Where mail providers post replies, and where local mail is read."""

import asyncio
import base64
import hmac
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from channels.email.inbound.dkim_check import DnsUnavailable
from channels.email.inbound.providers import unwrap
from channels.email.settings import MAX_MESSAGE_BYTES
from channels.protocol import Site

if TYPE_CHECKING:
    from channels.email.channel import EmailChannel


def routes(channel: "EmailChannel | None", secret: str | None, site: Site) -> list[Route]:
    async def inbound(request: Request) -> Response:
        """Answer 2xx once the mail is handled or found to be unrelated. Anything else makes the provider try again."""
        if secret is None or channel is None:
            raise site.refusal("not_found", "Replies by webhook are off. Set ASKBRIDGE_INBOUND_SECRET.")
        if not hmac.compare_digest(_password(request.headers.get("authorization", "")).encode(), secret.encode()):
            how = "Give ASKBRIDGE_INBOUND_SECRET as the bearer token or the basic-auth password."
            raise site.refusal("unauthorized", how)
        try:
            raw, to = await asyncio.to_thread(unwrap, request.headers.get("content-type", ""), await request.body())
        except ValueError as error:
            raise site.refusal("invalid_argument", str(error)) from None
        try:
            return JSONResponse({"result": await channel.receiver.receive(raw, to)})
        except DnsUnavailable:
            raise site.refusal(
                "unavailable", "The sender's DKIM key could not be fetched. Send the mail again."
            ) from None

    async def local_mail(request: Request) -> Response:
        token, note = request.path_params["token"], request.path_params.get("note")
        html = await channel.local_html(token, note and note.hex) if channel else None
        return site.page(html) if html else site.unknown_link()

    return [
        Route("/inbound/email", inbound, methods=["POST"], max_body_size=MAX_MESSAGE_BYTES),
        # Mailgun posts the raw message only to an address that ends in "mime".
        Route("/inbound/email/mime", inbound, methods=["POST"], max_body_size=MAX_MESSAGE_BYTES),
        Route("/mail/{token}", local_mail, methods=["GET", "HEAD"]),
        Route("/mail/{token}/{note:uuid}", local_mail, methods=["GET", "HEAD"]),
    ]


def _password(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() != "basic":
        return value.strip()
    try:
        return base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""
