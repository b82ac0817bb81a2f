"""What providers post to us."""

from fastapi import APIRouter, Request, Response

from bridge.core.errors import Refusal
from bridge.web.parts import Parts


def routes(parts: Parts) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/slack/events")
    async def slack_events(request: Request) -> Response:
        if parts.slack is None:
            raise Refusal("not_found", "Slack is not set up. Set SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET.")
        response = await parts.slack.handle_http(await request.body(), request.headers)
        return Response(response.body, response.status, response.first_headers_without_set_cookie())

    return router
