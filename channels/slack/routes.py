"""Where Slack posts, in HTTP mode."""

from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from channels.protocol import Site

if TYPE_CHECKING:
    from channels.slack.channel import SlackChannel


def routes(channel: "SlackChannel | None", site: Site) -> list[Route]:
    async def events(request: Request) -> Response:
        if channel is None:
            raise site.refusal("not_found", "Slack is not set up. Set SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET.")
        response = await channel.handle_http(await request.body(), request.headers)
        return Response(response.body, response.status, response.first_headers_without_set_cookie())

    return [Route("/slack/events", events, methods=["POST"])]
