"""What providers post to us."""

import asyncio
import base64

from fastapi import APIRouter, Request, Response

from bridge.core.errors import Refusal, invalid
from bridge.core.signing import same
from bridge.web.services import Services
from channels.email.inbound.dkim_check import DnsUnavailable
from channels.email.inbound.providers import unwrap
from channels.email.settings import MAX_MESSAGE_BYTES

INBOUND_PATH = "/inbound/email"
LIMITS = {INBOUND_PATH: MAX_MESSAGE_BYTES}


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/slack/events")
    async def slack_events(request: Request) -> Response:
        if services.slack is None:
            raise Refusal("not_found", "Slack is not set up. Set SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET.")
        response = await services.slack.handle_http(await request.body(), request.headers)
        return Response(response.body, response.status, response.first_headers_without_set_cookie())

    @router.post(INBOUND_PATH)
    async def inbound_email(request: Request) -> dict[str, str]:
        """2xx once the mail is handled or found to be unrelated. Anything else makes the provider try again."""
        secret = services.settings.inbound_secret
        if secret is None or services.email is None or services.email.receiver is None:
            raise Refusal("not_found", "Replies by webhook are off. Set ASKBRIDGE_INBOUND_SECRET.")
        if not same(_password(request.headers.get("authorization", "")), secret):
            raise Refusal(
                "unauthorized", "Give ASKBRIDGE_INBOUND_SECRET as the bearer token or the basic-auth password."
            )
        try:
            raw, to = await asyncio.to_thread(unwrap, request.headers.get("content-type", ""), await request.body())
        except ValueError as error:
            raise invalid(str(error)) from None
        try:
            return {"result": await services.email.receiver.receive(raw, to)}
        except DnsUnavailable:
            raise Refusal("unavailable", "The sender's DKIM key could not be fetched. Send the mail again.") from None

    return router


def _password(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() != "basic":
        return value.strip()
    try:
        return base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""
