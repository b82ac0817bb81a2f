"""What a session's hooks call. They put each program's events in the words of `bridge.sessions.arguments`."""

from fastapi import APIRouter, Request, Response

from bridge.core.arguments import parse
from bridge.sessions import life, waiting
from bridge.sessions.arguments import ReportArguments, WaitArguments
from bridge.web.auth import CallingAgent
from bridge.web.calls import JsonBody, ascii_json, while_connected
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/hooks/session", include_in_schema=False)
    core = services.core

    @router.post("")
    async def report(agent: CallingAgent, body: JsonBody) -> Response:
        return ascii_json(await core.write(life.report, agent, parse(ReportArguments, body)))

    @router.post("/wait")
    async def wait(request: Request, agent: CallingAgent, body: JsonBody) -> Response:
        return ascii_json(await while_connected(request, waiting.wait(core, agent, parse(WaitArguments, body))))

    return router
