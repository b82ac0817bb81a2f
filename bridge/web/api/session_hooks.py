"""What a session's hooks call. They put each program's events in the words of `bridge.sessions.arguments`."""

from fastapi import APIRouter, Request, Response

from bridge.core import agents
from bridge.core.arguments import parse
from bridge.sessions import life, waiting
from bridge.sessions.arguments import ReportArguments, WaitArguments
from bridge.web.auth import agent_of
from bridge.web.calls import ascii_json, json_body, while_connected
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/hooks/session", include_in_schema=False)
    core = services.core

    @router.post("")
    async def report(request: Request) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        return ascii_json(await agents.write_call(core, agent, None, life.report, agent, parse(ReportArguments, body)))

    @router.post("/wait")
    async def wait(request: Request) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        return ascii_json(await while_connected(request, waiting.wait(core, agent, parse(WaitArguments, body))))

    return router
